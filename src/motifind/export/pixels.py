"""The pixels that go with results: reduced pictures, rectified crops and heat maps."""

import io
import math
from collections.abc import Callable

import cv2
import numpy as np
from PIL import Image

from motifind import geometry
from motifind.arrays import Array
from motifind.matching.canvas import Canvas
from motifind.media.pyramid import Pyramid
from motifind.media.sizes import size_within
from motifind.results import Instance, Picture, Region

Loader = Callable[[Picture], Array | None]
"""A picture's RGB pixels at some size, or None if its source can no longer be read."""


def crop_size(instance: Instance, longest: float | None = None) -> tuple[int, int]:
    """The size of an instance's rectified crop: its own, or that with the `longest` side given."""
    sides = np.linalg.norm(np.roll(instance.quad, -1, 0) - instance.quad, axis=1)
    size = (sides[:2] + sides[2:]) / 2
    width, height = np.maximum(size * (longest / max(*size, 1) if longest else 1), 1)
    return round(width), round(height)


def crop(pixels: Pyramid, instance: Instance, size: tuple[int, int]) -> Array:
    """An instance warped to an upright rectangle, on which it lines up with the others of its pattern."""
    corners = geometry.transform_points(
        np.linalg.inv(instance.picture.from_working(pixels.size)), np.array(instance.quad)
    )
    matrix = cv2.getPerspectiveTransform(geometry.border(size), corners.astype(np.float32))
    warped, reached = Canvas(matrix, size).warp(pixels, np.eye(3))
    return np.where(reached[..., None], warped, np.uint8(128))


def own_crop(pixels: Pyramid, picture: Picture, region: Region) -> Array:
    """A region at the resolution of `pixels`: an instance rectified, any other as its box."""
    rgb, (width, height) = pixels.pixels, pixels.size
    zoom = width / picture.width
    if isinstance(region, Instance):
        longest = min(max(crop_size(region)) * zoom, math.hypot(width, height))  # a quad may reach far outside
        return crop(pixels, region, crop_size(region, longest))
    x0, y0, x1, y1 = (edge * zoom for edge in region.box)
    left, top = min(int(x0), width - 1), min(int(y0), height - 1)
    return np.asarray(rgb[top : max(math.ceil(y1), top + 1), left : max(math.ceil(x1), left + 1)])


def reduced(pixels: Array, longest: int) -> Array:
    """The picture, no larger than `longest` on either side."""
    size = size_within(longest, pixels.shape[1], pixels.shape[0])
    return cv2.resize(pixels, size, interpolation=cv2.INTER_AREA) if longest < max(pixels.shape[:2]) else pixels


def coloured(heat: Array, top: float | None = None) -> Array:
    """A map as RGB, from black at 0 to pale yellow at `top`, by default its highest value."""
    levels = np.clip(heat * (255 / max(float(top or heat.max()), 1e-9)), 0, 255).astype(np.uint8)
    return cv2.cvtColor(cv2.applyColorMap(levels, cv2.COLORMAP_INFERNO), cv2.COLOR_BGR2RGB)


def encoded(pixels: Array, kind: str = "JPEG", quality: int = 85) -> bytes:
    """The bytes of a JPEG or PNG file."""
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, kind, quality=quality, compress_level=2)
    return file.getvalue()
