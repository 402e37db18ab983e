"""How alike two subimages are: the number of primitives that they share (Yuan and Wu, section 2.3, Eq. 4)."""

import numpy as np

from motifind.arrays import Array
from motifind.execution.kernel import kernel


def shared_primitives(own_cells: Array, other_cells: Array, per_partition: int, own: Array, other: Array) -> Array:
    """Eq. 4 for every pair of subimages of two pictures, as a (K * G * H, K * G * H) matrix.

    Entry (R, Q) counts the primitives of R that have a match in Q. Primitive `own[i]` matches `other[i]`.
    """
    theirs = np.packbits(_membership(other_cells, per_partition), 1)
    theirs = np.pad(theirs, ((0, 0), (0, -theirs.shape[1] % 8))).view(np.uint64)
    reached = np.zeros((own_cells.shape[1], theirs.shape[1]), np.uint64)
    _unite(own, other, theirs, reached)
    matched = reached.any(1)
    held = _membership(own_cells[:, matched], per_partition).astype(np.float32)
    found = np.unpackbits(reached[matched].view(np.uint8), 1, len(other_cells) * per_partition)
    shared: Array = held.T @ found.astype(np.float32)
    return shared


def _membership(cells: Array, per_partition: int) -> Array:
    """(n, K * G * H): whether each primitive is in each subimage."""
    table = np.zeros((cells.shape[1], len(cells) * per_partition), bool)
    np.put_along_axis(table, cells.T + per_partition * np.arange(len(cells)), True, 1)
    return table


@kernel
def _unite(own: Array, other: Array, theirs: Array, reached: Array) -> None:
    """Rows are sets of subimages, in bits. Each primitive reaches those that hold any of its matches."""
    for n in range(len(own)):
        target, source = reached[own[n]], theirs[other[n]]
        for word in range(len(source)):
            target[word] |= source[word]
