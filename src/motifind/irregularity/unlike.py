"""The cues of tokens: how far is each from its best matches elsewhere in the picture?"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from motifind.arrays import Array
from motifind.features.fusion import Blend
from motifind.irregularity.elsewhere import squared_distances
from motifind.irregularity.evidence import Evidence, log_ratio, unevenness_of, weighed, without_edges

BUDGET = 1024  # tokens: more sees smaller flaws, and takes longer
APART = 6.0  # spacings between a token and its matches, so that a flaw does not match itself
MATCHES = 20  # whose distances are averaged: fewer forgives rarer details, and is noisier
RECURRING = 0.75  # the share of tokens that must have a match for the picture to be judged by them
DRIFT_DEGREE = 3  # of the polynomial in x and y that stands for the light, and for what a network knows of places
POOLING = 0.8  # spacings: a sigma
NOISE = 0.15  # of the radius: distances that mean nothing, however regular the picture


@dataclass(frozen=True, eq=False)
class TokenGrid:
    """A picture's tokens, with the nearest one at each cell of an even grid."""

    places: Array
    """(n, 2): x and y, in spacings."""
    vectors: Array
    """(n, d), in radii."""
    nearest: Array
    """(rows, columns) numbers of tokens."""

    @classmethod
    def of(cls, extractor: Blend, rgb: Array) -> Self | None:
        """None if the extractor finds nothing."""
        if not len(found := extractor(rgb, BUDGET)):
            return None
        spacing = math.sqrt(rgb[..., 0].size / len(found))
        extent = np.divide(rgb.shape[:2], spacing)
        grid = np.maximum(np.rint(extent), 1).astype(int)
        cells = (np.indices(grid.tolist()).reshape(2, -1).T + 0.5) * extent / grid
        places = (found.xy + 0.5) / np.float32(spacing)
        nearest = squared_distances(cells[:, ::-1], places).argmin(1).reshape(grid)
        return cls(places, found.descriptors / np.float32(extractor.radius), nearest)


def token_evidence(extractor: Blend, rgb: Array) -> Iterator[Evidence]:
    """Nothing if too little of the picture recurs in it."""
    if (tokens := TokenGrid.of(extractor, rgb)) is None:
        return
    gaps = squared_distances(tokens.places, tokens.places)
    elsewhere = gaps >= APART**2
    if elsewhere.sum(1).min() < MATCHES:
        return
    nearest = np.sqrt(np.where(elsewhere, squared_distances(tokens.vectors, tokens.vectors), np.inf).min(1))
    if (nearest <= 1).mean() < RECURRING:
        return
    pooling = np.exp(-np.minimum(gaps / POOLING**2, 60) / 2)
    pooling /= pooling.sum(1, keepdims=True)
    pooled = pooling @ _without_drift(tokens)
    squares = np.where(elsewhere, squared_distances(pooled, pooled), np.inf)
    distances = np.sqrt(np.partition(squares, MATCHES - 1)[:, :MATCHES].mean(1))
    excess = log_ratio(distances[tokens.nearest] + NOISE)
    yield Evidence(*weighed({"unusual token": without_edges(excess)}, unevenness_of(excess), None))
    yield Evidence.absolute("unmatched token", (pooling @ nearest - 1)[tokens.nearest])


def _without_drift(tokens: TokenGrid) -> Array:
    x, y = (2 * tokens.places / tokens.nearest.shape[::-1] - 1).T
    terms = np.stack([x**a * y**b for a in range(DRIFT_DEGREE + 1) for b in range(DRIFT_DEGREE + 1 - a)], 1)
    return np.asarray(tokens.vectors - terms @ (np.linalg.pinv(terms) @ tokens.vectors), np.float32)
