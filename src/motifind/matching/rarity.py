"""How rare each primitive is in its own picture. Letters, bricks and grids are common, and say little by matching."""

from dataclasses import replace

import numpy as np

from motifind.arrays import Array
from motifind.features.encoding import Encoded, encode
from motifind.features.primitives import Extractor
from motifind.matching.neighbours import nearest

# A primitive is as rare as its 8th neighbour among a quarter of the picture's primitives is far, so up to about
# thirty copies of a thing do not make it common.
NEIGHBOUR, SAMPLING = 8, 4
COMMON, RARE = 0.55, 0.8  # squared distances
LEAST = 0.06  # the rarity of the commonest, which leaves enough for two copies of a page of text to match


def encode_rare_first(extractor: Extractor, pixels: Array, budget: int) -> Encoded:
    """A picture's primitives with their rarity. Common ones move back, so that a stamp outlasts the text round it."""
    found = encode(extractor, pixels, budget)
    distance = nearest(found.codes, found.codes[::SAMPLING].copy(), NEIGHBOUR, found.mirrors).distances[:, -1]
    rarity = np.interp(distance, (COMMON, RARE), (LEAST, 1))
    order = np.argsort((np.arange(len(found)) + len(found) / 8) / rarity, kind="stable")
    return replace(found, rarity=np.rint(255 * rarity).astype(np.uint8))[order]
