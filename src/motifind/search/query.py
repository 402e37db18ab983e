"""A query: part of a picture, cut out and described."""

import math
from dataclasses import dataclass, replace

import cv2
import numpy as np

from motifind import geometry
from motifind.arrays import Array
from motifind.errors import QueryError
from motifind.features import colour
from motifind.features.encoding import Encoded, encode
from motifind.features.primitives import Extractor
from motifind.results import Box, Picture

CONTEXT = 24  # working pixels kept round the box, so that primitives at its edge are described in full
BUDGET = 700  # primitives: more finds fainter copies, and takes longer
NEGATIVE_BUDGET = 200  # more of the picture's negative, for a mark that is printed light on dark elsewhere
NEGATIVE_PIXELS = 80_000  # to which the negative is reduced: its few primitives are mostly large, and more takes longer
MIN_PRIMITIVES = 3
_CENTRING = np.array([0.5, 0.5, 0], np.float32)  # of x, y and size: places count from a pixel's centre


@dataclass(frozen=True, eq=False)
class Cutout:
    """The pixels round a query's box, and the box's corners in them."""

    pixels: Array
    corners: Array

    @property
    def share(self) -> float:
        """Of the pixels, that the box holds."""
        return float(geometry.area(self.corners) / math.prod(self.pixels.shape[:2]))


@dataclass(frozen=True, eq=False)
class Described:
    """The primitives in a query's box. The first `positive` are of the picture, and the others of its negative."""

    primitives: Encoded
    positive: int


def cut_out(picture: Picture, pixels: Array, box: Box | None) -> Cutout:
    """Raises `QueryError` for a box that is inverted or lies outside the picture. One that overhangs is trimmed."""
    x0, y0, x1, y1 = box or (0, 0, picture.width, picture.height)
    if not all(map(math.isfinite, (x0, y0, x1, y1))) or x1 <= x0 or y1 <= y0:
        raise QueryError(f"The box {x0:g},{y0:g},{x1:g},{y1:g} is inverted or empty; give left, top, right, bottom.")
    if x0 >= picture.width or y0 >= picture.height or x1 <= 0 or y1 <= 0:
        raise QueryError(f"The box lies outside the picture; keep it within {picture.width:g} x {picture.height:g}.")
    within = np.clip(geometry.rectangle(x0, y0, x1, y1), 0, (picture.width, picture.height))
    corners = geometry.moved(np.linalg.inv(picture.from_working(pixels.shape[1::-1])), within)
    (left, top), (right, bottom) = np.maximum(corners[0] - CONTEXT, 0).astype(int), (corners[2] + CONTEXT).astype(int)
    return Cutout(np.ascontiguousarray(pixels[top:bottom, left:right]), corners - (left, top))


def require_detail(primitives: int) -> None:
    """Raise `QueryError` if a query has too few primitives to be found by."""
    if primitives < MIN_PRIMITIVES:
        raise QueryError("The query is blank or too small to search for; draw the box round something with detail.")


def described(cutout: Cutout, extractor: Extractor) -> Described:
    """Raises `QueryError` if the box has too little detail."""

    def inside(pixels: Array, budget: int, zoom: float = 1) -> Encoded:
        found = encode(extractor, pixels, round(budget / max(cutout.share, 0.25)))
        found.poses[:, :3] = (found.poses[:, :3] + _CENTRING) / zoom - _CENTRING
        return found[geometry.inside(cutout.corners, found.xy)][:budget]

    positive = inside(cutout.pixels, BUDGET)
    require_detail(len(positive))
    height, width = cutout.pixels.shape[:2]
    zoom = min(max(math.sqrt(NEGATIVE_PIXELS / (height * width)), 2 * CONTEXT / min(height, width)), 1)
    reduced = cv2.resize(cutout.pixels, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
    negative = inside(255 - reduced, NEGATIVE_BUDGET, zoom)
    negative = replace(negative, colours=np.full_like(negative.colours, colour.UNKNOWN))
    return Described(Encoded.joined([positive, negative]), len(positive))
