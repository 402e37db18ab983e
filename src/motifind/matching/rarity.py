"""How rare each primitive is in its own picture. Letters, bricks and grids are common, and say little by matching."""

import math
from dataclasses import replace

import cv2
import numpy as np

from motifind.arrays import Array
from motifind.features.colour import colours_at
from motifind.features.encoding import Encoded, encode
from motifind.features.primitives import Extractor
from motifind.matching.neighbours import nearest
from motifind.media.lifting import Lifted, lifted
from motifind.media.sizes import primitive_budget, text_size

# A primitive is as rare as its 8th neighbour among a quarter of the picture's primitives is far, so up to about
# thirty copies of a thing do not make it common.
NEIGHBOUR, SAMPLING = 8, 4
COMMON, RARE = 0.55, 0.8  # squared distances
LEAST = 0.06  # the rarity of the commonest, which leaves enough for two copies of a page of text to match
CROWDED = 0.35  # the share of common primitives from which a picture is taken for a page of text
FAINTEST_INK = 12  # chroma levels away from the paper's
INK_SHARE = 0.15  # of the budget
MARKS_SHARE = 0.25  # the most of a page's budget that its marks get
MARK_ZOOM = 1.5  # more describes the small print of a stamp better, at its square in time


def encode_rare_first(extractor: Extractor, pixels: Array | Lifted, budget: int, keep: int | None = None) -> Encoded:
    """A picture's primitives with their rarity. Common ones move back, so that a stamp outlasts the text round it.

    If only the best `keep` are wanted, the whole `budget` is spent only on a page of text, where the rare ones hide.
    The marks on a page are described without the text that runs through them, and come first.
    """
    if isinstance(pixels, Lifted):
        return _of_page(extractor, pixels, budget, keep)
    if page := lifted(pixels):
        return _of_page(extractor, page, budget, keep)
    return _rare_first(_spent(extractor, pixels, budget, keep))[:keep]


def _spent(extractor: Extractor, pixels: Array, budget: int, keep: int | None = None) -> Encoded:
    found = _rated(encode(extractor, pixels, keep or budget))
    if (found.rarity < 128).sum() <= CROWDED * len(found):
        return found
    return _spent(extractor, pixels, budget) if keep else _with_ink(found, extractor, pixels, budget)


def _rare_first(found: Encoded) -> Encoded:
    return found[np.argsort((np.arange(len(found)) + len(found) / 8) / found.rarity, kind="stable")]


def _of_page(extractor: Extractor, page: Lifted, budget: int, keep: int | None) -> Encoded:
    """The marks from close by, and after them the whole page, as coarsely and cheaply as a photograph."""
    size = page.pixels.shape[1], page.pixels.shape[0]
    reduced = text_size(*size)
    share = primitive_budget(*reduced) / primitive_budget(*size)
    whole = cv2.resize(page.pixels, reduced, interpolation=cv2.INTER_AREA)
    found = _placed(_spent(extractor, whole, round(share * budget)), size[0] / reduced[0], (0, 0))
    found = _text_last(found, page)
    if page.marks:
        close = _of_marks(extractor, page, round(MARKS_SHARE * budget))
        found = Encoded.joined([_text_last(_rated(close, Encoded.joined([close, found])), page), found])
    return found[: round(share * (keep or budget))]


def _text_last(found: Encoded, page: Lifted) -> Encoded:
    """A primitive that spans several letters has few look-alikes, yet every page has the same words."""
    return _rare_first(replace(found, rarity=np.where(page.in_text(found.xy), round(255 * LEAST), found.rarity)))


def _of_marks(extractor: Extractor, page: Lifted, budget: int) -> Encoded:
    """Any first few draw on all the marks."""
    parts = []
    for rows, columns in page.marks:
        crop = cv2.resize(page.pixels[rows, columns], None, fx=MARK_ZOOM, fy=MARK_ZOOM, interpolation=cv2.INTER_CUBIC)
        wanted = min(round(math.sqrt(crop.size / 3)), budget // len(page.marks) + 1)
        parts.append(_placed(encode(extractor, crop, wanted), 1 / MARK_ZOOM, (columns.start, rows.start)))
    standing = np.concatenate([np.linspace(0, 1, len(part)) for part in parts])
    found = Encoded.joined(parts)[np.argsort(standing, kind="stable")]
    return replace(found, colours=colours_at(page.pixels, found.poses))


def _placed(found: Encoded, zoom: float, origin: tuple[int, int]) -> Encoded:
    """The same primitives in a picture `zoom` times as large, in which theirs starts at `origin`."""
    x, y = np.add(origin, (zoom - 1) / 2)
    return replace(found, poses=(found.poses * [zoom, zoom, zoom, 1] + [x, y, 0, 0]).astype(np.float32))


def _with_ink(found: Encoded, extractor: Extractor, pixels: Array, budget: int) -> Encoded:
    """Add primitives of the coloured ink alone, in which a stamp over black text stands as on blank paper."""
    chroma = cv2.cvtColor(pixels, cv2.COLOR_RGB2YCrCb)[..., 1:].astype(np.float32)
    chroma -= np.median(chroma[::8, ::8], (0, 1))
    ink = np.hypot(chroma[..., 0], chroma[..., 1])
    if ink.max() < FAINTEST_INK:
        return found
    drawn = cv2.cvtColor(255 - cv2.convertScaleAbs(np.maximum(ink - FAINTEST_INK / 3, 0), alpha=4), cv2.COLOR_GRAY2RGB)
    inked = _rated(encode(extractor, drawn, round(INK_SHARE * budget)))
    inked = replace(inked, colours=colours_at(pixels, inked.poses))
    return Encoded.joined([inked, found[: budget - len(inked)]])


def _rated(found: Encoded, among: Encoded | None = None) -> Encoded:
    sample = (found if among is None else among).codes[::SAMPLING].copy()
    distance = nearest(found.codes, sample, NEIGHBOUR).distances[:, -1]
    rarity = np.interp(distance, (COMMON, RARE), (LEAST, 1))
    return replace(found, rarity=np.rint(255 * rarity).astype(np.uint8))
