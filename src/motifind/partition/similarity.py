"""How alike two subimages are: the number of primitives that they share (Yuan and Wu, section 2.3, Eq. 4)."""

import math

import numpy as np

from motifind.arrays import Array
from motifind.execution.kernel import kernel

TURN_BINS = 10  # each is two tenths of a turn wide, and overlaps its neighbours by half
SCALE_BINS = 16
SCALE_STEP = 0.4  # of the natural logarithm; these bins overlap by half too
SURPRISE = 6.5  # minus the log of the chance below which two subimages match: lower lets more be verified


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


def surprising(
    own: Array, own_cells: Array, other_cells: Array, own_shares: Array, other_shares: Array, changes: Array
) -> Array:
    """(K, m): whether, in partition k, a match joins two subimages that share more than chance would give them.

    This is Eq. 4 counted within bins of relative pose, between the k-th partitions of the two pictures. The
    threshold, lambda in the paper, comes from a Poisson law whose mean follows the two subimages' shares of primitives.
    `own` numbers each match's first primitive, in ascending order. `changes` has a row for each match: the log of
    its magnification, its turn in radians, and 1 if it is mirrored.
    """
    scale = np.clip(changes[:, 0] / SCALE_STEP + SCALE_BINS / 2 - 0.5, 0, SCALE_BINS - 2).astype(np.int32)
    turn = np.floor(changes[:, 1] * (TURN_BINS / (2 * np.pi))).astype(np.int32)
    scales = scale[:, None] + np.array([0, 0, 1, 1], np.int32)
    turns = (turn[:, None] + np.array([0, 1, 0, 1], np.int32)) % TURN_BINS
    bins = (scales * TURN_BINS + turns) * 2 + changes[:, 2:].astype(np.int32)
    # Chance matches favour some changes of scale, but no turn: spread each scale's matches over its other bins.
    by_chance = (np.bincount(scales.ravel())[scales] / (2 * TURN_BINS)).astype(np.float32)
    tallies = np.zeros((own_shares.shape[1] * other_shares.shape[1], 2 * SCALE_BINS * TURN_BINS, 2), np.int32)
    found = np.zeros(own_cells.shape, np.uint8)
    _tally(own, own_cells, other_cells, own_shares, other_shares, bins, by_chance, tallies, found)
    return found


@kernel
def _tally(
    own: Array, own_cells: Array, other_cells: Array, own_shares: Array, other_shares: Array, bins: Array,
    by_chance: Array, tallies: Array, found: Array,
) -> None:  # fmt: skip
    """A tally holds its count, and the last primitive that it counted, so that none counts twice."""
    width = other_shares.shape[1]
    for k in range(len(own_cells)):
        first, second = own_cells[k], other_cells[k]
        for n in range(len(own)):
            for b in bins[n]:
                tally = tallies[first[n] * width + second[n], b]
                tally[0] += tally[1] != own[n] + 1
                tally[1] = own[n] + 1
        for n in range(len(own)):
            for corner in range(4):
                count = np.float32(tallies[first[n] * width + second[n], bins[n, corner], 0])
                if count > 1 and not found[k, n]:
                    mean = by_chance[n, corner] * own_shares[k, first[n]] * other_shares[k, second[n]]
                    found[k, n] = count > mean and _surprise(count, mean) > SURPRISE
        for n in range(len(own)):
            for b in bins[n]:
                tally = tallies[first[n] * width + second[n], b]
                tally[0] = tally[1] = 0


def _surprise(count: np.float32, mean: np.float32) -> np.float32:
    """Minus the log of a Poisson probability, by Stirling's formula."""
    return count * math.log(count / mean) - count + mean + math.log(np.float32(2 * math.pi) * count) / 2
