"""The default method's votes: for the matches that join two subimages which share more than chance would give them.

This is Yuan and Wu's Eq. 4, counted within bins of relative pose, between the k-th partitions of two pictures. The
threshold, lambda in the paper, comes from a Poisson law whose mean follows the two subimages' shares of primitives.
"""

import functools
from typing import NamedTuple

import numpy as np

from motifind.arrays import Array
from motifind.execution.kernel import kernel
from motifind.matching.match_sets import Matches
from motifind.partition.partitions import Partitions, locate
from motifind.partition.voting import area_weights

TURN_BINS = 10  # each is two tenths of a turn wide, and overlaps its neighbours by half
SCALE_BINS = 16
SCALE_STEP = 0.4  # of the natural logarithm; these bins overlap by half too
SURPRISE = 6.5  # minus the log of the chance below which two subimages match: lower lets more be verified
MIN_UNBROKEN = 0.3  # p in the paper: the least share of partitions in which a match must get a vote
MAX_COUNT = 4095  # primitives that two subimages share, beyond which more are not counted

_BINS = 2 * SCALE_BINS * TURN_BINS
_ONE_MORE = MAX_COUNT + 1


class Voters(NamedTuple):
    """The subimages of one picture."""

    xs: Array
    ys: Array
    shares: Array
    """(K, G * H): each one's share of the primitives."""
    weights: Array
    """The root of what its vote weighs, since a vote takes two."""

    @classmethod
    def of(cls, partitions: Partitions, xy: Array) -> "Voters":
        """`xy` holds all the primitives that may be matched."""
        shares = (partitions.cells(xy)[1] / max(len(xy), 1)).astype(np.float32)
        return cls(partitions.xs, partitions.ys, shares, np.sqrt(area_weights(partitions), dtype=np.float32))


class _Ballots(NamedTuple):
    """A column for each match."""

    points: Array
    """(2, 2, m): in each picture, x and y."""
    cells: Array
    """(2, m)."""
    bins: Array
    """(4, m)."""
    by_chance: Array
    """(2, m): the matches that chance puts in each of its bins, for its two bins of scale."""
    votes: Array
    """(2, m): the share of the partitions that support it, and their weight."""
    popular: Array
    """(K, G * H): the matches that each subimage of the first picture has voted for."""


class Votes(NamedTuple):
    """For each match, with 0 for one that too few partitions support; and for each subimage of the first picture."""

    share: Array
    """Of the partitions."""
    weight: Array
    """By the areas of the subimages (Eq. 9)."""
    popular: Array


def vote_on_matches(first: Voters, second: Voters, matches: Matches) -> Votes:
    """The votes for matches that come in the order of their first primitives."""
    count, points = len(matches), np.ascontiguousarray(matches.poses[..., :2].transpose(1, 2, 0))
    whole, real = np.empty((6, count), np.int32), np.zeros((4, count), np.float32)
    ballots = _Ballots(points, whole[:2], whole[2:], real[:2], real[2:], np.zeros_like(first.shares))
    tallies = np.zeros(first.shares.shape[1] * second.shares.shape[1] * _BINS, np.uint32)
    _vote(first, second, matches.first, matches.changes, _greatest_means(), tallies, ballots)
    return Votes(ballots.votes[0], ballots.votes[1], ballots.popular)


@functools.cache
def _greatest_means() -> Array:
    """For each count, the mean of a Poisson law below which it is a surprise. By Stirling's formula and Newton."""
    counts = np.arange(2.0, MAX_COUNT + 1)
    excess = np.maximum(SURPRISE - np.log(2 * np.pi * counts) / 2, 0) / counts
    logs = np.sqrt(2 * excess) + excess  # of the count over the mean
    for _ in range(4):
        logs -= (logs + np.expm1(-logs) - excess) / -np.expm1(-logs)
    return np.concatenate([[0, 0], counts * np.exp(-logs)], dtype=np.float32)


@kernel
def _vote(
    first: Voters, second: Voters, own: Array, changes: Array, means: Array, tallies: Array, ballots: _Ballots
) -> None:
    points, cells, bins, by_chance, votes, popular = ballots
    _bin(changes, tallies, bins, by_chance)
    for k in range(len(first.xs)):
        for n in range(len(own)):
            cells[0, n] = cells[1, n] = 0
        locate(first.xs[k], first.ys[k], points[0], cells[0])
        locate(second.xs[k], second.ys[k], points[1], cells[1])
        for n in range(len(own)):  # a tally also holds the last primitive that it counted, so that none counts twice
            start, mark = _start(second, cells, n), np.uint32(own[n] + 1) * np.uint32(_ONE_MORE)
            for corner in range(4):
                tally = tallies[start + np.uint32(bins[corner, n])]
                count = min((tally & MAX_COUNT) + (tally < mark), MAX_COUNT)
                tallies[start + np.uint32(bins[corner, n])] = mark + count
        for n in range(len(own)):
            start, here, there = _start(second, cells, n), np.uint32(cells[0, n]), np.uint32(cells[1, n])
            share, surprising = first.shares[k, here] * second.shares[k, there], False
            for corner in range(4):
                count = tallies[start + np.uint32(bins[corner, n])] & MAX_COUNT
                surprising |= by_chance[corner // 2, n] * share < means[np.uint32(count)]
            votes[0, n] += np.float32(surprising)
            popular[k, here] += np.float32(surprising)
            votes[1, n] += np.float32(surprising) * first.weights[k, here] * second.weights[k, there]
        for n in range(len(own)):
            start = _start(second, cells, n)
            for corner in range(4):
                tallies[start + np.uint32(bins[corner, n])] = 0
    for n in range(len(own)):
        scale = (votes[0, n] >= MIN_UNBROKEN * len(first.xs)) / len(first.xs)
        votes[0, n], votes[1, n] = votes[0, n] * scale, votes[1, n] * scale


def _start(second: Voters, cells: Array, n: int) -> np.uint32:
    """Of the tallies of the two subimages that a match joins."""
    return np.uint32((cells[0, n] * second.shares.shape[1] + cells[1, n]) * _BINS)


def _bin(changes: Array, zeros: Array, bins: Array, by_chance: Array) -> None:
    """Chance matches favour some changes of scale, but no turn: each scale's matches are spread over its other bins."""
    for n in range(len(changes)):
        position = changes[n, 0] / SCALE_STEP + SCALE_BINS / 2 - 0.5
        scale = int(min(position, SCALE_BINS - 2)) if position > 0 else 0
        turn = int(np.floor(changes[n, 1] * (TURN_BINS / (2 * np.pi))))
        for corner in range(4):
            bins[corner, n] = ((scale + corner // 2) * TURN_BINS + (turn + corner % 2) % TURN_BINS) * 2
            bins[corner, n] += changes[n, 2] > 0
        zeros[scale] += 1
        zeros[scale + 1] += 1
    for n in range(len(changes)):
        for step in range(2):
            by_chance[step, n] = zeros[bins[2 * step, n] // (2 * TURN_BINS)] / TURN_BINS
    for scale in range(SCALE_BINS):
        zeros[scale] = 0
