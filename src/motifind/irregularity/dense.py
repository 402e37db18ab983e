"""Every cue at every scale, joined into one heat map."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from motifind.arrays import Array
from motifind.irregularity import cues, lines
from motifind.irregularity.surface import CELL, RIM, Surface, surface_of
from motifind.irregularity.threshold import in_threshold_units

SMALLEST_SIDE = 36  # pixels: a smaller picture has too few cells to tell what is usual


@dataclass(frozen=True)
class Cue:
    measure: Callable[[Surface], Array]
    spreads: float
    """Its threshold, just above what clean pictures reach. Lower finds fainter flaws, and marks more clean pictures."""
    least_cells: int
    """It is not asked of a scale with fewer cells, where its spread could not be told."""


CUES = (
    Cue(cues.detail, 3.4, 150),
    Cue(cues.smoothness, 3.4, 1000),
    Cue(cues.tone, 4.1, 1000),
    Cue(cues.colour, 4.6, 150),
    Cue(cues.mismatch, 8.0, 2000),
    Cue(lines.line, 3.7, 1000),
)


def heat_maps(rgb: Array, shape: tuple[int, int]) -> Iterator[Array]:
    """Each cue at each scale, in threshold units, as a map of `shape` that covers the picture."""
    zoom = np.divide(rgb.shape[:2], shape)[::-1]
    origin, step = 0, 1  # where the first pixel of this scale lies in the picture, and how far the next one
    while min(rgb.shape[:2]) >= SMALLEST_SIDE:
        surface = surface_of(rgb)
        first_cell = origin + step * (RIM + (CELL - 1) / 2)
        to_cells = np.c_[np.diag(zoom), (zoom - 1) / 2 - first_cell] / (step * CELL)
        for cue in (cue for cue in CUES if surface.tone.size >= cue.least_cells):
            heat = in_threshold_units(cue.measure(surface), cue.spreads)
            flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
            yield cv2.warpAffine(heat, to_cells, shape[::-1], flags=flags, borderMode=cv2.BORDER_REPLICATE)
        del surface
        rgb, origin, step = _halved(rgb), origin + 2 * step, 2 * step


def _halved(rgb: Array) -> Array:
    """Half the size, less the outermost pixels, in which mirroring would break the pattern."""
    return cv2.merge([cv2.pyrDown(rgb[..., channel].astype(np.float32))[1:-1, 1:-1] for channel in range(3)])
