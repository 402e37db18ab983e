"""Candidates for a large collection: the inverted file proposes, region by region, which pictures to compare."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from motifind.arrays import Array
from motifind.discovery.candidates import Pair
from motifind.discovery.views import View
from motifind.execution.runner import Runner
from motifind.features.encoding import Encoded
from motifind.matching.verification import Fits
from motifind.retrieval.inverted import Effort, InvertedFile
from motifind.retrieval.sightings import all_sightings

# Every picture asks with little effort, since one link is enough to start a pattern; its exemplar then asks hard.
PAIRING = Effort(neighbours=10, probes=3, sign_changes=15, radius=0.9, nearest_stranger=0.3)
COLLECTING = Effort(neighbours=48, probes=16, sign_changes=18, radius=0.95, nearest_stranger=0.2)
MIN_PAIR_SCORE = 0.9  # lower finds fainter patterns, and compares more unrelated pictures
MIN_VIEW_SCORE = 0.5
PARTNERS = 2  # for one region of a picture: enough to span a pattern's instances without comparing all their pairs
REGIONS = 12  # pairs that one picture may propose
EXAMINED = 40  # of a picture's best fits

Proposal = tuple[float, int, tuple[Array, Array]]
"""A score, the partner's number, and the points that suggest it."""


@dataclass(frozen=True)
class Shortlist:
    """The inverted file numbers the pictures as `views` lists them."""

    views: Sequence[View]
    index: InvertedFile
    runner: Runner

    def pairs(self) -> Sequence[Pair]:
        proposals = self.runner.map(self._proposals, range(len(self.views)), "Shortlisting")
        scored = [
            (score, Pair((view, self.views[partner]), hints))
            for view, own in zip(self.views, proposals, strict=True)
            for score, partner, hints in own
        ]
        return [pair for _, pair in sorted(scored, key=lambda item: -item[0])]

    def views_like(self, exemplar: View, primitives: Encoded) -> Iterator[View]:
        found = all_sightings(self.index, primitives, COLLECTING)
        return (
            self.views[number]
            for number in dict.fromkeys(found.fits.groups[found.fits.scores >= MIN_VIEW_SCORE].tolist())
        )

    def _proposals(self, number: int) -> list[Proposal]:
        view = self.views[number]
        matches, pictures = self.index.matches(view.listed, PAIRING)
        foreign = pictures != number
        fits = Fits(matches[foreign], pictures[foreign], matches.strength[foreign], MIN_PAIR_SCORE, 8)
        uses, proposals = np.zeros(len(view.listed)), list[Proposal]()
        for n in range(min(len(fits), EXAMINED)):
            fit = fits[n]
            if (
                np.median(uses[fit.inliers.first]) < PARTNERS
                and view.picture.setting != self.views[fit.group].picture.setting
            ):
                low, high = fit.points[0].min(0), fit.points[0].max(0)
                uses += ((view.listed.xy >= low) & (view.listed.xy <= high)).all(1)
                proposals.append((fit.score, fit.group, (fit.points[0][:16].copy(), fit.points[1][:16].copy())))
        return proposals[:REGIONS]
