"""SIFT: Lowe's detector and descriptor, under a budget that is spread over the picture.

Lowe, "Distinctive image features from scale-invariant keypoints", 2004.
Arandjelovic and Zisserman, "Three things everyone should know to improve object retrieval", 2012 (RootSIFT).
"""

import functools
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from motifind.arrays import Array
from motifind.execution.runner import SERIAL, Runner
from motifind.features.description import histograms, oriented
from motifind.features.primitives import Primitives
from motifind.features.scale_space import BASE_BLUR, STEPS, scale_space
from motifind.features.tiles import tiled

MAX_ZOOM = 1.7  # enlargement of a small picture: more finds finer points, at its square in time
LEAN_ZOOM = 1.4  # for an index or a large collection, which would keep few of the finest points anyway
ZOOMED_PIXELS = 900_000  # enlargement stops at this size
NEIGHBOURHOOD = 32  # pixels: points compete for the budget within squares of this side
EVENNESS = 0.5  # 0 keeps the strongest points wherever they are; more spreads them, and keeps weaker ones
SIZE_BONUS = 0.4  # favours large points, which outlast blur and reduction, over the fine ones of small patterns
FRAMES_PER_POINT = 1.2  # about a fifth of the points have two orientations
PLAIN_NORM = 512
DIMENSIONS = 64


@dataclass(frozen=True)
class Sift:
    """By default, 64-d whitened RootSIFT of unit length. `plain` gives Lowe's 128 bins at a norm of 512."""

    plain: bool = False
    runner: Runner = SERIAL
    """Runs the tiles of a large picture."""
    max_zoom: float = MAX_ZOOM

    @property
    def name(self) -> str:
        return "sift-plain/1" if self.plain else "sift/1"

    def __call__(self, pixels: Array, budget: int) -> Primitives:
        grey = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY) if pixels.ndim == 3 else pixels
        return tiled(self._extract, grey, budget, self.runner)

    def _extract(self, grey: Array, budget: int) -> Primitives:
        found = _plain_sift(grey, budget, self.max_zoom)
        descriptors = PLAIN_NORM * found.descriptors if self.plain else whitened(found.descriptors)
        return Primitives(found.xy, descriptors, found.frames)


def root_sift(plain: Array) -> Array:
    """Descriptors whose Euclidean distance is the Hellinger distance of the histograms."""
    rooted: Array = np.sqrt(plain * (1 / (plain @ np.ones(plain.shape[1], np.float32) + 1e-12))[:, None])
    return rooted


def whitened(plain: Array) -> Array:
    """Project onto the axes that best tell patches apart. `scripts/fit_projection.py` makes those axes."""
    projection = _projection()
    projected: Array = root_sift(plain) @ projection[:-1]
    projected += projection[-1]
    projected /= np.sqrt(np.einsum("ij,ij->i", projected, projected) + 1e-12)[:, None]
    return projected


@functools.cache
def _projection() -> Array:
    return np.asarray(np.load(Path(__file__).with_name("projection.npy")), np.float32)


def _plain_sift(grey: Array, budget: int, max_zoom: float) -> Primitives:
    octaves = scale_space(grey, float(np.clip(np.sqrt(ZOOMED_PIXELS / grey.size), 1, max_zoom)))
    if not octaves:
        return Primitives(np.empty((0, 2), "f"), np.empty((0, 128), "f"), np.empty((0, 2, 2), "f"))
    shrink = np.divide(grey.shape, octaves[0].layers.shape[1:])[::-1]
    peaks = [octave.extrema for octave in octaves]
    strides = np.repeat([octave.stride for octave in octaves], [len(p) for p in peaks])
    points = np.concatenate(peaks)
    priority = _priority(
        points[:, :2] * strides[:, None] * shrink, points[:, 3] * (strides * 2 ** (points[:, 2] / STEPS)) ** SIZE_BONUS
    )
    chosen = np.sort(np.argsort(-priority)[: int(budget / FRAMES_PER_POINT) + 1])
    parts, priorities = [], []
    for octave in octaves:
        own = chosen[strides[chosen] == octave.stride]
        xy, position = np.ascontiguousarray(points[own, :2]), points[own, 2]
        layer = np.clip(np.rint(position) - 1, 0, STEPS).astype(np.int64)
        upright = (BASE_BLUR * 2 ** (position / STEPS))[:, None, None] * np.eye(2, dtype=np.float32)
        owners, frames = oriented(octave.layers, layer, xy, upright)
        descriptors = histograms(octave.layers, layer[owners], xy[owners], frames)
        parts.append(Primitives(xy[owners] * octave.stride, descriptors, frames * octave.stride))
        priorities.append(priority[own[owners]])
    best_first = np.argsort(-np.concatenate(priorities), kind="stable")[:budget]
    return Primitives.joined(parts)[best_first].placed(shrink, np.zeros(2))


def _priority(xy: Array, contrast: Array) -> Array:
    """Contrast, discounted by the number of stronger points nearby, so that busy ground cannot take the budget."""
    column, row = (xy // NEIGHBOURHOOD).astype(np.int64).T
    square = row * (column.max(initial=0) + 1) + column
    order = np.argsort(square - contrast / (2.0 * contrast.max(initial=1)).astype(float))
    rank = np.empty(len(order))
    rank[order] = np.arange(len(order)) - np.searchsorted(square[order], square[order])
    priority: Array = contrast / (1 + rank) ** EVENNESS
    return priority
