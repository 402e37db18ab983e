"""Match-sets whose radius each primitive sets for itself, from its further neighbours."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np

from motifind.arrays import Array, rows
from motifind.execution.kernel import kernel
from motifind.features.encoding import QuantizedFeatures
from motifind.matching.neighbours import Neighbours, nearest

NEIGHBOURS = 24  # look-alikes of a primitive that are kept in one picture
NEAREST_STRANGER = 0.3  # the least squared distance put down to a stranger, so that a thing with many copies matches
YARDSTICKS = (1, 2, 4, 7, 12, NEIGHBOURS - 1)  # the neighbours whose mean distance stands for a stranger's
RADIUS = 0.7  # of a stranger's squared distance: wider keeps more weak matches, and more chance ones
SAME_PLACE = 8.0  # sizes of a primitive: within a picture, a neighbour this near is the same thing, not a copy

_YARDSTICK = np.bincount(YARDSTICKS).astype(np.float32) / len(YARDSTICKS)


@dataclass(frozen=True, eq=False)
class Matches:
    """Matches from one set of primitives to another, as parallel arrays."""

    first: Array
    """The number of each match's primitive in the first set."""
    second: Array
    poses: Array
    """(m, 2, 4): the poses of the two."""
    mirrored: Array
    strength: Array
    """From 0, as near as a stranger, to 1, identical."""

    def __len__(self) -> int:
        return len(self.first)

    def __getitem__(self, chosen: Array | slice) -> Self:
        return type(self)(*[np.ascontiguousarray(rows(column, chosen)) for column in vars(self).values()])

    @property
    def changes(self) -> Array:
        """(m, 3): each match's log magnification, its turn in radians, and 1 if it is mirrored."""
        changes = np.empty((len(self), 3), np.float32)
        _changes(self.poses, self.mirrored, changes)
        return changes

    def reversed(self) -> Self:
        """From the second set to the first, in the order of the second."""
        swapped = type(self)(self.second, self.first, self.poses[:, ::-1], self.mirrored, self.strength)
        return swapped[np.argsort(self.second, kind="stable")]

    def apart(self) -> Self:
        """Of matches within one picture, those between different places."""
        a, b = self.poses.transpose(1, 2, 0)
        return self[np.hypot(a[0] - b[0], a[1] - b[1]) > SAME_PLACE * np.maximum(a[2], b[2])]


@kernel
def _changes(poses: Array, mirrored: Array, changes: Array) -> None:
    for n in range(len(poses)):
        changes[n, 0] = math.log(poses[n, 1, 2] / poses[n, 0, 2])
        changes[n, 1], changes[n, 2] = turn_of(poses[n], mirrored[n]), mirrored[n]


def turn_of(poses: Array, mirrored: bool) -> np.float32:
    """For kernels: of one match, in radians."""
    return np.float32(poses[1, 3] + (poses[0, 3] if mirrored else -poses[0, 3]))


def match_sets(first: QuantizedFeatures, second: QuantizedFeatures, radius: float = RADIUS) -> Matches:
    """Each primitive of `first`, in order, with those of `second` that are clearly nearer to it than strangers are."""
    found = nearest(first.codes, second.codes, NEIGHBOURS)
    strangers = np.maximum(found.distances @ _YARDSTICK, NEAREST_STRANGER)
    return within_radius(found, strangers, radius, first.poses, lambda numbers: second.poses.take(numbers, 0))


def within_radius(
    found: Neighbours, strangers: Array, radius: float, poses: Array, poses_of: Callable[[Array], Array]
) -> Matches:
    """The neighbours that lie within `radius` times each query's squared distance to `strangers`.

    `poses` are the queries'; `poses_of` looks up the neighbours'.
    """
    near = (found.distances < radius * strangers[:, None]).ravel().nonzero()[0]
    first, labels = near // found.labels.shape[1], found.labels.take(near)
    ends = np.concatenate([poses.take(first, 0), poses_of(labels >> 1)], 1).reshape(-1, 2, 4)
    return Matches(first, labels >> 1, ends, (labels & 1) > 0, 1 - found.distances.take(near) / strangers[first])
