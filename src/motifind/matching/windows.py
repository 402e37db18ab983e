"""Where each small window of one canvas lies in another, by normalised correlation of their detail.

Windows overlap by half, so each is four blocks' worth of pixels. It is numbered like the block that it starts in.
"""

import math
from typing import NamedTuple

import numpy as np

from motifind.arrays import Array
from motifind.execution.kernel import kernel
from motifind.matching.detail import BLOCKS, PLANE, STEP, Blocks, Room, Shown, at, band_pass, lanes

WINDOW = 2 * STEP
REACH = 3  # pixels that a window may move, and that it starts into its block
SHIFTS = 2 * REACH + 1
NOISE = 1.5  # grey levels of detail below which a window counts as blank
MIN_CORRELATION = 0.55
LEAD = 0.15, 0.45  # over places REACH away, from which a peak counts at all, and in full: edges and lines have none


class Detail(NamedTuple):
    """What a picture shows on a canvas."""

    planes: Array
    """(3, PLANE), by phases."""
    scales: Array
    """(SHIFTS, SHIFTS, BLOCKS): what brings each window, at each shift, to unit length."""

    @classmethod
    def new(cls) -> "Detail":
        return cls(np.empty((3, PLANE), np.float32), np.empty((SHIFTS, SHIFTS, BLOCKS), np.float32))


@kernel
def describe(shown: Shown, blocks: Blocks, room: Room, detail: Detail) -> None:
    """Fill `detail`."""
    band_pass(shown, blocks, room, detail.planes)
    _window_scales(detail.planes, room.planes[0], room.planes[1], blocks.across, blocks.used, detail.scales)


def _window_scales(planes: Array, energy: Array, columns: Array, across: int, count: int, scales: Array) -> None:
    for phase in range(STEP * STEP):
        for n in lanes(count):
            m = np.uint64(phase * BLOCKS) + n
            energy[m] = planes[0, m] * planes[0, m] + planes[1, m] * planes[1, m] + planes[2, m] * planes[2, m]
    for j in range(len(scales)):
        for x in range(STEP):
            for n in lanes(count):
                total = np.float32(0)
                for y in range(WINDOW):
                    total += energy[at(j + y, x, across) + n]
                columns[at(0, x, across) + n] = total
        for i in range(len(scales)):
            for n in lanes(count):
                total = np.float32((NOISE * WINDOW) ** 2)
                for x in range(WINDOW):
                    total += columns[at(0, i + x, across) + n]
                scales[j, i, n] = np.float32(1) / math.sqrt(total)


@kernel
def correlate(
    fixed: Detail, moving: Detail, across: int, windows: Array, room: Room, scores: Array, peaks: Array
) -> None:
    """Seek some `windows`, in ascending order, of one canvas in another.

    `peaks` gets a row for each: its best shift x, y; the peak's curvature xx, xy, yy; its quality; its worth.
    `scores` is room like a detail's scales.
    """
    count = windows[-1] + 1 if len(windows) else 0
    sums, best = room.planes[0], room.shares[0]
    for n in lanes(count):
        best[n] = 0
    for j in range(len(scores)):
        for n in range(SHIFTS * BLOCKS):
            sums[n] = 0
        for row in range(3 * STEP):
            plane, y = divmod(row, STEP)
            own, other = fixed.planes[plane, at(y + REACH, 0, across) :], moving.planes[plane, at(y + j, 0, across) :]
            _add_products(own, other, count + across + 1, sums)
        for i in range(len(scores)):
            upper, lower, out = sums[i * BLOCKS :], sums[i * BLOCKS + across :], scores[j, i]
            for n in lanes(count):
                total = upper[n] + upper[n + np.uint64(1)] + lower[n] + lower[n + np.uint64(1)]
                out[n] = total * fixed.scales[REACH, REACH, n] * moving.scales[j, i, n]
                best[n] = max(best[n], out[n])
    for n in range(len(windows)):
        for column in range(peaks.shape[1]):
            peaks[n, column] = 0
        if best[windows[n]] >= MIN_CORRELATION:
            _describe_peak(scores[:, :, windows[n]], peaks[n])


def _add_products(fixed: Array, moving: Array, count: int, sums: Array) -> None:
    """Of one row of each block. Its pixels are loaded once for all the shifts."""
    for n in lanes(count):
        a, b = _row(fixed, REACH, n), _row(moving, 0, n) + _row(moving, STEP, n)
        for i in range(SHIFTS):
            left, right = a[0] * b[i] + a[1] * b[i + 1] + a[2] * b[i + 2], a[3] * b[i + 3] + a[4] * b[i + 4]
            sums[np.uint64(i * BLOCKS) + n] += left + right + a[5] * b[i + 5]


def _row(plane: Array, x: int, block: int) -> tuple[np.float32, ...]:
    """STEP pixels from `x` on."""
    return (
        plane[at(0, x, 0) + block], plane[at(0, x + 1, 0) + block], plane[at(0, x + 2, 0) + block],
        plane[at(0, x + 3, 0) + block], plane[at(0, x + 4, 0) + block], plane[at(0, x + 5, 0) + block],
    )  # fmt: skip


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
