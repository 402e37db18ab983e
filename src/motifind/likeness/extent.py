"""From a part of a thing to its outline: first by tokens, then by pixels.

Rother, Kolmogorov and Blake, "GrabCut: interactive foreground extraction using iterated graph cuts", 2004.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

from motifind import geometry
from motifind.arrays import Array
from motifind.features.fusion import unit
from motifind.likeness.field import Field

CORE = 0.8  # of a seed's size: the part that is surely the thing
BELONGING = 0.65  # on the way from the surroundings to the core: lower completes more, and takes in neighbours
BENEFIT = 0.1  # a cosine, added to a token's support: things in one picture are more alike for sharing its light
PECULIAR = 0.3  # a token that is this much nearer to the examples than to the surroundings stays in its seed
FEWEST_AROUND = 10  # tokens that tell what the surroundings look like
SIDE = 96  # pixels across the cut-out in which an edge is sought
DOUBT_OUTSIDE, DOUBT_INSIDE = 0.6, 2.0  # spacings of tokens, by which the pixels may move an outline
ITERATIONS = 2
LEAST_LEFT = 0.25  # of an outline: where the pixels leave less, the thing is thin strokes or has its ground's colours


@dataclass(frozen=True, eq=False)
class Sought:
    """What some examples of a kind say of one field."""

    support: Array
    """For each token, the mean over the examples of its best cosine with theirs."""
    middle: Array
    """The examples' mean vector."""

    @classmethod
    def of(cls, field: Field, examples: Sequence[Array]) -> Self:
        support = np.mean([(field.vectors @ example.T).max(1) for example in examples], 0)
        return cls(support, np.mean([example.mean(0) for example in examples], 0))


def completed(field: Field, seed: Array, sought: Sought) -> Array:
    """The connected region that is more like `seed`, and like the kind that is `sought`, than like the rest."""
    core, held = np.flatnonzero(field.inside(geometry.grown(seed, CORE))), field.inside(seed)
    outside = field.outside([geometry.padded(seed, (math.sqrt(geometry.area(seed)) + field.spacing) / 2)])
    outside = outside if outside.sum() >= FEWEST_AROUND else field.rim & ~held
    if outside.sum() < FEWEST_AROUND:
        return seed
    around, support, stranger = field.vectors[outside], sought.support, np.ones(len(field), np.float32)
    stranger[held] = (field.vectors[held] @ around.T).max(1)
    # A seed may hold some of its background. What the examples have, and the surroundings lack, speaks for it.
    weights = np.maximum(support[core] - stranger[core] + BENEFIT, 0.01) ** 2
    wanted = (unit(weights @ field.vectors[core]) + unit(sought.middle)) / 2
    scores = support + field.vectors @ (wanted - around.mean(0))
    scores -= np.median(scores[outside])
    belonging = scores / max(np.average(scores[core], weights=weights), 1e-6)
    belonging = np.where(held & (1 - support < PECULIAR * (1 - stranger)), np.maximum(belonging, 1), belonging)
    near = (part for part in field.regions(belonging - BELONGING) if geometry.overlap(part, seed))
    parts = [(weights @ geometry.inside(part, field.xy[core]), part) for part in near]
    weight, best = max(parts, key=lambda item: item[0], default=(0, seed))
    return best if weight else seed


def snapped(pixels: Array, outline: Array, spacing: float) -> Array:
    """An outline of tokens that lie `spacing` apart, moved to the edges of its colours."""
    low = np.maximum(outline.min(0) - 1.5 * spacing, 0).astype(int)
    high = np.minimum(outline.max(0) + 1.5 * spacing + 1, pixels.shape[1::-1]).astype(int)
    size = np.ceil((high - low) * min(SIDE / math.sqrt((high - low).prod()), 1)).astype(int)
    zoom, cutout = size / (high - low), pixels[low[1] : high[1], low[0] : high[0]]
    mask = np.zeros(size[::-1], np.uint8)
    cv2.fillConvexPoly(mask, np.rint((outline - low + 0.5) * zoom - 0.5).astype(np.int32), 1)
    inward, outward = (cv2.distanceTransform(m, cv2.DIST_L2, 3) / (spacing * zoom[0]) for m in (mask, 1 - mask))
    labels = np.where(mask, cv2.GC_PR_FGD, cv2.GC_PR_BGD).astype(np.uint8)
    labels[outward > DOUBT_OUTSIDE], labels[inward > min(DOUBT_INSIDE, 0.6 * inward.max())] = cv2.GC_BGD, cv2.GC_FGD
    if min(mask.sum(), (1 - mask).sum()) < 25:
        return outline
    cv2.setRNGSeed(1)  # this thread's, which GrabCut's k-means draws from
    models = np.zeros((2, 1, 65))
    cutout = cv2.resize(cutout, size.tolist(), interpolation=cv2.INTER_AREA)
    cv2.grabCut(cutout, labels, (0, 0, 0, 0), models[0], models[1], ITERATIONS, cv2.GC_INIT_WITH_MASK)
    solid = cv2.morphologyEx(labels % 2, cv2.MORPH_OPEN, np.ones((3, 3), np.uint8))
    contours = cv2.findContours(solid, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    largest = max(contours, key=cv2.contourArea, default=None)
    if largest is None or cv2.contourArea(largest) < LEAST_LEFT * mask.sum():
        return outline
    return geometry.hull((largest[:, 0] + 0.5) / zoom - 0.5 + low)
