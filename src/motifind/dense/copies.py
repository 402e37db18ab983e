"""The copies in a picture: propose by dense matching, and examine the strongest proposals."""

import itertools
from collections.abc import Callable, Iterable
from dataclasses import dataclass

import cv2
import numpy as np

from motifind import geometry
from motifind.arrays import Array
from motifind.dense.examining import Comparison, examine
from motifind.dense.proposing import Proposal, propose
from motifind.features.panels import cut, grey_of, panel_windows

PATIENCE = 10  # proposals in a row that are no copies, after which weaker ones are left
MOST, LOOKED_AT = 200, 2000  # proposals for each picture that are examined, and seen at all: these bound the time
SAME_MAP = 3.0, 0.15  # pixels, and a share of a proposal's side, within which two maps are one


@dataclass(frozen=True, eq=False)
class Pair:
    """A comparison, with the numbers of its two pictures."""

    first: int
    second: int
    comparison: Comparison


def copies_within(pixels: Array) -> list[Comparison]:
    """The copies inside one picture. On paper, only the panels are looked at, so that lettering takes no part."""
    windows = panel_windows(pixels)
    parts = [cut(pixels, window) for window in windows]
    pairs = examined(propose([*map(grey_of, parts)]), lambda p: (parts[p.first], parts[p.second]), len(parts))
    return [
        pair.comparison.placed(windows[pair.first], windows[pair.second]) for pair in pairs if pair.comparison.exact
    ]


def examined(
    proposals: Iterable[Proposal], parts: Callable[[Proposal], tuple[Array, Array] | None], pictures: int = 1
) -> list[Pair]:
    """Copies and look-alikes, among so many `pictures`. `parts` gives a proposal's two, unless they cannot be had.

    A proposal that an earlier comparison accounts for is passed over.
    """
    pairs, known, tried, failures = list[Pair](), list[Pair](), 0, 0
    for proposal in itertools.islice(proposals, LOOKED_AT * pictures):
        if any(_accounts_for(pair, proposal) for pair in known) or not (both := parts(proposal)):
            continue
        if found := examine(*both, proposal.matrix, proposal.polygon, proposal.strength):
            pairs.append(Pair(proposal.first, proposal.second, found))
            known += [pairs[-1], Pair(proposal.second, proposal.first, found.reversed())]
        tried, failures = tried + 1, 0 if found and found.exact else failures + 1
        if failures >= PATIENCE * pictures**0.5 or tried >= MOST * pictures:
            break
    return pairs


def _accounts_for(pair: Pair, proposal: Proposal) -> bool:
    if (pair.first, pair.second) != (proposal.first, proposal.second):
        return False
    middle, known = proposal.polygon.mean(0), pair.comparison
    if cv2.pointPolygonTest(known.ring.astype(np.float32), middle.tolist(), measureDist=True) < -SAME_MAP[0]:
        return False
    apart = np.abs(
        geometry.transform_points(known.matrix, proposal.polygon)
        - geometry.transform_points(proposal.matrix, proposal.polygon)
    )
    reach = SAME_MAP[0] + SAME_MAP[1] * geometry.area(proposal.polygon) ** 0.5
    return bool(apart.mean() < reach * max(geometry.magnification(known.matrix, middle), 1))
