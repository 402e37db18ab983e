"""The default ranking: sightings of the query, then sightings of the best hits, which see it from other sides.

Chum, Philbin, Sivic, Isard and Zisserman, "Total recall: automatic query expansion with a generative feature model
for object retrieval", 2007.
"""

import functools
import math
from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np

from motifind import geometry
from motifind.arrays import Array
from motifind.execution.runner import Runner
from motifind.features.encoding import Encoded
from motifind.matching.verification import Fit
from motifind.retrieval.inverted import Effort
from motifind.retrieval.sightings import Sightings, all_sightings, sightings
from motifind.storage.snapshot import Snapshot

ASKING = Effort(neighbours=32, probes=7, sign_changes=16, radius=0.75, nearest_stranger=0.15, measured=1.5)
EXPANDING = Effort(neighbours=24, probes=4, sign_changes=15, radius=0.75, nearest_stranger=0.15, measured=1.5)
ROUNDS, HITS_A_ROUND = 4, 2  # of expansion: more finds further views, at about 5 ms a hit
PLENTY = 200  # direct hits from which one round will do
EXPANSION_BUDGET = 300  # primitives of one hit
TRUSTED = 2.5  # the clarity from which a hit's sightings count in full
VOUCHING = 1.25  # the clarity from which a hit can confirm others: lower lets one look-alike bring in all its copies
NOVELTY = 0.5  # favours hits that earlier expansions did not reach over those that are simply clear
LOOSE_WEIGHT = 0.02  # of the matches that fit no geometry
MIN_SPREAD = 0.2  # of the box's size: inliers that bunch closer, such as one word of a page, are discounted
COMMON_WEIGHT = 0.2  # of an inlier that is common in the hit: higher confirms pages whose letters line up by chance
PERSPECTIVE_INLIERS = 16
SAME_PLACE = 0.4


@dataclass(frozen=True, eq=False)
class Find:
    """One located instance."""

    corners: Array
    """The query's box in the hit's working copy."""
    mirrored: bool
    clarity: float
    """Of the weakest step from the query to here."""
    rarity: float = 1.0
    """Of the inliers, in the step that has the commonest. Low for text, bricks and grids."""


class Ranking:
    """Scores for all pictures of an index, and the instances confirmed so far."""

    def __init__(self, pictures: int, rarity: Callable[[Array], Array] | None = None) -> None:
        """`rarity` rates matched primitives, as `InvertedFile.rarity` does. Without it none is common."""
        self._rarity = rarity
        self.scores = np.zeros(pictures)
        self.finds: dict[int, list[Find]] = {}
        self._reached = np.zeros(pictures)
        self._expanded: set[int] = set()

    def absorb(self, found: Sightings, source: Find, own: int | None = None) -> None:
        """Count what was sighted from `source`: the query itself, or a find in the picture `own`."""
        best, loose = np.zeros(len(self.scores)), np.maximum(found.weights - np.median(found.weights), 0)
        np.maximum.at(best, found.fits.groups, found.fits.scores)
        evidence = best + LOOSE_WEIGHT * loose
        if own is not None:
            evidence[own] = 0
            evidence[own] = evidence.max()  # a picture matches itself perfectly, which says nothing
            self._reached = np.maximum(self._reached, best)
        self.scores += min(source.clarity / TRUSTED, 1) * evidence
        if source.clarity < VOUCHING:
            return
        settled = set(self.finds)  # a hit keeps the outlines that were fewest steps from the query
        for n in np.flatnonzero(found.clarity >= 1).tolist():
            if (picture := int(found.fits.groups[n])) not in settled:
                self._locate(picture, found.fits[n], float(found.clarity[n]), source)

    def next_to_expand(self, count: int) -> list[int]:
        """The clear hits that promise most that is new."""
        waiting = [picture for picture in self.finds if picture not in self._expanded]
        promise = [min(self.finds[p][0].clarity, 2 * TRUSTED) / (1 + NOVELTY * self._reached[p]) for p in waiting]
        chosen = [waiting[n] for n in np.argsort(np.negative(promise), kind="stable")[:count]]
        self._expanded.update(chosen)
        return chosen

    def _locate(self, picture: int, fit: Fit, clarity: float, source: Find) -> None:
        clarity *= min(_spread(fit.points[0]) / math.sqrt(geometry.area(source.corners)) / MIN_SPREAD, 1)
        rarity, inliers = source.rarity, fit.inliers
        if self._rarity:
            rarity = min(rarity, float(np.average(self._rarity(inliers.second), weights=inliers.strength)))
        clarity *= COMMON_WEIGHT + (1 - COMMON_WEIGHT) * rarity
        if clarity < 1 or not geometry.plausible(fit.matrix, source.corners):
            return
        corners = _projected(fit, source.corners)
        if not any(_is_taken(other, corners, fit.points[1]) for other in self.finds.get(picture, ())):
            mirrored = source.mirrored != geometry.flips(fit.matrix, corners[0])
            self.finds.setdefault(picture, []).append(Find(corners, mirrored, min(clarity, source.clarity), rarity))


def rank(snapshot: Snapshot, primitives: Encoded, corners: Array, runner: Runner) -> Ranking:
    """Search for the primitives in a box with these corners."""
    ranking = Ranking(len(snapshot), snapshot.inverted.rarity)
    for found in all_sightings(snapshot.inverted, primitives, ASKING, runner):
        ranking.absorb(found, Find(corners, False, np.inf))
    for _ in range(ROUNDS if len(ranking.finds) < PLENTY else 1):
        hits = [(picture, ranking.finds[picture][0]) for picture in ranking.next_to_expand(HITS_A_ROUND)]
        for (picture, find), found in zip(
            hits, list(runner.map(functools.partial(_expand, snapshot), hits)), strict=True
        ):
            ranking.absorb(found, find, picture)
    return ranking


def _expand(snapshot: Snapshot, hit: tuple[int, Find]) -> Sightings:
    primitives = snapshot.primitives(hit[0])
    chosen = np.flatnonzero(geometry.inside(hit[1].corners, primitives.xy))[:EXPANSION_BUDGET]
    return sightings(snapshot.inverted, primitives[chosen], EXPANDING)


def _spread(points: Array) -> float:
    """The side of a square that `points` would fill evenly. By medians, so that a few strays do not widen it."""
    half = len(points) // 2
    return 2.5 * float(np.sort(np.hypot(*(points - np.sort(points, 0)[half]).T))[half])


def _is_taken(find: Find, corners: Array, inliers: Array) -> bool:
    """Whether a fit lands on a known instance, or rests on a part of it, such as a star that also matches turned."""
    return geometry.overlap(corners, find.corners) >= SAME_PLACE or bool(geometry.inside(find.corners, inliers).all())


def _projected(fit: Fit, corners: Array) -> Array:
    """The corners under a fit; in perspective, where enough inliers show one and it stays near the affine map."""
    affine = geometry.moved(fit.matrix, corners)
    if len(fit.inliers) >= PERSPECTIVE_INLIERS:
        matrix = cv2.findHomography(fit.points[0][:40], fit.points[1][:40])[0]
        if matrix is not None and geometry.plausible(matrix, corners):
            perspective = geometry.moved(matrix, corners)
            if np.abs(perspective - affine).max() < 0.3 * np.sqrt(geometry.area(affine)):
                return perspective
    return affine
