"""Photometric verification: refine a map until the pixels of two pictures agree, and measure how well they do.

Small windows of one picture are sought near their predicted places in the other, by normalised correlation. A
few chance matches can fit a map, but only a real copy makes many windows agree with it.
"""

from dataclasses import dataclass

import numpy as np

from motifind import geometry
from motifind.arrays import Array
from motifind.matching.canvas import Canvas, Pyramid
from motifind.matching.correction import correction
from motifind.matching.windows import REACH, STEP, WINDOW, Detail

SIDE = 84  # canvas pixels across the region: more tells finer differences, and forgives less distortion
MAX_ERROR = 1.5  # pixels between where a window agrees best and where the map puts it
CORE = 0.6  # of the region's size: its middle, which tells things apart that share only a frame
CORE_LENIENCE = 1.5
SETTLED = 0.6  # pixels: a round that moves the region less is the last
ROUNDS = 4

Floors = tuple[float, float]
"""Scores to exceed: in the first round, whose map is still rough, and in the later ones."""


@dataclass(frozen=True, eq=False)
class Alignment:
    """A refined map from the first picture to the second, and the evidence for it."""

    matrix: Array
    score: float
    """The number of windows that agree, each weighted by how well, and by how firmly it fixes its place."""
    share: float
    """`score` over what a perfect copy would get; less if the middle agrees far worse than the rest."""
    support: Array
    """The polygon of the first picture over which windows agree."""
    extent: float
    """The share of the region's detailed part that `support` covers."""


def align(first: Pyramid, second: Pyramid, matrix: Array, region: Array, least: Floors = (0, 0)) -> Alignment:
    """Refine `matrix` over a convex `region` of the first picture. Gives up, with a score of 0, at `least` or less."""
    canvas = Canvas.around(region, [matrix], SIDE, REACH + STEP // 2 + 1)
    pixels, reached = canvas.warp(first, np.eye(3))
    fixed = Detail.of(pixels)
    rows, columns = np.nonzero(
        (canvas.mask(region) & reached)[
            REACH + STEP : -REACH - STEP + 1 : STEP, REACH + STEP : -REACH - STEP + 1 : STEP
        ]
    )
    cells = np.stack([columns, rows], 1)
    corners = cells * STEP + REACH
    centres, half = corners + (WINDOW - 1) / 2, max(canvas.size) / 2
    to_unit = geometry.scaling(1 / half, -np.divide(canvas.size, 2 * half))
    to_reference, unit = canvas.matrix @ np.linalg.inv(to_unit), geometry.moved(to_unit, centres)
    from_reference = np.linalg.inv(to_reference)
    for step in range(ROUNDS):
        moving, reached = canvas.warp(second, matrix)
        peaks = fixed.peaks(Detail.of(moving), cells)
        visible = reached[corners[:, 1] + STEP, corners[:, 0] + STEP]
        peaks[visible == 0] = 0
        change, errors = correction(unit, peaks)
        agreement = peaks[:, 6] * np.maximum(1 - (np.hypot(*errors.T) / MAX_ERROR) ** 4, 0)
        corrected = matrix @ to_reference @ (np.eye(3) + change / half) @ from_reference
        if agreement.sum() <= least[step > 0] or not geometry.plausible(corrected, region):
            return Alignment(matrix, 0, 0, geometry.NO_POLYGON, 0)
        matrix = corrected / corrected[2, 2]
        if np.abs(peaks[:, :2] - errors).max() < SETTLED:
            break
    perfect = fixed.peaks(fixed, cells)[:, 6] * visible
    support, detailed = _covering(centres[agreement > 0.1]), _covering(centres[perfect > 0.25])
    extent = geometry.area(support) / max(geometry.area(detailed), 1)
    share = _share(agreement, perfect, geometry.inside(canvas.of(geometry.grown(region, CORE)), centres))
    return Alignment(matrix, float(agreement.sum()), share, geometry.moved(canvas.matrix, support), extent)


def _share(agreement: Array, perfect: Array, core: Array) -> float:
    """A core that has little detail of its own counts as agreeing like the rest."""
    whole = float(agreement.sum() / max(perfect.sum(), 1))
    return min(whole, CORE_LENIENCE * float(agreement @ core + 2 * whole) / float(perfect @ core + 2))


def _covering(centres: Array) -> Array:
    return geometry.padded(centres, STEP / 2)
