"""The cue of tokens: how far is each from its best match elsewhere in the picture?"""

import math

import cv2
import numpy as np

from motifind.arrays import Array
from motifind.features.fusion import Blend
from motifind.irregularity.elsewhere import distances_elsewhere
from motifind.irregularity.threshold import in_threshold_units
from motifind.likeness.field import Field

BUDGET = 1024  # tokens: more sees smaller flaws, and takes longer
APART = 4.0  # spacings between a token and its match, so that a flaw does not match itself
NOISE = 0.15  # of the radius: distances that mean nothing, however regular the picture
RECURRING = 0.75  # the share of tokens that must have a match for the picture to be judged by them
SPREADS, LEAST = 3.0, 1.5


def unlike_heat(extractor: Blend, rgb: Array, shape: tuple[int, int]) -> Array | None:
    """A map of `shape` in threshold units. None if too little of the picture recurs in it."""
    found = extractor(rgb, BUDGET)
    field = Field(found.xy, found.descriptors, (rgb.shape[1], rgb.shape[0]), 1)
    distances = distances_elsewhere(field.vectors, field.xy, np.arange(len(field)), APART * field.spacing)
    if not len(field) or (distances < extractor.radius).mean() < RECURRING:
        return None
    cue = field.painted(np.minimum(distances, math.sqrt(2)) + NOISE * extractor.radius)
    return cv2.resize(in_threshold_units(cue, SPREADS, LEAST), shape[::-1])
