"""`locate`: retrieve hypotheses about a region, verify them, and ask the best hits for more.

Chum, Philbin, Sivic, Isard and Zisserman, "Total recall: automatic query expansion with a generative feature model
for object retrieval", 2007. Here a hit only proposes: what it reaches is verified against the region itself.
"""

import functools
import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from motifind import geometry
from motifind.arrays import Array
from motifind.execution.runner import SERIAL, Runner
from motifind.hypotheses.regions import Hypothesis, Region
from motifind.hypotheses.views import View
from motifind.locating.retrievers import Query, Retrieved, Retriever
from motifind.verification.model import Model, fitted
from motifind.verification.verify import Match, Verifier

ROUNDS, HITS_A_ROUND = 4, 2  # of expansion: more finds further views, at about 3 ms a hit
PLENTY = 120  # direct hits from which one round will do
RELAY_BUDGET = 300  # primitives of one hit
SURE = 6.0  # the log odds beyond which a hit is no better to expand
NOVELTY = 0.5  # favours hits that earlier expansions did not reach over those that are simply sure
QUERY_WEIGHT = 0.5  # of the region's own ranks against a hit's, which asks with fewer primitives
DOUBT = 0.4  # log odds taken from a hit as a premise, since one that is wrong brings in all its own kind
CHANCES = 0.45  # log odds beyond the threshold, for each factor of e in the number of pictures beyond eight
UNSEEN = 1.0  # and more for a match whose pixels could not be compared
SHARED = 0.25  # the likeness from which a hit's primitive is the region's, and not its background's
MISSES = 3  # hypotheses that may fail in one picture, and more in a crowd, before its weaker ones are dropped
KNOWN_TRIES = 24  # of the places of a known pattern
AT_ONCE = 32  # views whose hypotheses are measured together: more takes fewer calls, and more memory


class Located:
    """The matches of a region so far, one for each place, and a rank for every picture."""

    def __init__(
        self, region: Region, by_pixels: bool = True, runner: Runner = SERIAL, model: Model | None = None
    ) -> None:
        """Unless it is `by_pixels`, only a sweep decodes a picture."""
        self.region, self._runner, self._model = region, runner, model
        self.matches: list[Match] = []
        self.refused: list[Hypothesis] = []
        self.ranks: Array = np.zeros(1)
        self.places = defaultdict[View, list[Array]](list)
        """The outlines in each view at which nothing more is sought."""
        self.known: Mapping[View, Sequence[Array]] = {}
        """The places of a known pattern that the region may be another view of."""
        self._known_tries = 0
        judged = region if by_pixels else region.without_pixels()
        self.verifier = self.verifier_of(judged)
        self.negative = self.verifier_of(judged.negative) if judged.negative else None

    def verifier_of(self, region: Region) -> Verifier:
        return Verifier(region, self._model)

    def verify(self, hypotheses: Iterable[Hypothesis], verifier: Verifier | None = None) -> list[Match]:
        """Keep and return the matches among `hypotheses`, which come best first."""
        by_view = defaultdict[View, list[Hypothesis]](list)
        for one in hypotheses:
            if not self._is_passed_over(one) and _is_free(
                self.region, one.matrix, one.inliers, self.places.get(one.view, ())
            ):
                by_view[one.view].append(one)
        jobs = [(own, self.places.get(view, [])) for view, own in by_view.items()]
        chunks, before = [jobs[start : start + AT_ONCE] for start in range(0, len(jobs), AT_ONCE)], len(self.matches)
        for matches, refused in self._runner.map(functools.partial(_verified, verifier or self.verifier), chunks):
            self.matches += matches
            self.refused += refused
            for match in matches:
                self.places[match.hypothesis.view].append(geometry.transform_points(match.matrix, self.region.polygon))
        return self.matches[before:]

    def _is_passed_over(self, one: Hypothesis) -> bool:
        """A few of the places of a known pattern tell whether this is the same. The rest would add nothing."""
        if not (known := self.known.get(one.view)) or geometry.is_free(
            geometry.transform_points(one.matrix, self.region.polygon), known
        ):
            return False
        self._known_tries += 1
        return self._known_tries > KNOWN_TRIES

    def is_sure(self, pictures: int) -> bool:
        """Whether the region is there at all. Among many pictures some pass by chance, so one match must be surer."""
        sure = sure_among(pictures)
        return any(match.log_odds >= sure + (0 if match.alignment else UNSEEN) for match in self.matches)


def sure_among(pictures: int, chances: float = CHANCES) -> float:
    """The log odds that chance seldom reaches in any of so many pictures."""
    return fitted().threshold + chances * math.log(max(pictures / 8, 1))


def _verified(
    verifier: Verifier, jobs: Sequence[tuple[list[Hypothesis], list[Array]]]
) -> tuple[list[Match], list[Hypothesis]]:
    """The matches and the refusals among the hypotheses of some views, each given with the places that are taken."""
    region, matches, refused = verifier.region, list[Match](), list[Hypothesis]()
    judges = iter(verifier.prepared([one for own, _ in jobs for one in own]))
    for own, taken in jobs:
        places, misses = list(taken), 0
        for one, judge in zip(own, judges, strict=False):
            if misses >= MISSES + len(places) // 4 or not _is_free(
                region, one.matrix, one.inliers, places[len(taken) :]
            ):
                continue
            if (match := judge()) and _is_free(region, match.matrix, one.inliers[:0], places):
                matches.append(match)
                places, misses = [*places, geometry.transform_points(match.matrix, region.polygon)], 0
            else:
                refused.append(one)
                misses += 1
    return matches, refused


def _is_free(region: Region, matrix: Array, inliers: Array, places: Sequence[Array]) -> bool:
    """Not if a map lands on a known instance, or rests on a part of one, such as a star that also matches turned."""
    if not places:
        return geometry.plausible(matrix, region.polygon)
    polygon, points = geometry.transform_points(matrix, region.polygon), geometry.transform_points(matrix, inliers)
    return geometry.plausible(matrix, region.polygon) and not any(
        2 * geometry.inside(place, points).sum() > len(points)
        or geometry.overlap(polygon, place) >= geometry.SAME_PLACE
        for place in geometry.near(polygon, places)
    )


def locate(located: Located, retriever: Retriever, rounds: int = ROUNDS, runner: Runner = SERIAL) -> Located:
    """Add the region's matches in a collection to `located`."""
    for verifier in filter(None, (located.verifier, located.negative)):
        for found in retriever.retrieve(query_of(verifier.region), runner=runner):
            located.ranks = located.ranks + QUERY_WEIGHT * found.ranks
            located.verify(found.hypotheses, verifier)
    _expand(located, retriever, rounds if len(located.matches) < PLENTY else min(rounds, 1), runner)
    return located


def query_of(region: Region) -> Query:
    return Query(replace(region.primitives, rarity=np.rint(255 * region.weights).astype(np.uint8)))


def _expand(located: Located, retriever: Retriever, rounds: int, runner: Runner) -> None:
    """Round by round, let the sure hits that promise most that is new ask with their own primitives."""
    asked, reached = set[View](), np.zeros(len(retriever.views))
    for _ in range(rounds if len(retriever.views) > 1 else 0):
        waiting = {m.hypothesis.view: m for m in reversed(located.matches) if m.hypothesis.view not in asked}
        hits = sorted(
            waiting, key=lambda view: -min(waiting[view].log_odds, SURE) / (1 + NOVELTY * reached[view.number])
        )
        asked.update(hits := hits[:HITS_A_ROUND])
        task = functools.partial(_relayed, retriever, located.region.polygon, {view.number for view in located.places})
        for view, found in zip(hits, runner.map(task, [waiting[view] for view in hits]), strict=True):
            reached = np.maximum(reached, found.ranks)
            located.ranks = located.ranks + waiting[view].score * found.ranks
            located.verify(one for one in found.hypotheses if one.view not in located.places)


def _relayed(retriever: Retriever, polygon: Array, settled: set[int], hit: Match) -> Retrieved:
    """What a hit's own primitives inside the region's outline propose, as hypotheses about the region."""
    primitives = hit.hypothesis.view.primitives
    rows = np.flatnonzero(geometry.inside(geometry.transform_points(hit.matrix, polygon), primitives.xy))[:RELAY_BUDGET]
    shared, back = hit.shared[rows] >= SHARED, geometry.inverse(hit.matrix)
    for found in retriever.retrieve(Query(primitives[rows]), settled):
        hypotheses = [_through(one, hit, back, shared) for one in found.hypotheses]
        ranks = found.ranks
        if len(ranks) > 1:  # a picture matches itself perfectly, which says nothing
            ranks = np.minimum(ranks, np.partition(ranks, -2)[-2])
        return Retrieved(hypotheses, ranks)
    return Retrieved([], np.zeros(1))


def _through(onward: Hypothesis, hit: Match, back: Array, shared: Array) -> Hypothesis:
    """A hypothesis from a hit, as one from the region. Only the inliers on the `shared` primitives are its strength."""
    inliers = onward.fit.inliers if onward.fit else None
    assert inliers is not None
    own = shared[inliers.first]
    expected = len(own) * shared.mean()
    return replace(
        onward,
        matrix=onward.matrix @ hit.matrix,
        inliers=geometry.transform_points(back, onward.inliers),
        strength=onward.strength * float(inliers.strength @ own / inliers.strength.sum()),
        premise=hit.log_odds - DOUBT,
        relayed=onward.strength,
        background=max(expected - own.sum(), 0) / math.sqrt(expected + 1),
    )
