"""`verify`, the only place that says yes."""

import functools
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from motifind import geometry
from motifind.arrays import Array
from motifind.hypotheses.regions import Hypothesis, Region
from motifind.matching.alignment import Alignment
from motifind.verification import evidence
from motifind.verification.guided import GuidedMatcher
from motifind.verification.model import Evidence, Model, combined, fitted

PERSPECTIVE_INLIERS = 16  # from which inliers alone fit a homography: fewer bends outlines by noise


@dataclass(frozen=True, eq=False)
class Match:
    """A hypothesis with its log odds, and its map as verification has refined it."""

    hypothesis: Hypothesis
    matrix: Array
    log_odds: float
    shared: Array
    """For each of the view's primitives, from 0 to 1, how well it agrees with one of the region's."""
    alignment: Alignment | None = None
    """None where there were no pixels to compare."""

    @property
    def score(self) -> float:
        return probability(self.log_odds)


def probability(log_odds: float) -> float:
    """An instance's score."""
    return 0.5 + 0.5 * math.tanh(log_odds / 2)


class Verifier:
    """Judges hypotheses about one region."""

    def __init__(self, region: Region, model: Model | None = None) -> None:
        self.region, self._model = region, model or fitted()
        self._matcher = GuidedMatcher(region.primitives, region.polygon)

    def verify(self, hypotheses: Sequence[Hypothesis]) -> list[Match | None]:
        """A match for each hypothesis that reaches the threshold. Pixels are compared only where there is hope."""
        return [judge() for judge in self.prepared(hypotheses)]

    def prepared(self, hypotheses: Sequence[Hypothesis]) -> list[Callable[[], Match | None]]:
        """`verify` in two steps: primitives are measured at once, and each call finishes one that is still wanted."""
        if not hypotheses:
            return []
        measured = evidence.Measured.of(self.region, self._matcher, hypotheses)
        factors = self._model.factors("primitives", measured.evidence, self.region, hypotheses)
        odds = combined(*factors.values(), np.array([hypothesis.premise for hypothesis in hypotheses])).tolist()
        rows = np.transpose(list(factors.values())).tolist()
        return [
            functools.partial(self._judged, hypothesis, log_odds, dict(zip(factors, row, strict=True)), shared)
            for hypothesis, log_odds, row, shared in zip(hypotheses, odds, rows, measured.shared, strict=True)
        ]

    def _judged(self, hypothesis: Hypothesis, log_odds: float, factors: Evidence, shared: Array) -> Match | None:
        region, model, matrix, alignment = self.region, self._model, hypothesis.matrix, None
        has_hope = log_odds > model.hopeless or region.is_support or not hypothesis.fit
        if region.target and has_hope and (pixels := hypothesis.view.pixels()):
            alignment = evidence.aligned(region, region.target, hypothesis, pixels)
            factors = model.factors(
                "pixels", {**factors, **evidence.of_pixels(region, alignment)}, region, [hypothesis]
            )
            matrix, log_odds = alignment.matrix, float(combined(*factors.values(), hypothesis.premise))
            if region.template:
                lead, placed = region.template.judged(pixels, matrix)
                found = {"lead": math.log1p(max(lead, 0))}
                matrix = matrix if log_odds >= model.threshold else placed
                log_odds = float(combined(*model.factors("template", found, region, [hypothesis]).values()))
        if log_odds < model.threshold or not geometry.plausible(matrix, region.polygon):
            return None
        matrix = matrix if alignment else _in_perspective(hypothesis, region.polygon)
        return Match(hypothesis, matrix, log_odds, shared.copy(), alignment)


def _in_perspective(hypothesis: Hypothesis, polygon: Array) -> Array:
    """The inliers' homography, where enough of them show one and it stays near the affine map."""
    if hypothesis.fit and len(hypothesis.inliers) >= PERSPECTIVE_INLIERS:
        matrix = geometry.fit_homography(hypothesis.inliers, hypothesis.fit.points[1])
        affine = geometry.transform_points(hypothesis.matrix, polygon)
        if geometry.plausible(matrix, polygon):
            apart = np.abs(geometry.transform_points(matrix, polygon) - affine).max()
            return matrix if apart < 0.3 * math.sqrt(geometry.area(affine)) else hypothesis.matrix
    return hypothesis.matrix
