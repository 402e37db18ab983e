"""Which pictures are worth comparing. Only this differs between a handful of pictures and a large collection."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol

from motifind.arrays import Array
from motifind.discovery.views import View
from motifind.features.encoding import Encoded


@dataclass(frozen=True, eq=False)
class Pair:
    """Two views that may share something."""

    views: tuple[View, View]
    hints: tuple[Array, Array] | None = None
    """The points of each that suggest it, if any do."""


class Candidates(Protocol):
    """A source of things to compare."""

    def pairs(self) -> Sequence[Pair]:
        """The likeliest first."""

    def views_like(self, exemplar: View, primitives: Encoded) -> Iterator[View]:
        """Views that may show some primitives of `exemplar`, the likeliest first."""


@dataclass(frozen=True)
class EveryPair:
    """All pairs of a small set."""

    views: Sequence[View]

    def pairs(self) -> Sequence[Pair]:
        return [
            Pair((a, b)) for a, b in itertools.combinations(self.views, 2) if a.picture.setting != b.picture.setting
        ]

    def views_like(self, exemplar: View, primitives: Encoded) -> Iterator[View]:
        return iter(self.views)


@dataclass(frozen=True)
class EachAlone:
    """Each picture against itself."""

    views: Sequence[View]

    def pairs(self) -> Sequence[Pair]:
        return [Pair((view, view)) for view in self.views]

    def views_like(self, exemplar: View, primitives: Encoded) -> Iterator[View]:
        yield exemplar
