"""The informative-patch filter, which drops flat patches and uniform texture (Gao et al., section 2.1).

Kadir and Brady, "Saliency, scale and image description", 2001.
"""

import numpy as np

from motifind.arrays import Array
from motifind.execution.kernel import kernel
from motifind.options import PatchFilter

SCALES = (2.5, 5.0, 8.0)  # frame units: the radii of the discs that are compared, from the region to its whole patch
SAMPLES = 512  # in the largest disc: more gives steadier histograms, and takes longer


def _spiral() -> tuple[Array, Array]:
    """(SAMPLES, 2) offsets that fill the largest disc evenly, from the centre out, and how many lie in each disc."""
    number = np.arange(SAMPLES)
    radii, turns = SCALES[-1] * np.sqrt((number + 0.5) / SAMPLES), number * np.pi * (3 - np.sqrt(5))
    offsets = np.stack([radii * np.cos(turns), radii * np.sin(turns)], 1, dtype=np.float32)
    return offsets, np.searchsorted(radii, SCALES)


_OFFSETS, _ENDS = _spiral()


def informative(grey: Array, xy: Array, frames: Array, thresholds: PatchFilter) -> Array:
    """Which patches of an 8-bit grey picture to keep."""
    return passes(*entropy_and_self_similarity(grey, xy, frames, thresholds.grey_levels), thresholds)


def passes(entropy: Array, self_similarity: Array, thresholds: PatchFilter) -> Array:
    """The dual threshold: a patch that looks the same at every scale stays only if its entropy is high."""
    texture = (self_similarity < thresholds.self_similarity_low) & (entropy < thresholds.entropy_high)
    return np.asarray((entropy >= thresholds.entropy_low) & ~texture)


def entropy_and_self_similarity(grey: Array, xy: Array, frames: Array, levels: int) -> tuple[Array, Array]:
    """Each patch's entropy in bits, and the total change of its histogram from scale to scale.

    The paper calls that change self-similarity, though it is low for a patch that is similar to itself.
    """
    rings = np.zeros((len(xy), len(SCALES), levels), np.float32)
    grey, xy, frames = map(np.ascontiguousarray, (grey, xy, frames))
    _count_levels(grey, xy, frames, _OFFSETS, _ENDS, rings)
    shares = rings.cumsum(1) / _ENDS[:, None]
    entropy = -(shares[:, -1] * np.log2(np.where(shares[:, -1] > 0, shares[:, -1], 1))).sum(1)
    return entropy, np.abs(np.diff(shares, axis=1)).sum((1, 2))


@kernel
def _count_levels(grey: Array, xy: Array, frames: Array, offsets: Array, ends: Array, rings: Array) -> None:
    """`rings[n, s]` gets the grey levels that the s-th disc of a patch adds to the one before."""
    height, width = grey.shape
    for n in range(len(xy)):
        frame, ring = frames[n], 0
        for at in range(len(offsets)):
            ring += at == ends[ring]
            x = xy[n, 0] + frame[0, 0] * offsets[at, 0] + frame[0, 1] * offsets[at, 1]
            y = xy[n, 1] + frame[1, 0] * offsets[at, 0] + frame[1, 1] * offsets[at, 1]
            value = grey[min(max(int(y + 0.5), 0), height - 1), min(max(int(x + 0.5), 0), width - 1)]
            rings[n, ring, value * rings.shape[2] // 256] += 1
