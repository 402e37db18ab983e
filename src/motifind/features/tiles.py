"""Extraction from a large picture in pieces, so that memory stays bounded and every core has work."""

import itertools
from collections.abc import Callable

import cv2
import numpy as np

from motifind.arrays import Array
from motifind.execution.runner import Runner
from motifind.features.primitives import Primitives, interleaving

WHOLE_PIXELS = 1_700_000  # a picture up to this size is not cut
TILE = 1100  # the longest side of a tile without its margin
FINE_SIZE = 6.0  # pixels: tiles give the primitives below this size, a reduced picture gives the others
MARGIN = 72  # pixels: holds the patch of the largest fine primitive
REDUCTION = 3  # leaves the smallest coarse primitive above the finest that an extractor sees
COARSE_SHARE = 0.15  # of the budget


def tiled(extract: Callable[[Array, int], Primitives], pixels: Array, budget: int, runner: Runner) -> Primitives:
    """What `extract` would find in the whole picture, with the budget dealt out by area."""
    height, width = pixels.shape[:2]
    if height * width <= WHOLE_PIXELS:
        return extract(pixels, budget)
    columns, rows = (itertools.pairwise(np.linspace(0, s, -(-s // TILE) + 1).astype(int)) for s in (width, height))
    cores = list(itertools.product(columns, rows))

    def fine(core: tuple[tuple[int, int], tuple[int, int]]) -> Primitives:
        low, high = np.transpose(core)
        origin = np.maximum(low - MARGIN, 0)
        tile = pixels[origin[1] : high[1] + MARGIN, origin[0] : high[0] + MARGIN]
        share = (1 - COARSE_SHARE) * budget / len(cores)
        found = extract(tile, int(share * np.prod(tile.shape[:2]) / np.prod(high - low))).placed(np.ones(2), origin)
        return found[((found.xy >= low) & (found.xy < high)).all(1) & (found.sizes < FINE_SIZE)][: int(share)]

    parts = list(runner.map(fine, cores))
    size = max(width // REDUCTION, 1), max(height // REDUCTION, 1)
    coarse = tiled(extract, cv2.resize(pixels, size, interpolation=cv2.INTER_AREA), budget // 2, runner)
    coarse = coarse.placed(np.divide((width, height), size), np.zeros(2))
    parts.append(coarse[coarse.sizes >= FINE_SIZE][: budget - sum(map(len, parts))])
    return Primitives.joined(parts)[interleaving(parts)]
