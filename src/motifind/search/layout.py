"""How the primitives that agree with a hit lie in the query's box: all over it, round its edge, or in one spot.

Places are rows x, y and size, in a box that runs from -1 to 1.
"""

import math
from typing import NamedTuple

import numpy as np

from motifind.arrays import Array
from motifind.execution.kernel import kernel

MIDDLE = 0.95  # of the agreement's mean radius, so that the box may be loose: where its middle has faded out
FOOTPRINT = 2.5  # sizes: a large primitive describes its surroundings, and so counts as lying this much further out
DOUBT = 0.05  # the weight that a middle is granted, so that one with no detail counts as agreeing
GRID, FULL_CELL = 8, 0.6  # cells along a side of the box, and the weight that fills one


class Layout(NamedTuple):
    """Of the primitives that agree."""

    room: float
    """The share of the box in the largest rectangle centred on them: 1 if they are balanced, 0.1 in a sliver."""
    side: float
    """From 0 if they surround the box's centre to 1 if they all lie one way from it."""
    middle: float
    """How well the middle agrees for the detail that it has, next to the whole: about 1 for a copy, 0 for a frame."""
    cells: float
    """How many cells they fill."""
    weight: float
    """Their total, which is never 0."""
    rim: float
    """How far out they lie, on average: 2/3 if they fill the box, and 1 along its very edge."""


def layouts(places: Array, weights: Array, starts: Array, detail: Array, worth: Array) -> list[Layout]:
    """For each hit, of the primitives at `places` that agree by `weights`, from its place in `starts` to the next.

    They lie among all the `detail`, which could have agreed by the hit's row of `worth`.
    """
    found = np.zeros((len(worth), len(Layout._fields) + GRID * GRID))
    _measure_all(places, weights, starts, detail, worth, found)
    return list(map(Layout._make, found[:, : len(Layout._fields)].tolist()))


@kernel
def _measure_all(places: Array, weights: Array, starts: Array, detail: Array, worth: Array, found: Array) -> None:
    for hit in range(len(found)):
        own = slice(starts[hit], starts[hit + 1])
        _measure(places[:, own], weights[own], detail, worth[hit], found[hit])


def _measure(places: Array, weights: Array, detail: Array, worth: Array, found: Array) -> None:
    total, x, y, square, cells = 1e-6, 0.0, 0.0, 1e-6, found[6:]
    for n in range(len(weights)):
        total, x, y = total + weights[n], x + weights[n] * places[0, n], y + weights[n] * places[1, n]
        square += weights[n] * (places[0, n] ** 2 + places[1, n] ** 2)
        found[5] += weights[n] * max(math.fabs(places[0, n]), math.fabs(places[1, n]))
        cells[_cell(places[0, n]) + GRID * _cell(places[1, n])] += weights[n]
    x, y, square = x / total, y / total, square / total
    found[0] = max(1 - math.fabs(x), 0.0) * max(1 - math.fabs(y), 0.0)
    found[1], found[4], found[5] = (x * x + y * y) / square, total, found[5] / total
    scale = np.float32(1 / (MIDDLE**2 * square))
    found[2] = (total * _central(places, weights, scale) + DOUBT) / (total * _central(detail, worth, scale) + DOUBT)
    for weight in cells:
        found[3] += min(weight / FULL_CELL, 1.0)


def _cell(place: float) -> int:
    return max(min(int((place + 1) / 2 * GRID), GRID - 1), 0)


def _central(places: Array, weights: Array, scale: np.float32) -> np.float32:
    """The share of the weight that lies in the middle."""
    central, total = np.float32(0), np.float32(1e-6)
    for n in range(len(weights)):
        x, y, size = places[0, n], places[1, n], np.float32(FOOTPRINT) * places[2, n]
        nearness = max(np.float32(1) - (x * x + y * y + size * size) * scale, np.float32(0))
        central, total = central + weights[n] * nearness * nearness * nearness, total + weights[n]
    return central / total
