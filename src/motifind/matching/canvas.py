"""A small raster over part of one picture, onto which other pictures are warped to be compared."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from motifind import geometry
from motifind.arrays import Array
from motifind.execution.kernel import kernel
from motifind.media.pyramid import Pyramid

MAX_ENLARGEMENT = 1.3  # of the coarsest picture's pixels: more adds no detail, only time


@dataclass(frozen=True, eq=False)
class Canvas:
    """Its pixels map to those of a reference picture by `matrix`, a turn with a change of scale."""

    matrix: Array
    size: tuple[int, int]

    @classmethod
    def around(cls, polygon: Array, maps: Sequence[Array], side: float, margin: int) -> "Canvas":
        """A canvas on which `polygon` is about `side` pixels across, or as many as the pictures at `maps` give it."""
        middle, sides, degrees = cv2.minAreaRect(np.asarray(polygon, np.float32))
        coarsest = min(1, *(geometry.magnification(matrix, np.array(middle)) for matrix in maps))
        across = max(math.sqrt(sides[0] * sides[1]), max(sides) / 3, 1)
        zoom = min(side / across, MAX_ENLARGEMENT * coarsest)
        width, height = (math.ceil(length * zoom) + 2 * margin for length in sides)
        cosine, sine = math.cos(math.radians(degrees)) / zoom, math.sin(math.radians(degrees)) / zoom
        x, y = (width - 1) / 2, (height - 1) / 2
        left, top = middle[0] - cosine * x + sine * y, middle[1] - sine * x - cosine * y
        return cls(np.array([[cosine, -sine, left], [sine, cosine, top], [0, 0, 1]]), (width, height))

    @property
    def pitch(self) -> float:
        """A pixel's side, in those of the reference."""
        return math.hypot(self.matrix[0, 0], self.matrix[1, 0])

    @property
    def centred(self) -> Array:
        """`matrix`, for positions that are measured from the middle of the canvas."""
        return self.matrix @ [[1, 0, (self.size[0] - 1) / 2], [0, 1, (self.size[1] - 1) / 2], [0, 0, 1]]

    def suits(self, matrix: Array) -> bool:
        """Whether the picture at `matrix` has more than enough pixels for this canvas."""
        return MAX_ENLARGEMENT * geometry.magnification(matrix @ self.centred, geometry.ORIGIN) > 1.001

    def of(self, points: Array) -> Array:
        """Where points of the reference picture lie on the canvas."""
        return geometry.transform_points(np.linalg.inv(self.matrix), points)

    def mask(self, *polygons: Array) -> Array:
        """1 inside some convex polygons of the reference picture, else 0."""
        mask = np.zeros(self.size[::-1], np.uint8)
        for polygon in filter(len, polygons):
            cv2.fillConvexPoly(mask, np.rint(self.of(polygon)).astype(np.int32), 1)
        return mask

    def warp(self, picture: Pyramid, matrix: Array) -> tuple[Array, Array]:
        """What a picture shows on the canvas, given the map to it from the reference; and 1 where it reaches."""
        pixels, matrix = picture.for_warp(matrix @ self.matrix, np.divide(self.size, 2))
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        warped = cv2.warpPerspective(pixels, matrix, self.size, flags=flags, borderMode=cv2.BORDER_REPLICATE)
        reached = np.empty(self.size[::-1], np.uint8)
        _mark_reached(np.ascontiguousarray(matrix, np.float32), pixels.shape[1], pixels.shape[0], reached)
        return warped, reached


@kernel
def _mark_reached(matrix: Array, width: int, height: int, reached: Array) -> None:
    half, right, bottom = np.float32(0.5), np.float32(width - 0.5), np.float32(height - 0.5)
    a, d, g = matrix[0, 0], matrix[1, 0], matrix[2, 0]
    for row in range(len(reached)):
        y = np.float32(row)
        c, f, i = matrix[0, 1] * y + matrix[0, 2], matrix[1, 1] * y + matrix[1, 2], matrix[2, 1] * y + matrix[2, 2]
        for column in range(reached.shape[1]):
            x = np.float32(column)
            u, v = (a * x + c) / (g * x + i), (d * x + f) / (g * x + i)
            reached[row, column] = (u >= -half) & (u < right) & (v >= -half) & (v < bottom)
