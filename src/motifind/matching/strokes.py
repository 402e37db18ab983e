"""A picture's fine contrast, and its correlation with a pattern's, in bytes and without a Fourier transform.

A line drawing is mostly blank, so a few hundred of its pixels, drawn in proportion to their weight, stand for it.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from motifind.arrays import Array
from motifind.execution.kernel import kernel

FLAT = np.array([0.5, 0.15], np.float32)  # the squared contrast of brightness, and of saturation, that counts for half
NARROW, WIDE = (cv2.getGaussianKernel(9, sigma, cv2.CV_32F).ravel() for sigma in (0.6, 1.5))  # the band that is kept
FULL = 15  # the greatest detail: eight add up within a byte
BLOCK = 4096  # places that are summed together, within the processor's nearest cache


def detail(pixels: Array) -> Array:
    """Fine contrast as (2, height, width), limited to `FULL` so that a faint stroke counts like a strong one.

    The planes are brightness and saturation: where a mark is as bright as its background, it still changes the latter.
    """
    height, width = pixels.shape[:2]
    planes, found = np.empty((2, height, width), np.float32), np.empty((2, height, width), np.int8)
    _split(pixels.ravel(), planes.reshape(2, -1))
    _band(planes, np.empty((2, width + 8), np.float32), found)
    return found


@dataclass(frozen=True, eq=False)
class Taps:
    """A sample of a pattern's pixels."""

    places: Array
    """(3, 2, n): the plane, row and column of n pixels above their surroundings, and of n below."""
    size: tuple[int, int]

    @classmethod
    def of(cls, weights: Array, count: int) -> "Taps":
        """`count`, a multiple of 8 up to 2,048, evenly spaced along the running sum of (2, height, width) weights."""
        sums = (np.maximum(sign * weights, 0).cumsum(dtype=float) for sign in (1, -1))
        chosen = [np.searchsorted(total, np.arange(1, count, 2) / count * total[-1]) for total in sums]
        return cls(np.array(np.unravel_index(chosen, weights.shape), np.int32), (weights.shape[2], weights.shape[1]))

    def response(self, planes: Array) -> Array:
        """The score of each place, by its top left pixel, in a `detail` that is at least as large as the pattern."""
        (height, width), (across, down) = planes.shape[1:], self.size
        scores = np.zeros((height - down + 1, width), np.int16)
        offsets = (self.places[0] * height + self.places[1]) * width + self.places[2]
        _add_taps(planes.ravel(), offsets, scores.ravel()[: scores.size - across + 1])
        return scores[:, : width - across + 1]

    @property
    def perfect(self) -> int:
        """The greatest possible score."""
        return FULL * self.places.size // 3


@kernel
def _split(pixels: Array, planes: Array) -> None:
    """Luma and the length of the chroma, as in YCrCb."""
    for n in range(planes.shape[1]):
        red, green, blue = np.float32(pixels[3 * n]), np.float32(pixels[3 * n + 1]), np.float32(pixels[3 * n + 2])
        luma = np.float32(0.299) * red + np.float32(0.587) * green + np.float32(0.114) * blue
        warm, cold = np.float32(0.713) * (red - luma), np.float32(0.564) * (blue - luma)
        planes[0, n], planes[1, n] = luma, np.sqrt(warm * warm + cold * cold)


@kernel
def _band(planes: Array, rows: Array, found: Array) -> None:
    """The difference of two blurs, limited. `rows` holds a row of each, blurred downwards, with its ends repeated."""
    height, width = planes.shape[1:]
    for n in range(2):
        plane, flat = planes[n], FLAT[n]
        for y in range(height):
            for x in range(width):
                narrow = wide = np.float32(0)
                for k in range(9):
                    value = plane[np.uint64(min(max(y + k - 4, 0), height - 1)), x]
                    narrow, wide = narrow + NARROW[k] * value, wide + WIDE[k] * value
                rows[0, x + 4], rows[1, x + 4] = narrow, wide
            for row in rows[0], rows[1]:
                for k in range(4):
                    row[k], row[width + 4 + k] = row[4], row[width + 3]
            for x in range(width):
                band = np.float32(0)
                for k in range(9):
                    band += NARROW[k] * rows[0, x + k] - WIDE[k] * rows[1, x + k]
                found[n, y, x] = np.int32(np.rint(np.float32(FULL) * band / np.sqrt(band * band + flat)))


@kernel
def _add_taps(values: Array, offsets: Array, scores: Array) -> None:
    """Add the values at the first row of offsets from each place, and take off those at the second."""
    above, below = offsets[0], offsets[1]
    for start in range(0, len(scores), BLOCK):
        block, rest = scores[start : start + BLOCK], values[start:]
        for k in range(0, len(above), 4):
            a, b, c, d = rest[above[k] :], rest[above[k + 1] :], rest[above[k + 2] :], rest[above[k + 3] :]
            e, f, g, h = rest[below[k] :], rest[below[k + 1] :], rest[below[k + 2] :], rest[below[k + 3] :]
            for n in range(len(block)):
                block[n] += np.int8(a[n] + b[n] + c[n] + d[n] - e[n] - f[n] - g[n] - h[n])
