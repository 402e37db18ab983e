"""A IIIF canvas as a source: its pictures put together as a viewer shows them, in the canvas's own coordinates."""

import functools
import hashlib
import math
from collections.abc import Callable
from typing import BinaryIO

import cv2
import numpy as np

from motifind.arrays import Array
from motifind.errors import InputError
from motifind.media import addresses, downloads, image_api, limits
from motifind.media.addressed import Composed, Decode, Sizing, Status
from motifind.media.pages import is_page
from motifind.media.presentation import MAX_PAINTINGS, Layout, Painting
from motifind.media.sizes import MAX_SIDE, oversized, page_size, working_size
from motifind.results import Picture

Described = tuple[Layout, frozenset[str]]
"""A canvas, and the private addresses that its pictures may have: that of its manifest, if any."""


class Canvas(Composed):
    """It changes when its manifest names other pictures for it, or places them otherwise."""

    def __init__(self, manifest: str, identity: str, described: Described | Callable[[str, str], Described]) -> None:
        """`described` may be a function of the first two, which is called when it is needed."""
        self.address, self._key, self._given = f"{manifest}#{identity}", (manifest, identity), described
        self.label = None if callable(described) else described[0].label

    @functools.cached_property
    def _described(self) -> Described:
        return self._given(*self._key) if callable(self._given) else self._given

    def status(self) -> Status:
        return Status(0, f"0:{self.digest()[:32]}")

    def digest(self) -> str:
        _, _, width, height, paintings = self._described[0]
        shown = [(addresses.without_credentials(p.service or p.url), p.size, p.crop, p.target) for p in paintings]
        return hashlib.sha256(ascii((width, height, shown)).encode()).hexdigest()

    def open(self, mode: str = "rb") -> BinaryIO:
        raise InputError("A canvas is no file.")

    def fetch(self, sizing: Sizing) -> None:
        size = sizing(*self._full())
        for painting in self._described[0].paintings:
            self._download(painting, size).close()

    def shown(self, sizing: Sizing, decode: Decode) -> tuple[Picture, Array]:
        layout, full = self._described[0], self._full()
        pixels = self._painted(sizing(*full), decode)
        if sizing is working_size and oversized(page_size(*full), working_size(*full)) and is_page(pixels):
            pixels = self._painted(page_size(*full), decode)
        return Picture(self.address, layout.width, layout.height, label=layout.label), pixels

    def _full(self) -> tuple[int, int]:
        """In pixels. A canvas may count in coarser units than its picture."""
        layout = self._described[0]
        if not layout.paintings:
            raise InputError("The canvas shows no still picture, or states no size.")
        if len(layout.paintings) > MAX_PAINTINGS:
            raise InputError(f"The canvas has more than the limit of {MAX_PAINTINGS} pictures.")
        first = layout.paintings[0]
        density = max((first.crop[2] if first.crop else first.size[0] if first.size else 0) / first.target[2], 1)
        limits.check_pixels(*(full := (round(layout.width * density), round(layout.height * density))))
        return full

    def _painted(self, size: tuple[int, int], decode: Decode) -> Array:
        layout = self._described[0]
        zoom, pixels = np.divide(size, (layout.width, layout.height)), np.full((size[1], size[0], 3), 255, np.uint8)
        for painting in layout.paintings:
            width = self._width(painting, size)
            own, drawn = decode(
                _Download(self.address, functools.partial(self._download, painting, size)),
                functools.partial(_as_wide_as, width),
            )
            if painting.crop:
                scale = drawn.shape[1] / (painting.size[0] if painting.size else own.width)
                x, y, across, down = (value * scale for value in painting.crop)
                drawn = drawn[int(y) : math.ceil(y + down), int(x) : math.ceil(x + across)]
            if len(layout.paintings) == 1 and painting.target == (0, 0, layout.width, layout.height) and drawn.size:
                return np.ascontiguousarray(drawn)
            _paint(pixels, drawn, *(np.reshape(painting.target, (2, 2)) * zoom).ravel().tolist())
        return pixels

    def _width(self, painting: Painting, size: tuple[int, int]) -> int:
        """Of the whole picture, when the canvas has `size`."""
        width = size[0] * min(painting.target[2] / self._described[0].width, 1)
        if painting.size:
            width = min(width * painting.size[0] / painting.crop[2] if painting.crop else width, painting.size[0])
        elif painting.crop:  # its rectangle counts the master's pixels, of which nothing is known
            width = MAX_SIDE
        return max(round(width), 1)

    def _download(self, painting: Painting, size: tuple[int, int]) -> BinaryIO:
        width, reach = self._width(painting, size), self._described[1]
        key = painting._replace(target=(0, 0, 0, 0)), painting.service and width, reach
        return downloads.downloaded(key, functools.partial(image_api.copy, painting, width, reach))


class _Download:
    """A picture's bytes, as the decoders take them."""

    suffix = ""

    def __init__(self, name: str, opened: Callable[[], BinaryIO]) -> None:
        self._name, self._opened = name, opened

    def __str__(self) -> str:
        return self._name

    def open(self, mode: str = "rb") -> BinaryIO:
        return self._opened()


def _as_wide_as(wanted: int, width: float, height: float) -> tuple[int, int]:
    zoom = min(wanted / width, 1)
    return max(round(width * zoom), 1), max(round(height * zoom), 1)


def _paint(pixels: Array, drawn: Array, x: float, y: float, width: float, height: float) -> None:
    """Put a picture into a rectangle, of which some may lie outside."""
    place = pixels[round(y) : round(y + height), round(x) : round(x + width)]
    if place.size and drawn.size:
        rows, columns = (
            math.ceil(n * min(m / whole, 1))
            for n, m, whole in zip(drawn.shape, place.shape, (height, width), strict=False)
        )
        place[:] = cv2.resize(drawn[:rows, :columns], place.shape[1::-1], interpolation=cv2.INTER_AREA)
