"""The cues for thin lines: what is too faint to see in one cell, summed along every direction."""

import functools

import cv2
import numpy as np

from motifind.arrays import Array
from motifind.execution.kernel import kernel
from motifind.irregularity.surface import CELL, RIM, Surface

LENGTH = 32  # pixels: longer sees fainter lines, but only straighter ones
SLOPES = 16  # in each quarter turn: enough that a line two pixels wide stays within one sum
CLIP = 3.0  # deviations: one strong spot must not pass for a line through it
RIDGE_NOISE = 0.06  # of the brightness: more ignores faint marks on smooth parts, and faint scratches too
QUIETEST = 0.5  # of what unrelated pixels would give: no direction is taken to vary less than this
STROKE_DIRECTIONS = 12
JOINED_REACH = 4  # cells each way
STREAK_REACH = 12  # cells each way, with the same trade as `LENGTH`
STREAK_GROUND = 11  # cells: the side of the surroundings that a streak must stand out from


def lines(surface: Surface) -> Array:
    """(2, rows, columns): the strongest light and dark line through each cell.

    They are in deviations of the sums in their own direction, so a line along a grain must be stronger than one across.
    """
    rows, columns = surface.energies.shape[:2]
    plane = surface.smoothed[RIM : RIM + CELL * rows, RIM : RIM + CELL * columns]
    strongest: Array = np.maximum(_steep(plane), _steep(cv2.transpose(plane)).transpose(0, 2, 1))
    return strongest + 1


def joined_up(excess: Array) -> Array:
    """Straight pieces averaged along their course, which may bend a little, as a crack does."""
    return along_strokes(np.ascontiguousarray(excess), JOINED_REACH)


def streaks(excess: Array) -> Array:
    """The lines along which a cue's excess stays a little up: a crease, a wrong thread."""
    excess = (excess / (3.5 * float(np.quantile(excess[::2, ::2], 0.9)) + 0.07)).clip(-1, 1)
    excess -= cv2.blur(excess, (STREAK_GROUND,) * 2)
    return along_strokes(excess, STREAK_REACH, 2 * STROKE_DIRECTIONS) + 0.12


def along_strokes(plane: Array, reach: int, directions: int = STROKE_DIRECTIONS) -> Array:
    """At each place, the highest mean along a stroke through it, or 0 if that is more. Beyond the edges lies 0."""
    offsets, highest = _strokes(reach, directions), np.zeros(plane.shape, np.float32)
    _highest_sums(np.pad(plane, reach), offsets, np.empty(plane.shape[1], np.float32), highest)
    highest /= offsets.shape[1]
    return highest


@functools.cache
def _strokes(reach: int, directions: int) -> Array:
    """(directions, points, 2): rows and columns in a square that holds the strokes."""
    angles = np.arange(directions) * np.pi / directions
    points = np.arange(-reach, reach + 1)[:, None] * np.stack([np.sin(angles), np.cos(angles)], 1)[:, None]
    return np.ascontiguousarray(np.rint(points) + reach, np.int64)


@kernel
def _highest_sums(padded: Array, offsets: Array, sums: Array, highest: Array) -> None:
    for y in range(len(highest)):
        row = highest[y]
        for stroke in range(len(offsets)):
            sums[:] = 0
            for point in range(offsets.shape[1]):
                source = padded[y + offsets[stroke, point, 0]][offsets[stroke, point, 1] :]
                _add(source[: len(sums)], np.float32(1), sums)
            for x in range(len(sums)):
                row[x] = max(row[x], sums[x])


def _steep(plane: Array) -> Array:
    """`lines` for those that are nearer to upright than to level."""
    ridges: Array = cv2.filter2D(plane, -1, np.array([[-1, 0, 2, 0, -1]], np.float32))
    usual = float(ridges[::3, ::3].std())
    nearby = 1.25 * cv2.blur(np.minimum(abs(ridges), 4 * usual), (LENGTH + 1,) * 2)
    ridges /= np.maximum(nearby, 0.8 * usual) + RIDGE_NOISE
    np.clip(ridges, -CLIP, CLIP, out=ridges)
    height, width = ridges.shape
    strongest = np.zeros((2, height // CELL, width // CELL), np.float32)
    peaks, sums = np.empty_like(strongest), np.empty(width + height, np.float32)
    highest = np.empty((2, width), np.float32)
    for slope in np.linspace(-1, 1, SLOPES + 1):
        shifts = np.rint(slope * np.arange(height)).astype(np.int64)
        _sweep(ridges, shifts - shifts.min(), sums, highest, peaks)
        deviations = np.sqrt(np.einsum("kij,kij->k", peaks, peaks) / peaks[0].size).clip(QUIETEST * LENGTH**0.5)
        np.maximum(strongest, peaks / deviations[:, None, None], out=strongest)
    return strongest


@kernel
def _sweep(ridges: Array, shifts: Array, sums: Array, highest: Array, peaks: Array) -> None:
    """Slide a window of `LENGTH` rows, each moved by its shift, down the picture. Keep each cell's extreme sums."""
    height, width = ridges.shape
    sums[:] = 0
    highest[:] = 0
    for y in range(-LENGTH // 2, height):
        if y + LENGTH // 2 < height:
            _add(ridges[y + LENGTH // 2], np.float32(1), sums[shifts[y + LENGTH // 2] :])
        if y >= LENGTH // 2:
            _add(ridges[y - LENGTH // 2], np.float32(-1), sums[shifts[y - LENGTH // 2] :])
        if y >= 0:
            here, light, dark = sums[shifts[y] :], highest[0], highest[1]
            for x in range(width):
                light[x], dark[x] = max(light[x], here[x]), max(dark[x], -here[x])
            if y % CELL == CELL - 1:
                _empty_into(light, peaks[0, y // CELL])
                _empty_into(dark, peaks[1, y // CELL])


def _add(row: Array, sign: np.float32, sums: Array) -> None:
    for x in range(len(row)):
        sums[x] += sign * row[x]


def _empty_into(highest: Array, peaks: Array) -> None:
    for column in range(len(peaks)):
        peak = np.float32(0)
        for x in range(CELL):
            peak = max(peak, highest[CELL * column + x])
        peaks[column] = peak
    highest[:] = 0
