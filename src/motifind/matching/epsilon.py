"""Match-sets of one fixed radius (Yuan and Wu, section 2.3), found exactly or by hashing.

Datar, Immorlica, Indyk and Mirrokni, "Locality-sensitive hashing scheme based on p-stable distributions", 2004.
"""

import itertools
from dataclasses import dataclass

import numpy as np

from motifind.arrays import Array

BLOCK = 1024  # queries, descriptors or candidate pairs compared at a time, which bounds the memory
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

    def within(self, queries: Array, start: int = 0) -> tuple[Array, Array]:
        """The int32 numbers of each query, and descriptor from `start` on, that lie within `epsilon` of each other."""
        rows, columns = [np.empty(0, np.int32)], [np.empty(0, np.int32)]
        needed = (np.einsum("ij,ij->i", queries, queries)[:, None] - self.epsilon**2) / 2
        for left, top in itertools.product(range(start, len(self.descriptors), BLOCK), range(0, len(queries), BLOCK)):
            block = self.descriptors[left : left + BLOCK]
            products = queries[top : top + BLOCK] @ block.T
            products -= np.einsum("ij,ij->i", block, block) / 2
            row, column = np.divmod(np.flatnonzero(products >= needed[top : top + BLOCK]).astype(np.int32), len(block))
            rows.append(row + top)
            columns.append(column + left)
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

    def within(self, queries: Array, start: int = 0) -> tuple[Array, Array]:
        """As `ExactSearch.within`, less the few pairs that no table brings together."""
        total, found = len(self._descriptors), [np.empty(0, int)]
        for table in range(TABLES):
            keys = self._keys(queries, table)
            starts, stops = (np.searchsorted(self._sorted[table], keys, side) for side in ("left", "right"))
            rows = np.repeat(np.arange(len(queries)), stops - starts)
            columns = self._members[table, starts[rows] + np.arange(len(rows)) - np.searchsorted(rows, rows)]
            rows, columns = rows[columns >= start], columns[columns >= start]
            for at in range(0, len(rows), BLOCK):
                row, column = rows[at : at + BLOCK], columns[at : at + BLOCK]
                gaps = queries[row] - self._descriptors[column]
                found.append((row * total + column)[np.einsum("ij,ij->i", gaps, gaps) <= self._epsilon**2])
        rows, columns = np.divmod(np.unique(np.concatenate(found)), max(total, 1))
        return rows.astype(np.int32), columns.astype(np.int32)

    def _keys(self, descriptors: Array, table: int) -> Array:
        keys: Array = np.floor(descriptors @ self._axes[table] + self._offsets[table]).astype(np.int64) @ self._mixers
        return keys
