"""Smooth panels that are used again in other pictures. Thumbnails propose, and only then is a picture decoded."""

import functools
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from motifind import geometry
from motifind.arrays import Array
from motifind.dense.copies import Pair, examined
from motifind.dense.proposing import Proposal, propose
from motifind.features.panels import Panel, cut

BLOCK = 2_000_000  # pixels of thumbnails that are matched together, in about a second
ROWS = 1024  # signatures that are compared with all others at once


@dataclass(frozen=True, eq=False)
class Shown:
    """A panel in a picture."""

    picture: int
    group: Hashable
    """Panels of one group are not compared."""
    panel: Panel
    pixels: Callable[[], Array | None]
    """Decodes the picture; None if it is offline."""

    @functools.cached_property
    def part(self) -> Array | None:
        """The panel's own pixels."""
        return None if (pixels := self.pixels()) is None else cut(pixels, self.panel.window).copy()


def blocks_of(shown: Sequence[Shown]) -> list[list[Shown]]:
    """Sets of panels to match together: all of them, if they fit one block.

    Otherwise runs of neighbours, which are mostly of one file; and pairs whose signatures are each other's nearest.
    """
    runs = np.cumsum([one.panel.thumbnail.size for one in shown]) // BLOCK
    blocks = [[shown[n] for n in np.flatnonzero(runs == run).tolist()] for run in np.unique(runs)]
    if len(blocks) > 1:
        signatures, nearest = np.array([one.panel.signature for one in shown]), list[int]()
        for start in range(0, len(shown), ROWS):
            rows = slice(start, start + ROWS)
            nearest += ((signatures[rows] @ signatures.T) * (runs[rows, None] != runs)).argmax(1).tolist()
        blocks += [[shown[n], shown[other]] for n, other in enumerate(nearest) if n < other and nearest[other] == n]
    return [block for block in blocks if len({one.group for one in block}) > 1]


def likest(sought: Sequence[Panel], shown: Sequence[Shown]) -> list[Shown]:
    """As many as fit one block, by their signatures."""
    if sum(one.panel.thumbnail.size for one in shown) <= BLOCK:
        return list(shown)
    likeness = np.array([one.panel.signature for one in shown]) @ np.array([panel.signature for panel in sought]).T
    order = np.argsort(-likeness.max(1), kind="stable")
    return [shown[n] for n in order[np.cumsum([shown[n].panel.thumbnail.size for n in order]) <= BLOCK]]


def reused(first: Sequence[Shown], second: Sequence[Shown] | None = None) -> list[Pair]:
    """The copies from the panels `first` to `second`, or else among `first`, in their pictures' numbers and pixels."""
    others = second or first

    def parts(proposal: Proposal) -> tuple[Array, Array] | None:
        one, other = first[proposal.first].part, others[proposal.second].part
        return None if one is None or other is None else (one, other)

    pairs = examined(_proposals(first, second), parts, len(first))
    ends = [(first[pair.first], others[pair.second], pair.comparison) for pair in pairs if pair.comparison.exact]
    return [Pair(a.picture, b.picture, found.placed(a.panel.window, b.panel.window)) for a, b, found in ends]


def _proposals(first: Sequence[Shown], second: Sequence[Shown] | None) -> Iterator[Proposal]:
    own, others = ([one.panel.thumbnail for one in side] for side in (first, second or ()))
    for found in propose(own, others or None):
        here, there = first[found.first], (second or first)[found.second]
        if here.group != there.group:
            matrix = there.panel.enlarging @ found.matrix @ geometry.inverse(here.panel.enlarging)
            yield replace(found, matrix=matrix, polygon=geometry.transform_points(here.panel.enlarging, found.polygon))
