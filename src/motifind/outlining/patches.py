"""A warped picture made ready to be compared pixel by pixel: its colours under a common light, and its gradients."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from motifind.arrays import Array
from motifind.execution.kernel import kernel

SAMPLES = 32  # colours that stand for a part of a patch
TOLERANCES = np.array([24, 9, 9], np.float32)  # luma and chroma levels by which one surface differs between pictures
STRONG_EDGE = 0.35  # tolerances a pixel, at which an edge counts half
MAX_GAIN = 2.5  # by which the light on a pattern may differ: more lets a shadow pass for a copy
DARK, DULL = 10, 4  # grey levels added to a mean and to a contrast, so that small ones do not set the gain
GOLDEN = 0.618034  # steps of this ratio scatter samples, whatever the canvas's width

Light = tuple[Array, Array]
"""The mean and the standard deviation of luma and chroma."""


class Patch(NamedTuple):
    """Maps over a canvas."""

    colours: Array
    """(3, height, width), in tolerances."""
    background: Array
    """(3, SAMPLES), from outside the known part."""
    gradient: Array
    """(2, height, width), of the luma."""
    energy: Array
    """The squared gradient, pooled."""
    edges: Array
    """0 to 1."""
    reached: Array
    light: Light
    """Over the known part, as it was."""


def prepared(pixels: Array, reached: Array, known: Array, like: Patch | None = None) -> Patch:
    """With the colours over the `known` mask brought to the mean and contrast of another patch."""
    luma_chroma = cv2.GaussianBlur(cv2.cvtColor(pixels, cv2.COLOR_RGB2YCrCb).astype(np.float32), (5, 5), 0.8)
    mean, deviation = (values.ravel() for values in cv2.meanStdDev(luma_chroma, mask=np.minimum(known, reached)))
    wanted, contrast = like.light if like else (mean, deviation)
    ratio = (wanted[0] + DARK) / (mean[0] + DARK) * (contrast[0] + DULL) / (deviation[0] + DULL)
    gain = min(max(math.sqrt(ratio), 1 / MAX_GAIN), MAX_GAIN)
    colours, slopes = np.empty((3, *known.shape), np.float32), np.zeros((4, *known.shape), np.float32)
    _relight(luma_chroma, gain, (wanted - gain * mean).astype(np.float32), colours)
    _differentiate(colours, slopes[0], slopes[1], slopes[2], slopes[3])
    background = samples(colours, reached > known)
    return Patch(colours, background, slopes[:2], pooled(slopes[2]), slopes[3], reached, (mean, deviation))


def samples(colours: Array, mask: Array) -> Array:
    """(3, SAMPLES) of the colours under a mask, or of all if it is empty."""
    places = np.flatnonzero(mask) if mask.any() else np.arange(mask.size)
    chosen = places[(np.arange(SAMPLES) * GOLDEN % 1 * len(places)).astype(int)]
    return np.asarray(colours.reshape(3, -1).take(chosen, 1))


def likelihood(colours: Array, of: Array) -> Array:
    """How alike each pixel's colour is to some samples, on average."""
    total = np.zeros(colours.shape[1:], np.float32)
    _add_likeness(colours.reshape(3, -1), of, total.ravel())
    return total


def pooled(values: Array) -> Array:
    """Averaged over a few pixels, which is the scale at which texture is compared."""
    return cv2.GaussianBlur(values, (7, 7), 1.5)


def alike(y: Array, u: Array, v: Array) -> Array:
    """Of differences in tolerances: 1 for none, with a heavier tail than a Gaussian."""
    spread = np.float32(1) + (y * y + u * u + v * v) * np.float32(0.25)
    likeness: Array = np.float32(1) / (spread * spread * spread)
    return likeness


@kernel
def _relight(luma_chroma: Array, gain: float, offsets: Array, colours: Array) -> None:
    for y in range(len(luma_chroma)):
        for x in range(luma_chroma.shape[1]):
            for plane in range(3):
                colours[plane, y, x] = (gain * luma_chroma[y, x, plane] + offsets[plane]) / TOLERANCES[plane]


@kernel
def _differentiate(colours: Array, across: Array, down: Array, energy: Array, edges: Array) -> None:
    """By Sobel's filters. The outermost pixels are left as they are, and `edges` must start at 0."""
    for y in range(1, len(edges) - 1):
        for plane in range(2, -1, -1):  # the luma last, so that its slopes stay
            above, level, below = colours[plane, y - 1], colours[plane, y], colours[plane, y + 1]
            for x in range(len(level) - 2):
                falling, rising = below[x + 2] - above[x], above[x + 2] - below[x]
                dx = (falling + rising + np.float32(2) * (level[x + 2] - level[x])) / np.float32(8)
                dy = (falling - rising + np.float32(2) * (below[x + 1] - above[x + 1])) / np.float32(8)
                across[y, x + 1], down[y, x + 1] = dx * TOLERANCES[0], dy * TOLERANCES[0]
                edges[y, x + 1] += dx * dx + dy * dy
        for x in range(edges.shape[1]):
            steepness = math.sqrt(edges[y, x])
            energy[y, x] = across[y, x] * across[y, x] + down[y, x] * down[y, x]
            edges[y, x] = steepness / (steepness + np.float32(STRONG_EDGE))


@kernel
def _add_likeness(colours: Array, of: Array, total: Array) -> None:
    for s in range(SAMPLES):
        y, u, v = of[0, s], of[1, s], of[2, s]
        for n in range(len(total)):
            total[n] += alike(colours[0, n] - y, colours[1, n] - u, colours[2, n] - v) * np.float32(1 / SAMPLES)
