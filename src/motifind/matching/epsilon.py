"""Match-sets of one fixed radius (Yuan and Wu, section 2.3), found exactly or by hashing.

Datar, Immorlica, Indyk and Mirrokni, "Locality-sensitive hashing scheme based on p-stable distributions", 2004.
"""

import itertools
from dataclasses import dataclass

import numpy as np

from motifind.arrays import Array

BLOCK = 2048  # queries, descriptors or candidate pairs compared at a time, which bounds the memory
# Two descriptors one radius apart share a bucket of one projection with probability 0.8. With these counts they
# meet in some table with probability 0.94, and nearer ones more often.
BUCKET_WIDTH = 4.0  # radii
PROJECTIONS = 12
TABLES = 40


@dataclass(frozen=True, eq=False)
class ExactSearch:
    """Compares each query with every descriptor."""

    descriptors: Array
    epsilon: float

    def within(self, queries: Array) -> tuple[Array, Array]:
        """The numbers of each query and descriptor that lie within `epsilon` of each other."""
        rows, columns = [np.empty(0, int)], [np.empty(0, int)]
        needed = (np.einsum("ij,ij->i", queries, queries)[:, None] - self.epsilon**2) / 2
        for start, first in itertools.product(range(0, len(self.descriptors), BLOCK), range(0, len(queries), BLOCK)):
            block = self.descriptors[start : start + BLOCK]
            products = queries[first : first + BLOCK] @ block.T
            products -= np.einsum("ij,ij->i", block, block) / 2
            near = np.flatnonzero(products >= needed[first : first + BLOCK])
            rows.append(near // len(block) + first)
            columns.append(near % len(block) + start)
        return np.concatenate(rows), np.concatenate(columns)


class HashedSearch:
    """Compares each query only with the descriptors that share one of its hash buckets."""

    def __init__(self, descriptors: Array, epsilon: float, rng: np.random.Generator) -> None:
        self._descriptors, self._epsilon = descriptors, epsilon
        self._axes = rng.normal(0, 1 / (BUCKET_WIDTH * epsilon), (TABLES, descriptors.shape[1], PROJECTIONS))
        self._offsets, self._mixers = rng.random((TABLES, PROJECTIONS)), rng.integers(1, 2**62, PROJECTIONS)
        keys = np.array([self._keys(descriptors, table) for table in range(TABLES)])
        self._members = np.argsort(keys, axis=1)
        self._sorted = np.take_along_axis(keys, self._members, 1)

    def within(self, queries: Array) -> tuple[Array, Array]:
        """As `ExactSearch.within`, less the few pairs that no table brings together."""
        total, found = len(self._descriptors), [np.empty(0, int)]
        for table in range(TABLES):
            keys = self._keys(queries, table)
            starts, stops = (np.searchsorted(self._sorted[table], keys, side) for side in ("left", "right"))
            rows = np.repeat(np.arange(len(queries)), stops - starts)
            columns = self._members[table, starts[rows] + np.arange(len(rows)) - np.searchsorted(rows, rows)]
            for start in range(0, len(rows), BLOCK):
                row, column = rows[start : start + BLOCK], columns[start : start + BLOCK]
                gaps = queries[row] - self._descriptors[column]
                found.append((row * total + column)[np.einsum("ij,ij->i", gaps, gaps) <= self._epsilon**2])
        pairs = np.unique(np.concatenate(found))
        return pairs // max(total, 1), pairs % max(total, 1)

    def _keys(self, descriptors: Array, table: int) -> Array:
        keys: Array = np.floor(descriptors @ self._axes[table] + self._offsets[table]).astype(np.int64) @ self._mixers
        return keys
