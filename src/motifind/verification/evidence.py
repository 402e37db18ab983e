"""The named measurements of a hypothesis, from its primitives and from its pixels."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from motifind import geometry
from motifind.arrays import Array
from motifind.hypotheses.keypoints import support_of
from motifind.hypotheses.regions import Hypothesis, Region
from motifind.matching.alignment import Alignment, Target
from motifind.media.pyramid import Pyramid
from motifind.verification.coverage import coverage
from motifind.verification.guided import GuidedMatcher

CORNER = 0.4  # of a region: a fit that spans less is too rough for the rest, and is first made exact where it holds
# An alignment is given up at so many agreeing windows, in its first round and later. More loses faint instances.
FLOORS = 2.0, 3.5
CHANCE_WINDOWS = 5  # that unrelated pictures may agree on
DRAWN = 0.05  # the kinship of two things that are drawn in one manner

Evidence = dict[str, Array]
"""A column for each measurement, with a row for each hypothesis."""


@dataclass(frozen=True, eq=False)
class Measured:
    """Evidence from primitives, and for each hypothesis the likeness of each of its view's primitives to a partner."""

    evidence: Evidence
    shared: list[Array]

    @classmethod
    def of(cls, region: Region, matcher: GuidedMatcher, hypotheses: Sequence[Hypothesis]) -> Self:
        middle = geometry.centre(region.polygon)
        centres = np.array([h.inliers.mean(0) if len(h.inliers) else middle for h in hypotheses], float)
        matrices = np.array([geometry.affine_near(h.matrix, c) for h, c in zip(hypotheses, centres, strict=True)])
        hits = [h.view.primitives for h in hypotheses]
        found = matcher.partners(matrices, centres, np.array([h.view.size for h in hypotheses]), hits)
        cover = coverage(matcher.places, region.weights[matcher.order], found.likeness, found.shown)
        facts = np.array([(h.strength, h.clutter, h.votes, h.relayed, h.background) for h in hypotheses])
        (strength, clutter, votes, relayed, background), (present, distinct, kinship, inside) = facts.T, found.facts.T
        hollow = (cover.expected - cover.middle).clip(0) / np.sqrt(cover.expected + 0.2)
        sizes = np.array([len(hit) + 1 for hit in hits])
        share, drawn = (
            np.log(cover.agreeing / (np.minimum(cover.possible, present) + 5) + 0.005),
            (kinship / DRAWN).clip(0, 2),
        )
        possible, shortfall = np.log1p(cover.possible), (np.log(0.5) - share).clip(0)
        evidence = {
            # What proposed it
            "strength": np.log(np.maximum(np.maximum(strength, relayed), 0.7)),
            "clutter": np.log1p(clutter.clip(0, 150)),
            "voted": np.isfinite(votes) * 1.0,
            "votes": np.log1p(np.nan_to_num(votes)),
            "relayed": (relayed > 0) * 1.0,
            "background": background,
            "bare": (strength + relayed == 0) * 1.0,
            "support": np.full(len(hits), float(region.is_support)),
            "negative": np.full(len(hits), float(region.is_negative)),
            "mirrored": (np.linalg.det(matrices) < 0) * 1.0,
            # How much could agree, and how much does, and where
            "possible": possible,
            "present": np.log1p(present),
            "visible": np.log(np.clip(2 * np.maximum(inside, present / sizes), 0.01, 1)),
            "cells": np.log1p(cover.cells),
            "patchy": np.log((cover.even_cells + 2) / (cover.cells + 2)).clip(0),
            "offset": cover.offset,
            "rim": (cover.rim - 0.75).clip(0) * 4,
            # Any two drawings, or passages of text, agree a little, so more is asked of them
            "drawn": drawn,
            "drawn_shortfall": drawn * shortfall,
            "drawn_small": drawn * (np.log(245) - possible).clip(0) * (np.log(0.75) - share).clip(0, 1),
            "bursty_shortfall": (1 - distinct) * shortfall,
            "rival": (hollow - 1.2).clip(0) * (drawn - 0.6).clip(0, 0.8),
        }
        return cls(evidence, np.split(found.shared, np.cumsum(sizes[:-1] - 1)))


def aligned(region: Region, target: Target, hypothesis: Hypothesis, pixels: Pyramid) -> Alignment:
    """The hypothesis refined over the whole region."""
    matrix = hypothesis.matrix
    if len(hypothesis.inliers) and not region.is_support:
        support = support_of(hypothesis)
        if geometry.area(support) < CORNER * geometry.area(region.polygon):
            if (exact := Target(target.picture, support).refine(pixels, matrix, FLOORS)) is None:
                return Alignment.failed(matrix)
            matrix = exact if geometry.plausible(exact, region.polygon) else matrix
    return target.align(pixels, matrix, FLOORS)


def of_pixels(region: Region, alignment: Alignment) -> dict[str, float]:
    """The evidence of one alignment."""
    return {
        "support": float(region.is_support),
        "windows": math.sqrt(min(max(alignment.score - CHANCE_WINDOWS, 0), 40)),
        "correlation": math.sqrt(alignment.share),
        "extent": min(alignment.extent, 1),
        "hole": math.log((alignment.share + 0.02) / (min(alignment.middle, alignment.share) + 0.02)),
    }
