"""Every cue at every scale, joined into one heat map."""

from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np

from motifind.arrays import Array
from motifind.irregularity import cues, lines
from motifind.irregularity.surface import CELL, RIM, Surface, surface_of
from motifind.irregularity.threshold import in_threshold_units

SMALLEST_SIDE = 36  # pixels: a smaller picture has too few cells to tell what is usual
STREAK_STEP = 2  # the one reduction at which streaks count: threads make them at a finer one, objects at a coarser
SPILL_CELLS = (
    4  # how far a cue's filters reach: less leaves ripples round a strong flaw, more hides its weak neighbours
)
CORE = 0.6  # of the highest heat within that reach: lower outlines more of a flaw's fringe, and more beyond it
FRINGE = 0.8  # the most heat that the surroundings of a flaw get from it; below 1, so that this alone marks nothing


@dataclass(frozen=True)
class Cue:
    """A way to differ, and when it counts."""

    measure: Callable[[Surface], Array]
    spreads: float
    """Its threshold, just above what clean pictures reach. Lower finds fainter flaws, and marks more clean pictures."""
    least: float
    """The lowest threshold, as a multiple of the median: a smaller difference is no flaw in any picture."""
    least_cells: int
    """It is not asked of a scale with fewer cells, where its spread could not be told."""


CUES = (
    Cue(cues.detail, spreads=3.5, least=1.45, least_cells=49),
    Cue(cues.smoothness, spreads=3.4, least=1.7, least_cells=1000),
    Cue(cues.tone, spreads=4.1, least=2.0, least_cells=2000),
    Cue(cues.colour, spreads=4.6, least=1.5, least_cells=150),
    Cue(cues.mismatch, spreads=9.0, least=2.5, least_cells=2000),
    Cue(lines.line, spreads=4.0, least=1.62, least_cells=1000),
)


def dense_heat(rgb: Array, shape: tuple[int, int], objects: float | None = None) -> Array:
    """The highest of all cues at all scales, in threshold units, as a map of `shape` that covers the picture.

    See `in_threshold_units` for `objects`.
    """
    heat = np.zeros(shape, np.float32)
    zoom = np.divide(rgb.shape[:2], shape)[::-1]
    origin, step = 0, 1  # where the first pixel of this scale lies in the picture, and how far the next one
    noise = None
    while min(rgb.shape[:2]) >= SMALLEST_SIDE:
        first_cell = origin + step * (RIM + (CELL - 1) / 2)
        to_cells = np.c_[np.diag(zoom), (zoom - 1) / 2 - first_cell] / (step * CELL)
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        surface = surface_of(rgb, noise)
        cells, noise = _highest_cue(surface, step, objects), surface.noise
        del surface  # the largest thing held, and the next scale needs room
        own = cv2.warpAffine(cells, to_cells, shape[::-1], flags=flags, borderMode=cv2.BORDER_REPLICATE)
        heat = _joined(heat, own, SPILL_CELLS * step)
        rgb, origin, step = _halved(rgb), origin + 2 * step, 2 * step
    return heat


def _highest_cue(surface: Surface, step: int, objects: float | None) -> Array:
    heat = np.zeros_like(surface.tone)
    for cue in (cue for cue in CUES if heat.size >= cue.least_cells):
        own = in_threshold_units(cue.measure(surface), cue.spreads, cue.least, objects)
        heat = np.maximum(heat, own)
        if cue.measure is cues.detail and step == STREAK_STEP:
            heat = np.maximum(heat, lines.streaks(own))
    return heat


def _joined(finer: Array, coarser: Array, reach: int) -> Array:
    """A coarse scale smears a strong flaw far around it. Keep that below the threshold, so that outlines fit."""
    core = CORE * cv2.dilate(np.maximum(finer, coarser), np.ones((2 * reach + 1,) * 2))
    joined: Array = np.maximum(finer, np.where(coarser >= core, coarser, coarser / np.maximum(core / FRINGE, 1)))
    return joined


def _halved(rgb: Array) -> Array:
    """Half the size, less the outermost pixels, in which mirroring would break the pattern."""
    return cv2.merge([cv2.pyrDown(rgb[..., channel].astype(np.float32))[1:-1, 1:-1] for channel in range(3)])
