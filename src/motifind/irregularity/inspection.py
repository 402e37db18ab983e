"""One picture through either method: the part to inspect goes in, and its heat map comes back as regions."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from motifind import geometry
from motifind.arrays import Array
from motifind.irregularity import judging
from motifind.irregularity.areas import Window, material_round
from motifind.irregularity.dense import SMALLEST_SIDE
from motifind.irregularity.results import Inspection, NotJudgedError
from motifind.options import require
from motifind.partition.voting import segments
from motifind.results import Box, Picture, Region

KEPT_CELLS = 160_000  # of a result's heat map: more shows finer detail, and holds more memory for each picture
STRAIGHTENING = 0.75  # cells by which an outline may cut the corners of its steps
KEPT_AREA = 0.8  # an outline that straightening leaves with less, as it would a thin line, keeps its steps
OWN_MATERIAL = 0.15  # of a picture: a box in so much of one material is judged by it, and not by the whole


@dataclass(frozen=True, eq=False)
class Examination:
    """A picture's heat, before a sensitivity is chosen."""

    picture: Picture
    shape: tuple[int, ...]
    """Of the pixels that were examined."""
    window: Window | None = None
    """The part of them that `heat` covers."""
    heat: Array | None = None
    reason: str | None = None
    """Why there is no heat."""

    def at(self, sensitivity: float = 1.0) -> Inspection:
        check_sensitivity(sensitivity)
        if self.heat is None or self.window is None:
            return Inspection(self.picture, 0.0, (), np.zeros((1, 1), np.float32), self.reason)
        heat = self.heat * np.float32(sensitivity)
        regions = sorted(_regions(heat, self.window, self.picture, self.shape[::-1]), key=lambda region: -region.score)
        return Inspection(self.picture, float(heat.max()), tuple(regions), _whole_map(heat, self.window, self.shape))


@dataclass(frozen=True)
class Examiner:
    """A method, and where to look."""

    oddness: Callable[[Array], Array]
    """From RGB pixels to a heat map of them in threshold units."""
    contexts: Callable[[Array, Window], Iterable[Window]]
    """From a picture and the part to look at, to the parts that may say what is normal, best first."""
    box: Box | None = None

    def __post_init__(self) -> None:
        if self.box is not None:
            x0, y0, x1, y1 = self.box
            require(x0 < x1 and y0 < y1, "The box is empty; give x0, y0, x1, y1 with x0 < x1 and y0 < y1.")

    def __call__(self, picture: Picture, pixels: Array) -> Examination:
        shape = pixels.shape[:2]
        size = np.tile(shape[::-1], 2)
        shares = np.divide(self.box, (picture.width, picture.height) * 2) if self.box else np.array([0, 0, 1, 1])
        x0, y0, x1, y1 = np.rint(shares.clip(0, 1) * size).astype(int).tolist()
        if x0 == x1 or y0 == y1:
            reason = f"The box holds none of its {picture.width:g} x {picture.height:g} pixels."
            return Examination(picture, shape, reason=reason)
        looked_at = slice(y0, y1), slice(x0, x1)
        reason = f"It is too small: the material to inspect needs {SMALLEST_SIDE} pixels each way."
        for context in self.contexts(pixels, looked_at) if min(shape) >= SMALLEST_SIDE else ():
            if min(pixels[context].shape[:2]) < SMALLEST_SIDE:
                continue
            try:
                heat = self.oddness(np.ascontiguousarray(pixels[context]))
                return Examination(picture, shape, *_cropped(heat, context, looked_at))
            except NotJudgedError as error:
                reason = str(error)
        return Examination(picture, shape, reason=reason)


def check_sensitivity(sensitivity: float) -> None:
    require(0 < sensitivity < math.inf, "The sensitivity must be above 0; 1 is usual, and more marks more.")


def whole_picture(rgb: Array, _: Window) -> Iterator[Window]:
    """The context for references, which show all of it too."""
    yield slice(0, rgb.shape[0]), slice(0, rgb.shape[1])


def box_alone(rgb: Array, box: Window) -> Iterator[Window]:
    """The box, less any padding."""
    inner = judging.without_padding(rgb[box])
    rows, columns = (slice(a.start + b.start, a.start + b.stop) for a, b in zip(box, inner, strict=True))
    yield (rows, columns) if min(rgb[rows, columns].shape[:2]) >= SMALLEST_SIDE else box


def same_material(rgb: Array, box: Window) -> Iterator[Window]:
    """The material that a box lies in, and the whole picture. That comes first if the material could be a flaw."""
    [whole] = whole_picture(rgb, box)
    windows = [whole]
    if box != whole and (material := material_round(rgb, box)) != whole:
        windows.insert(rgb[material].size < OWN_MATERIAL * rgb.size, material)
    for window in windows:
        yield from box_alone(rgb, window)


def _cropped(heat: Array, context: Window, box: Window) -> tuple[Window, Array]:
    """The cells of a context's map that a box touches, and the pixels that they cover."""
    origin, zoom = (values[::-1] for values in _placement(heat, context))
    starts, stops = (np.array([(span.start, span.stop) for span in box]).T - origin) / zoom
    starts, stops = np.floor(starts + 1e-6).clip(0).astype(int), np.ceil(stops - 1e-6).clip(0, heat.shape).astype(int)
    if (starts >= stops).any():
        raise NotJudgedError(judging.BLANK)
    rows, columns = map(slice, *np.rint(np.array([starts, stops]) * zoom + origin).astype(int).tolist())
    return (rows, columns), heat[starts[0] : stops[0], starts[1] : stops[1]]


def _regions(heat: Array, window: Window, picture: Picture, size: tuple[int, ...]) -> list[Region]:
    """The parts of a window's map that reach the threshold, in the coordinates of a picture decoded at `size`."""
    origin, zoom = _placement(heat, window)
    regions = []
    for steps, peak in segments(heat, 1):
        straight = cv2.approxPolyDP(steps.astype(np.float32), STRAIGHTENING, closed=True)[:, 0]
        polygon = straight if geometry.area(straight) >= KEPT_AREA * geometry.area(steps) else steps
        regions.append(Region(picture.outline((polygon + 0.5) * zoom - 0.5 + origin, (size[0], size[1])), peak))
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
