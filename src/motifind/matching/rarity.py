"""How rare each primitive is in its own picture. Letters, bricks and grids are common, and say little by matching."""

from dataclasses import replace

import cv2
import numpy as np

from motifind.arrays import Array
from motifind.features.colour import colours_at
from motifind.features.encoding import Encoded, encode
from motifind.features.primitives import Extractor
from motifind.matching.neighbours import nearest

# A primitive is as rare as its 8th neighbour among a quarter of the picture's primitives is far, so up to about
# thirty copies of a thing do not make it common.
NEIGHBOUR, SAMPLING = 8, 4
COMMON, RARE = 0.55, 0.8  # squared distances
LEAST = 0.06  # the rarity of the commonest, which leaves enough for two copies of a page of text to match
CROWDED = 0.35  # the share of common primitives from which a picture is taken for a page of text
FAINTEST_INK = 12  # chroma levels away from the paper's
INK_SHARE = 0.15  # of the budget


def spent(extractor: Extractor, pixels: Array, budget: int, keep: int | None = None) -> Encoded:
    """A picture's primitives with their rarity.

    If only the best `keep` are wanted, the whole `budget` is spent only on a page of text, where the rare ones hide.
    """
    found = rated(encode(extractor, pixels, keep or budget))
    if (found.rarity < 128).sum() <= CROWDED * len(found):
        return found
    return spent(extractor, pixels, budget) if keep else _with_ink(found, extractor, pixels, budget)


def rare_first(found: Encoded) -> Encoded:
    """Common primitives move back, so that a stamp outlasts the text round it."""
    return found[np.argsort((np.arange(len(found)) + len(found) / 8) / found.rarity, kind="stable")]


def _with_ink(found: Encoded, extractor: Extractor, pixels: Array, budget: int) -> Encoded:
    """Add primitives of the coloured ink alone, in which a stamp over black text stands as on blank paper."""
    chroma = cv2.cvtColor(pixels, cv2.COLOR_RGB2YCrCb)[..., 1:].astype(np.float32)
    chroma -= np.median(chroma[::8, ::8], (0, 1))
    ink = np.hypot(chroma[..., 0], chroma[..., 1])
    if ink.max() < FAINTEST_INK:
        return found
    drawn = cv2.cvtColor(255 - cv2.convertScaleAbs(np.maximum(ink - FAINTEST_INK / 3, 0), alpha=4), cv2.COLOR_GRAY2RGB)
    inked = rated(encode(extractor, drawn, round(INK_SHARE * budget)))
    inked = replace(inked, colours=colours_at(pixels, inked.poses))
    return Encoded.joined([inked, found[: budget - len(inked)]])


def rated(found: Encoded, among: Encoded | None = None) -> Encoded:
    """With their rarity among themselves, or `among` others."""
    sample = (found if among is None else among).codes[::SAMPLING].copy()
    distance = nearest(found.codes, sample, NEIGHBOUR).distances[:, -1]
    rarity = np.interp(distance, (COMMON, RARE), (LEAST, 1))
    return replace(found, rarity=np.rint(255 * rarity).astype(np.uint8))
