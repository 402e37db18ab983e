"""From two pictures to the places that they share: match-sets, partition votes, a geometric fit, and the pixels."""

import functools
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from motifind import geometry
from motifind.arrays import Array, median
from motifind.discovery.candidates import Pair
from motifind.discovery.views import View
from motifind.features.encoding import Encoded
from motifind.matching.alignment import Alignment, align
from motifind.matching.distinctness import is_distinct
from motifind.matching.match_sets import RADIUS, match_sets
from motifind.matching.refinement import Floors
from motifind.matching.verification import Fit, Fits
from motifind.media.pyramid import Pyramid
from motifind.partition.surprise import Voters, vote_on_matches

TRIES = 48  # fits for one pair of pictures, proposed by the matches with most votes
MIN_FIT = 1.3  # about three fair matches: lower has the pixels check more chance fits
FIT_WEIGHT = 2.2  # agreeing windows that one perfect match is worth
MIN_EVIDENCE = 21.0  # in agreeing windows; unrelated photographs stay below
FULL_SHARE = 0.35  # a score gathered from a smaller share of the windows is discounted: large regions agree by luck
OFFLINE_WEIGHT = 1.0  # agreeing windows that an inlier stands for where there are no pixels to compare
MIN_WINDOWS = 7  # that even the best fit needs, and twice as many to start a pattern
MIN_SHARE = 0.2  # of the windows, to start a pattern: lower admits things that share only a frame
STRONG_FIT = 15  # starts a pattern without those, as two views of a solid thing must
KNOT = 20  # sizes of a primitive: the radius of a lead's densest part
TEXT = 0.07  # the rarity below which a primitive is taken for running text
STRAY = 5  # times the median distance from a fit's centre: lower cuts true fits in two
HINT_REACH = 50  # pixels round the points that suggested a pair
CONTEXT = 16.0  # pixels round the inliers that are compared too, in the picture that shows them smaller


@dataclass(frozen=True, eq=False)
class Lead:
    """A fit from one view to another that the votes support and the pixels have yet to confirm."""

    first: View
    second: View
    fit: Fit


@dataclass(frozen=True, eq=False)
class Link:
    """A confirmed lead."""

    lead: Lead
    alignment: Alignment


@dataclass(frozen=True, eq=False)
class Comparison:
    """Two views, to be aligned by their pixels, or by their matches alone where a source is offline."""

    first: Pyramid | None
    second: Pyramid | None

    @classmethod
    def of(cls, first: View, second: View) -> Self:
        return cls(first.pyramid(), second.pyramid())

    def align(self, matrix: Array, region: Array, inliers: Array, least: Floors = (0, 0)) -> Alignment:
        """Refine a map over a region of the first view, in which the matches at `inliers` support it."""
        if self.first and self.second:
            return align(self.first, self.second, matrix, region, least)
        return by_matches(matrix, region, inliers)


def by_matches(matrix: Array, region: Array, inliers: Array) -> Alignment:
    """What stands for an alignment where there are no pixels to compare."""
    support = geometry.padded(inliers, CONTEXT / 2)
    return Alignment(matrix, OFFLINE_WEIGHT * len(inliers), FULL_SHARE, support, 2 * geometry.covered(region, support))


@dataclass(frozen=True, eq=False)
class Part:
    """Some primitives of a view, ready to be sought in others."""

    view: View
    primitives: Encoded

    @functools.cached_property
    def voters(self) -> Voters:
        return Voters.of(self.view.partitions, self.primitives.xy)


def voted_fits(part: Part, second: View, least: float = MIN_FIT, radius: float = RADIUS) -> Iterable[Fit]:
    """Fits from a part of one view to another view, made only of matches that the partitions vote for."""
    chosen, others = part.primitives, second.primitives
    matches = match_sets(chosen, others, radius)
    if part.view == second:
        matches = matches.apart()
    rarity = np.minimum(chosen.rarity[matches.first], others.rarity[matches.second]) / np.float32(255)
    matches = replace(matches, strength=matches.strength * rarity)
    if matches.strength.sum() < least:
        return []
    votes = vote_on_matches(part.voters, second.voters, matches)
    if (voted := matches[votes > 0]).strength.sum() < least:
        return []
    return Fits(voted, np.zeros(len(voted), int), np.sqrt(votes[votes > 0]) * voted.strength, least, TRIES)


def leads_between(pair: Pair) -> list[Lead]:
    """The leads of a pair of views, best first. With hints, only those near them."""
    first, second = pair.views
    chosen = first.primitives
    if pair.hints is not None:
        low, high = pair.hints[0].min(0) - HINT_REACH, pair.hints[0].max(0) + HINT_REACH
        chosen = chosen[geometry.inside(geometry.rectangle(*low, *high), chosen.xy)]
    if (first.primitives.rarity < 255 * TEXT).sum() <= len(first.primitives) / 2:
        return [Lead(first, second, fit) for fit in voted_fits(Part(first, chosen), second)]
    # On a page the marks vote apart from the text, whose chance matches would drown them.
    text = chosen.rarity < 255 * TEXT
    marks = (part for fit in voted_fits(Part(first, chosen[~text]), second) for part in _gathered(fit))
    fits = sorted([*marks, *voted_fits(Part(first, chosen[text]), second)], key=lambda fit: -fit.score)
    return [Lead(first, second, fit) for fit in fits]


def _gathered(fit: Fit) -> list[Fit]:
    """The fit, or its heart and its strays apart. On a page, a far match that agrees by chance bends a stamp's map."""
    points, inliers = fit.points[0], fit.inliers
    centre = np.quantile(points, 0.5, 0, weights=inliers.strength, method="inverted_cdf")
    distances = np.linalg.norm(points - centre, axis=1)
    strays = distances > STRAY * np.quantile(distances, 0.5, weights=inliers.strength, method="inverted_cdf")
    return list(Fits(inliers, strays.astype(int), inliers.strength, MIN_FIT, 2)) if strays.any() else [fit]


def remainder(lead: Lead, explained: Array) -> list[Lead]:
    """The leads among the inliers that are not `explained`: one fit can span two things that moved alike."""
    rest = lead.fit.inliers[~explained]
    return [replace(lead, fit=fit) for fit in Fits(rest, np.zeros(len(rest), int), rest.strength, 3 * MIN_FIT, 2)]


def confirm(lead: Lead) -> Link | None:
    """The link, if the pixels agree round the whole lead; or round its densest part, if they agree far better there."""
    whole = _confirm(lead)
    if whole and whole.alignment.share >= MIN_SHARE * 1.5:
        return whole
    inliers = lead.fit.inliers[:: len(lead.fit.inliers) // 200 + 1]
    points, reach = inliers.poses[:, 0, :2], KNOT * median(inliers.poses[:, 0, 2])
    near = np.linalg.norm(points - points[:, None], axis=2) < reach
    knot = near[near.sum(1).argmax()]
    score = lead.fit.score * knot.mean()
    if score < MIN_FIT or np.ptp(points, axis=0).max() < 2.5 * reach:
        return whole
    part = _confirm(replace(lead, fit=replace(lead.fit, score=score, inliers=inliers[knot])))
    return whole if whole and not (part and part.alignment.share > 3 * whole.alignment.share) else part


def _confirm(lead: Lead) -> Link | None:
    first, second, fit = lead.first, lead.second, lead.fit
    region = surroundings(fit)
    if not is_distinct(first.primitives, second.primitives, fit.matrix, region):
        return None
    comparison = Comparison.of(first, second)
    alignment = comparison.align(fit.matrix, region, fit.points[0], (needed(fit) / 4, needed(fit) / 2))
    if not convincing(fit, alignment) and alignment.score > needed(fit) / 2:  # promising: look at what did agree
        alignment = comparison.align(alignment.matrix, geometry.grown(alignment.support, 1.3), fit.points[0])
    sound = (alignment.share >= MIN_SHARE and alignment.score >= 2 * MIN_WINDOWS) or fit.score >= STRONG_FIT
    return Link(lead, alignment) if sound and convincing(fit, alignment) else None


def surroundings(fit: Fit) -> Array:
    """The region of the first view over which a fit is checked."""
    coarser = min(geometry.magnification(fit.matrix, fit.points[0][0]), 1)
    return geometry.padded(fit.points[0], max(3 * median(fit.inliers.poses[:, 0, 2]), CONTEXT / coarser))


def needed(fit: Fit) -> float:
    """The agreeing windows that would confirm a fit. Even the best needs a few."""
    return max(MIN_EVIDENCE - FIT_WEIGHT * fit.score, MIN_WINDOWS)


def convincing(fit: Fit, alignment: Alignment, usual: float = 1) -> bool:
    """Whether matches and pixels together rule out chance. Less is asked of a pattern whose `usual` share is low."""
    return alignment.score * min(alignment.share / min(FULL_SHARE, 0.6 * usual), 1) >= needed(fit)
