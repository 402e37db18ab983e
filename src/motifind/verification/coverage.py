"""How the primitives that agree with a hit lie in a region: all over it, round its rim, or in one spot.

Places are rows x, y and size, in a frame that runs from -1 to 1.
"""

import math
from typing import NamedTuple

import numpy as np

from motifind.arrays import Array
from motifind.execution.kernel import kernel

MIDDLE = 0.95  # of the agreement's mean radius, so that the frame may be loose: where its middle has faded out
FOOTPRINT = 2.5  # sizes: a large primitive describes its surroundings, and so counts as lying this much further out
CHANCE = 0.25  # the likeness that chance partners have where primitives are dense
GRID = 8  # cells along a side of the frame
FULL_CELL = 0.6  # the agreement that fills one


class Coverage(NamedTuple):
    """For each hit."""

    agreeing: Array
    """The sum of the squared likenesses, less what chance partners have."""
    possible: Array
    """The weight of the primitives that could have agreed."""
    cells: Array
    """How many cells the agreement fills."""
    even_cells: Array
    """How many it would fill if it were spread like the primitives that could have agreed."""
    offset: Array
    """From the centre of what could have agreed to that of the agreement, in their standard deviations."""
    middle: Array
    """The agreement in the middle."""
    expected: Array
    """What it would be if the middle agreed like the rest."""
    rim: Array
    """How far out the agreement lies, on average: 2/3 if it fills the frame, and 1 along its very edge."""


def coverage(places: Array, weights: Array, likeness: Array, shown: Array) -> Coverage:
    """Of primitives with burstiness `weights`, whose partners' `likeness` in each hit is a row, as is `shown`."""
    found = np.zeros((len(Coverage._fields), len(likeness)))
    _measure(places, weights, likeness, shown, np.empty((2, GRID * GRID)), found)
    return Coverage(*found)


@kernel
def _measure(places: Array, weights: Array, likeness: Array, shown: Array, cells: Array, found: Array) -> None:
    for hit in range(len(likeness)):
        count, x0, y0, spread = _moments(places, weights, shown[hit])
        total, x, y, square = _moments(places, weights, likeness[hit])
        for cell in range(GRID * GRID):
            cells[0, cell] = cells[1, cell] = 0
        possible, middle, central, rim = 1e-6, 0.0, 0.0, 0.0
        for n in range(len(weights)):
            u, v, size = places[0, n], places[1, n], FOOTPRINT * places[2, n]
            agrees, could = weights[n] * _agreement(likeness[hit, n]), weights[n] * shown[hit, n]
            nearness = max(1 - (u * u + v * v + size * size) / (MIDDLE**2 * square), 0.0) ** 3
            possible, middle, central = possible + could, middle + agrees * nearness, central + could * nearness
            rim += agrees * max(math.fabs(u), math.fabs(v))
            cells[0, _cell(u) + GRID * _cell(v)] += agrees
            cells[1, _cell(u) + GRID * _cell(v)] += could
        for cell in range(GRID * GRID):
            found[2, hit] += min(cells[0, cell] / FULL_CELL, 1.0)
            found[3, hit] += 1 - math.exp(-cells[1, cell] * total / possible / FULL_CELL)
        found[0, hit], found[1, hit] = total, possible
        found[4, hit] = math.sqrt(((x - x0) ** 2 + (y - y0) ** 2) / (max(spread - x0 * x0 - y0 * y0, 0.0) + 1 / count))
        found[5, hit], found[6, hit], found[7, hit] = middle, total * central / possible, rim / total


def _moments(places: Array, weights: Array, likeness: Array) -> tuple[float, float, float, float]:
    """The total agreement, its centre, and its mean squared distance from the frame's."""
    total, x, y, square = 1e-6, 0.0, 0.0, 1e-6
    for n in range(len(weights)):
        agrees = weights[n] * _agreement(likeness[n])
        total, x, y = total + agrees, x + agrees * places[0, n], y + agrees * places[1, n]
        square += agrees * (places[0, n] ** 2 + places[1, n] ** 2)
    return total, x / total, y / total, square / total


def _agreement(likeness: float) -> float:
    return max(likeness * likeness - CHANCE**2, 0.0) / (1 - CHANCE**2)


def _cell(place: float) -> int:
    return max(min(int((place + 1) / 2 * GRID), GRID - 1), 0)
