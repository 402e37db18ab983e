"""Scoring every picture of an index by its tokens, in one pass over their codes."""

from collections.abc import Sequence

import numpy as np

from motifind.arrays import Array
from motifind.execution.kernel import kernel
from motifind.features.encoding import code_unit, decode
from motifind.features.tokens import DIMENSIONS

SAMPLE = 6000  # tokens that tell what is usual in a collection
WHITENING = 0.5  # the power of its variance by which an axis is discounted: 0 lets sky against grass decide, 1 noise
SHRINKAGE = 0.1  # of a token's mean variance, added to each axis, since a small collection leaves most at 0
BEST = 8  # tokens that make a picture's score: fewer finds smaller things, and more chance likenesses


class Whitener:
    """The mean and the spread of a collection's tokens."""

    def __init__(self, codes: Sequence[Array]) -> None:
        step = sum(map(len, codes)) // SAMPLE | 1
        sample = decode(np.concatenate([own[::step] for own in codes]))
        self._mean = sample.mean(0)
        variances, self._axes = np.linalg.eigh((sample - self._mean).T @ (sample - self._mean) / len(sample))
        self._variances = np.maximum(variances, 0) + SHRINKAGE / DIMENSIONS

    def scores(self, wanted: Array, codes: Array, starts: Array) -> Array:
        """How far the best tokens of each picture lie from the usual ones towards `wanted`, in deviations."""
        along = (wanted - self._mean) @ self._axes / self._variances**WHITENING
        direction = self._axes @ along / np.sqrt(along**2 @ self._variances + 1e-12)
        weights = np.asarray(direction / code_unit(codes.shape[1]), np.float32)
        found = np.empty((len(starts) - 1, BEST), np.float32)
        _best_products(codes, starts, weights, found)
        deviations = found - (7.5 * weights.sum() + self._mean @ direction)
        return np.asarray(np.maximum(deviations, 0).mean(1))


@kernel
def _best_products(codes: Array, starts: Array, weights: Array, found: Array) -> None:
    """`found[p]` gets the highest products of picture p's levels with `weights`, highest first."""
    low, high, last = weights[: codes.shape[1]], weights[codes.shape[1] :], found.shape[1] - 1
    for picture in range(len(found)):
        best = found[picture]
        for place in range(len(best)):
            best[place] = -1e9
        for row in range(max(starts[picture], 0), min(starts[picture + 1], len(codes))):
            code, total = codes[row], np.float32(0)
            for d in range(len(code)):
                total += np.float32(np.int32(code[d] & 15)) * low[d] + np.float32(np.int32(code[d] >> 4)) * high[d]
            at = last
            while total > best[at]:
                best[min(at + 1, last)] = best[at]
                best[at] = total
                if not at:
                    break
                at -= 1
