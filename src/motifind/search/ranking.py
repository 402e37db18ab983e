"""The default ranking: sightings of the query, then sightings of the best hits, which see it from other sides.

Chum, Philbin, Sivic, Isard and Zisserman, "Total recall: automatic query expansion with a generative feature model
for object retrieval", 2007.
"""

import functools
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from motifind import geometry
from motifind.arrays import Array
from motifind.execution.runner import Runner
from motifind.features.encoding import Encoded
from motifind.matching.verification import Fit
from motifind.retrieval.inverted import Effort
from motifind.retrieval.sightings import Sightings, all_sightings, sightings
from motifind.search.confirmation import HOPEFUL, Confirmed, Judge
from motifind.search.query import Described
from motifind.storage.snapshot import Snapshot

ASKING = Effort(neighbours=32, probes=7, sign_changes=16, radius=0.75, nearest_stranger=0.15, measured=1.5)
EXPANDING = Effort(neighbours=24, probes=4, sign_changes=15, radius=0.75, nearest_stranger=0.15, measured=1.5)
ROUNDS, HITS_A_ROUND = 4, 2  # of expansion: more finds further views, at about 5 ms a hit
PLENTY = 120  # direct hits from which one round will do
EXPANSION_BUDGET = 300  # primitives of one hit
TRUSTED = 1.5  # the clarity from which a hit's sightings count in full
VOUCHING = 1.5  # the clarity from which a hit can confirm others: lower lets one look-alike bring in all its copies
AMONG_CLEAR = 0.15  # of the usual direct hit's clarity, which a drawing's hit needs too: its letters line up by chance
CLEAR_ENOUGH = 5.0  # the clarity beyond which a hit is no better to expand
NOVELTY = 0.5  # favours hits that earlier expansions did not reach over those that are simply clear
QUERY_WEIGHT = 0.5  # of the query's sightings against a hit's, which asks with fewer primitives
LOOSE_WEIGHT = 0.01  # of the matches that fit no geometry
PERSPECTIVE_INLIERS = 16  # fewer follows more slanted views, and bends outlines by noise
SAME_PLACE = 0.4  # of the smaller outline: two that overlap by more are one instance


@dataclass(frozen=True, eq=False)
class Find:
    """One located instance."""

    corners: Array
    """The query's box in the hit's working copy, or the outline that tokens gave."""
    mirrored: bool
    clarity: float
    """Of the weakest step from the query to here."""
    rarity: float = 1.0
    """Of the inliers, in the step that has the commonest. Low for text, bricks and grids."""


class Ranking:
    """Scores for all pictures of an index, and the instances confirmed so far."""

    def __init__(self, pictures: int) -> None:
        self.scores = np.zeros(pictures)
        self.finds: dict[int, list[Find]] = {}
        self._reached = np.zeros(pictures)
        self._expanded: set[int] = set()
        self._covered: list[tuple[Confirmed, Find]] = []

    def count(self, found: Sightings, source: Find, own: int | None = None) -> None:
        """Score what was sighted from `source`: the query itself, or a find in the picture `own`."""
        best = np.zeros(len(self.scores))
        np.maximum.at(best, found.fits.groups, found.fits.scores)
        evidence = best + LOOSE_WEIGHT * found.weights
        if own is None:
            evidence *= QUERY_WEIGHT
        else:
            evidence[own] = 0
            evidence[own] = evidence.max()  # a picture matches itself perfectly, which says nothing
            self._reached = np.maximum(self._reached, best)
        self.scores += min(source.clarity / TRUSTED, 1) * evidence

    def locate(self, confirmed: Iterable[Confirmed], source: Find) -> None:
        """Outline what was confirmed from `source`, once for each place. What is covered waits."""
        for one in confirmed:
            if one.covered:
                self._covered.append((one, source))
            else:
                self._outline(one, source)

    def locate_covered(self) -> None:
        """This comes after expansion, which would search for the cover as much as for the object."""
        for one, source in self._covered:
            self._outline(one, source)

    def _outline(self, one: Confirmed, source: Find) -> None:
        fit, corners = one.fit, _projected(one.fit, source.corners)
        finds = self.finds.setdefault(fit.group, [])
        if not any(_is_taken(other, corners, fit.points[1]) for other in finds):
            mirrored = source.mirrored != geometry.flips(fit.matrix, corners[0])
            finds.append(Find(corners, mirrored, min(one.clarity, source.clarity), one.rarity))

    def hopeful(self, found: Sightings) -> list[int]:
        """The numbers of the fits that are worth judging, in pictures where nothing is located yet."""
        clear = np.flatnonzero(found.clarity >= HOPEFUL)
        return [
            n for n, p in zip(clear.tolist(), found.fits.groups[clear].tolist(), strict=True) if p not in self.finds
        ]

    def next_to_expand(self, count: int) -> list[int]:
        """The clear hits that promise most that is new."""
        waiting = [picture for picture in self.finds if picture not in self._expanded]
        promise = [min(self.finds[p][0].clarity, CLEAR_ENOUGH) / (1 + NOVELTY * self._reached[p]) for p in waiting]
        chosen = [waiting[n] for n in np.argsort(np.negative(promise), kind="stable")[:count]]
        self._expanded.update(chosen)
        return chosen


def rank(snapshot: Snapshot, described: Described, corners: Array, runner: Runner) -> Ranking:
    """Search for the primitives in a box with these corners. A hit keeps the outlines that are fewest steps away."""
    ranking, query = Ranking(len(snapshot)), Find(corners, False, np.inf)
    judge = Judge(snapshot, described.primitives, corners, positive=described.positive)
    for found in all_sightings(snapshot.inverted, described.primitives, ASKING, runner):
        ranking.count(found, query)
        ranking.locate(judge.confirmed(found, ranking.hopeful(found)), query)
    direct = sorted(finds[0].clarity for finds in ranking.finds.values()) or [0]
    vouching = max(VOUCHING, AMONG_CLEAR * direct[(len(direct) - 1) // 2] if judge.drawn else 0)
    for _ in range(ROUNDS if len(ranking.finds) < PLENTY else 1):
        hits = [(picture, ranking.finds[picture][0]) for picture in ranking.next_to_expand(HITS_A_ROUND)]
        expanded = list(runner.map(functools.partial(_expand, snapshot), hits))
        for (picture, find), (asked, found) in zip(hits, expanded, strict=True):
            ranking.count(found, find, picture)
            if find.clarity >= vouching and (hopeful := ranking.hopeful(found)):
                judge = Judge(snapshot, asked, find.corners, find.rarity)
                ranking.locate(judge.confirmed(found, hopeful), find)
    ranking.locate_covered()
    return ranking


def _expand(snapshot: Snapshot, hit: tuple[int, Find]) -> tuple[Encoded, Sightings]:
    """A hit's own primitives inside its outline, and their sightings."""
    primitives = snapshot.primitives(hit[0])
    asked = primitives[np.flatnonzero(geometry.inside(hit[1].corners, primitives.xy))[:EXPANSION_BUDGET]]
    return asked, sightings(snapshot.inverted, asked, EXPANDING)


def _is_taken(find: Find, corners: Array, inliers: Array) -> bool:
    """Whether a fit lands on a known instance, or rests on a part of it, such as a star that also matches turned."""
    return geometry.overlap(corners, find.corners) >= SAME_PLACE or bool(geometry.inside(find.corners, inliers).all())


def _projected(fit: Fit, corners: Array) -> Array:
    """The corners under a fit; in perspective, where enough inliers show one and it stays near the affine map."""
    affine = geometry.moved(fit.matrix, corners)
    if len(fit.inliers) >= PERSPECTIVE_INLIERS and geometry.plausible(matrix := _homography(*fit.points), corners):
        perspective = geometry.moved(matrix, corners)
        if np.abs(perspective - affine).max() < 0.3 * np.sqrt(geometry.area(affine)):
            return perspective
    return affine


def _homography(first: Array, second: Array) -> Array:
    """By linear least squares, about the first pair of points. OpenCV's fit iterates, and takes three times as long."""
    own, theirs = np.subtract(first, first[0], dtype=float), np.subtract(second, second[0], dtype=float)
    rows = np.zeros((len(own), 2, 8))
    rows[:, 0, :2] = rows[:, 1, 3:5] = own
    rows[:, 0, 2] = rows[:, 1, 5] = 1
    rows[:, :, 6:] = -theirs[:, :, None] * own[:, None]
    system = rows.reshape(-1, 8)
    normal = system.T @ system
    damped = normal + np.diag(1e-10 * normal.diagonal() + 1e-6)  # so that points in a line give an answer too
    solved = np.linalg.solve(damped, system.T @ theirs.ravel())
    centred = np.append(solved, 1).reshape(3, 3)
    return np.asarray(geometry.scaling(1, second[0]) @ centred @ geometry.scaling(1, -first[0]))
