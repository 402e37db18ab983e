"""A query: part of a picture."""

import functools
import math
from dataclasses import dataclass

import numpy as np

from motifind import geometry
from motifind.arrays import Array
from motifind.errors import QueryError
from motifind.matching.describing import CONTEXT, Prepared
from motifind.results import Box, Picture, Polygon

MIN_PRIMITIVES = 3


@dataclass(frozen=True, eq=False)
class Cutout:
    """A query's working copy, and the convex part of it that is sought."""

    picture: Prepared
    polygon: Array
    is_whole: bool
    """Whether no part was chosen."""
    outline: Array | None = None
    """The part as it was drawn, where that need not be convex."""

    @functools.cached_property
    def pixels(self) -> Array:
        """Those round the part."""
        (left, top), (right, bottom) = self._origin, (self.polygon.max(0) + CONTEXT).astype(int)
        return np.ascontiguousarray(self.picture.pixels[top:bottom, left:right])

    @property
    def corners(self) -> Array:
        """Of the part's box, in `pixels`."""
        return np.asarray(geometry.box_round(self.polygon) - self._origin)

    @property
    def _origin(self) -> Array:
        return np.asarray(np.maximum(self.polygon.min(0) - CONTEXT, 0), int)


def cut_out(picture: Picture, shown: Prepared, box: Box | None, outline: Polygon | None = None) -> Cutout:
    """Raises `QueryError` for a box that is inverted or lies outside the picture. One that overhangs is trimmed."""
    x0, y0, x1, y1 = box or (0, 0, picture.width, picture.height)
    if not all(map(math.isfinite, (x0, y0, x1, y1))) or x1 <= x0 or y1 <= y0:
        raise QueryError(f"The box {x0:g},{y0:g},{x1:g},{y1:g} is inverted or empty; give left, top, right, bottom.")
    if x0 >= picture.width or y0 >= picture.height or x1 <= 0 or y1 <= 0:
        raise QueryError(f"The box lies outside the picture; keep it within {picture.width:g} x {picture.height:g}.")
    within = np.clip(geometry.rectangle(x0, y0, x1, y1), 0, (picture.width, picture.height))
    if outline is not None:
        within = geometry.intersection(geometry.hull(np.array(outline)), within)
        require_detail(len(within))
    back = geometry.inverse(picture.from_working(shown.size))
    drawn = None if outline is None else geometry.transform_points(back, np.array(outline)).astype(np.float32)
    return Cutout(shown, geometry.transform_points(back, within), box is None, drawn)


def require_detail(primitives: int) -> None:
    """Raise `QueryError` if a query has too few primitives to be found by."""
    if primitives < MIN_PRIMITIVES:
        raise QueryError("The query is blank or too small to search for; draw the box round something with detail.")
