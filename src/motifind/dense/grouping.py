"""From pairs of copies to clones: all the places that show the same pixels."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from motifind import geometry
from motifind.arrays import Array
from motifind.dense.copies import Pair
from motifind.dense.overlay import painted

SAME_PLACE = 0.6  # of each of two outlines, that lies in the other
GRID = 96  # cells across an outline, on which shares are counted


@dataclass(frozen=True, eq=False)
class Place:
    """A source or a copy: the pixels do not say which."""

    picture: int
    ring: Array
    matrix: Array
    """From the clone's first place to this one."""
    log_odds: float


def share_inside(ring: Array, other: Array) -> float:
    """The share of one polygon that lies in another. Neither need be convex."""
    if min(len(ring), len(other)) < 3:
        return 0.0
    low, high = ring.min(0), ring.max(0)
    if (other.min(0) >= high).any() or (other.max(0) <= low).any():
        return 0.0
    own, theirs = (painted((p - low) * GRID / (high - low + 1e-6), (0, 0, GRID, GRID)) for p in (ring, other))
    return float((own & theirs).sum() / max(own.sum(), 1))


def clones_of(pairs: Iterable[Pair]) -> list[list[Place]]:
    """A place keeps the outline of its surest pair. A pair that lies inside a known clone adds nothing."""
    clones: list[list[Place]] = []
    for pair in sorted(pairs, key=lambda pair: -pair.comparison.log_odds):
        found = pair.comparison
        here = Place(pair.first, found.ring, np.eye(3), found.log_odds)
        there = Place(pair.second, found.other_ring, found.matrix, found.log_odds)
        if any(all(any(_lies_in(end, place) for place in clone) for end in (here, there)) for clone in clones):
            continue
        joined = [here, there]
        for end in here, there:
            met = (
                (clone, place) for clone in clones for place in clone if _lies_in(end, place) and _lies_in(place, end)
            )
            for clone, place in list(met)[:1]:
                clones.remove(clone)
                joined.remove(end)
                onward = geometry.inverse(place.matrix) @ end.matrix
                joined += [replace(other, matrix=other.matrix @ onward) for other in clone]
        joined.sort(key=lambda place: -place.log_odds)
        back = geometry.inverse(joined[0].matrix)
        clones.append([replace(place, matrix=place.matrix @ back) for place in joined])
    return clones


def _lies_in(place: Place, other: Place) -> bool:
    return place.picture == other.picture and share_inside(place.ring, other.ring) > SAME_PLACE
