"""Where each small window of one canvas lies in another, by normalised correlation of their detail.

Windows overlap by half, so each is four blocks of STEP x STEP pixels. A plane is kept by phases: the first pixel of
every block, then the second of every block, and so on. Each loop then does one thing to all blocks, and vectorises.
"""

import math
from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

from motifind.arrays import Array
from motifind.execution.kernel import kernel

WINDOW, STEP = 12, 6
REACH = 3  # pixels that a window may move
SHIFTS = 2 * REACH + 1
NOISE_BLUR, SHADE_BLUR = 0.8, 2.2  # pixels: detail is what lies between these
GAINS = np.array([1, 2.5, 2.5], np.float32)  # more chroma tells inks apart, and is harsher on recoloured copies
NOISE = 1.5  # grey levels of detail below which a window counts as blank
MIN_CORRELATION = 0.55
LEAD = 0.15, 0.45  # over places REACH away, from which a peak counts at all, and in full: edges and lines have none

RADIUS = 4  # of the wider blur
_FINE, _WIDE = (cv2.getGaussianKernel(*blur, cv2.CV_32F).ravel() for blur in ((5, NOISE_BLUR), (9, SHADE_BLUR)))
LANES = 16  # of the widest vectors
BLOCKS = 35 * LANES  # the room for a phase. It is constant so that the compiler knows which rows cannot overlap


@dataclass(frozen=True, eq=False)
class Detail:
    """A canvas's luma and chroma, without their noise and their shading."""

    planes: Array
    """(3, STEP * STEP * BLOCKS), by phases."""
    scales: Array
    """(SHIFTS, SHIFTS, BLOCKS): what brings each block's window, at each shift, to unit length."""
    across: int
    """Blocks in a row."""

    @classmethod
    def of(cls, pixels: Array) -> Self:
        """Of RGB pixels: about 100 x 100, or as many in another shape."""
        height, width = pixels.shape[:2]
        down, across = (math.ceil((side + 2 * RADIUS) / STEP) for side in (height, width))
        if (down + 2) * across + LANES > BLOCKS:  # loops read two rows of blocks, and a vector, past the last
            raise ValueError(f"A canvas of {width} x {height} is too large to correlate.")
        margins = RADIUS, STEP * down - height - RADIUS, RADIUS, STEP * across - width - RADIUS
        padded = cv2.copyMakeBorder(cv2.cvtColor(pixels, cv2.COLOR_RGB2YCrCb), *margins, cv2.BORDER_REFLECT_101)
        planes, scales = np.empty((3, STEP * STEP * BLOCKS), np.float32), np.empty((SHIFTS, SHIFTS, BLOCKS), np.float32)
        _band_pass(padded.reshape(len(padded), -1), np.empty_like(planes[:2]), planes, scales)
        return cls(planes, scales, across)

    def peaks(self, other: Self, cells: Array) -> Array:
        """Seek in `other` the windows that start REACH pixels into the blocks at `cells`, by column and row.

        A row for each: its best shift x, y; the peak's curvature xx, xy, yy; its quality; its worth.
        """
        peaks, scores = np.zeros((len(cells), 7), np.float32), np.empty((SHIFTS, SHIFTS), np.float32)
        sums = np.empty((SHIFTS, SHIFTS * BLOCKS), np.float32)
        _correlate(self.planes, other.planes, self.scales, other.scales, self.across, cells, sums, scores, peaks)
        return peaks


def _at(y: int, x: int, across: int) -> np.uint64:
    """Where a plane has the pixel that is (x, y) from the first block's corner. Those of the other blocks follow."""
    return np.uint64((y % STEP * STEP + x % STEP) * BLOCKS + y // STEP * across + x // STEP)


def _lanes(count: int) -> range:
    """So many blocks, and as many more as fill the last vector."""
    return range(np.uint64((count + LANES - 1) // LANES * LANES))


@kernel
def _band_pass(padded: Array, work: Array, planes: Array, scales: Array) -> None:
    across = padded.shape[1] // (3 * STEP)
    count = len(padded) // STEP * across
    for phase in range(STEP * STEP):
        for n in range(np.uint64(phase * BLOCKS + count), np.uint64(phase * BLOCKS + count + 2 * across + LANES)):
            planes[0, n] = planes[1, n] = planes[2, n] = work[0, n] = work[1, n] = 0
    for y in range(len(padded)):
        row, at = padded[y], _at(y, 0, across)
        for n in range(across):
            for x in range(STEP):
                for plane in range(3):
                    value = np.float32(row[np.uint64((n * STEP + x) * 3 + plane)])
                    planes[plane, at + np.uint64(x * BLOCKS + n)] = value * GAINS[plane]
    for plane in range(3):
        _blur_difference(planes[plane], work[0], work[1], across, count)
    _window_scales(planes, work[0], work[1], across, count, scales)


def _blur_difference(plane: Array, fine: Array, wide: Array, across: int, count: int) -> None:
    """In place. The result is moved by RADIUS up and to the left, which takes the padding back."""
    for phase in range(STEP * STEP):
        y, x = divmod(phase, STEP)
        for n in _lanes(count):
            narrow = broad = np.float32(0)
            for t in range(len(_FINE)):
                narrow += _FINE[t] * plane[_at(y + t + 2, x, across) + n]
            for t in range(len(_WIDE)):
                broad += _WIDE[t] * plane[_at(y + t, x, across) + n]
            fine[_at(y, x, across) + n], wide[_at(y, x, across) + n] = narrow, broad
    for phase in range(STEP * STEP):
        y, x = divmod(phase, STEP)
        for n in _lanes(count):
            total = np.float32(0)
            for t in range(len(_FINE)):
                total += _FINE[t] * fine[_at(y, x + t + 2, across) + n]
            for t in range(len(_WIDE)):
                total -= _WIDE[t] * wide[_at(y, x + t, across) + n]
            plane[_at(y, x, across) + n] = total


def _window_scales(planes: Array, energy: Array, columns: Array, across: int, count: int, scales: Array) -> None:
    for phase in range(STEP * STEP):
        for n in _lanes(count):
            at = np.uint64(phase * BLOCKS) + n
            energy[at] = planes[0, at] * planes[0, at] + planes[1, at] * planes[1, at] + planes[2, at] * planes[2, at]
    for j in range(SHIFTS):
        for x in range(STEP):
            for n in _lanes(count):
                total = np.float32(0)
                for y in range(WINDOW):
                    total += energy[_at(j + y, x, across) + n]
                columns[_at(0, x, across) + n] = total
        for i in range(SHIFTS):
            for n in _lanes(count):
                total = np.float32((NOISE * WINDOW) ** 2)
                for x in range(WINDOW):
                    total += columns[_at(0, i + x, across) + n]
                scales[j, i, n] = np.float32(1) / math.sqrt(total)


@kernel
def _correlate(
    fixed: Array, moving: Array, fixed_scales: Array, moving_scales: Array, across: int, cells: Array, sums: Array,
    scores: Array, peaks: Array,
) -> None:  # fmt: skip
    """`sums[j]` gets, for each shift along x, the products summed over each block."""
    count = 0
    for n in range(len(cells)):
        count = max(count, (cells[n, 1] + 1) * across + cells[n, 0] + 2)
    for j in range(SHIFTS):
        for n in range(SHIFTS * BLOCKS):
            sums[j, n] = 0
        for row in range(3 * STEP):
            plane, y = divmod(row, STEP)
            own, other = fixed[plane, _at(y + REACH, 0, across) :], moving[plane, _at(y + j, 0, across) :]
            _add_products(own, other, count, sums[j])
    for n in range(len(cells)):
        first, one = cells[n, 1] * across + cells[n, 0], np.uint64(1)
        for j in range(SHIFTS):
            for i in range(SHIFTS):
                upper, lower = np.uint64(i * BLOCKS + first), np.uint64(i * BLOCKS + first + across)
                total = sums[j, upper] + sums[j, upper + one] + sums[j, lower] + sums[j, lower + one]
                scores[j, i] = total * fixed_scales[REACH, REACH, first] * moving_scales[j, i, first]
        _describe_peak(scores, peaks[n])


def _add_products(fixed: Array, moving: Array, count: int, sums: Array) -> None:
    """Of one row of each block. Its pixels are loaded once for all the shifts."""
    for n in _lanes(count):
        a, b = _row(fixed, REACH, n), _row(moving, 0, n) + _row(moving, STEP, n)
        for i in range(SHIFTS):
            left, right = a[0] * b[i] + a[1] * b[i + 1] + a[2] * b[i + 2], a[3] * b[i + 3] + a[4] * b[i + 4]
            sums[np.uint64(i * BLOCKS) + n] += left + right + a[5] * b[i + 5]


def _row(plane: Array, x: int, block: int) -> tuple[np.float32, ...]:
    """STEP pixels from `x` on."""
    return (
        plane[_at(0, x, 0) + block], plane[_at(0, x + 1, 0) + block], plane[_at(0, x + 2, 0) + block],
        plane[_at(0, x + 3, 0) + block], plane[_at(0, x + 4, 0) + block], plane[_at(0, x + 5, 0) + block],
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
