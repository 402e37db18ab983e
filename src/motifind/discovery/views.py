"""A picture as discovery sees it: its primitives, its partitions, and its pixels on demand."""

from dataclasses import dataclass

from motifind.arrays import Array
from motifind.features.encoding import Encoded, encode
from motifind.features.primitives import Extractor
from motifind.matching.canvas import Pyramid
from motifind.media.cache import PixelCache
from motifind.media.sizes import listed_budget, primitive_budget
from motifind.media.sources import Source
from motifind.partition.partitions import Grid, Partitions, content_rng, random_partitions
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

    @property
    def listed(self) -> Encoded:
        """The primitives that an inverted file holds."""
        return self.primitives[: listed_budget(*self.size)]

    def pyramid(self) -> Pyramid:
        return Pyramid(self.cache.get(self.picture, self.source))


def view_of(
    extractor: Extractor, cache: PixelCache, seed: int, source: Source, picture: Picture, pixels: Array
) -> View:
    """Extract a decoded picture's primitives and draw its partitions."""
    size = pixels.shape[1], pixels.shape[0]
    primitives = encode(extractor, pixels, primitive_budget(*size))
    cache.put(picture, pixels)
    partitions = random_partitions(size, GRID, PARTITIONS, content_rng(seed, primitives.codes))
    return View(picture, source, size, primitives, partitions, cache)
