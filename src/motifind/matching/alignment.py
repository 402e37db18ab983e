"""Photometric verification: refine a map until the pixels of two pictures agree, and measure how well they do.

Small windows of one picture are sought near their predicted places in the other, by normalised correlation. A
few chance matches can fit a map, but only a real copy makes many windows agree with it.
"""

from dataclasses import dataclass, field

import cv2
import numpy as np

from motifind import geometry
from motifind.arrays import Array
from motifind.matching.canvas import Canvas
from motifind.matching.detail import STEP
from motifind.matching.refinement import Floors, Reference
from motifind.matching.windows import REACH
from motifind.media.pyramid import Pyramid

SIDE = 84  # canvas pixels across the region: more tells finer differences, and forgives less distortion
MARGIN = REACH + STEP // 2 + 1  # canvas pixels round the region
AGREES, DETAILED = 0.1, 0.25  # the worth from which a window counts as agreeing, and as having detail
GAP = 3  # windows: patches of agreement that are nearer are one
CORE = 0.6  # of the region's size: its middle


@dataclass(frozen=True, eq=False)
class Alignment:
    """A refined map from the first picture to the second, and the evidence for it."""

    matrix: Array
    score: float
    """The number of windows that agree, each weighted by how well, and by how firmly it fixes its place."""
    share: float
    """`score` over what a perfect copy would get."""
    middle: float
    """The same share in the region's middle, which tells things apart that have only a frame in common."""
    support: Array
    """The polygon of the first picture over which windows agree."""
    extent: float
    """The share of the region's detailed part that `support` covers."""
    windows: Array = field(default_factory=geometry.NO_POLYGON.copy)
    """The centres of those that agree."""
    step: float = 1.0
    """From one window to the next."""

    def parts(self) -> list[Array]:
        """The support of each separate patch of agreement: one map can fit two things, and chance between them."""
        cells = np.rint((self.windows - self.windows.min(0, initial=np.inf)) / self.step).astype(int)
        grid = np.zeros(cells.max(0, initial=0)[::-1] + 1, np.uint8)
        grid[cells[:, 1], cells[:, 0]] = 1
        patches = cv2.connectedComponents(cv2.dilate(grid, np.ones((GAP, GAP), np.uint8)))[1][cells[:, 1], cells[:, 0]]
        sizes = np.bincount(patches, minlength=1)
        kept = np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes >= max(sizes.max() / 4, 1))]
        return [geometry.padded(self.windows[patches == n], self.step / 2) for n in kept]

    @classmethod
    def failed(cls, matrix: Array) -> "Alignment":
        return cls(matrix, 0, 0, 0, geometry.NO_POLYGON, 0)


class Target:
    """A convex region of a picture, to be aligned with any number of others."""

    def __init__(self, picture: Pyramid, region: Array) -> None:
        self.picture, self._region = picture, region
        self._finest: Reference | None = None

    def refine(self, second: Pyramid, matrix: Array, least: Floors) -> Array | None:
        """Only the map that `align` would give, or None where it would give up."""
        refined = self._reference(matrix).refined(second, matrix, least)
        return refined[0] if refined else None

    def align(self, second: Pyramid, matrix: Array, least: Floors = (0, 0)) -> Alignment:
        """Refine `matrix` over the region. Gives up, with a score of 0, at `least` or less."""
        reference = self._reference(matrix)
        if not (refined := reference.refined(second, matrix, least)):
            return Alignment.failed(matrix)
        matrix, (_, _, visible, agreement) = refined
        perfect, margin = reference.perfect * visible, STEP / 2 * reference.canvas.pitch
        support = geometry.padded(windows := reference.places[agreement > AGREES], margin)
        detailed = geometry.padded(reference.places[perfect > DETAILED], margin)
        core = geometry.inside(geometry.grown(self._region, CORE), reference.places)
        extent = geometry.area(support) / max(geometry.area(detailed), 1e-9)
        return Alignment(
            matrix, float(agreement.sum()), *_shares(agreement, perfect, core), support, extent, windows, 2 * margin
        )

    def _reference(self, matrix: Array) -> Reference:
        """All pictures that show the region large enough share one."""
        if self._finest and self._finest.canvas.suits(matrix):
            return self._finest
        reference = Reference(self.picture, self._region, Canvas.around(self._region, [matrix], SIDE, MARGIN))
        if reference.canvas.suits(matrix):
            self._finest = reference
        return reference


def align(first: Pyramid, second: Pyramid, matrix: Array, region: Array, least: Floors = (0, 0)) -> Alignment:
    """`Target.align`, for one pair."""
    return Target(first, region).align(second, matrix, least)


def _shares(agreement: Array, perfect: Array, core: Array) -> tuple[float, float]:
    """A core that has little detail of its own counts as agreeing like the rest."""
    whole = float(agreement.sum() / max(perfect.sum(), 1))
    return whole, float(agreement @ core + 2 * whole) / float(perfect @ core + 2)
