"""The picture as a coarse map of materials: for flaws too large to stand out from their surroundings, and for boxes."""

import math
from collections.abc import Iterator

import cv2
import numpy as np

from motifind.arrays import Array
from motifind.irregularity.evidence import MARGIN, Evidence, weighed
from motifind.irregularity.surface import blurred, chroma, log_brightness

CELLS = 48  # along the side of the map
SMALLEST_CELL = 6  # pixels
NOISE = np.array([0.06, 0.15, 0.015, 0.015, 0.08, 0.08], np.float32)
"""Differences that mean nothing, for each channel of `materials`."""
STEP = 0.06, 3  # a change of brightness between cells is a step, not light, beyond this plus so many usual changes
DEVIATIONS = 6  # in a unit of excess, which makes that about as rare as for the other cues
DOUBT = 4, 6  # deviations, and more for each unit of uneven light, beyond which a picture is never clean
BAND = 0.75  # of a side: what runs along this much of it is a band
ALIKE = 4  # times `NOISE`: how far the material round a box may differ from that along its rim
MOSTLY = 0.75  # of a strip must be alike, for the material to reach across it

Window = tuple[slice, slice]


def materials(rgb: Array) -> Array:
    """(rows, columns, 6): brightness and contrast as logarithms, chroma, and the direction of the grain."""
    side = max(math.sqrt(rgb[..., 0].size) / CELLS, SMALLEST_CELL)
    size = [max(round(length / side), 1) for length in rgb.shape[1::-1]]

    def means(values: Array) -> Array:
        return cv2.resize(values, size, interpolation=cv2.INTER_AREA)

    plane = log_brightness(rgb)
    across, down = (cv2.Sobel(plane, -1, x, 1 - x, scale=1 / 8) for x in (1, 0))
    xx, yy, xy = means(across * across), means(down * down), means(across * down)
    energy = xx + yy + 0.005**2
    grain = (xx - yy) / energy, 2 * xy / energy
    contrast = np.log(means(abs(plane - blurred(plane, 1))) + 0.003)
    return np.dstack([means(plane), contrast, chroma(means(rgb).astype(np.float32)), *grain])


def area_evidence(rgb: Array) -> Iterator[Evidence]:
    """How far each place is from the picture's usual material. Up to half may be flawed.

    It is measured again with cells twice as large, over which a coarse texture averages out.
    """
    fine = materials(rgb)
    coarse = cv2.resize(fine, [math.ceil(side / 2) for side in fine.shape[1::-1]])
    for octave, cells in enumerate((fine, coarse)):
        grid = cv2.merge([cv2.medianBlur(channel, 5) for channel in cv2.split(cells)])
        light = grid[..., 0] - (reflectance := _reflectance(grid[..., 0]))
        grid[..., 0] = reflectance
        departures = abs(grid - np.median(grid, (0, 1)))
        excess = (departures / (1.5 * np.median(departures, (0, 1)) + NOISE)).max(2) / DEVIATIONS
        # A part that is unevenly lit is curved, and ends in shadow.
        unevenness = float(np.subtract(*np.quantile(light, (0.9, 0.1))))
        yield Evidence(*weighed({"area": _without_rim(_without_rim(excess).T).T}, unevenness, None, 1), octave)


def is_doubtful(area: Evidence) -> bool:
    """Whether some of the picture is plainly of another material, which its uneven light could yet explain."""
    usual, _, unevenness = area.chance[0]
    return bool(area.excess.max() > max((DOUBT[0] + DOUBT[1] * unevenness) / DEVIATIONS, 3 * usual))


def _reflectance(brightness: Array) -> Array:
    """Brightness without light: its steps alone, integrated by the cosine transform.

    Horn, "Determining lightness from an image", 1974.
    """
    rows, columns = brightness.shape
    even = np.pad(brightness, ((0, rows % 2), (0, columns % 2)), "edge")
    divergence = np.zeros_like(even)
    for axis in range(2):
        changes = np.diff(even, axis=axis)
        steps = np.where(abs(changes) > STEP[0] + STEP[1] * np.median(abs(changes)), changes, 0)
        divergence += np.diff(steps, axis=axis, prepend=0, append=0)
    down, across = (2 * np.cos(np.pi * np.arange(cells) / cells) - 2 for cells in even.shape)
    return np.asarray(cv2.idct(cv2.dct(divergence) / np.minimum(down[:, None] + across, -1e-3))[:rows, :columns])


def _without_rim(excess: Array) -> Array:
    """Near the left and right borders, only a band counts, or a flaw that reaches further in."""
    rim = min(math.ceil(MARGIN * excess.shape[1]), excess.shape[1] - 1)
    kept = excess.copy()
    for inward in np.s_[:, :], np.s_[:, ::-1]:
        band = np.quantile(excess[inward][:, min(1, rim)], 1 - BAND)
        own = kept[inward]
        own[:, :rim] = np.minimum(own[:, :rim], np.maximum(own[:, rim : rim + 1], band))
    return kept


def material_round(rgb: Array, box: Window) -> Window:
    """The box, grown as far as the picture shows the material that lies along its rim."""
    grid = blurred(materials(rgb), 1)[..., :4] / NOISE[:4]
    grid[..., 0] /= 2  # light changes it too
    zoom = np.divide(grid.shape[:2], rgb.shape[:2])
    spans = np.array([(span.start, span.stop) for span in box])
    first = np.minimum(np.rint(spans[:, 0] * zoom), np.subtract(grid.shape[:2], 1)).astype(int)
    cells = np.c_[first, np.maximum(np.rint(spans[:, 1] * zoom).astype(int), first + 1)]
    inner = grid[slice(*cells[0]), slice(*cells[1])]
    usual = np.median(np.concatenate([inner[0], inner[-1], inner[:, 0], inner[:, -1]]), 0)
    alike, grown = abs(grid - usual).max(2) < ALIKE, cells.copy()
    for axis, lines in enumerate((alike, alike.T)):
        ends = np.flatnonzero(lines[:, slice(*grown[1 - axis])].mean(1) < MOSTLY)
        grown[axis, 0] = ends[ends < cells[axis, 0]].max(initial=-2) + 2  # a cell short, for the blur
        grown[axis, 1] = ends[ends >= cells[axis, 1]].min(initial=len(lines) + 1) - 1
    starts, stops = np.rint(grown.T / zoom).astype(int)
    rows, columns = map(slice, np.minimum(starts, spans[:, 0]).tolist(), np.maximum(stops, spans[:, 1]).tolist())
    return rows, columns
