"""Photometric verification: refine a map until the pixels of two pictures agree, and measure how well they do.

Small windows of one picture are sought near their predicted places in the other, by normalised correlation. A
few chance matches can fit a map, but only a real copy makes many windows agree with it.
"""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from motifind import geometry
from motifind.arrays import Array
from motifind.execution.kernel import kernel
from motifind.matching.canvas import Canvas, Pyramid
from motifind.matching.correction import correction

SIDE = 84  # canvas pixels across the region: more tells finer differences, and forgives less distortion
WINDOW, STEP = 12, 6
REACH = 3  # pixels that a window may move in one round
SHIFTS = 2 * REACH + 1
GAINS = np.array([1, 2.5, 2.5], np.float32)  # more chroma tells inks apart, and is harsher on recoloured copies
NOISE = 1.5  # grey levels of detail below which a window counts as blank
MIN_CORRELATION = 0.55
LEAD = (
    0.15,
    0.45,
)  # over places REACH away, from which a peak counts at all, and in full: edges and ruled lines have none
MAX_ERROR = 1.5  # pixels between where a window agrees best and where the map puts it
CORE = 0.6  # of the region's size: its middle, which tells things apart that share only a frame
CORE_LENIENCE = 1.5
SETTLED = 0.6  # pixels: a round that moves the region less is the last
ROUNDS = 4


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


def align(first: Pyramid, second: Pyramid, matrix: Array, region: Array, give_up: float = 0) -> Alignment:
    """Refine `matrix` over a convex `region` of the first picture. Scores 0 if it stays below `give_up`."""
    canvas = Canvas.around(region, [matrix], SIDE, REACH + STEP // 2 + 1)
    pixels, reached = canvas.warp(first, np.eye(3))
    fixed = _detail(pixels)
    rows, columns = np.nonzero(
        (canvas.mask(region) & reached)[
            REACH + STEP : -REACH - STEP + 1 : STEP, REACH + STEP : -REACH - STEP + 1 : STEP
        ]
    )
    corners = np.stack([columns, rows], 1) * STEP + REACH
    centres, half = corners + (WINDOW - 1) / 2, max(canvas.size) / 2
    to_unit = geometry.scaling(1 / half, -np.divide(canvas.size, 2 * half))
    to_reference, unit = canvas.matrix @ np.linalg.inv(to_unit), geometry.moved(to_unit, centres)
    from_reference = np.linalg.inv(to_reference)
    for step in range(ROUNDS):
        moving, reached = canvas.warp(second, matrix)
        peaks = _peaks(fixed, _detail(moving), corners)
        visible = reached[corners[:, 1] + STEP, corners[:, 0] + STEP]
        peaks[visible == 0] = 0
        change, errors = correction(unit, peaks)
        agreement = peaks[:, 6] * np.maximum(1 - (np.hypot(*errors.T) / MAX_ERROR) ** 4, 0)
        corrected = matrix @ to_reference @ (np.eye(3) + change / half) @ from_reference
        if agreement.sum() <= give_up * min(step + 1, 2) / 2 or not geometry.plausible(corrected, region):
            return Alignment(matrix, 0, 0, geometry.NO_POLYGON, 0)
        matrix = corrected / corrected[2, 2]
        if np.abs(peaks[:, :2] - errors).max() < SETTLED:
            break
    perfect = _peaks(fixed, fixed, corners)[:, 6] * visible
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


def _detail(pixels: Array) -> tuple[Array, Array]:
    """Luma and chroma planes without their noise and their shading, and the energy of each window in them."""
    planes = cv2.cvtColor(pixels, cv2.COLOR_RGB2YCrCb).astype(np.float32)
    bands = cv2.GaussianBlur(planes, (5, 5), 0.8) - cv2.GaussianBlur(planes, (9, 9), 2.2)
    height, width = pixels.shape[:2]
    detail = np.zeros((3, height, width + (2 * REACH - width) % 16), np.float32)  # rows that fill whole vectors
    np.multiply(bands.transpose(2, 0, 1), GAINS[:, None, None], out=detail[..., :width])
    return detail, cv2.boxFilter((detail * detail).sum(0), -1, (WINDOW, WINDOW), anchor=(0, 0), normalize=False)


def _peaks(fixed: tuple[Array, Array], moving: tuple[Array, Array], corners: Array) -> Array:
    """A row for each window: its best shift x, y; the peak's curvature xx, xy, yy; its quality; its worth."""
    peaks, scores = np.zeros((len(corners), 7), np.float32), np.empty((SHIFTS, SHIFTS), np.float32)
    sums = np.empty((SHIFTS, SHIFTS, (fixed[1].shape[1] - 2 * REACH)), np.float32)
    _correlate(fixed[0], moving[0], fixed[1], moving[1], corners, sums, scores, peaks)
    return peaks


@kernel
def _correlate(
    fixed: Array, moving: Array, fixed_energy: Array, moving_energy: Array, corners: Array, sums: Array,
    scores: Array, peaks: Array,
) -> None:  # fmt: skip
    """Windows come row by row. `sums` holds, for one row of them and each shift, the products summed down columns."""
    floor = np.float32((NOISE * WINDOW) ** 2)
    for n in range(len(corners)):
        x, y = corners[n, 0], corners[n, 1]
        for j in range(SHIFTS):
            for i in range(SHIFTS):
                if n == 0 or y != corners[n - 1, 1]:
                    _column_products(fixed, moving, y, i, j, sums[j, i])
                columns, total = sums[j, i, x - REACH :], np.float32(0)
                for column in range(WINDOW):
                    total += columns[column]
                energy = (fixed_energy[y, x] + floor) * (moving_energy[y + j - REACH, x + i - REACH] + floor)
                scores[j, i] = total / math.sqrt(energy)
        _describe_peak(scores, peaks[n])


def _column_products(fixed: Array, moving: Array, y: int, i: int, j: int, out: Array) -> None:
    for x in range(len(out)):
        out[x] = 0
    for plane in range(len(fixed)):
        a, b = fixed[plane, y:], moving[plane, y + j - REACH :]
        for x in range(len(out)):
            total, at = out[x], np.uint64(x + i)
            for row in range(WINDOW):
                total += a[row, x + REACH] * b[row, at]
            out[x] = total


def _describe_peak(scores: Array, out: Array) -> None:
    best, u, v = np.float32(-1), REACH, REACH
    for j in range(1, SHIFTS - 1):
        for i in range(1, SHIFTS - 1):
            biased = scores[j, i] - np.float32(0.004) * ((i - REACH) ** 2 + (j - REACH) ** 2)  # along an edge, stay
            if biased > best:
                best, u, v = biased, i, j
    peak = scores[v, u]
    gx, gy = (scores[v, u + 1] - scores[v, u - 1]) / 2, (scores[v + 1, u] - scores[v - 1, u]) / 2
    xx, yy = 2 * peak - scores[v, u + 1] - scores[v, u - 1], 2 * peak - scores[v + 1, u] - scores[v - 1, u]
    xy = (scores[v + 1, u - 1] + scores[v - 1, u + 1] - scores[v + 1, u + 1] - scores[v - 1, u - 1]) / 4
    flattest = (xx + yy) / 2 - math.sqrt((xx - yy) ** 2 / 4 + xy * xy)
    if peak < MIN_CORRELATION or xx + yy <= 0:
        return
    xx, yy = xx + max(-flattest, 0) + 0.02, yy + max(-flattest, 0) + 0.02
    determinant = xx * yy - xy * xy
    out[0] = u - REACH + min(max((yy * gx - xy * gy) / determinant, -1.0), 1.0)
    out[1] = v - REACH + min(max((xx * gy - xy * gx) / determinant, -1.0), 1.0)
    out[2], out[3], out[4] = xx, xy, yy
    out[5] = min((peak - MIN_CORRELATION) / 0.3, 1.0)
    rival = np.float32(-1)
    for j in range(SHIFTS):
        for i in range(SHIFTS):
            rival = max(rival, scores[j, i] if (i - u) ** 2 + (j - v) ** 2 >= REACH**2 else np.float32(-1))
    out[6] = out[5] * min(max((peak - rival - LEAD[0]) / (LEAD[1] - LEAD[0]), 0.0), 1.0)
