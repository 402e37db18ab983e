"""Photometric verification: refine a map until the pixels of two pictures agree, and measure how well they do.

Small windows of one picture are sought near their predicted places in the other, by normalised correlation. A
few chance matches can fit a map, but only a real copy makes many windows agree with it.
"""

import functools
import threading
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from motifind import geometry
from motifind.arrays import Array
from motifind.execution.kernel import kernel
from motifind.matching.canvas import Canvas
from motifind.matching.correction import correct
from motifind.matching.detail import BLOCKS, STEP, Blocks, Room, Shown, blocks_of
from motifind.matching.windows import REACH, WINDOW, Detail, correlate, describe
from motifind.media.pyramid import Pyramid

SIDE = 84  # canvas pixels across the region: more tells finer differences, and forgives less distortion
MAX_ERROR = 1.5  # pixels between where a window agrees best and where the map puts it
CORE = 0.6  # of the region's size: its middle, which tells things apart that share only a frame
CORE_LENIENCE = 1.5
SETTLED = 0.6  # pixels: a round that moves the region less is the last
ROUNDS = 4
MARGIN = REACH + STEP // 2 + 1  # canvas pixels round the region

Floors = tuple[float, float]
"""Scores to exceed: in the first round, whose map is still rough, and in the later ones."""


@dataclass(frozen=True, eq=False)
class Alignment:
    """A refined map from the first picture to the second, and the evidence for it."""

    matrix: Array
    score: float
    """The number of windows that agree, each weighted by how well, and by how firmly it fixes its place."""
    share: float
    """`score` over what a perfect copy would get; less if the middle agrees far worse than the rest."""
    support: Array
    """The polygon of the first picture over which windows agree."""
    extent: float
    """The share of the region's detailed part that `support` covers."""

    @classmethod
    def failed(cls, matrix: Array) -> "Alignment":
        return cls(matrix, 0, 0, geometry.NO_POLYGON, 0)


class _Windows(NamedTuple):
    """Those of a canvas that lie in the region."""

    blocks: Blocks
    numbers: Array
    places: Array
    """Their centres, from the middle of the canvas, in units of `half`."""
    half: float
    """Of the canvas's longer side."""
    detail: Detail


class _Findings(NamedTuple):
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


class _Reference:
    """A region of the first picture, on one canvas."""

    def __init__(self, picture: Pyramid, region: Array, canvas: Canvas) -> None:
        self.region, self.canvas, blocks = region, canvas, blocks_of(canvas.size)
        self.matrix = canvas.centred
        numbers, centres = _whole_windows(canvas.size)
        places = geometry.moved(self.matrix, centres)
        held = geometry.inside(geometry.intersection(region, geometry.border(picture.size)), places)
        self.places, half = places[held], max(canvas.size) / 2
        self.windows = _Windows(blocks, numbers[held], centres[held] / half, half, Detail.new())
        if held.any():
            describe(Shown.of(picture, self.matrix), blocks, _benches.own.room, self.windows.detail)

    @functools.cached_property
    def perfect(self) -> Array:
        """What each window is worth in a perfect copy."""
        windows, peaks = self.windows, np.empty((len(self.places), 7), np.float32)
        bench = _benches.own
        correlate(
            windows.detail, windows.detail, windows.blocks.across, windows.numbers, bench.room, bench.scores, peaks
        )
        return peaks[:, 6]

    @functools.cached_property
    def core(self) -> Array:
        return geometry.inside(geometry.grown(self.region, CORE), self.places)

    def refined(self, picture: Pyramid, matrix: Array, least: Floors) -> tuple[Array, _Findings] | None:
        count, shown = len(self.places), Shown.of(picture, matrix @ self.matrix)
        found = _Findings(*(np.empty(shape, np.float32) for shape in ((count, 7), (count, 2), count, count)))
        rough = shown.matrix.copy()
        if not _refine(shown, self.windows, float(least[0]), float(least[1]), _benches.own, found):
            return None
        matrix = matrix @ self.matrix @ geometry.inverse(rough) @ shown.matrix @ geometry.inverse(self.matrix)
        return (matrix / matrix[2, 2], found) if geometry.plausible(matrix, self.region) else None


class Target:
    """A convex region of a picture, to be aligned with any number of others."""

    def __init__(self, picture: Pyramid, region: Array) -> None:
        self.picture, self._region = picture, region
        self._finest: _Reference | None = None

    def refine(self, second: Pyramid, matrix: Array, least: Floors) -> Array | None:
        """Only the map that `align` would give, or None where it would give up."""
        refined = self._reference(matrix).refined(second, matrix, least)
        return refined[0] if refined else None

    def align(self, second: Pyramid, matrix: Array, least: Floors = (0, 0)) -> Alignment:
        """Refine `matrix` over the region. Gives up, with a score of 0, at `least` or less."""
        reference = self._reference(matrix)
        if not (refined := reference.refined(second, matrix, least)):
            return Alignment.failed(matrix)
        matrix, (_, _, visible, agreement) = refined
        perfect, margin = reference.perfect * visible, STEP / 2 * reference.canvas.pitch
        support, detailed = (geometry.padded(reference.places[m], margin) for m in (agreement > 0.1, perfect > 0.25))
        extent = geometry.area(support) / max(geometry.area(detailed), 1e-9)
        return Alignment(matrix, float(agreement.sum()), _share(agreement, perfect, reference.core), support, extent)

    def _reference(self, matrix: Array) -> _Reference:
        """All pictures that show the region large enough share one."""
        if self._finest and self._finest.canvas.suits(matrix):
            return self._finest
        reference = _Reference(self.picture, self._region, Canvas.around(self._region, [matrix], SIDE, MARGIN))
        if reference.canvas.suits(matrix):
            self._finest = reference
        return reference


def align(first: Pyramid, second: Pyramid, matrix: Array, region: Array, least: Floors = (0, 0)) -> Alignment:
    """`Target.align`, for one pair."""
    return Target(first, region).align(second, matrix, least)


@functools.lru_cache(4096)
def _whole_windows(size: tuple[int, int]) -> tuple[Array, Array]:
    """The numbers and centres of the windows that stay on a canvas at every shift."""
    origins = blocks_of(size).origins.T
    numbers = np.flatnonzero((origins + 2 * REACH + WINDOW <= np.add(size, 1) / 2).all(1))
    return numbers, origins[numbers] + np.float32(REACH + (WINDOW - 1) / 2)


@kernel
def _refine(shown: Shown, windows: _Windows, first_floor: float, floor: float, bench: _Bench, found: _Findings) -> int:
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


def _share(agreement: Array, perfect: Array, core: Array) -> float:
    """A core that has little detail of its own counts as agreeing like the rest."""
    whole = float(agreement.sum() / max(perfect.sum(), 1))
    return min(whole, CORE_LENIENCE * float(agreement @ core + 2 * whole) / float(perfect @ core + 2))
