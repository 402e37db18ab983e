"""Which pictures are worth comparing. Only this differs between a handful of pictures and a large collection."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

from motifind.arrays import Array
from motifind.discovery.views import View
from motifind.features.encoding import Encoded

Wave = Mapping[View, Sequence[Array]]
"""Views whose turn it is, each with the polygons in it that known patterns already explain."""


@dataclass(frozen=True, eq=False)
class Pair:
    """Two views that may share something."""

    views: tuple[View, View]
    hints: tuple[Array, Array] | None = None
    """The points of each that suggest it, if any do."""


class Candidates(Protocol):
    """A source of things to compare."""

    def pairs(self, wave: Wave) -> Sequence[Pair]:
        """Partners for the views of a wave, the likeliest first."""

    def views_like(self, exemplar: View, primitives: Encoded) -> Iterator[View]:
        """Views that may show some primitives of `exemplar`, the likeliest first."""


@dataclass(frozen=True)
class EveryPair:
    """All pairs of a small set."""

    views: Sequence[View]

    def pairs(self, wave: Wave) -> Sequence[Pair]:
        return [
            Pair((a, b))
            for n, a in enumerate(self.views)
            for b in self.views[n + 1 :]
            if (a in wave or b in wave) and a.picture.setting != b.picture.setting
        ]

    def views_like(self, exemplar: View, primitives: Encoded) -> Iterator[View]:
        return iter(self.views)


class EachAlone:
    """Each picture against itself."""

    def pairs(self, wave: Wave) -> Sequence[Pair]:
        return [Pair((view, view)) for view in wave]

    def views_like(self, exemplar: View, primitives: Encoded) -> Iterator[View]:
        yield exemplar
