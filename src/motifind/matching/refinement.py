"""Improving a map round by round: warp the second picture, seek the first one's windows in it, fit their shifts."""

import functools
import threading
from typing import NamedTuple

import numpy as np

from motifind import geometry
from motifind.arrays import Array
from motifind.execution.kernel import kernel
from motifind.matching.canvas import Canvas
from motifind.matching.correction import correct
from motifind.matching.detail import BLOCKS, Blocks, Room, Shown, blocks_of
from motifind.matching.windows import REACH, WINDOW, Detail, correlate, describe
from motifind.media.pyramid import Pyramid

MAX_ERROR = 1.5  # pixels between where a window agrees best and where the map puts it
SETTLED = 0.6  # pixels: a round that moves the region less is the last
ROUNDS = 4

Floors = tuple[float, float]
"""Scores to exceed: in the first round, whose map is still rough, and in the later ones."""


class _Windows(NamedTuple):
    """Those of a canvas that lie in the region."""

    blocks: Blocks
    numbers: Array
    places: Array
    """Their centres, from the middle of the canvas, in units of `half`."""
    half: float
    """Of the canvas's longer side."""
    detail: Detail


class Findings(NamedTuple):
    """For each window."""

    peaks: Array
    errors: Array
    visible: Array
    agreement: Array


class _Bench(NamedTuple):
    """A thread's memory for aligning, which stays in its cache from one time to the next."""

    room: Room
    moving: Detail
    scores: Array
    table: Array
    system: Array


class _Benches(threading.local):
    def __init__(self) -> None:
        table = np.empty((11, 2 * BLOCKS), np.float32)
        self.own = _Bench(Room.new(), Detail.new(), Detail.new().scales, table, np.empty((8, 9)))


_benches = _Benches()


class Reference:
    """A region of the first picture, on one canvas."""

    def __init__(self, picture: Pyramid, region: Array, canvas: Canvas) -> None:
        self.region, self.canvas, blocks = region, canvas, blocks_of(canvas.size)
        self.matrix = canvas.centred
        numbers, centres = _whole_windows(canvas.size)
        places = geometry.transform_points(self.matrix, centres)
        held = geometry.inside(geometry.intersection(region, geometry.border(picture.size)), places)
        self.places, half = places[held], max(canvas.size) / 2
        self.windows = _Windows(blocks, numbers[held], centres[held] / half, half, Detail.new())
        if held.any():
            describe(Shown.of(picture, self.matrix), blocks, _benches.own.room, self.windows.detail)

    @functools.cached_property
    def perfect(self) -> Array:
        """What each window is worth in a perfect copy."""
        (blocks, numbers, *_, detail), bench = self.windows, _benches.own
        peaks = np.empty((len(numbers), 7), np.float32)
        correlate(detail, detail, blocks.across, numbers, bench.room, bench.scores, peaks)
        return peaks[:, 6]

    def refined(self, picture: Pyramid, matrix: Array, least: Floors) -> tuple[Array, Findings] | None:
        """A better map to another picture, and what its last round found. None if the floors are not exceeded."""
        count, shown = len(self.places), Shown.of(picture, matrix @ self.matrix)
        found = Findings(*(np.empty(shape, np.float32) for shape in ((count, 7), (count, 2), count, count)))
        rough = shown.matrix.copy()
        if not _refine(shown, self.windows, float(least[0]), float(least[1]), _benches.own, found):
            return None
        matrix = matrix @ self.matrix @ geometry.inverse(rough) @ shown.matrix @ geometry.inverse(self.matrix)
        return (matrix / matrix[2, 2], found) if geometry.plausible(matrix, self.region) else None


@functools.lru_cache(4096)
def _whole_windows(size: tuple[int, int]) -> tuple[Array, Array]:
    """The numbers and centres of the windows that stay on a canvas at every shift."""
    origins = blocks_of(size).origins.T
    numbers = np.flatnonzero((origins + 2 * REACH + WINDOW <= np.add(size, 1) / 2).all(1))
    return numbers, origins[numbers] + np.float32(REACH + (WINDOW - 1) / 2)


@kernel
def _refine(shown: Shown, windows: _Windows, first_floor: float, floor: float, bench: _Bench, found: Findings) -> int:
    """Improve the map to `shown` in place. Returns 0 if it gives up."""
    room, moving, scores, table, system = bench
    if not len(windows.numbers):
        return 0
    for step in range(ROUNDS):
        describe(shown, windows.blocks, room, moving)
        correlate(windows.detail, moving, windows.blocks.across, windows.numbers, room, scores, found.peaks)
        for n in range(len(found.peaks)):
            found.visible[n] = _reaches(shown, windows.places[n], windows.half)
            found.peaks[n, 5] *= found.visible[n]
        correct(windows.places, found.peaks, table, system, found.errors)
        score = movement = 0.0
        for n in range(len(found.peaks)):
            dx, dy = found.errors[n, 0], found.errors[n, 1]
            nearness = max(1 - ((dx * dx + dy * dy) / MAX_ERROR**2) ** 2, 0)
            found.agreement[n] = found.visible[n] * found.peaks[n, 6] * nearness
            score += found.agreement[n]
            movement = max(movement, abs(found.peaks[n, 0] - dx), abs(found.peaks[n, 1] - dy))
        if not score > (floor if step else first_floor):
            return 0
        _apply(system, windows.half, shown.matrix)
        if movement < SETTLED:
            break
    return 1


def _reaches(shown: Shown, place: Array, half: float) -> bool:
    matrix, x, y = shown.matrix, place[0] * half, place[1] * half
    depth = matrix[2, 0] * x + matrix[2, 1] * y + matrix[2, 2]
    u = (matrix[0, 0] * x + matrix[0, 1] * y + matrix[0, 2]) / depth
    v = (matrix[1, 0] * x + matrix[1, 1] * y + matrix[1, 2]) / depth
    return bool(-0.5 <= u < shown.width - 0.5 and -0.5 <= v < shown.height - 0.5)


def _apply(system: Array, half: float, matrix: Array) -> None:
    """Put the change that `correct` found before `matrix`."""
    dx, xx, xy, dy = system[0, 8], system[1, 8], system[2, 8], system[3, 8]
    yx, yy, wx, wy = system[4, 8], system[5, 8], system[6, 8], system[7, 8]
    for n in range(3):
        row = matrix[n]
        a, b, c = row[0], row[1], row[2]
        row[0] = a + (a * xx + b * yx + c * wx / half) / half
        row[1] = b + (a * xy + b * yy + c * wy / half) / half
        row[2] = c + a * dx + b * dy
