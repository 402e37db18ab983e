"""Hypotheses from a nearest-neighbour field: patches of queries whose matches move as one."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from motifind import geometry
from motifind.arrays import Array
from motifind.dense.field import STRIDE, Field
from motifind.dense.jets import SIGMA
from motifind.execution.kernel import kernel

NEAR = 2  # grid steps within which two queries can be linked
SLACK, SLACK_PER_PIXEL = 1.0, 0.15  # by how much a neighbour's match may miss the place that a query's pose predicts
TURN = 0.9  # the least cosine between the rotations of two linked matches
FEWEST = 3  # matches in a patch


@dataclass(frozen=True, eq=False)
class Proposal:
    """A similarity from one picture to another, or to itself."""

    first: int
    second: int
    matrix: Array
    polygon: Array
    """The convex part of the first picture whose matches support it."""
    strength: float
    """The sum of those matches' margins."""


class _Matches(NamedTuple):
    """Positions are complex, and in their levels' pixels."""

    here: Array
    there: Array
    turn: Array
    """The rotation, which follows the mirroring."""
    kind: Array
    """Twice the level of `there`, plus 1 for a mirrored match."""
    level: Array
    """Of `here`."""


def propose(first: Sequence[Array], second: Sequence[Array] | None = None) -> Iterator[Proposal]:
    """What may be copied from the grey pictures `first` to `second`, or among `first`; the strongest first."""
    field = Field.of(first, second)
    found = np.flatnonzero(field.nearest >= 0)
    matches, patches = _matches(field, found), np.arange(len(found))
    _link(matches, patches)
    strengths = np.bincount(patches, field.margin[found]) * (np.bincount(patches) >= FEWEST)
    kept = np.flatnonzero(strengths[patches] > 0)
    kept = kept[np.lexsort((patches[kept], -strengths[patches[kept]]))]
    edges = np.flatnonzero(np.diff(patches[kept], prepend=-1, append=-1))
    for start, end in itertools.pairwise(edges):
        members = kept[start:end]
        yield _fitted(field, _Matches(*(part[members] for part in matches)), float(strengths[patches[members[0]]]))


def _matches(field: Field, found: Array) -> _Matches:
    nearest = field.nearest[found]
    here, facing = field.queries.jets.poses.take(found, 0).view(np.complex64).T
    there, faced = field.known.jets.poses.take(nearest, 0).view(np.complex64).T
    mirrored = (abs(facing) > 1.5) != (abs(faced) > 1.5)
    turn = faced * np.where(mirrored, facing, facing.conj())
    kind = 2 * field.known.level[nearest] + mirrored
    return _Matches(here.copy(), there.copy(), turn / abs(turn), kind, field.queries.level[found])


def _fitted(field: Field, patch: _Matches, strength: float) -> Proposal:
    """Least squares, in which each match's own rotation counts too."""
    source, target = field.queries.levels[patch.level[0]], field.known.levels[patch.kind[0] // 2]
    hand = -1 if patch.kind[0] % 2 else 1
    here = patch.here.conj() if hand < 0 else patch.here
    spread, prior = here - here.mean(), 2 * SIGMA**2
    turn = (np.vdot(spread, patch.there) + prior * patch.turn.sum()) / (np.vdot(spread, spread) + prior * len(here))
    shift = patch.there.mean() - turn * here.mean()
    matrix = np.array(
        [[turn.real, -hand * turn.imag, shift.real], [turn.imag, hand * turn.real, shift.imag], [0, 0, 1]]
    )
    out, into = (geometry.scaling(level.zoom, (level.zoom - 1) / 2) for level in (source, target))
    polygon = geometry.transform_points(out, geometry.padded(np.c_[patch.here.real, patch.here.imag], 2 * SIGMA))
    return Proposal(source.picture, target.picture, into @ matrix @ geometry.inverse(out), polygon, strength)


@kernel
def _link(matches: _Matches, patches: Array) -> None:
    """Union-find over neighbours that agree. The matches come level by level, and row by row."""
    here, level, reach = matches.here, matches.level, NEAR * STRIDE
    for up in range(NEAR + 1):
        start = 0
        for n in range(len(here)):
            x, y = here[n].real, here[n].imag - up * STRIDE
            while level[start] < level[n] or (here[start].imag, here[start].real) < (y, x - reach):
                start += 1
            other = start
            while other < n and here[other].imag == y and here[other].real <= x + reach:
                if matches.kind[other] == matches.kind[n] and _agree(matches, n, other):
                    a, b = _root(patches, n), _root(patches, other)
                    patches[max(a, b)] = min(a, b)
                other += 1
    for n in range(len(patches)):
        patches[n] = patches[patches[n]]


def _agree(matches: _Matches, a: int, b: int) -> bool:
    step, turn = matches.here[b] - matches.here[a], (matches.turn[a] + matches.turn[b]) * 0.5
    miss = matches.there[b] - matches.there[a] - turn * (step.conjugate() if matches.kind[a] % 2 else step)
    slack = SLACK + SLACK_PER_PIXEL * np.sqrt(_square(step))
    return bool(_square(miss) < slack * slack and 2 * _square(turn) > 1 + TURN)


def _square(value: complex) -> float:
    return value.real * value.real + value.imag * value.imag


def _root(parents: Array, n: int) -> int:
    while parents[n] != n:
        parents[n] = parents[parents[n]]
        n = parents[n]
    return n
