"""A picture's pixels with their halvings, so that a warp that shrinks does not alias."""

import cv2
import numpy as np

from motifind import geometry
from motifind.arrays import Array

MAX_SHRINK = 1.7  # of one warp; a halved picture is used beyond
SMALLEST = 64  # pixels on the short side, at which halving stops


class Pyramid:
    """A halving is made when it is first needed."""

    def __init__(self, pixels: Array) -> None:
        self.pixels = np.ascontiguousarray(pixels)
        self.size: tuple[int, int] = pixels.shape[1], pixels.shape[0]
        self._half: Pyramid | None = None

    def for_warp(self, matrix: Array, middle: Array = geometry.ORIGIN) -> tuple[Array, Array]:
        """The pixels to sample under a map that is judged at `middle`, and the map to those."""
        level, shrink, zoom = self, geometry.magnification(matrix, middle), 1.0
        while shrink * zoom > MAX_SHRINK and min(level.size) > SMALLEST:
            level._half = level._half or Pyramid(cv2.pyrDown(level.pixels))
            level, zoom = level._half, zoom / 2
        return level.pixels, matrix * [[zoom], [zoom], [1]]
