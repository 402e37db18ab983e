"""The Gaussian scale space of a picture, and the extrema of its differences (Lowe 2004, sections 3 and 4).

Layers are 16-bit fixed-point numbers, of which a vector holds twice as many as of floats.
"""

import functools
import threading
from dataclasses import dataclass

import cv2
import numpy as np

from motifind.arrays import Array
from motifind.execution.kernel import kernel

STEPS = 3  # layers that double the blur
LAYERS = STEPS + 3
BASE_BLUR = 1.35  # of an octave's first layer. Below Lowe's 1.6, which gives fine points without a doubled picture
CAMERA_BLUR = 0.5  # assumed of the input
MIN_CONTRAST = 1.5  # grey levels of the difference: lower finds faint marks, and more noise
MAX_EDGE_RATIO = 12.0  # of principal curvatures: higher keeps points that slide along an edge
BORDER = 3
UNIT = 128  # to a grey level: the most at which the sum of two pixels fits
SMALLEST_OCTAVE = 12  # pixels on the short side

_scratch = threading.local()


@dataclass(frozen=True, eq=False)
class Octave:
    """Layers of one size, each blurred 2 ** (1 / STEPS) times as much as the last."""

    layers: Array
    """(LAYERS, height, width) uint16, valid until this thread builds another scale space."""
    stride: int
    """Pixels of the first octave in one of this octave's."""
    extrema: Array
    """Rows of x, y, fractional layer and contrast, in the octave's own pixels."""


def scale_space(grey: Array, zoom: float) -> list[Octave]:
    """The octaves of an 8-bit picture that is first enlarged by `zoom`."""
    height, width = (max(1, round(side * zoom)) for side in grey.shape)
    # Fresh memory costs more in page faults than the blurring does, so each thread keeps its own.
    needed = 2 * LAYERS * height * width
    if len(getattr(_scratch, "memory", ())) < needed:
        _scratch.memory = np.empty(needed, np.uint16)
    memory = _scratch.memory
    octaves: list[Octave] = []
    while min(height, width) >= SMALLEST_OCTAVE:
        layers, memory = np.split(memory, [LAYERS * height * width])
        layers = layers.reshape(LAYERS, height, width)
        if octaves:
            layers[0] = octaves[-1].layers[STEPS, ::2, ::2]
        else:
            cv2.resize(grey * np.uint16(UNIT), (width, height), layers[1], interpolation=cv2.INTER_LINEAR)
            taps = _taps(BASE_BLUR**2 - (CAMERA_BLUR * zoom) ** 2)
            _blur(layers[1], taps, np.empty(width + 2 * len(taps), np.uint16), layers[0])
        octaves.append(Octave(layers, 2 ** len(octaves), _completed(layers)))
        height, width = (height + 1) // 2, (width + 1) // 2
    return octaves


def _completed(layers: Array) -> Array:
    """Fill the layers after the first, and return their extrema."""
    (_, height, width), (taps, radii) = layers.shape, _steps()
    found, padded = np.empty((height * width // 16 + 16, 4), np.float32), np.empty(width + 2 * taps.shape[1], "u2")
    rows, flags = np.empty((3, LAYERS - 1, width), np.int16), np.zeros(width + 8 - width % 8, np.uint8)
    return found[: _build(layers, taps, radii, padded, rows, flags, flags.view(np.uint64), found)]


@functools.cache
def _steps() -> tuple[Array, Array]:
    """A row of taps from each layer to the next, and the radius that each row has."""
    each = [_taps(variance) for variance in np.diff((BASE_BLUR * 2 ** (np.arange(LAYERS) / STEPS)) ** 2)]
    taps = np.zeros((len(each), len(each[-1])), np.uint16)
    for row, own in zip(taps, each, strict=True):
        row[: len(own)] = own
    return taps, np.array([len(own) - 1 for own in each])


def _taps(variance: float) -> Array:
    """Half a Gaussian, in 65,536ths: the centre, then a multiple of four taps."""
    variance = max(variance, 0.1)
    taps = np.exp(-0.5 * np.arange(4 * np.ceil(2.9 * variance**0.5 / 4) + 1) ** 2 / variance)
    sides = np.rint(2**16 * taps[1:] / (2 * taps.sum() - taps[0]))
    return np.array([2**16 - 2 * sides.sum(), *sides], np.uint16)


@kernel
def _build(
    layers: Array, taps: Array, radii: Array, padded: Array, rows: Array, flags: Array, words: Array, found: Array
) -> int:
    """All layers advance together, each its blur's radius behind the last, so that rows are read while in cache."""
    height, count, lag = layers.shape[1], 0, 0
    for radius in radii:
        lag += radius
    for front in range(height + lag):
        y = front
        for n in range(LAYERS - 1):
            y -= radii[n]
            if 0 <= y < height:
                _blur_row(layers[n], y, taps[n, : radii[n] + 1], padded, layers[n + 1, y])
        if BORDER - 1 <= y <= height - BORDER:
            count += _seek(layers, y, rows, flags, words, found[count:])
    return count


@kernel
def _blur(source: Array, taps: Array, padded: Array, target: Array) -> None:
    for y in range(len(source)):
        _blur_row(source, y, taps, padded, target[y])


def _blur_row(source: Array, y: int, taps: Array, padded: Array, target: Array) -> None:
    """Separable, with repeated borders. Each sweep adds four pairs of taps to a row that stays in cache."""
    radius, last, width = len(taps) - 1, len(source) - 1, len(target)
    row = padded[radius : radius + width]
    for t in range(1, radius, 4):
        up, down = y - t, y + t
        before = source[max(up, 0)], source[max(up - 1, 0)], source[max(up - 2, 0)], source[max(up - 3, 0)]
        after = (
            source[min(down, last)], source[min(down + 1, last)], source[min(down + 2, last)],
            source[min(down + 3, last)],
        )  # fmt: skip
        _sweep(source[y], before, after, taps, t, row)
    for x in range(radius):
        padded[x], padded[radius + width + x] = row[0], row[width - 1]
    for t in range(1, radius, 4):
        left, right = radius - t, radius + t
        before = padded[left:], padded[left - 1 :], padded[left - 2 :], padded[left - 3 :]
        after = padded[right:], padded[right + 1 :], padded[right + 2 :], padded[right + 3 :]
        _sweep(row, before, after, taps, t, target)


def _sweep(centre: Array, before: tuple[Array, ...], after: tuple[Array, ...], taps: Array, t: int, out: Array) -> None:
    middle, sides = taps[0], (taps[t], taps[t + 1], taps[t + 2], taps[t + 3])
    if t == 1:
        for x in range(len(out)):
            out[x] = _times(middle, centre[x]) + _four_pairs(before, after, sides, x)
    else:
        for x in range(len(out)):
            out[x] += _four_pairs(before, after, sides, x)


def _four_pairs(before: tuple[Array, ...], after: tuple[Array, ...], taps: tuple[np.uint16, ...], x: int) -> np.uint16:
    """Each product is rounded down, for which this adds 2."""
    (a, b, c, d), (e, f, g, h) = before, after
    near = _times(taps[0], a[x] + e[x]) + _times(taps[1], b[x] + f[x])
    return near + _times(taps[2], c[x] + g[x]) + _times(taps[3], d[x] + h[x]) + np.uint16(2)


def _times(tap: np.uint16, value: np.uint16) -> np.uint16:
    return np.uint16(np.uint32(tap) * np.uint32(np.uint16(value)) >> np.uint32(16))


def _seek(layers: Array, y: int, rows: Array, flags: Array, words: Array, found: Array) -> int:
    """Take row `y` into `rows`, the last three of each difference, and list the extrema of the row before it.

    `words` is `flags`, read eight at a time.
    """
    width, count = layers.shape[2], 0
    for n in range(LAYERS - 1):
        lower, upper, difference = layers[n, y], layers[n + 1, y], rows[y % 3, n]
        for x in range(width):
            difference[x] = np.int16(upper[x]) - np.int16(lower[x])
    above, level, below = rows[(y - 2) % 3], rows[(y - 1) % 3], rows[y % 3]
    for n in range(1, STEPS + 1 if y > BORDER else 0):
        _flag_peaks(above[n], level[n], below[n], level[n - 1], level[n + 1], flags)
        for word in range(len(words)):
            if words[word]:
                for x in range(max(8 * word + 1, BORDER), min(8 * word + 9, width - BORDER)):
                    if flags[x - 1] and count < len(found) and _is_peak(above, level, below, n, x):
                        count += _refine(above, level, below, n, x, y - 1, found[count])
    return count


def _flag_peaks(above: Array, level: Array, below: Array, finer: Array, coarser: Array, flags: Array) -> None:
    """flags[x - 1] says whether x beats ten of its 26 neighbours: a test without branches, which rejects most."""
    least = np.int16(0.8 * MIN_CONTRAST * UNIT)
    for x in range(len(level) - 2):
        a, b, c, d, e = above[x], above[x + 1], above[x + 2], level[x], level[x + 2]
        f, g, h, i, j = below[x], below[x + 1], below[x + 2], finer[x + 1], coarser[x + 1]
        value = level[x + 1]
        high = (value > least) & (value > a) & (value > b) & (value > c) & (value > d) & (value >= e)
        low = (value < -least) & (value < a) & (value < b) & (value < c) & (value < d) & (value <= e)
        high &= (value >= f) & (value >= g) & (value >= h) & (value > i) & (value >= j)
        low &= (value <= f) & (value <= g) & (value <= h) & (value < i) & (value <= j)
        flags[x] = high | low


def _is_peak(above: Array, level: Array, below: Array, n: int, x: int) -> bool:
    value = np.int64(level[n, x])
    beaten = False
    for m in (n - 1, n + 1):
        for u in range(x - 1, x + 2):
            beaten |= (value * above[m, u] > value * value) | (value * below[m, u] > value * value)
            beaten |= value * level[m, u] > value * value
    return not beaten


def _refine(above: Array, level: Array, below: Array, n: int, x: int, y: int, out: Array) -> int:
    """Fit a quadratic round a peak. Returns 1 and fills `out` if the peak is strong and not an edge."""
    value = float(level[n, x])
    gx, gy = (level[n, x + 1] - level[n, x - 1]) / 2, (below[n, x] - above[n, x]) / 2
    gs = (level[n + 1, x] - level[n - 1, x]) / 2
    xx, yy = level[n, x + 1] + level[n, x - 1] - 2 * value, below[n, x] + above[n, x] - 2 * value
    ss = level[n + 1, x] + level[n - 1, x] - 2 * value
    xy = (below[n, x + 1] - below[n, x - 1] - above[n, x + 1] + above[n, x - 1]) / 4
    xs = (level[n + 1, x + 1] - level[n + 1, x - 1] - level[n - 1, x + 1] + level[n - 1, x - 1]) / 4
    ys = (below[n + 1, x] - above[n + 1, x] - below[n - 1, x] + above[n - 1, x]) / 4
    flat = xx * yy - xy * xy
    if (xx + yy) * (xx + yy) * MAX_EDGE_RATIO >= (MAX_EDGE_RATIO + 1) ** 2 * flat:
        return 0
    a, b, c = yy * ss - ys * ys, xs * ys - xy * ss, xy * ys - xs * yy
    d, e = xx * ss - xs * xs, xy * xs - xx * ys
    determinant = xx * a + xy * b + xs * c
    dx, dy = -(a * gx + b * gy + c * gs) / determinant, -(b * gx + d * gy + e * gs) / determinant
    ds = -(c * gx + e * gy + flat * gs) / determinant
    contrast = abs(value + (gx * dx + gy * dy + gs * ds) / 2) / UNIT
    if not (abs(dx) < 1.5 and abs(dy) < 1.5 and abs(ds) < 1 and contrast >= MIN_CONTRAST):
        return 0
    out[0], out[1], out[2], out[3] = x + dx, y + dy, n + ds, contrast
    return 1
