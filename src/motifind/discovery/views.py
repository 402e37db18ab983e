"""A picture as discovery sees it: its primitives, its partitions, and its pixels on demand."""

import contextlib
import functools
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, cast

import cv2
import numpy as np

from motifind import geometry
from motifind.arrays import Array
from motifind.errors import InputError
from motifind.features.encoding import Encoded, encode
from motifind.features.selection import Features
from motifind.features.tokens import Tokens
from motifind.matching.describing import describe
from motifind.media import decoder
from motifind.media.cache import PixelCache
from motifind.media.lifting import lifted
from motifind.media.pyramid import Pyramid
from motifind.media.sizes import listed_budget
from motifind.media.sources import InMemory, Source
from motifind.partition.partitions import Partitions, default_partitions
from motifind.partition.surprise import Voters
from motifind.results import Picture
from motifind.storage.segments import Rows

if TYPE_CHECKING:
    from motifind.features.fusion import Blend
    from motifind.likeness.field import Field

SEARCH_BUDGET = 400


@dataclass(frozen=True, eq=False)
class Held:
    """What was extracted from a picture that is in no index."""

    primitives: Encoded
    tokens: Tokens | None = None


@dataclass(frozen=True)
class View:
    """Positions are pixels of the picture's working copy, which has `size`. Views of one picture are equal."""

    picture: Picture
    size: tuple[int, int] = field(compare=False)
    source: Source = field(compare=False)
    features: Features = field(compare=False)
    held: Held | Rows = field(compare=False)
    """The primitives, or their place in an index."""
    cache: PixelCache = field(compare=False)
    seed: int = field(compare=False)

    @property
    def primitives(self) -> Encoded:
        return self.held.primitives if isinstance(self.held, Held) else Encoded.of(self.held.columns())

    def token_field(self) -> "Field":
        """The tokens decoded, which takes eight times their space and so is not kept."""
        from motifind.likeness.field import Field

        return Field.of(self.tokens, self.size, cast("Blend", self.features.unposed).radius, self.seed)

    @property
    def tokens(self) -> Tokens:
        """Only for features that have any."""
        return cast("Tokens", self.held.tokens) if isinstance(self.held, Held) else Tokens.of(self.held.columns())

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
        return default_partitions(self.size, self.seed, self.primitives.codes)

    @functools.cached_property
    def voters(self) -> Voters:
        return Voters.of(self.partitions, self.primitives.xy)

    def negative(self, polygon: Array) -> "View | None":
        """This view with light and dark exchanged, as a logo often is, described only near `polygon`."""
        if not (pyramid := self.pyramid()):
            return None
        pixels, (x0, y0), (x1, y1) = (
            255 - pyramid.pixels,
            *(np.maximum(p, 0).astype(int) for p in (polygon.min(0) - 16, polygon.max(0) + 16)),
        )
        found = encode(self.features.posed(), np.ascontiguousarray(pixels[y0:y1, x0:x1]), SEARCH_BUDGET)
        found.poses[:, :2] += x0, y0
        picture = Picture(None, *self.size)
        return View(picture, self.size, InMemory(pixels, 0), self.features, Held(found), PixelCache(), self.seed)

    def pyramid(self) -> Pyramid | None:
        """None if the source is offline, or no longer the picture that was indexed."""
        with contextlib.suppress(InputError):
            if isinstance(self.held, Held) or self.held.is_current(Path(self.picture.image or "")):
                return self.cache.get(self.picture, self._decoded)
        return None

    def _decoded(self) -> Array:
        """The pixels that the primitives describe. An index keeps the working size of the release that built it."""
        pixels = decoder.pixels_of(self.picture, self.source)
        if self.size != pixels.shape[1::-1]:
            pixels = cv2.resize(pixels, self.size, interpolation=cv2.INTER_AREA)
        return page.pixels if (page := lifted(pixels)) else pixels


def view_of(
    features: Features,
    cache: PixelCache,
    seed: int,
    source: Source,
    picture: Picture,
    pixels: Array,
    lean: bool = False,
) -> View:
    """Extract a decoded picture's primitives; if `lean`, only as many as an index keeps."""
    primitives, described = describe(features.posed(lean), pixels, lean)
    cache.put(picture, described)
    tokens = Tokens.extracted(features.unposed, pixels) if features.unposed else None
    return View(picture, (pixels.shape[1], pixels.shape[0]), source, features, Held(primitives, tokens), cache, seed)
