"""A two-level k-means vocabulary in which a descriptor and its mirror image share a cell.

Likeness to a centre is the dot product of the first halves plus the absolute dot product of the second halves, so one
probe finds plain and mirrored copies.
"""

import functools
import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from motifind.arrays import Array
from motifind.execution.kernel import kernel
from motifind.execution.runner import Runner
from motifind.features.encoding import decode

CELL_SIZE = 300  # primitives in a cell: smaller cells scan faster, and part more true neighbours
SAMPLES_PER_CELL = 24
MAX_SAMPLES = 3_000_000
ITERATIONS = 6
LANES = 16  # the centres of a level come in multiples of this, so that they fill whole vectors


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """Cell `b * branches + c` is the c-th centre under the b-th coarse one."""

    arrays: Mapping[str, Array]
    """As stored. A stored file pickles as its name, so no task carries the centres."""

    @property
    def centres(self) -> Array:
        """(1 + branches, d, branches) float32 unit columns: the coarse centres, then those under each."""
        return self.arrays["centres"]

    @property
    def cells(self) -> int:
        return int(self.centres.shape[2] ** 2)

    def probes(self, codes: Array, count: int = 1) -> Array:
        """(n, count) int32: the cells nearest to each code, nearest first."""
        branches = self.centres.shape[2]
        return _nearest(codes, self.centres, min(1 + math.isqrt(count), branches), min(count, branches))


def branches_for(primitives: int) -> int:
    """The centres on each level, for a collection of this size."""
    return LANES * max(round(math.sqrt(primitives / CELL_SIZE) / LANES), 1)


def samples_for(primitives: int) -> int:
    """How many codes `train` wants, for a collection of this size."""
    return min(SAMPLES_PER_CELL * branches_for(primitives) ** 2, MAX_SAMPLES)


def train(sample: Array, primitives: int, runner: Runner) -> Vocabulary:
    """A vocabulary for a collection of `primitives` codes, from a sample of them."""
    branches = branches_for(primitives)
    coarse = k_means(branches, sample[:: max(len(sample) // (200 * branches), 1)].copy())
    branch = _nearest(sample, coarse[None], 1, 0)[:, 0]
    parts = np.split(sample[np.argsort(branch, kind="stable")], np.bincount(branch, minlength=branches).cumsum()[:-1])
    return Vocabulary({"centres": np.stack([coarse, *runner.map(functools.partial(k_means, branches), parts)])})


def k_means(count: int, codes: Array) -> Array:
    """(d, count) unit centres by Lloyd's algorithm. Each member is mirrored, if need be, to face its centre."""
    points, half = decode(codes), codes.shape[1]
    centres = np.zeros((count, 2 * half), np.float32)
    chosen = np.random.default_rng(0).permutation(len(codes))[:count]
    centres[: len(chosen)] = points[chosen]
    for _ in range(ITERATIONS):
        owner = _nearest(codes, np.ascontiguousarray(centres.T)[None], 1, 0)[:, 0]
        points[:, half:] *= np.where(np.einsum("ij,ij->i", points[:, half:], centres[owner, half:]) < 0, -1, 1)[:, None]
        order = np.argsort(owner, kind="stable")
        used, starts = np.unique(owner[order], return_index=True)
        centres[used] = np.add.reduceat(points[order], starts)
        centres /= np.linalg.norm(centres, axis=1, keepdims=True) + 1e-9
    return np.ascontiguousarray(centres.T)


def _nearest(codes: Array, centres: Array, coarse: int, fine: int) -> Array:
    """The `fine` best cells under the `coarse` best branches; with `fine` 0, those branches themselves."""
    if 2 * codes.shape[1] != centres.shape[1] or codes.shape[1] % LANES:
        raise ValueError("Codes must match the centres, in a multiple of 16 bytes.")
    found = np.empty((len(codes), fine or coarse), np.int32)
    work = np.empty((4, max(centres.shape[1:])), np.float32)
    _descend(codes, centres, fine, work, np.empty(coarse, np.int32), found)
    return found


@kernel
def _descend(codes: Array, centres: Array, fine: int, work: Array, branches: Array, found: Array) -> None:
    half, width = codes.shape[1], centres.shape[2]
    point, even, odd, best = work[0], work[1, :width], work[2, :width], work[3]
    for n in range(len(codes)):
        for d in range(half):
            point[d], point[half + d] = np.float32(codes[n, d] & 15) - 7.5, np.float32(codes[n, d] >> 4) - 7.5
        for step in range(1 + (len(branches) if fine else 0)):
            level, ranked = (1 + branches[step - 1], found[n]) if step else (0, branches if fine else found[n])
            if step < 2:
                for place in range(len(ranked)):
                    best[place] = -np.inf
            _products(point, centres[level, :half], even)
            _products(point[half:], centres[level, half:], odd)
            _keep_best(even, odd, max(level - 1, 0) * width, best, ranked)


def _products(point: Array, centres: Array, out: Array) -> None:
    for c in range(len(out)):
        out[c] = 0
    for start in range(0, len(centres), 16):
        values, block = point[start:], centres[start:]
        for c in range(len(out)):
            total = out[c]
            for d in range(16):
                total += values[d] * block[d, c]
            out[c] = total


def _keep_best(even: Array, odd: Array, first: int, best: Array, ranked: Array) -> None:
    last = len(ranked) - 1
    for c in range(len(even)):
        likeness = even[c] + abs(odd[c])
        if likeness > best[last]:
            at = last
            while at and best[at - 1] < likeness:
                best[at], ranked[at] = best[at - 1], ranked[at - 1]
                at -= 1
            best[at], ranked[at] = likeness, first + c
