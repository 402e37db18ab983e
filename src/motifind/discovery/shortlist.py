"""Candidates for a large collection: the inverted file proposes, region by region, which pictures to compare."""

import functools
from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from motifind import geometry
from motifind.arrays import Array
from motifind.discovery.candidates import Pair, Wave
from motifind.discovery.views import View
from motifind.execution.runner import Runner
from motifind.features.encoding import Encoded
from motifind.media.sizes import listed_budget
from motifind.retrieval.inverted import Effort, InvertedFile
from motifind.retrieval.sightings import all_sightings, sightings

# Every picture asks with little effort, since one link is enough to start a pattern; its exemplar then asks hard.
PAIRING = Effort(neighbours=10, probes=3, sign_changes=15, radius=0.9, nearest_stranger=0.15, rare=True)
COLLECTING = Effort(neighbours=48, probes=16, sign_changes=18, radius=0.95, nearest_stranger=0.15, rare=True)
ASKING_SHARE = 0.7  # of its listed primitives, with which a picture asks for partners
MIN_PAIR_SCORE = 0.8  # lower finds fainter patterns, and compares more unrelated pictures
MIN_VIEW_SCORE = 0.6  # the same for members: about one picture in 500 that scores less has one
PARTNERS = 2  # for one region of a picture: enough to span a pattern's instances without comparing all their pairs
REGIONS = 8  # pairs that one picture may propose
EXAMINED = 30  # of a picture's best fits
HINTS = 16  # points kept of each

Proposal = tuple[float, int, tuple[Array, Array]]
"""A score, the partner's number, and the points that suggest it."""


class Shortlist:
    """The inverted file numbers the pictures as `views` lists them."""

    def __init__(self, views: Sequence[View], index: InvertedFile, runner: Runner) -> None:
        self._views, self._index, self._runner = views, index, runner
        self._kin: defaultdict[object, list[int]] = defaultdict(list)
        for number, view in enumerate(views):
            self._kin[view.picture.setting].append(number)

    def pairs(self, wave: Wave) -> Sequence[Pair]:
        jobs = [(view, explained, self._kin[view.picture.setting]) for view, explained in wave.items()]
        scored = [
            (score, Pair((view, self._views[partner]), hints))
            for view, own in zip(wave, self._runner.map(functools.partial(_proposals, self._index), jobs), strict=True)
            for score, partner, hints in own
        ]
        return [pair for _, pair in sorted(scored, key=lambda item: -item[0])]

    def views_like(self, exemplar: View, primitives: Encoded) -> Iterator[View]:
        found = [sighted.fits for sighted in all_sightings(self._index, primitives, COLLECTING, self._runner.nested())]
        groups, scores = np.concatenate([f.groups for f in found]), np.concatenate([f.scores for f in found])
        ranked = groups[np.argsort(-scores, kind="stable")[: (scores >= MIN_VIEW_SCORE).sum()]]
        return (self._views[number] for number in dict.fromkeys(ranked.tolist()))


def _proposals(index: InvertedFile, job: tuple[View, Sequence[Array], list[int]]) -> list[Proposal]:
    """The best partners for each region of a view that nothing explains yet, other than the view's own kin."""
    view, explained, kin = job
    query = view.primitives[: round(ASKING_SHARE * listed_budget(*view.size))]
    for polygon in explained:
        query = query[~geometry.inside(polygon, query.xy)]
    fits = sightings(index, query, PAIRING, MIN_PAIR_SCORE, kin).fits
    uses, proposals = np.zeros(len(query)), list[Proposal]()
    for fit in map(fits.__getitem__, range(min(len(fits), EXAMINED))):
        if uses[fit.inliers.first].mean() < PARTNERS - 0.5 and len(proposals) < REGIONS:
            own, theirs = fit.points
            uses += ((query.xy >= own.min(0)) & (query.xy <= own.max(0))).all(1)
            proposals.append((fit.score, fit.group, (own[:HINTS].copy(), theirs[:HINTS].copy())))
    return proposals
