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
_PLACES = 2**20  # more than the centres that one code is compared with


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
    work, keys = np.empty((3, max(centres.shape[1:])), np.float32), np.empty(coarse * centres.shape[2], np.int64)
    _descend(codes, centres, fine, work, keys, np.empty(coarse, np.int32), found)
    return found


@kernel
def _descend(codes: Array, centres: Array, fine: int, work: Array, keys: Array, branches: Array, found: Array) -> None:
    half, width = codes.shape[1], centres.shape[2]
    point, even, odd = work[0], work[1, :width], work[2, :width]
    for n in range(len(codes)):
        for d in range(half):
            point[d], point[half + d] = np.float32(codes[n, d] & 15) - 7.5, np.float32(codes[n, d] >> 4) - 7.5
        _score(point, centres[0], 0, even, odd, keys)
        _rank(keys[:width], branches if fine else found[n])
        if fine:
            for b in range(len(branches)):
                _score(point, centres[1 + branches[b]], b * width, even, odd, keys[b * width :])
            _rank(keys, found[n])
            for k in range(fine):
                found[n, k] = branches[found[n, k] // width] * width + found[n, k] % width


def _score(point: Array, centres: Array, first: int, even: Array, odd: Array, keys: Array) -> None:
    """A key for each centre, which orders by likeness and then by place, counted from `first`."""
    half = len(centres) // 2
    _products(point, centres[:half], even)
    _products(point[half:], centres[half:], odd)
    for c in range(len(even)):
        keys[c] = (np.int64((even[c] + abs(odd[c])) * np.float32(2**24)) + 1) * _PLACES - 1 - (first + c)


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


def _rank(keys: Array, ranked: Array) -> None:
    """The places of the greatest keys. A pass for each has no branch to mispredict, and so beats a sorted list."""
    last = 2**62
    for k in range(len(ranked)):
        best = -(2**62)
        for c in range(len(keys)):
            best = max(best, keys[c] if keys[c] < last else -(2**62))
        ranked[k], last = ~best % _PLACES, best
