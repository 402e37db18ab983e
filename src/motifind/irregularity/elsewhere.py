"""How far each descriptor is from its best match in another part of the same picture."""

import numpy as np

from motifind.arrays import Array
from motifind.execution.kernel import kernel

BLOCK = 128  # queries at a time, so that their distances stay in the cache
NO_MATCH = 0x7F800000  # the bits of a float32 infinity


def distances_elsewhere(descriptors: Array, xy: Array, references: Array, apart: float) -> Array:
    """The distance from each of (n, d) `descriptors` to the nearest of those numbered in `references`.

    Only references more than `apart` away in x or y count. Where there is none, the distance is infinite.
    """
    squares, ones = np.einsum("ij,ij->i", descriptors, descriptors), np.ones(len(descriptors), np.float32)
    queries = np.column_stack([descriptors, squares, ones])
    targets = np.ascontiguousarray(np.column_stack([-2 * descriptors, ones, squares])[references].T)
    places, target_places = np.ascontiguousarray(xy, np.float32), np.ascontiguousarray(xy[references].T, np.float32)
    least = np.empty(len(queries), np.int32)
    for start in range(0, len(queries), BLOCK):
        block = slice(start, start + BLOCK)
        _least((queries[block] @ targets).view(np.int32), places[block], target_places, float(apart), least[block])
    distances: Array = np.sqrt(np.maximum(least.view(np.float32), 0))
    return distances


@kernel
def _least(bits: Array, places: Array, targets: Array, apart: float, least: Array) -> None:
    """Positive floats sort as their bits do, and the minimum of integers vectorises."""
    xs, ys = targets[0], targets[1]
    for q in range(len(bits)):
        row, x, y, best = bits[q], places[q, 0], places[q, 1], np.int32(NO_MATCH)
        for n in range(len(row)):
            far = (abs(xs[n] - x) > apart) | (abs(ys[n] - y) > apart)
            best = min(best, row[n] if far else np.int32(NO_MATCH))
        least[q] = best
