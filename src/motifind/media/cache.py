"""Decoded pixels, kept within a budget of memory and decoded again when they are wanted after that."""

import functools
import os
import threading
from collections import OrderedDict

import cv2

from motifind.arrays import Array
from motifind.media import decoder
from motifind.media.lifting import lifted
from motifind.media.sources import Source
from motifind.results import Picture

BUDGET = 400_000_000  # bytes: about 400 pictures of 640 x 480


class PixelCache:
    """Forgets the pictures that were used longest ago."""

    def __init__(self, token: str | None = None) -> None:
        self._token = token or os.urandom(8).hex()
        self._held: OrderedDict[Picture, Array] = OrderedDict()
        self._bare: set[Picture] = set()
        self._bytes = 0
        self._lock = threading.Lock()

    def __reduce__(self) -> tuple[object, ...]:
        """Another process keeps pixels of its own, for as long as it works on the same job."""
        return _of_job, (self._token,)

    def get(self, picture: Picture, source: Source) -> Array:
        """The picture's pixels at its working size."""
        with self._lock:
            if picture in self._held:
                self._held.move_to_end(picture)
                return self._held[picture]
        pixels = decoder.pixels_of(picture, source)
        self.put(picture, pixels)
        return pixels

    def compared(self, picture: Picture, source: Source, size: tuple[int, int]) -> Array:
        """The pixels that primitives describe: at the `size` that was the working size then, and with marks laid bare.

        They take the place of the plain ones, so a cache serves either this or `get`.
        """
        with self._lock:
            if picture in self._bare:
                self._held.move_to_end(picture)
                return self._held[picture]
        pixels = self.get(picture, source)
        if size != pixels.shape[1::-1]:
            pixels = cv2.resize(pixels, size, interpolation=cv2.INTER_AREA)
        pixels = page.pixels if (page := lifted(pixels)) else pixels
        self.put(picture, pixels, bare=True)
        return pixels

    def put(self, picture: Picture, pixels: Array, bare: bool = False) -> None:
        with self._lock:
            if picture not in self._held or bare:
                self._bytes += pixels.nbytes - (self._held[picture].nbytes if picture in self._held else 0)
                self._held[picture] = pixels
                if bare:
                    self._bare.add(picture)
            while self._bytes > BUDGET:
                old, held = self._held.popitem(last=False)
                self._bytes -= held.nbytes
                self._bare.discard(old)


@functools.lru_cache(1)
def _of_job(token: str) -> PixelCache:
    return PixelCache(token)
