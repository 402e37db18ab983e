"""Dense primitives: a descriptor for each small cell of a picture, from filters that the picture itself supplies."""

import functools
import math
from dataclasses import dataclass

import cv2
import numpy as np

from motifind.arrays import Array
from motifind.execution.kernel import kernel

CELL = 4  # pixels
PATCH = 5  # pixels: the side of a filter
RIM = PATCH // 2  # pixels at each edge that no filter is centred on
PATCHES = 4000  # sampled to learn the filters
LIGHT_BLUR = 16  # pixels: slower changes of brightness are light; more keeps wider stains, and more shadows
CAST_BLUR = 12  # cells: the same for colour, which light changes less
TREND_SIGMA = 4  # pixels of the reduced copy on which those wide blurs are made: more is more exact, and slower
GROUND = 18  # pixels: the side of the surroundings that a spot is compared with
DARK = 12  # grey levels added before taking ratios, so that noise in the shadows is not magnified
ROUNDING = 0.002  # of the brightness: contrast that rounding to 8 bits alone makes
RIPPLE = 0.02  # of a pattern's contrast: the beats that sampling it makes; more hides them better, and faint flaws too


@dataclass(frozen=True, eq=False)
class Surface:
    """A picture at one scale, in float32. The first cell starts `RIM` pixels in from the top left."""

    brightness: Array
    """The logarithm of each pixel's, in which light adds and so leaves contrast as it is."""
    noise: float
    """Contrast that means nothing, as a share of the brightness."""
    energies: Array
    """(rows, columns, 24): the mean square of each principal component of the patches, about 1 on average."""
    colour: Array
    """(rows, columns, 2): red and blue against green, as shares of the brightness, less those of the surroundings."""

    @functools.cached_property
    def smoothed(self) -> Array:
        return blurred(self.brightness, 0.7)

    @functools.cached_property
    def ground(self) -> Array:
        """The local median of the brightness. OpenCV finds a wide one only for bytes."""
        darkest, steps = math.log(DARK), 255 / math.log(255 / DARK + 1)
        size = self.smoothed.shape[::-1]
        half = cv2.resize(self.smoothed, [side // 2 for side in size])
        median = cv2.medianBlur(cv2.convertScaleAbs(half, alpha=steps, beta=-darkest * steps), GROUND // 2)
        return cv2.resize(median * np.float32(1 / steps) + np.float32(darkest), size)


def cells_in(pixels: int) -> int:
    """How many cells fit along a side."""
    return max(pixels - 2 * RIM, 0) // CELL


def surface_of(rgb: Array, noise: float | None = None) -> Surface:
    """Describe every cell of an RGB picture in bytes, or in float32 on the same scale.

    A reduced picture takes the `noise` of the full one.
    """
    plane = evenly_lit(rgb)
    noise = noise or max(ROUNDING, RIPPLE * float(plane[::3, ::3].std()))
    energies = np.empty((cells_in(plane.shape[0]), cells_in(plane.shape[1]), PATCH * PATCH - 1), np.float32)
    _energies(plane, _whitening_filters(plane, noise), np.empty(CELL * energies.shape[1], np.float32), energies)
    colour = _colour(_cell_means(rgb).astype(np.float32))
    return Surface(log_brightness(rgb), noise, energies, colour)


def log_brightness(rgb: Array) -> Array:
    return cv2.log(np.add(cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY), DARK, dtype=np.float32))


def chroma(rgb: Array) -> Array:
    """Red and blue against green, as shares of the brightness, and fading where it is too dark to tell."""
    shares: Array = (rgb[..., ::2] - rgb[..., 1:2]) / (rgb.mean(2, keepdims=True) + 3 * DARK)
    return shares


def cell_peaks(plane: Array) -> Array:
    """The highest value in each cell."""
    rows, columns = map(cells_in, plane.shape)
    peaks = cv2.dilate(plane, np.ones((CELL, CELL), np.uint8), anchor=(0, 0))
    return peaks[RIM : RIM + CELL * rows : CELL, RIM : RIM + CELL * columns : CELL]


def halved(rgb: Array) -> Array:
    """Half the size, less the outermost pixels, in which mirroring would break the pattern."""
    return cv2.merge([cv2.pyrDown(rgb[..., channel].astype(np.float32))[1:-1, 1:-1] for channel in range(3)])


def evenly_lit(rgb: Array) -> Array:
    """Brightness relative to the surroundings, so that a texture looks the same in light and in shade."""
    plane: Array = np.add(cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY), DARK, dtype=np.float32)
    light = _trend(plane, LIGHT_BLUR)
    plane /= np.maximum(light, DARK, out=light)
    plane -= _trend(plane, LIGHT_BLUR)
    return plane


def _colour(rgb: Array) -> Array:
    brightness = rgb.mean(2, keepdims=True) + 1
    shares = (rgb[..., ::2] - rgb[..., 1:2]) / brightness
    rough = shares - _trend(shares, CAST_BLUR)
    usual = np.quantile(np.abs(rough[::3, ::3]), 0.9)
    cast = _trend(shares - rough + rough.clip(-usual, usual), CAST_BLUR)  # a strong stain must not tint the cast
    colour: Array = (shares - cast) * (brightness / (brightness + 3 * DARK))
    return colour


def blurred(values: Array, sigma: float, border: int = cv2.BORDER_REFLECT) -> Array:
    return cv2.GaussianBlur(values, (0, 0), sigma, borderType=border)


def _trend(values: Array, sigma: int) -> Array:
    """A wide blur that follows slopes up to the edges, so that a ramp of light leaves nothing behind there."""
    height, width = values.shape[:2]
    size = max(TREND_SIGMA * width // sigma, 2), max(TREND_SIGMA * height // sigma, 2)
    small = cv2.resize(values, size, interpolation=cv2.INTER_AREA)
    for _ in range(2):
        small = cv2.transpose(_fitted_along_rows(small))
    return cv2.resize(small, (width, height))


def _fitted_along_rows(values: Array) -> Array:
    """At each place, the height of the straight line that best fits the row under a Gaussian window."""
    offsets = np.arange(-3 * TREND_SIGMA, 3 * TREND_SIGMA + 1, dtype=np.float32)[None]
    window = np.exp(-0.5 * (offsets / TREND_SIGMA) ** 2)

    def moment(of: Array, order: int) -> Array:
        return cv2.filter2D(of, -1, window * offsets**order, borderType=cv2.BORDER_CONSTANT)

    weight, first, second = (moment(np.ones_like(values[:1]), order) for order in range(3))
    fitted: Array = (second * moment(values, 0) - first * moment(values, 1)) / (weight * second - first**2)
    return fitted


def _cell_means(values: Array) -> Array:
    rows, columns = map(cells_in, values.shape[:2])
    covered = values[RIM : RIM + CELL * rows, RIM : RIM + CELL * columns]
    return cv2.resize(covered, (columns, rows), interpolation=cv2.INTER_AREA)


def _whitening_filters(plane: Array, noise: float) -> Array:
    """The principal components of the patches, each scaled to unit variance. The patch's mean is left out."""
    windows = np.lib.stride_tricks.sliding_window_view(plane, (PATCH, PATCH))
    ys, xs = np.random.default_rng(0).integers(0, windows.shape[:2], (PATCHES, 2)).T
    patches = windows[ys, xs].reshape(PATCHES, -1).astype(float)
    without_mean = np.linalg.eigh(np.ones((PATCH * PATCH, PATCH * PATCH)))[1][:, :-1]
    variances, axes = np.linalg.eigh(np.cov((patches @ without_mean).T))
    filters = without_mean @ axes / np.sqrt(variances + (noise / 2) ** 2)
    return np.ascontiguousarray(filters.T.reshape(-1, PATCH, PATCH), np.float32)


@kernel
def _energies(plane: Array, filters: Array, sums: Array, energies: Array) -> None:
    for row in range(len(energies)):
        for f in range(len(filters)):
            sums[:] = 0
            for y in range(CELL * row, CELL * row + CELL):
                _add_squared_responses(plane[y : y + PATCH], filters[f], sums)
            for column in range(energies.shape[1]):
                total = np.float32(0)
                for x in range(CELL):
                    total += sums[CELL * column + x]
                energies[row, column, f] = total / (CELL * CELL)


def _add_squared_responses(strip: Array, weights: Array, sums: Array) -> None:
    for x in range(len(sums)):
        response = np.float32(0)
        for dy in range(PATCH):
            for dx in range(PATCH):
                response += weights[dy, dx] * strip[dy, x + dx]
        sums[x] += response * response
