"""Decoded pixels, kept within a budget of memory and decoded again when they are wanted after that."""

import functools
import os
import threading
from collections import OrderedDict
from collections.abc import Callable

from motifind.arrays import Array
from motifind.media.pyramid import Pyramid
from motifind.results import Picture

BUDGET = 600_000_000  # bytes: about 650 pictures of 640 x 480, or 90 pages. Their halvings add up to a third


class PixelCache:
    """Forgets the pictures that were used longest ago."""

    def __init__(self, token: str | None = None) -> None:
        self._token = token or os.urandom(8).hex()
        self._held: OrderedDict[Picture, Pyramid] = OrderedDict()
        self._bytes = 0
        self._lock = threading.Lock()

    def __reduce__(self) -> tuple[object, ...]:
        """Another process keeps pixels of its own, for as long as it works on the same job."""
        return _of_job, (self._token,)

    def get(self, picture: Picture, decode: Callable[[], Array | Pyramid]) -> Pyramid:
        """The picture's pixels, from `decode` unless they are held."""
        with self._lock:
            if picture in self._held:
                self._held.move_to_end(picture)
                return self._held[picture]
        return self.put(picture, decode())

    def put(self, picture: Picture, pixels: Array | Pyramid) -> Pyramid:
        pyramid = pixels if isinstance(pixels, Pyramid) else Pyramid(pixels)
        with self._lock:
            if picture not in self._held:
                self._held[picture] = pyramid
                self._bytes += pyramid.pixels.nbytes
            while self._bytes > BUDGET:
                self._bytes -= self._held.popitem(last=False)[1].pixels.nbytes
        return pyramid

    def clear(self) -> None:
        with self._lock:
            self._held.clear()
            self._bytes = 0


@functools.lru_cache(1)
def _of_job(token: str) -> PixelCache:
    return PixelCache(token)
