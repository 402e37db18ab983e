"""A pattern while it is being found: one outline on an exemplar, and a map from there to each instance."""

import math
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from motifind import geometry
from motifind.arrays import Array, median
from motifind.hypotheses.views import View
from motifind.options import Kind
from motifind.verification.verify import Match

SAMPLE = 12  # members that tell how much of their pictures a motif fills
WHOLE = 0.6  # the extent of an instance that shows all of it
FEW_FLAT = 4  # members, of which one agreeing in full shows that the thing is flat
FLAT = 0.62  # the agreement from which a motif is a flat copy, whose pixels have placed its edges


@dataclass(frozen=True, eq=False)
class Member:
    """One instance."""

    view: View
    matrix: Array
    """From the exemplar's view to this one."""
    log_odds: float
    agreement: float
    """The share of the pattern's pixels that agree with the exemplar's."""
    outline: Array | None = None
    """In this view, where that differs from the motif's."""
    exact: bool = False
    """Whether it is known to have the very pixels of another member."""
    extent: float = 1.0
    """The share of the pattern's detail over which the agreement spreads."""

    @classmethod
    def of(cls, match: Match) -> Self:
        share, extent = (match.alignment.share, match.alignment.extent) if match.alignment else (0, 0)
        return cls(match.hypothesis.view, match.matrix, match.log_odds, share, extent=extent or 1)


@dataclass(eq=False)
class Motif:
    """The first member is the exemplar, and the convex `outline` is in its pixels."""

    outline: Array
    members: list[Member] = field(default_factory=list)
    number: int | None = None
    """The pattern's id, once one has been given."""
    kind: Kind = Kind.OBJECT
    rigid: bool = True
    """False for things that are only alike, whose maps take one box to another."""

    @classmethod
    def of(cls, exemplar: View, outline: Array, members: Iterable[Member]) -> Self:
        """The exemplar is as sure as its best match."""
        others = list(members)
        return cls(outline, [Member(exemplar, np.eye(3), max(m.log_odds for m in others), 1), *others])

    @property
    def exemplar(self) -> View:
        return self.members[0].view

    @property
    def agreement(self) -> float:
        """The share of the pattern on which its members usually agree with the exemplar."""
        return median([member.agreement for member in self.whole_members()[1:] or self.members[1:]])

    @property
    def is_flat(self) -> bool:
        return self.agreement >= FLAT

    @property
    def fill(self) -> float:
        """The share of their pictures that most members fill, at least."""
        sample = self.members[:: len(self.members) // SAMPLE + 1]
        return sorted(geometry.area(self.polygon(m)) / math.prod(m.view.size) for m in sample)[len(sample) // 3]

    def whole_members(self) -> list[Member]:
        """Less those that show only a part of a flat thing. They may be that part alone, and a pattern of their own."""
        others = self.members[1:]
        is_flat = len(others) <= FEW_FLAT * sum(member.agreement >= FLAT for member in others)
        return [member for member in self.members if member.extent >= WHOLE or not is_flat]

    def polygon(self, member: Member) -> Array:
        """The outline in a member's own view."""
        return geometry.intersection(
            geometry.transform_points(member.matrix, self.outline), geometry.border(member.view.size)
        )

    def drawn(self, member: Member) -> Array:
        """The outline that a caller sees, which need not be convex."""
        return self.polygon(member) if member.outline is None else member.outline

    def places(self) -> defaultdict[View, list[Array]]:
        """The outlines of the members in each view, which may overhang it."""
        places = defaultdict[View, list[Array]](list)
        for member in self.members:
            places[member.view].append(geometry.transform_points(member.matrix, self.outline))
        return places

    def led_by(self, exemplar: Member) -> Self:
        """The same motif in the pixels of another of its members."""
        back, rest = geometry.inverse(exemplar.matrix), (member for member in self.members if member is not exemplar)
        members = [replace(m, agreement=min(m.agreement, exemplar.agreement)) for m in (exemplar, *rest)]
        moved = [replace(member, matrix=member.matrix @ back) for member in members]
        return replace(self, outline=geometry.transform_points(exemplar.matrix, self.outline), members=moved)
