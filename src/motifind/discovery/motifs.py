"""A pattern while it is being found: one outline on an exemplar, and a map from there to each instance."""

import math
from collections import defaultdict
from dataclasses import dataclass, field, replace

import numpy as np

from motifind import geometry
from motifind.arrays import Array, median
from motifind.discovery.views import View
from motifind.features.encoding import Encoded

SCENE_SHARE = 0.6  # of its picture: a motif this large is a scene, and what lies in it stays a pattern of its own
SETTING_SHARE = 0.2  # of its pictures: what lies in a motif this large is an object in a setting, not a detail
SCENE_SAMPLE = 12  # members that tell those shares
SAME_PLACE = 0.5  # of the smaller outline: two that overlap by more are one instance
FLAT = 0.75  # the agreement from which a motif is a flat copy, whose pixels have placed its edges
KEPT_INLIERS = 16


@dataclass(frozen=True, eq=False)
class Member:
    """One instance."""

    view: View
    matrix: Array
    """From the exemplar's view to this one."""
    score: float
    """The share of the pattern that agrees with the exemplar."""
    inliers: Array
    """Where in this view the matches lie that found it."""
    outline: Array | None = None
    """In this view, where that differs from the motif's."""


@dataclass(eq=False)
class Motif:
    """The first member is the exemplar, and `outline` is in its pixels."""

    outline: Array
    members: list[Member] = field(default_factory=list)
    number: int | None = None
    """The pattern's id, once one has been given."""
    rigid: bool = True
    """False for things of one kind, whose maps only take one box to another."""

    @property
    def exemplar(self) -> View:
        return self.members[0].view

    @property
    def agreement(self) -> float:
        """The share of the pattern on which its members usually agree with the exemplar."""
        return median([member.score for member in self.members[1:]])

    def polygon(self, member: Member) -> Array:
        """A member's outline in its own view."""
        return geometry.intersection(geometry.moved(member.matrix, self.outline), geometry.border(member.view.size))

    def drawn(self, member: Member) -> Array:
        """The outline that a caller sees."""
        return self.polygon(member) if member.outline is None else member.outline

    @property
    def fill(self) -> float:
        """The share of their pictures that most members fill, at least."""
        shares = sorted(geometry.area(self.polygon(m)) / math.prod(m.view.size) for m in self.members[:SCENE_SAMPLE])
        return shares[len(shares) // 3]

    @property
    def is_scene(self) -> bool:
        return self.fill > SCENE_SHARE

    @property
    def is_flat(self) -> bool:
        return self.agreement >= FLAT

    @property
    def is_object(self) -> bool:
        return self.fill < SETTING_SHARE

    def primitives(self) -> Encoded:
        """The exemplar's primitives within the outline."""
        return self.exemplar.within(self.outline)

    def places(self) -> defaultdict[View, list[Array]]:
        """The outlines of the members in each view."""
        places = defaultdict[View, list[Array]](list)
        for member in self.members:
            places[member.view].append(self.polygon(member))
        return places

    def places_in(self, view: View) -> list[Array]:
        """The outlines of the members in a view."""
        return [self.polygon(member) for member in self.members if member.view == view]


def few(points: Array) -> Array:
    """As many of a member's inliers as its voting map needs."""
    return np.array(points[:: len(points) // KEPT_INLIERS + 1], float).round(1)


def rebased(motif: Motif) -> Motif:
    """The motif in the pixels of its first member, which has taken the place of an exemplar that is gone."""
    first = motif.members[0].matrix
    members = [replace(member, matrix=member.matrix @ np.linalg.inv(first)) for member in motif.members]
    return Motif(geometry.moved(first, motif.outline), members, motif.number)


def is_free(matrix: Array, outline: Array, taken: list[Array]) -> bool:
    """Whether a map puts the outline somewhere that is not `taken`."""
    if not geometry.plausible(matrix, outline):
        return False
    polygon = geometry.moved(matrix, outline)
    return all(geometry.overlap(polygon, other) < SAME_PLACE for other in taken)
