"""A small raster over part of one picture, onto which other pictures are warped to be compared."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from motifind import geometry
from motifind.arrays import Array
from motifind.execution.kernel import kernel

MAX_SHRINK = 1.7  # of one warp; a halved picture is used beyond
MAX_ENLARGEMENT = 1.3  # of the coarsest picture's pixels: more adds no detail, only time


class Pyramid:
    """A picture's pixels with their halvings, so that a warp that shrinks does not alias."""

    def __init__(self, pixels: Array) -> None:
        self.pixels = pixels
        self.size: tuple[int, int] = pixels.shape[1], pixels.shape[0]
        self._half: Pyramid | None = None

    def half(self) -> "Pyramid":
        self._half = self._half or Pyramid(cv2.pyrDown(self.pixels))
        return self._half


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
        matrix = np.array([[cosine, -sine, middle[0]], [sine, cosine, middle[1]], [0, 0, 1]])
        return cls(matrix @ geometry.scaling(1, -np.array([width - 1, height - 1]) / 2), (width, height))

    def of(self, points: Array) -> Array:
        """Where points of the reference picture lie on the canvas."""
        return geometry.moved(np.linalg.inv(self.matrix), points)

    def mask(self, polygon: Array) -> Array:
        """1 inside a convex polygon of the reference picture, else 0."""
        mask = np.zeros(self.size[::-1], np.uint8)
        if len(polygon):
            cv2.fillConvexPoly(mask, np.rint(self.of(polygon)).astype(np.int32), 1)
        return mask

    def warp(self, picture: Pyramid, matrix: Array) -> tuple[Array, Array]:
        """What a picture shows on the canvas, given the map to it from the reference; and 1 where it reaches."""
        matrix = matrix @ self.matrix
        shrink = geometry.magnification(matrix, np.divide(self.size, 2))
        zoom, flags = 1.0, cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        while shrink * zoom > MAX_SHRINK and min(picture.size) > 64:
            picture, zoom = picture.half(), zoom / 2
        pixels, matrix = picture.pixels, matrix * [[zoom], [zoom], [1]]
        warped = cv2.warpPerspective(pixels, matrix, self.size, flags=flags, borderMode=cv2.BORDER_REPLICATE)
        reached = np.empty(self.size[::-1], np.uint8)
        _mark_reached(np.ascontiguousarray(matrix, np.float32), *picture.size, reached)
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
