"""A picture as discovery sees it: its primitives, its partitions, and its pixels on demand."""

import contextlib
import functools
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from motifind import geometry
from motifind.arrays import Array
from motifind.errors import InputError
from motifind.features.encoding import Encoded, encode
from motifind.features.primitives import Extractor
from motifind.features.sift import Sift
from motifind.matching.canvas import Pyramid
from motifind.matching.rarity import encode_rare_first
from motifind.media.cache import PixelCache
from motifind.media.sizes import listed_budget, primitive_budget
from motifind.media.sources import InMemory, Source
from motifind.partition.partitions import Grid, Partitions, content_rng, random_partitions
from motifind.results import Picture
from motifind.storage.rows import Rows

GRID: Grid = (4, 3)
PARTITIONS = 24  # K: more steadies the votes, at a cost in proportion
SEARCH_BUDGET = 400


@dataclass(frozen=True)
class View:
    """Positions are pixels of the picture's working copy, which has `size`. Views of one picture are equal."""

    picture: Picture
    size: tuple[int, int] = field(compare=False)
    source: Source = field(compare=False)
    held: Encoded | Rows = field(compare=False)
    """The primitives, or their place in an index."""
    cache: PixelCache = field(compare=False)
    seed: int = field(compare=False)

    @property
    def primitives(self) -> Encoded:
        return self.held if isinstance(self.held, Encoded) else Encoded.of(self.held.columns())

    @property
    def listed(self) -> Encoded:
        """The primitives that an inverted file holds."""
        return self.primitives[: listed_budget(*self.size)]

    def within(self, polygon: Array) -> Encoded:
        """The most useful primitives in a convex polygon: as many as it takes to find that part again."""
        primitives = self.primitives
        return primitives[np.flatnonzero(geometry.inside(polygon, primitives.xy))[:SEARCH_BUDGET]]

    @functools.cached_property
    def partitions(self) -> Partitions:
        return random_partitions(self.size, GRID, PARTITIONS, content_rng(self.seed, self.primitives.codes))

    def negative(self, polygon: Array) -> "View | None":
        """This view with light and dark exchanged, as a logo often is, described only near `polygon`."""
        if not (pyramid := self.pyramid()):
            return None
        pixels, (x0, y0), (x1, y1) = (
            255 - pyramid.pixels,
            *(np.maximum(p, 0).astype(int) for p in (polygon.min(0) - 16, polygon.max(0) + 16)),
        )
        found = encode(Sift(), np.ascontiguousarray(pixels[y0:y1, x0:x1]), SEARCH_BUDGET)
        found.poses[:, :2] += x0, y0
        return View(Picture(None, *self.size), self.size, InMemory(pixels, 0), found, PixelCache(), self.seed)

    def pyramid(self) -> Pyramid | None:
        """None if the source is offline, or no longer the picture that was indexed."""
        with contextlib.suppress(InputError):
            if isinstance(self.held, Encoded) or self.held.is_current(Path(self.picture.image or "")):
                return Pyramid(self.cache.get(self.picture, self.source))
        return None


def view_of(
    extractor: Extractor,
    cache: PixelCache,
    seed: int,
    source: Source,
    picture: Picture,
    pixels: Array,
    lean: bool = False,
) -> View:
    """Extract a decoded picture's primitives; if `lean`, only as many as an index keeps."""
    size = pixels.shape[1], pixels.shape[0]
    cache.put(picture, pixels)
    primitives = encode_rare_first(extractor, pixels, primitive_budget(*size), listed_budget(*size) if lean else None)
    return View(picture, size, source, primitives, cache, seed)
