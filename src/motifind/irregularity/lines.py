"""The cues for thin lines: what is too faint to see in one cell, summed along every direction."""

import functools

import cv2
import numpy as np

from motifind.arrays import Array
from motifind.execution.kernel import kernel
from motifind.irregularity.surface import CELL, RIM, Surface, blurred

LENGTH = 48  # pixels: longer sees fainter lines, but only straighter ones
SLOPES = 20  # in each quarter turn: enough that a line two pixels wide stays within one sum
CLIP = 2.0  # deviations: one strong spot must not pass for a line through it
QUIETEST = 0.5  # of what unrelated pixels would give: no direction is taken to vary less than this
STREAK_REACH = 12  # cells each way, with the same trade as `LENGTH`
STREAK_DIRECTIONS = 24
STREAK_GROUND = 11  # cells: the side of the surroundings that a streak must stand out from
STREAK_HEAT = 0.40  # its threshold: lower finds fainter creases, and marks the grain of clean pictures


def line(surface: Surface) -> Array:
    """For each cell, the strongest line through it, in deviations of the sums in that direction."""
    rows, columns = surface.tone.shape
    plane = surface.plane[RIM : RIM + CELL * rows, RIM : RIM + CELL * columns]
    strongest: Array = np.maximum(_steep(plane), _steep(cv2.transpose(plane)).T)
    return strongest + 2


def streaks(heat: Array) -> Array:
    """In threshold units, the lines along which a cue's `heat` stays a little up: a crease, a wrong thread."""
    excess = heat.clip(-1, 1)
    excess -= cv2.blur(excess, (STREAK_GROUND,) * 2)
    means = (cv2.filter2D(excess, -1, stroke, borderType=cv2.BORDER_CONSTANT) for stroke in _strokes())
    return np.asarray(functools.reduce(np.maximum, means) / STREAK_HEAT, np.float32)


@functools.cache
def _strokes() -> list[Array]:
    """Kernels that average along a line in each direction."""
    strokes = []
    for angle in np.arange(STREAK_DIRECTIONS) * np.pi / STREAK_DIRECTIONS:
        end = np.rint(STREAK_REACH * np.array([np.cos(angle), np.sin(angle)])).astype(int)
        stroke = np.zeros((2 * STREAK_REACH + 1,) * 2, np.float32)
        cv2.line(stroke, (STREAK_REACH - end).tolist(), (STREAK_REACH + end).tolist(), 1)
        strokes.append(stroke / stroke.sum())
    return strokes


def _steep(plane: Array) -> Array:
    """`line` for the lines that are nearer to upright than to level."""
    ridges: Array = cv2.filter2D(blurred(plane, 0.8), -1, np.array([[-1, 0, 2, 0, -1]], np.float32))
    ridges /= float(ridges[::3, ::3].std()) + 1e-4
    np.clip(ridges, -CLIP, CLIP, out=ridges)
    height, width = ridges.shape
    strongest = np.zeros((height // CELL, width // CELL), np.float32)
    peaks, sums, highest = np.empty_like(strongest), np.empty(width + height, np.float32), np.empty(width, np.float32)
    for slope in np.linspace(-1, 1, SLOPES + 1):
        shifts = np.rint(slope * np.arange(height)).astype(np.int64)
        _sweep(ridges, shifts - shifts.min(), sums, highest, peaks)
        deviation = max(float(np.sqrt(np.mean(peaks**2))), QUIETEST * LENGTH**0.5)
        np.maximum(strongest, peaks / deviation, out=strongest)
    return strongest


@kernel
def _sweep(ridges: Array, shifts: Array, sums: Array, highest: Array, peaks: Array) -> None:
    """Slide a window of `LENGTH` rows, each moved by its shift, down the picture. Keep each cell's largest sum."""
    height, width = ridges.shape
    sums[:] = 0
    highest[:] = 0
    for y in range(-LENGTH // 2, height):
        if y + LENGTH // 2 < height:
            _add(ridges[y + LENGTH // 2], np.float32(1), sums[shifts[y + LENGTH // 2] :])
        if y >= LENGTH // 2:
            _add(ridges[y - LENGTH // 2], np.float32(-1), sums[shifts[y - LENGTH // 2] :])
        if y >= 0:
            here = sums[shifts[y] :]
            for x in range(width):
                highest[x] = max(highest[x], abs(here[x]))
            if y % CELL == CELL - 1:
                _empty_into(highest, peaks[y // CELL])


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
