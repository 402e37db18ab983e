"""The cue for thin lines: a ridge too faint to see in one cell, summed along every direction."""

import cv2
import numpy as np

from motifind.arrays import Array
from motifind.execution.kernel import kernel
from motifind.irregularity.surface import CELL, RIM, Surface, blurred

LENGTH = 48  # pixels: longer sees fainter lines, but only straighter ones
SLOPES = 20  # in each quarter turn: enough that a line two pixels wide stays within one sum
CLIP = 2.0  # deviations: one strong spot must not pass for a line through it
QUIETEST = 0.5  # of what unrelated pixels would give: no direction is taken to vary less than this


def line(surface: Surface) -> Array:
    """For each cell, the strongest line through it, in deviations of the sums in that direction."""
    rows, columns = surface.tone.shape
    plane = surface.plane[RIM : RIM + CELL * rows, RIM : RIM + CELL * columns]
    strongest: Array = np.maximum(_steep(plane), _steep(cv2.transpose(plane)).T)
    return strongest + 2


def _steep(plane: Array) -> Array:
    """The same for the lines that are nearer to upright than to level."""
    ridges = cv2.filter2D(blurred(plane, 0.8), -1, np.array([[-1, 0, 2, 0, -1]], np.float32))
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
