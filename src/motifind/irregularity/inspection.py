"""One picture through either method: the part to inspect goes in, and its heat map comes back as regions."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np

from motifind import geometry
from motifind.arrays import Array
from motifind.irregularity import judging
from motifind.irregularity.dense import SMALLEST_SIDE
from motifind.irregularity.results import Inspection, NotJudgedError
from motifind.media.sources import Source
from motifind.options import require
from motifind.partition.voting import segments
from motifind.results import Box, Picture, Region

KEPT_CELLS = 160_000  # of a result's heat map: more shows finer detail, and holds more memory for each picture
STRAIGHTENING = 0.75  # cells by which an outline may cut the corners of its steps
KEPT_AREA = 0.8  # an outline that straightening leaves with less, as it would a thin line, keeps its steps

Window = tuple[slice, slice]


@dataclass(frozen=True)
class Inspector:
    """A task for `each_picture`."""

    oddness: Callable[[Array], Array]
    """The method: from RGB pixels to a heat map of them in threshold units."""
    sensitivity: float = 1.0
    box: Box | None = None

    def __post_init__(self) -> None:
        require(0 < self.sensitivity < math.inf, "The sensitivity must be above 0; 1 is usual, and more marks more.")
        if self.box is not None:
            x0, y0, x1, y1 = self.box
            require(x0 < x1 and y0 < y1, "The box is empty; give x0, y0, x1, y1 with x0 < x1 and y0 < y1.")

    def __call__(self, _: Source, picture: Picture, pixels: Array) -> Inspection:
        try:
            window = self._window(picture, pixels)
            heat = self.oddness(np.ascontiguousarray(pixels[window])) * np.float32(self.sensitivity)
        except NotJudgedError as error:
            return Inspection(picture, 0.0, (), np.zeros((1, 1), np.float32), str(error))
        regions = sorted(_regions(heat, window, picture, pixels.shape[1::-1]), key=lambda region: -region.score)
        return Inspection(picture, float(heat.max()), tuple(regions), _whole_map(heat, window, pixels.shape[:2]))

    def _window(self, picture: Picture, pixels: Array) -> Window:
        """The pixels in the box, less any padding."""
        size = np.tile(pixels.shape[1::-1], 2)
        shares = np.divide(self.box, (picture.width, picture.height) * 2) if self.box else np.array([0, 0, 1, 1])
        x0, y0, x1, y1 = np.rint(shares.clip(0, 1) * size).astype(int)
        if x0 == x1 or y0 == y1:
            raise NotJudgedError(f"The box holds none of its {picture.width:g} x {picture.height:g} pixels.")
        if min(x1 - x0, y1 - y0) < SMALLEST_SIDE:
            raise NotJudgedError(f"It is too small: the part to inspect needs {SMALLEST_SIDE} pixels each way.")
        rows, columns = judging.without_padding(pixels[y0:y1, x0:x1])
        if min(rows.stop - rows.start, columns.stop - columns.start) < SMALLEST_SIDE:
            raise NotJudgedError(judging.NOT_REPETITIVE)
        return slice(y0 + rows.start, y0 + rows.stop), slice(x0 + columns.start, x0 + columns.stop)


def _regions(heat: Array, window: Window, picture: Picture, size: geometry.Size) -> list[Region]:
    """The parts of a window's map that reach the threshold, in the coordinates of a picture decoded at `size`."""
    origin, zoom = _placement(heat, window)
    regions = []
    for steps, peak in segments(heat, 1):
        straight = cv2.approxPolyDP(steps.astype(np.float32), STRAIGHTENING, closed=True)[:, 0]
        polygon = straight if geometry.area(straight) >= KEPT_AREA * geometry.area(steps) else steps
        regions.append(Region(picture.outline((polygon + 0.5) * zoom - 0.5 + origin, size), peak))
    return regions


def _placement(heat: Array, window: Window) -> tuple[Array, Array]:
    """The x and y of a window's first pixel, and the pixels to a cell of its map."""
    start, stop = np.array([(span.start, span.stop) for span in window[::-1]]).T
    return start, (stop - start) / heat.shape[::-1]


def _whole_map(heat: Array, window: Window, shape: tuple[int, ...]) -> Array:
    """A window's map in its place in a picture of `shape`, reduced if need be in a way that keeps its peaks."""
    origin, zoom = _placement(heat, window)
    left, top = np.rint(origin / zoom).astype(int)
    right, bottom = np.maximum(np.rint(shape[::-1] / zoom).astype(int) - (left, top) - heat.shape[::-1], 0)
    whole = np.pad(heat, ((top, bottom), (left, right)))
    reduction = math.sqrt(whole.size / KEPT_CELLS)
    if reduction > 1:
        for axis, cells in enumerate(whole.shape):
            starts = np.linspace(0, cells, math.ceil(cells / reduction), endpoint=False).astype(int)
            whole = np.maximum.reduceat(whole, starts, axis)
    return whole
