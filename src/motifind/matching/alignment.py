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

SIDE = 84  # canvas pixels across the region: more tells finer differences, and forgives less distortion
WINDOW, STEP = 12, 6
REACH = 3  # pixels that a window may move in one round
SHIFTS = 2 * REACH + 1
NOISE = 1.5  # grey levels of detail below which a window counts as blank
MIN_CORRELATION = 0.55
SHARP = 0.1  # the peak's curvature in its flattest direction at which a window counts in full; an edge has none
MAX_ERROR = 1.5  # pixels between where a window agrees best and where the map puts it
CORE = 0.6  # of the region's size: its middle, which tells things apart that share only a frame
CORE_LENIENCE = 1.5
SETTLED = 0.6  # pixels: a round that moves the region less is the last
ROUNDS = 4
STIFFNESS = np.array([0.002, 0.005, 0.005, 0.002, 0.005, 0.005, 0.01, 0.01])  # against changes that few windows ask for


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
    """Refine `matrix` over a convex `region` of the first picture. Stops early at a score below `give_up`."""
    canvas = Canvas.around(region, [matrix], SIDE, REACH + STEP // 2 + 1)
    fixed, reached = canvas.warp(first, np.eye(3))
    fixed = _detail(fixed)
    rows, columns = np.nonzero(
        (canvas.mask(region) & reached)[
            REACH + STEP : -REACH - STEP + 1 : STEP, REACH + STEP : -REACH - STEP + 1 : STEP
        ]
    )
    corners = np.stack([columns, rows], 1) * STEP + REACH
    centres, half = corners + (WINDOW - 1) / 2, max(canvas.size) / 2
    to_unit = geometry.scaling(1 / half, -np.divide(canvas.size, 2 * half))
    to_reference, unit = canvas.matrix @ np.linalg.inv(to_unit), geometry.moved(to_unit, centres)
    perfect = _peaks(fixed, fixed, corners, 1)[:, 6]
    for step in range(ROUNDS):
        moving, reached = canvas.warp(second, matrix)
        peaks = _peaks(fixed, _detail(moving), corners, REACH)
        visible = reached[corners[:, 1] + STEP, corners[:, 0] + STEP]
        peaks[visible == 0] = 0
        change, agreement, travel = _correction(unit, peaks, half)
        corrected = matrix @ to_reference @ change @ np.linalg.inv(to_reference)
        if not geometry.plausible(corrected, region):
            return Alignment(matrix, 0, 0, geometry.NO_POLYGON, 0)
        matrix = corrected / corrected[2, 2]
        if travel < SETTLED or agreement.sum() < give_up * min(step + 1, 2) / 2:
            break
    support, detailed = (_covering(centres[chosen]) for chosen in (agreement > 0.2, perfect * visible > 0.4))
    extent = geometry.area(support) / max(geometry.area(detailed), 1)
    core = geometry.inside(canvas.of(geometry.grown(region, CORE)), centres) * visible
    share = float(agreement.sum() / max(perfect @ visible, 1))
    share = min(share, CORE_LENIENCE * float(agreement @ core + 2 * share) / float(perfect @ core + 2))
    return Alignment(matrix, float(agreement.sum()), share, geometry.moved(canvas.matrix, support), extent)


def _covering(centres: Array) -> Array:
    return geometry.padded(centres, STEP / 2)


def _detail(pixels: Array) -> Array:
    """The grey picture without its noise and its shading."""
    grey = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY).astype(np.float32)
    detail: Array = cv2.GaussianBlur(grey, (5, 5), 0.8) - cv2.GaussianBlur(grey, (9, 9), 2.2)
    return detail


def _peaks(fixed: Array, moving: Array, corners: Array, reach: int) -> Array:
    """A row for each window: its best shift x, y; the peak's curvature xx, xy, yy; its quality; its worth."""
    peaks = np.zeros((len(corners), 7), np.float32)
    energies = [cv2.boxFilter(d * d, -1, (WINDOW, WINDOW), anchor=(0, 0), normalize=False) for d in (fixed, moving)]
    sums = np.empty((SHIFTS, SHIFTS, fixed.shape[1] - 2 * REACH), np.float32)
    _correlate(
        fixed, moving, energies[0], energies[1], corners, reach, sums, np.empty((SHIFTS, SHIFTS), np.float32), peaks
    )
    return peaks


def _correction(unit: Array, peaks: Array, half: float) -> tuple[Array, Array, float]:
    """The small homography, in unit coordinates, that the shifts ask for; each window's agreement; the largest move."""
    x, y = unit.T
    jacobians = np.zeros((len(unit), 2, 8))
    jacobians[:, 0, :3] = jacobians[:, 1, 3:6] = np.stack([np.ones_like(x), x, y], 1)
    jacobians[:, :, 6:] = -unit[:, :, None] * unit[:, None, :]
    firmness = peaks[:, [2, 3, 3, 4]].reshape(-1, 2, 2) / np.maximum(peaks[:, 2] + peaks[:, 4], 1e-6)[:, None, None]
    shifts, pulled = peaks[:, :2], (firmness @ jacobians).reshape(-1, 8)
    errors = shifts
    for tolerance in (3.0, 1.5, 1.0, 0.8):
        squared = np.einsum("ni,nij,nj->n", errors, firmness, errors)
        weighted = pulled.T * np.repeat(peaks[:, 5] / (1 + 2 * squared / tolerance**2) ** 2, 2)
        p = np.linalg.solve(weighted @ jacobians.reshape(-1, 8) + np.diag(STIFFNESS), weighted @ shifts.ravel())
        errors = shifts - jacobians @ p
    agreement = peaks[:, 6] * np.maximum(1 - (np.hypot(*errors.T) / MAX_ERROR) ** 4, 0)
    change = np.eye(3) + np.array([[p[1], p[2], p[0]], [p[4], p[5], p[3]], [p[6], p[7], 0]]) / half
    return change, agreement, float(np.abs(shifts - errors).max(initial=0))


@kernel
def _correlate(
    fixed: Array, moving: Array, fixed_energy: Array, moving_energy: Array, corners: Array, reach: int, sums: Array,
    scores: Array, peaks: Array,
) -> None:  # fmt: skip
    """Windows come row by row. `sums` holds, for one row of them and each shift, the products summed down columns."""
    floor, low, high = np.float32((NOISE * WINDOW) ** 2), REACH - reach, REACH + reach + 1
    for n in range(len(corners)):
        x, y = corners[n, 0], corners[n, 1]
        for j in range(low, high):
            for i in range(low, high):
                if n == 0 or y != corners[n - 1, 1]:
                    _column_products(fixed[y:], moving[y + j - REACH :], i, sums[j, i])
                columns, total = sums[j, i, x - REACH :], np.float32(0)
                for column in range(WINDOW):
                    total += columns[column]
                energy = (fixed_energy[y, x] + floor) * (moving_energy[y + j - REACH, x + i - REACH] + floor)
                scores[j, i] = total / math.sqrt(energy)
        _describe_peak(scores, low, high, peaks[n])


def _column_products(fixed: Array, moving: Array, offset: int, out: Array) -> None:
    for x in range(len(out)):
        total, at = np.float32(0), np.uint64(x + offset)
        for row in range(WINDOW):
            total += fixed[row, x + REACH] * moving[row, at]
        out[x] = total


def _describe_peak(scores: Array, low: int, high: int, out: Array) -> None:
    best, u, v = np.float32(-1), REACH, REACH
    for j in range(low + 1, high - 1):
        for i in range(low + 1, high - 1):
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
    out[6] = out[5] * min(max(flattest / SHARP, 0.0), 1.0)
