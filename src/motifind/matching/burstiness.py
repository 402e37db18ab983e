"""Burstiness weights: letters, bricks and grids recur within their own picture, and so say little by matching.

Jegou, Douze and Schmid, "On the burstiness of visual elements", 2009.
"""

from dataclasses import replace

import numpy as np

from motifind.features.encoding import QuantizedFeatures
from motifind.matching.neighbours import nearest

# A primitive weighs as much as its 8th neighbour among a quarter of the picture's primitives is far, so up to about
# thirty copies of a thing do not make it bursty.
NEIGHBOUR, SAMPLING = 8, 4
BURSTY, DISTINCT = 0.55, 0.8  # squared distances
LEAST = 0.06  # the weight of the burstiest, which leaves enough for two copies of a passage of text to match


def weighted(found: QuantizedFeatures) -> QuantizedFeatures:
    """With their burstiness weights among themselves."""
    distance = nearest(found.codes, found.codes[::SAMPLING].copy(), NEIGHBOUR).distances[:, -1]
    weights = np.interp(distance, (BURSTY, DISTINCT), (LEAST, 1))
    return replace(found, rarity=np.rint(255 * weights).astype(np.uint8))


def distinct_first(found: QuantizedFeatures) -> QuantizedFeatures:
    """Bursty primitives move back, so that a stamp outlasts the bricks round it."""
    return found[np.argsort((np.arange(len(found)) + len(found) / 8) / found.rarity, kind="stable")]
