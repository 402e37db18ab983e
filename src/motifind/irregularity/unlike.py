"""The cue of tokens: how far is each from its best matches elsewhere in the picture?"""

import cv2
import numpy as np

from motifind.arrays import Array
from motifind.features.fusion import Blend
from motifind.features.tokens import Tokens
from motifind.irregularity.threshold import in_threshold_units
from motifind.likeness.field import Field

BUDGET = 1024  # tokens: more sees smaller flaws, and takes longer
APART = 6.0  # spacings between a token and its matches, so that a flaw does not match itself
MATCHES = 20  # whose distances are averaged: fewer forgives rarer details, and is noisier
RECURRING = 0.75  # the share of tokens that must have a match for the picture to be judged by them
DRIFT_DEGREE = 3  # of the polynomial in x and y that stands for the light, and for what a network knows of places
POOLING = 0.8  # spacings: a sigma
NOISE = 0.15  # of the radius: distances that mean nothing, however regular the picture
STRANGER = 1.4  # radii from anything else, at which a place is odd however much the rest of the picture varies
SPREADS, LEAST = 3.5, 1.4  # as for the other cues


def unlike_heat(extractor: Blend, rgb: Array, shape: tuple[int, int]) -> Array | None:
    """A map of `shape` in threshold units. None if too little of the picture recurs in it."""
    field = Field.of(Tokens.extracted(extractor, rgb, BUDGET), (rgb.shape[1], rgb.shape[0]), extractor.radius)
    gaps = _squared_distances(field.xy / np.float32(field.spacing))
    elsewhere = gaps >= APART**2
    if not len(field) or elsewhere.sum(1).min() < MATCHES:
        return None
    nearest = np.sqrt(np.where(elsewhere, _squared_distances(field.vectors), np.inf).min(1)) / extractor.radius
    if (nearest <= 1).mean() < RECURRING:
        return None
    pooling = np.exp(-np.minimum(gaps / POOLING**2, 60) / 2)
    pooling /= pooling.sum(1, keepdims=True)
    squares = np.where(elsewhere, _squared_distances(pooling @ _without_drift(field)), np.inf)
    distances = np.sqrt(np.partition(squares, MATCHES - 1)[:, :MATCHES].mean(1))
    unusual = in_threshold_units(field.painted(distances + NOISE * extractor.radius), SPREADS, LEAST)
    unmatched = field.painted((pooling @ nearest - 1) / (STRANGER - 1))
    return cv2.resize(np.maximum(unusual, unmatched), shape[::-1])


def _without_drift(field: Field) -> Array:
    x, y = (2 * field.xy / field.size - 1).T
    terms = np.stack([x**a * y**b for a in range(DRIFT_DEGREE + 1) for b in range(DRIFT_DEGREE + 1 - a)], 1)
    return np.asarray(field.vectors - terms @ (np.linalg.pinv(terms) @ field.vectors), np.float32)


def _squared_distances(points: Array) -> Array:
    squares = np.einsum("ij,ij->i", points, points)
    return np.asarray(np.maximum(squares[:, None] + squares - 2 * points @ points.T, 0))
