"""Hypotheses from comparing two pictures' primitives: match-sets, the partitions' votes on them, and RANSAC."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from motifind import geometry
from motifind.arrays import Array, median
from motifind.features.encoding import QuantizedFeatures
from motifind.hypotheses.regions import Hypothesis
from motifind.hypotheses.views import View
from motifind.matching.match_sets import Matches, match_sets
from motifind.matching.ransac import Fit, Fits
from motifind.partition.surprise import Voters, Votes, vote_on_matches

TRIES = 48  # fits that may fail in one pair of pictures
CROWDED = 0.6  # of the sought primitives' mean burstiness weight: a picture with less may be full of copies
CONTEXT = 16.0  # pixels round a fit's inliers that belong to its support, in the picture that shows them smaller


@dataclass(frozen=True, eq=False)
class Ballot:
    """The matches from some primitives to a view, and the votes for them."""

    view: View
    matches: Matches
    votes: Votes

    @classmethod
    def cast(cls, primitives: QuantizedFeatures, voters: Voters, view: View, radius: float, own: bool = False) -> Self:
        """`voters` are the subimages that the primitives lie in. If they are the view's `own`, none matches itself."""
        others = view.primitives
        if _mean_weight(others) < CROWDED * _mean_weight(primitives) and not view.page:
            matches = match_sets(others, primitives, radius).reversed()  # many copies would crowd each other out
        else:
            matches = match_sets(primitives, others, radius)
        matches = matches.apart() if own else matches
        # The mean, since a thing that is bursty on one side only is a crowd of copies of it.
        weights = np.add(primitives.rarity[matches.first], others.rarity[matches.second], dtype=np.float32) / (2 * 255)
        matches = replace(matches, strength=matches.strength * weights)
        return cls(view, matches, vote_on_matches(voters, view.voters, matches))

    def hypotheses(self, least: float, groups: Array | None = None, barred: Array | None = None) -> list[Hypothesis]:
        """Fits of `least` strength to the matches that have votes, best first. No fit spans two `groups` of matches."""
        kept = self.votes.share > 0 if barred is None else (self.votes.share > 0) & ~barred
        voted, clutter = self.matches[kept], float(self.matches.strength.sum())
        if voted.strength.sum() < least:
            return []
        groups = np.zeros(len(voted), int) if groups is None else groups[kept]
        fits = Fits(voted, groups, np.sqrt(self.votes.weight[kept]) * voted.strength, least, TRIES)
        support = voted.strength * self.votes.share[kept]
        return [Hypothesis.of(self.view, fit, clutter, _votes_round(fit, voted, support)) for fit in fits]


def support_of(hypothesis: Hypothesis) -> Array:
    """The polygon round a hypothesis's inliers."""
    coarser = min(geometry.magnification(hypothesis.matrix, hypothesis.inliers[0]), 1)
    size = median(hypothesis.fit.inliers.poses[:, 0, 2]) if hypothesis.fit else 0
    return geometry.padded(hypothesis.inliers, max(3 * size, CONTEXT / coarser))


def _mean_weight(primitives: QuantizedFeatures) -> float:
    return float(primitives.rarity.sum() / max(len(primitives), 1))


def _votes_round(fit: Fit, voted: Matches, support: Array) -> float:
    """The `support` of the matches that lie near the fit's inliers at both ends, as those on a curved thing do."""
    (low, high), ends = (bound(fit.inliers.poses[..., :2], 0) for bound in (np.min, np.max)), voted.poses[..., :2]
    margin = (high - low).max(1, keepdims=True) / 2 + CONTEXT
    return float(support @ ((ends > low - margin) & (ends < high + margin)).all((1, 2)))
