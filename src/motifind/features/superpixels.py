"""Colour regions: an over-segmentation, with a colour histogram for each region (Yuan and Wu, section 2.1).

Achanta et al., "SLIC superpixels compared to state-of-the-art superpixel methods", 2012.
"""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from motifind.arrays import Array
from motifind.features.primitives import Primitives

REGION_PIXELS = 100  # of a superpixel in the reduced picture: more follows edges closer, and takes longer
COMPACTNESS = 15.0  # lower follows fainter edges, and gives ragged regions
ITERATIONS = 4
BINS = 4, 9, 9  # lightness, and the two axes of chroma. Few of lightness, so that shade changes a histogram little
CHROMA_KNEE, MAX_CHROMA = 25.0, 100.0  # bins are even up to the knee, and widen from there, as perception does
SOFTNESS = 0.45  # bins: the sigma over which a pixel is spread


@dataclass(frozen=True)
class Superpixels:
    """The descriptor is the root of the histogram, so its distances are Hellinger's."""

    name = "colour/1"
    radius = 0.5

    def __call__(self, pixels: Array, budget: int) -> Primitives:
        from skimage.segmentation import slic

        height, width = pixels.shape[:2]
        zoom = min(math.sqrt(budget * REGION_PIXELS / (height * width)), 1)
        size = math.ceil(width * zoom), math.ceil(height * zoom)
        reduced = cv2.resize(pixels, size, interpolation=cv2.INTER_AREA)
        lab = cv2.cvtColor(reduced.astype(np.float32) / 255, cv2.COLOR_RGB2Lab)
        # slic scales its input to the range from 0 to 1.
        compactness, count = COMPACTNESS / max(np.ptp(lab), 1), min(budget, max(lab.size // 48, 1))
        labels = slic(lab, count, compactness, ITERATIONS, convert2lab=False, start_label=0).ravel()
        order = np.argsort(labels, kind="stable")
        starts = np.flatnonzero(np.diff(labels[order], prepend=-1))
        areas = np.diff(starts, append=len(order))
        places = np.stack([order % size[0], order // size[0]], 1)
        xy = (np.add.reduceat(places, starts) / areas[:, None] + 0.5) * (width / size[0], height / size[1]) - 0.5
        found = Primitives(xy.astype(np.float32), np.sqrt(_histograms(lab.reshape(-1, 3)[order], starts)))
        return found[np.argsort(-areas, kind="stable")[:budget]]


def _histograms(lab: Array, starts: Array) -> Array:
    """Of each run of pixels."""
    chroma = np.arcsinh(lab[:, 1:] / CHROMA_KNEE) / math.asinh(MAX_CHROMA / CHROMA_KNEE)
    shares = lab[:, 0] / 100, *(chroma.T / 2 + 0.5)
    lightness, a, b = (
        np.exp(-(((share[:, None] * (bins - 1) - np.arange(bins, dtype=np.float32)) / SOFTNESS) ** 2).clip(0, 40) / 2)
        for share, bins in zip(shares, BINS, strict=True)
    )
    hues = (a[:, :, None] * b[:, None]).reshape(len(lab), -1)
    runs = zip(np.split(lightness, starts[1:]), np.split(hues, starts[1:]), strict=True)
    counts = np.array([(own_lightness.T @ own_hues).ravel() for own_lightness, own_hues in runs])
    return np.asarray(counts / counts.sum(1, keepdims=True), np.float32)
