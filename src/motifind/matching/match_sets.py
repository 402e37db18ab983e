"""Match-sets whose radius each primitive sets for itself, from its further neighbours."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from motifind.arrays import Array
from motifind.features.encoding import Encoded
from motifind.matching.neighbours import Neighbours, nearest

NEIGHBOURS = 24  # a primitive with this many look-alikes in one picture, such as a letter, matches none of them
YARDSTICKS = (1, 2, 4, 7, 12, NEIGHBOURS - 1)  # the neighbours whose mean distance stands for a stranger's
RADIUS = 0.7  # of a stranger's squared distance: wider keeps more weak matches, and more chance ones
SAME_PLACE = 8.0  # sizes of a primitive: within a picture, a neighbour this near is the same thing, not a copy


@dataclass(frozen=True, eq=False)
class Matches:
    """Matches from one set of primitives to another, as parallel arrays in the order of `first`."""

    first: Array
    second: Array
    mirrored: Array
    strength: Array
    """From 0, as near as a stranger, to 1, identical."""

    def __len__(self) -> int:
        return len(self.first)

    def __getitem__(self, chosen: Array | slice) -> Self:
        return type(self)(self.first[chosen], self.second[chosen], self.mirrored[chosen], self.strength[chosen])

    def changes(self, first: Encoded, second: Encoded) -> Array:
        """(m, 3): each match's log magnification, its turn in radians, and 1 if it is mirrored."""
        a, b = first.poses[self.first], second.poses[self.second]
        turn = b[:, 3] + np.where(self.mirrored, a[:, 3], -a[:, 3])
        return np.stack([np.log(b[:, 2] / a[:, 2]), turn, self.mirrored], 1, dtype=np.float32)


def match_sets(first: Encoded, second: Encoded, radius: float = RADIUS) -> Matches:
    """Each primitive of `first` with those of `second` that are clearly nearer to it than strangers are."""
    found = nearest(first.codes, second.codes, NEIGHBOURS, first.mirrors)
    return within_radius(found, found.distances[:, YARDSTICKS].mean(1), radius)


def within_radius(found: Neighbours, strangers: Array, radius: float) -> Matches:
    """The neighbours that lie within `radius` times each query's squared distance to `strangers`."""
    rows, columns = np.divmod(np.flatnonzero(found.distances < radius * strangers[:, None]), found.labels.shape[1])
    labels = found.labels[rows, columns]
    return Matches(rows, labels >> 1, (labels & 1).astype(bool), 1 - found.distances[rows, columns] / strangers[rows])


def apart(matches: Matches, first: Encoded, second: Encoded) -> Matches:
    """Of matches within one picture, those between different places."""
    a, b = first.poses[matches.first], second.poses[matches.second]
    return matches[np.hypot(*(a[:, :2] - b[:, :2]).T) > SAME_PLACE * np.maximum(a[:, 2], b[:, 2])]
