"""The sparse cue: among like objects, where are the primitives that have no match?"""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from motifind.arrays import Array
from motifind.features.primitives import Extractor
from motifind.irregularity.elsewhere import distances_elsewhere
from motifind.irregularity.evidence import Evidence
from motifind.irregularity.surface import blurred
from motifind.media.sizes import PHOTO_PIXELS, primitive_budget

APART = 1 / 14  # of the picture's side, between a primitive and its match: an object must not match its own details
RADIUS = 0.55  # between unit descriptors: wider forgives more difference between like objects, and hides strangers
FEWEST = 40  # primitives: fewer say nothing about what repeats
SAMPLING, HOPELESS = 8, 0.35  # if so few of every so many primitives have a match, the others are not asked
FOOTPRINT = 3  # sizes of a primitive: the radius of what it is taken to cover
LEAST_FOOTPRINT = 1 / 32  # of the side: less follows small objects closer, and leaves gaps in plain ones
GRID = 128  # cells along the side of the map
WINDOWS = (1 / 50, 1 / 28)  # sigmas, as shares of the side, for small and large objects
PRIOR = 8  # usual primitives added to each window: more asks more evidence of a stranger, and misses plainer ones


@dataclass(frozen=True, eq=False)
class Repeats:
    """Which primitives of a picture recur in it."""

    places: Array
    """(n, 2): x and y as shares of the picture's width and height."""
    sizes: Array
    """As shares of its side, the root of its area."""
    matched: Array
    aspect: float

    @property
    def share(self) -> float:
        """Of the primitives that have a match."""
        return float(self.matched.mean()) if len(self.matched) >= FEWEST else 0.0

    @property
    def coverage(self) -> float:
        """The share of the picture in which primitives have a match."""
        covered = np.zeros(self._grid, np.uint8)
        radii = np.maximum(FOOTPRINT * self.sizes[self.matched], LEAST_FOOTPRINT) * GRID
        for (row, column), radius in zip(self._cells[self.matched].tolist(), radii.tolist(), strict=True):
            cv2.circle(covered, (column, row), round(radius), 1, cv2.FILLED)
        return float(covered.mean())

    @property
    def _grid(self) -> tuple[int, int]:
        return math.ceil(GRID / self.aspect**0.5), math.ceil(GRID * self.aspect**0.5)

    @property
    def _cells(self) -> Array:
        """Each primitive's row and column in the grid."""
        cells: Array = np.clip(self.places[:, ::-1] * self._grid, 0, np.subtract(self._grid, 1)).astype(int)
        return cells

    def strangers(self) -> Evidence:
        """The local share of unmatched primitives: 0 is the picture's usual share, and 1 is all of them."""
        counts = np.zeros((*self._grid, 2), np.float32)
        np.add.at(counts, tuple(self._cells.T), np.c_[self.share - self.matched, np.ones(len(self.matched))])
        heat = np.zeros(self._grid, np.float32)
        for sigma in np.multiply(WINDOWS, GRID):
            excess, total = cv2.split(blurred(counts, sigma, cv2.BORDER_CONSTANT) * np.float32(2 * np.pi * sigma**2))
            heat = np.maximum(heat, excess / (total + PRIOR))
        return Evidence.absolute("stranger", heat / self.share)


def repeats_in(extractor: Extractor, rgb: Array) -> Repeats:
    """Match each primitive against the rest of its picture."""
    zoom = min(math.sqrt(PHOTO_PIXELS / rgb[..., 0].size), 1)
    width, height = (math.ceil(side * zoom) for side in rgb.shape[1::-1])
    reduced = cv2.resize(rgb, (width, height), interpolation=cv2.INTER_AREA)
    found = extractor(reduced, primitive_budget(width, height))
    side = math.sqrt(width * height)
    for step in SAMPLING, 1:
        asked = found[::step]
        matched = distances_elsewhere(asked.descriptors, asked.xy, found.descriptors, found.xy, APART * side) < RADIUS
        if len(asked) >= 4 * FEWEST and matched.mean() < HOPELESS:
            break
    return Repeats((asked.xy + 0.5) / (width, height), asked.sizes / side, matched, width / height)
