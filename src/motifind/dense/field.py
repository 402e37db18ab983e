"""The nearest-neighbour field: for places on a grid, at many scales, the pixel whose jet is most alike.

Cozzolino et al. search by PatchMatch, which seldom hits a small copy at random. Here a k-d tree sorts all jets into
leaves, and a query scans its own leaf. That loses many a match, but a copy has many queries.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import cv2
import numpy as np

from motifind.arrays import Array
from motifind.dense.jets import CHANNELS, REACH, WIDTH, Jets, describe
from motifind.execution.kernel import kernel

STEPS = 4  # scales of the queries to an octave: fewer is quicker, and loses copies whose scale lies between
OCTAVES = 5  # coarser ones see smoother copies, and larger changes of scale
MAX_ZOOM, ENLARGED_PIXELS = 2.0, 450_000  # small pictures are enlarged, for their small copies, up to these limits
MAX_PIXELS = 4_000_000  # more are reduced: each takes about 100 bytes
STRIDE = 3  # pixels between queries: more is quicker, and loses small copies
LEAF = 256  # jets that a query is compared with, on average
LARGEST_LEAF = 1024  # of a larger one, which is full of equal jets, a sample is scanned
SAMPLE = 24  # jets for each leaf that choose the tree's splits
APART = 6.0  # pixels of its level within which a match is the same place
RIVAL = 3  # a match is compared with the one of this rank, so that a thing may be copied twice
NOISE = 150.0  # squared distance between codes that rounding alone may cause
_FAR = 1 << 30


class Level(NamedTuple):
    """One picture at one scale."""

    picture: int
    zoom: Array
    """The picture's pixels to one of this level's, across and down."""


@dataclass(frozen=True, eq=False)
class Stack:
    """The jets of some pictures at several scales. Positions are those of each jet's level."""

    jets: Jets
    level: Array
    """Each jet's, rising."""
    levels: list[Level]

    @classmethod
    def of(cls, greys: Sequence[Array], zoom: float, steps: int, stride: int) -> Self:
        """With `steps` levels to an octave."""
        planned = [
            (n, size)
            for n, grey in enumerate(greys)
            for step in range(steps * (OCTAVES - 1) + 1)
            if min(size := np.rint(np.multiply(grey.shape[::-1], zoom / 2 ** (step / steps))).astype(int)) >= REACH
        ]
        room = sum(int(np.prod(size // stride + 1)) for _, size in planned)
        jets = Jets(np.zeros((room, WIDTH), np.int8), np.empty((room, 4), np.float32))
        counts, levels = list[int](), list[Level]()
        source: Array = np.empty(0)
        for n, size in planned:
            source = source if levels and levels[-1].picture == n else greys[n].astype(np.float32)
            grey = cv2.resize(
                source, size.tolist(), interpolation=cv2.INTER_CUBIC if size[1] > len(source) else cv2.INTER_AREA
            )
            source = grey if len(source) >= 2 * len(grey) - 1 else source
            counts.append(describe(grey, stride, Jets(*(part[sum(counts) :] for part in jets))))
            levels.append(Level(n, greys[n].shape[::-1] / size))
        level = np.repeat(np.arange(len(levels), dtype=np.int32), counts)
        return cls(Jets(*(part[: len(level)] for part in jets)), level, levels)

    @property
    def table(self) -> Array:
        """For each level: its picture, and its zoom across and down."""
        return np.array([(level.picture, *level.zoom) for level in self.levels], np.float32).reshape(-1, 3)


@dataclass(frozen=True, eq=False)
class Field:
    """Each query's nearest jet."""

    queries: Stack
    known: Stack
    nearest: Array
    """A row of `known`, or -1."""
    margin: Array
    """The logarithm of how much nearer it is than its rivals."""

    @classmethod
    def of(cls, first: Sequence[Array], second: Sequence[Array] | None = None) -> Self:
        """From the grey pictures `first` to `second`, or else to other places in themselves."""
        pixels = max(sum(grey.size for grey in (*first, *(second or ()))), 1)
        zoom = min(max(math.sqrt(ENLARGED_PIXELS / pixels), 1), MAX_ZOOM, math.sqrt(MAX_PIXELS / pixels))
        queries, known = Stack.of(first, zoom, STEPS, STRIDE), Stack.of(second or first, zoom, 1, 1)
        nearest, margin = np.full(len(queries.level), -1, np.int32), np.zeros(len(queries.level), np.float32)
        tree = _grown(known.jets.codes)
        asking, held = (_Sorted.of(stack, tree) for stack in (queries, known))
        if second is not None:
            asking.table[:, 0] = -1
        scratch = _Scratch(*(np.zeros((rows, LARGEST_LEAF), kind) for rows, kind in ((WIDTH, "f"), (6, "f"), (2, "i"))))
        _match(asking, held, scratch, nearest, margin)
        return cls(queries, known, nearest, margin)


class _Tree(NamedTuple):
    """A full binary tree as a heap, with its root at 1."""

    axis: Array
    cut: Array


class _Sorted(NamedTuple):
    jets: Jets
    level: Array
    table: Array
    order: Array
    """The jets, leaf by leaf."""
    starts: Array

    @classmethod
    def of(cls, stack: Stack, tree: _Tree) -> "_Sorted":
        nodes, starts = np.ones(len(stack.level), np.int32), np.zeros(len(tree.axis) + 2, np.int64)
        _descend(stack.jets.codes, tree, len(tree.axis).bit_length() - 1, nodes)
        order = np.empty_like(nodes)
        _counting_sort(nodes, len(tree.axis), starts, order)
        return cls(stack.jets, stack.level, stack.table, order, starts[:-1])


class _Scratch(NamedTuple):
    codes: Array
    places: Array
    numbers: Array


def _grown(codes: Array) -> _Tree:
    """Each node splits a sample at the mean of the axis on which it varies most."""
    depth = max(round(math.log2(max(len(codes), 1) / LEAF)), 0)
    sample = np.ascontiguousarray(codes[:: max(len(codes) // (SAMPLE << depth), 1)])
    tree, nodes = _Tree(np.zeros(1 << depth, np.int32), np.zeros(1 << depth, np.int32)), np.ones(len(sample), np.int32)
    for first in 1 << np.arange(depth):
        sums = np.zeros((2, first, WIDTH), np.float32)
        _add_moments(sample, nodes - np.int32(first), sums)
        mean, square = sums / np.maximum(np.bincount(nodes - first, minlength=first), 1)[:, None]
        tree.axis[first : 2 * first] = axis = (square - mean**2).argmax(1)
        tree.cut[first : 2 * first] = np.floor(mean[np.arange(first), axis])
        _descend(sample, tree, 1, nodes)
    return tree


@kernel
def _add_moments(codes: Array, groups: Array, sums: Array) -> None:
    for n in range(len(codes)):
        for axis in range(codes.shape[1]):
            value = np.float32(codes[n, axis])
            sums[0, groups[n], axis] += value
            sums[1, groups[n], axis] += value * value


@kernel
def _descend(codes: Array, tree: _Tree, depth: int, nodes: Array) -> None:
    """In blocks, so that the processor works on many descents at once."""
    for block in range((len(codes) + 255) // 256):
        for _ in range(depth):
            for n in range(256 * block, min(256 * block + 256, len(codes))):
                node = np.uint32(nodes[n])
                nodes[n] = 2 * node + (codes[n, np.uint32(tree.axis[node])] > tree.cut[node])


@kernel
def _counting_sort(nodes: Array, first: int, starts: Array, order: Array) -> None:
    for node in nodes:
        starts[node - first + 2] += 1
    for leaf in range(2, len(starts)):
        starts[leaf] += starts[leaf - 1]
    for n in range(len(nodes)):
        order[starts[nodes[n] - first + 1]] = n
        starts[nodes[n] - first + 1] += 1


@kernel
def _match(asking: _Sorted, held: _Sorted, scratch: _Scratch, nearest: Array, margin: Array) -> None:
    members, keys = scratch.numbers[0], scratch.numbers[1]
    for leaf in range(len(held.starts) - 1):
        count = _load(held, leaf, scratch)
        for n in range(asking.starts[leaf], asking.starts[leaf + 1] if count else 0):
            query = asking.order[n]
            _distances(asking.jets.codes[query], scratch, count)
            level, pose = asking.table[asking.level[query]], asking.jets.poses[query]
            x, y = (pose[0] + np.float32(0.5)) * level[1], (pose[1] + np.float32(0.5)) * level[2]
            best = rival = _least_elsewhere(scratch.places, keys, count, level[0], x, y, level[1])
            for _ in range(RIVAL - 1):
                last = scratch.places[:, rival % LARGEST_LEAF]
                rival = _least_elsewhere(scratch.places, keys, count, last[0], last[1], last[2], last[3])
            if best < _FAR:
                nearest[query] = members[best % LARGEST_LEAF]
                far = rival if rival < _FAR else best
                margin[query] = math.log((far // LARGEST_LEAF + NOISE) / (best // LARGEST_LEAF + NOISE))


def _load(held: _Sorted, leaf: int, scratch: _Scratch) -> int:
    """A leaf's jets as columns: their codes; and their picture, place in it, zoom and squared norm."""
    size = held.starts[leaf + 1] - held.starts[leaf]
    count: int = min(size, LARGEST_LEAF)
    for n in range(count):
        scratch.numbers[0, n] = held.order[held.starts[leaf] + (n if size == count else n * size // LARGEST_LEAF)]
    for n in range(count):
        jet = scratch.numbers[0, n]
        level, norm = held.table[held.level[jet]], np.float32(0)
        for axis in range(WIDTH):
            scratch.codes[axis, n] = value = np.float32(held.jets.codes[jet, axis])
            norm += value * value
        scratch.places[0, n], scratch.places[3, n], scratch.places[4, n] = level[0], level[1], norm
        for axis in range(2):
            scratch.places[1 + axis, n] = (held.jets.poses[jet, axis] + 0.5) * level[1 + axis]
    return count


def _distances(code: Array, scratch: _Scratch, count: int) -> None:
    """Keys that sort by squared distance, and end in the column's number."""
    total, norms, keys, own = scratch.places[5], scratch.places[4], scratch.numbers[1], np.float32(0)
    for axis in range(WIDTH):
        own += np.float32(code[axis]) * np.float32(code[axis])
    for n in range(count):
        total[n] = own + norms[n]
    for group in range((CHANNELS + 3) // 4):
        rows, k = scratch.codes, 4 * group
        a, b = np.float32(2 * code[k]), np.float32(2 * code[k + 1])
        c, d = np.float32(2 * code[k + 2]), np.float32(2 * code[k + 3])
        for n in range(count):
            total[n] -= a * rows[k, n] + b * rows[k + 1, n] + c * rows[k + 2, n] + d * rows[k + 3, n]
    for n in range(count):
        keys[n] = np.int32(total[n]) * LARGEST_LEAF + n


def _least_elsewhere(places: Array, keys: Array, count: int, picture: float, x: float, y: float, zoom: float) -> int:
    """Strike out the keys of jets near a place, and return the least that is left."""
    least = np.int32(_FAR)
    for n in range(count):
        reach = np.float32(APART) * max(zoom, places[3, n])
        near = (places[0, n] == picture) & (abs(places[1, n] - x) < reach) & (abs(places[2, n] - y) < reach)
        keys[n] = key = np.int32(_FAR) if near else keys[n]
        least = min(least, key)
    return int(least)
