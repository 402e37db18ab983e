"""How far each descriptor is from its best match in another part of the picture, or in another picture."""

import numpy as np

from motifind.arrays import Array
from motifind.execution.kernel import kernel

BLOCK = 128  # queries at a time, so that their distances stay in the cache
NO_MATCH = 0x7F800000  # the bits of a float32 infinity


def distances_elsewhere(descriptors: Array, xy: Array, candidates: Array, their_xy: Array, apart: float) -> Array:
    """The distance from each of (n, d) `descriptors` to the nearest of (m, d) `candidates`.

    Only candidates more than `apart` away in x or y count. Where there is none, the distance is infinite.
    """
    queries = np.column_stack([descriptors, _squares(descriptors), np.ones(len(descriptors), np.float32)])
    targets = np.vstack([-2 * candidates.T, np.ones(len(candidates), np.float32), _squares(candidates)])
    places, target_places = np.ascontiguousarray(xy, np.float32), np.ascontiguousarray(their_xy.T, np.float32)
    least = np.empty(len(queries), np.int32)
    for start in range(0, len(queries), BLOCK):
        block = slice(start, start + BLOCK)
        _least((queries[block] @ targets).view(np.int32), places[block], target_places, float(apart), least[block])
    distances: Array = np.sqrt(np.maximum(least.view(np.float32), 0))
    return distances


def squared_distances(first: Array, second: Array) -> Array:
    """(n, m), between the rows of two tables."""
    return np.asarray(np.maximum(_squares(first)[:, None] + _squares(second) - 2 * first @ second.T, 0))


def _squares(rows: Array) -> Array:
    return np.asarray(np.einsum("ij,ij->i", rows, rows))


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
