"""A picture as discovery sees it: its primitives, its partitions, and its pixels on demand."""

import zlib
from dataclasses import dataclass

import numpy as np

from motifind.arrays import Array
from motifind.features.encoding import Encoded, encode
from motifind.features.primitives import Extractor
from motifind.matching.canvas import Pyramid
from motifind.media.cache import PixelCache
from motifind.media.sizes import primitive_budget
from motifind.media.sources import Source
from motifind.partition.partitions import Grid, Partitions, random_partitions
from motifind.results import Picture

GRID: Grid = (4, 3)
PARTITIONS = 32  # K: more steadies the votes, at a cost in proportion


@dataclass(frozen=True, eq=False)
class View:
    """Positions in a view are pixels of the picture's working copy, which has `size`."""

    picture: Picture
    source: Source
    size: tuple[int, int]
    primitives: Encoded
    partitions: Partitions
    cache: PixelCache

    def pyramid(self) -> Pyramid:
        return Pyramid(self.cache.get(self.picture, self.source))

    def same_shot(self, other: "View") -> bool:
        """Whether both are frames of one shot of a video, which match each other trivially."""
        a, b = self.picture, other.picture
        return a.shot is not None and (a.image, a.shot) == (b.image, b.shot)


def view_of(extractor: Extractor, cache: PixelCache, seed: int, source: Source, picture: Picture, pixels: Array) -> View:
    """Extract a decoded picture's primitives and draw its partitions."""
    size = pixels.shape[1], pixels.shape[0]
    primitives = encode(extractor(pixels, primitive_budget(*size)), extractor.mirrors)
    cache.put(picture, pixels)
    partitions = random_partitions(size, GRID, PARTITIONS, content_rng(seed, primitives.codes))
    return View(picture, source, size, primitives, partitions, cache)


def content_rng(seed: int, content: Array) -> np.random.Generator:
    """Randomness that follows a picture's content, so that neither its name nor its place in the input matters."""
    return np.random.default_rng([seed, zlib.crc32(np.ascontiguousarray(content[:64]))])
