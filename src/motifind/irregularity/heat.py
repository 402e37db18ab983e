"""Scores on several grids, joined into one heat map of the picture."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import cv2
import numpy as np

from motifind.arrays import Array
from motifind.irregularity.surface import CELL, blurred

SPILL_CELLS = 4  # how far a cue's filters reach: less leaves ripples round a strong flaw, more hides weak neighbours
CORE = 0.6  # of the highest heat within that reach: lower outlines more of a flaw's fringe, and more beyond it
FRINGE = 0.8  # the most heat that the surroundings of a flaw get from it; below 1, so that this alone marks nothing
GAP = 4  # cells between the pieces of one flaw that are filled in
HALO = 0.7  # the height of the glow round a flaw, which a sensitivity of 1 / HALO would mark
HALO_REACH = 1 / 22  # a sigma, as a share of the picture's side
HALO_HALF = 0.02  # of the blurred flaw's peak, at which the glow has half its height


@dataclass(frozen=True, eq=False)
class Layer:
    """Scores on one grid, which lies in the picture as that of `Evidence` does."""

    scores: Array
    cell: tuple[float, float] | None = None


def heat_map(layers: Iterable[Layer], size: tuple[int, ...]) -> Array:
    """The highest of `layers`, finest first, with a cell for `CELL` pixels of a picture whose shape is `size`."""
    heat = np.zeros((size[0] // CELL, size[1] // CELL), np.float32)
    zoom = np.divide(size[:2], heat.shape)[::-1]
    for layer in layers:
        step = np.divide(size[:2], layer.scores.shape)[::-1] if layer.cell is None else np.full(2, layer.cell[1])
        first = (step - 1) / 2 if layer.cell is None else layer.cell[0]
        to_cells = np.c_[np.diag(zoom), (zoom - 1) / 2 - first] / step[:, None]
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        own = cv2.warpAffine(layer.scores, to_cells, heat.shape[::-1], flags=flags, borderMode=cv2.BORDER_REPLICATE)
        own *= layer.scores.max() / max(own.max(), 1e-6)  # the peak is what was calibrated, and interpolation lowers it
        heat = _joined(heat, own, round(SPILL_CELLS * step.min() / CELL / (1 if layer.cell else 2)))
    heat = cv2.morphologyEx(heat, cv2.MORPH_CLOSE, np.ones((GAP + 1, GAP + 1), np.uint8)).astype(np.float32)
    return np.maximum(heat, _halo(heat))


def _joined(finer: Array, coarser: Array, reach: int) -> Array:
    """A coarse scale smears a strong flaw far around it. Keep that below the threshold, so that outlines fit."""
    core = CORE * cv2.dilate(np.maximum(finer, coarser), np.ones((2 * reach + 1,) * 2))
    joined: Array = np.maximum(finer, np.where(coarser >= core, coarser, coarser / np.maximum(core / FRINGE, 1)))
    return joined


def _halo(heat: Array) -> Array:
    """A flaw's fringe is fainter than its core, yet likelier to be flawed than a ripple far from any flaw."""
    top, size = min(float(heat.max()), 1), [math.ceil(side / 4) for side in heat.shape[::-1]]
    cores = cv2.resize(np.square(np.maximum(heat - FRINGE * top, 0)), size, interpolation=cv2.INTER_AREA)
    near = cv2.resize(blurred(cores, HALO_REACH * math.sqrt(cores.size)), heat.shape[::-1])
    return np.asarray(HALO * top**2 * near / (near + HALO_HALF * near.max() + 1e-12))
