"""A picture as matching sees it: its primitives, its partitions, and its pixels on demand."""

import contextlib
import functools
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, cast, overload

import cv2

from motifind.arrays import Array
from motifind.errors import InputError
from motifind.features.encoding import QuantizedFeatures
from motifind.features.figures import Page
from motifind.features.panels import Panel, smooth_panels, stored_panels
from motifind.features.selection import Features
from motifind.features.tokens import Tokens
from motifind.matching.describing import Prepared, describe, prepared
from motifind.media import decoder
from motifind.media.cache import PixelCache
from motifind.media.sizes import listed_budget
from motifind.media.sources import Source, source_of
from motifind.partition.partitions import Partitions, default_partitions
from motifind.partition.surprise import Voters
from motifind.results import Picture
from motifind.storage.segments import Rows
from motifind.storage.snapshot import Snapshot

if TYPE_CHECKING:
    from motifind.features.fusion import Blend
    from motifind.likeness.field import Field


@dataclass(frozen=True, eq=False)
class Held:
    """What was extracted from a picture that is in no index."""

    primitives: QuantizedFeatures
    tokens: Tokens | None = None
    panels: Sequence[Panel] = ()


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
    number: int = field(default=-1, compare=False)
    """Its place in its collection."""

    @property
    def primitives(self) -> QuantizedFeatures:
        return self.held.primitives if isinstance(self.held, Held) else QuantizedFeatures.of(self.held.columns())

    @property
    def listed(self) -> QuantizedFeatures:
        """The primitives that an inverted file holds."""
        return self.primitives[: listed_budget(*self.size)]

    @property
    def tokens(self) -> Tokens:
        """Only for features that have any."""
        return cast("Tokens", self.held.tokens) if isinstance(self.held, Held) else Tokens.of(self.held.columns())

    @property
    def panels(self) -> Sequence[Panel]:
        """The smooth ones."""
        return self.held.panels if isinstance(self.held, Held) else stored_panels(self.held.columns())

    def token_field(self) -> "Field":
        """The tokens decoded, which takes eight times their space and so is not kept."""
        from motifind.likeness.field import Field

        return Field.of(self.tokens, self.size, cast("Blend", self.features.unposed).radius, self.seed)

    @functools.cached_property
    def partitions(self) -> Partitions:
        return default_partitions(self.size, self.seed, self.primitives.codes)

    @functools.cached_property
    def voters(self) -> Voters:
        return Voters.of(self.partitions, self.primitives.xy)

    @functools.cached_property
    def page(self) -> Page | None:
        """None for a picture that is no page, or whose source is offline."""
        return pixels.page if (pixels := self.pixels()) else None

    @functools.cached_property
    def is_online(self) -> bool:
        """Whether the source is there, and is still the picture that was indexed."""
        return isinstance(self.held, Held) or self.held.is_current(self.source)

    def pixels(self) -> Prepared | None:
        """None if the source is offline."""
        with contextlib.suppress(InputError):
            if self.is_online:
                return cast("Prepared", self.cache.get(self.picture, self._decoded))
        return None

    def plain_pixels(self) -> Array | None:
        """The same as an array."""
        return pixels.pixels if (pixels := self.pixels()) else None

    def _decoded(self) -> Prepared:
        """An index keeps the working size of the release that built it."""
        pixels = decoder.pixels_of(self.picture, self.source)
        if self.size != pixels.shape[1::-1]:
            pixels = cv2.resize(pixels, self.size, interpolation=cv2.INTER_AREA)
        return prepared(pixels)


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
    cache.put(picture, shown := prepared(pixels))
    tokens = Tokens.extracted(features.unposed, pixels) if features.unposed else None
    held = Held(describe(features.posed(lean), shown, lean), tokens, smooth_panels(pixels))
    return View(picture, shown.size, source, features, held, cache, seed)


class StoredViews(Sequence[View]):
    """A view of each picture of an index, in its order. Nothing is read until it is needed."""

    def __init__(self, snapshot: Snapshot, features: Features, seed: int = 0) -> None:
        self._snapshot, self._features, self._seed, self._cache = snapshot, features, seed, PixelCache()
        self._made: dict[int, View] = {}

    def __len__(self) -> int:
        return len(self._snapshot)

    @overload
    def __getitem__(self, number: int) -> View: ...
    @overload
    def __getitem__(self, number: slice) -> list[View]: ...
    def __getitem__(self, number: int | slice) -> View | list[View]:
        if isinstance(number, slice):
            return [self[n] for n in range(len(self))[number]]
        if number not in self._made:
            entry, rows = self._snapshot[number], self._snapshot.rows(number)
            shown = entry.picture, entry.size, source_of(entry.picture.image or "")
            self._made[number] = View(*shown, self._features, rows, self._cache, self._seed, number)
        return self._made[number]
