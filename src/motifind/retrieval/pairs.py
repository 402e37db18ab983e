"""Pairs of neighbouring patches, and the item that each pair stands for (Gao et al., section 2.2).

Both relations are measured in the patches' own normalised frames, so an affine map of the picture changes no item.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from motifind.arrays import Array
from motifind.execution.kernel import kernel
from motifind.retrieval.patches import Patches

RINGS, SECTORS = 3, 4
SAME_PLACE = 0.5  # radii: a centre this near is the same region again, nested or turned, and its direction is noise
WORD_BITS, RELATION_BITS = 28, 4
PAIRS_A_PATCH = 16  # room that is made at first; a picture with more is gone through twice


@dataclass(frozen=True, eq=False)
class Pairs:
    """Ordered pairs among some patches, as parallel int64 arrays."""

    centres: Array
    neighbours: Array
    items: Array
    """The centre's word, the neighbour's word and their relation, packed into one number."""

    def __len__(self) -> int:
        return len(self.items)

    def __getitem__(self, chosen: Array) -> Self:
        return type(self)(self.centres[chosen], self.neighbours[chosen], self.items[chosen])

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        """All of `parts`, in order."""
        return cls(*np.concatenate([(p.centres, p.neighbours, p.items) for p in parts], 1))


Relation = Callable[[Patches], Pairs]


def polar_pairs(patches: Patches, reach: float) -> Pairs:
    """Each patch with those of its picture within `reach` times its radius, in 3 x 4 bins of its polar frame.

    The relation is `ring * 4 + sector`. Rings double in radius; sectors count from the dominant orientation.
    """
    return _pairs(patches, float(reach))


def intersecting_pairs(patches: Patches) -> Pairs:
    """Zheng et al.'s visual phrases: patches whose ellipses meet on the line between their centres.

    Each pair is listed both ways round, with the relation 0.
    """
    return _pairs(patches, 0.0)


def _pairs(patches: Patches, reach: float) -> Pairs:
    starts = np.flatnonzero(np.diff(patches.pictures, prepend=-1, append=-1))
    (a, b), (c, d) = patches.ellipses.transpose(1, 2, 0)
    table = np.array([*patches.xy.T, *(np.array([d, -b, -c, a]) / (a * d - b * c))], np.float32)
    room, near = PAIRS_A_PATCH * len(patches), np.empty(len(patches), np.bool_)
    while True:
        found = np.empty((3, room), np.int64)
        if (count := _relate(table, patches.words, starts, reach, near, found)) <= room:
            return Pairs(*found[:, :count])
        room = count


@kernel
def _relate(table: Array, words: Array, starts: Array, reach: float, near: Array, found: Array) -> int:
    """`table` has a column for each patch: its place, and the map that makes its ellipse the unit circle.

    A `reach` of 0 asks for intersecting pairs. Returns the number of pairs, even if `found` cannot hold them.
    """
    count = 0
    for picture in range(len(starts) - 1):
        start, stop = starts[picture], starts[picture + 1]
        for centre in range(start, stop):
            _flag_neighbours(table, centre, start, np.float32(reach), near[: stop - start])
            for other in range(start, stop):
                if near[other - start]:
                    if count < found.shape[1]:
                        relation = _bin(table, centre, other, reach) if reach else 0
                        item = (words[centre] << WORD_BITS | words[other]) << RELATION_BITS | relation
                        found[0, count], found[1, count], found[2, count] = centre, other, item
                    count += 1
    return count


def _flag_neighbours(table: Array, centre: int, start: int, reach: np.float32, near: Array) -> None:
    xs, ys, ps, qs = table[0, start:], table[1, start:], table[2, start:], table[3, start:]
    rs, ss = table[4, start:], table[5, start:]
    column = table[:, centre]
    x, y, a, b, c, d = column[0], column[1], column[2], column[3], column[4], column[5]
    for n in range(len(near)):
        dx, dy = xs[n] - x, ys[n] - y
        own = math.sqrt((a * dx + b * dy) ** 2 + (c * dx + d * dy) ** 2)
        theirs = math.sqrt((ps[n] * dx + qs[n] * dy) ** 2 + (rs[n] * dx + ss[n] * dy) ** 2)
        within = own <= reach if reach else own * theirs <= own + theirs
        near[n] = within & (min(own, theirs) >= SAME_PLACE)


def _bin(table: Array, centre: int, other: int, reach: float) -> int:
    dx, dy = table[0, other] - table[0, centre], table[1, other] - table[1, centre]
    u, v = table[2, centre] * dx + table[3, centre] * dy, table[4, centre] * dx + table[5, centre] * dy
    ring = max(RINGS - 1 - int(math.log2(reach / math.hypot(u, v))), 0)
    return ring * SECTORS + math.floor(math.atan2(v, u) / (2 * math.pi) * SECTORS) % SECTORS
