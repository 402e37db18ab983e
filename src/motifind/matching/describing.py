"""A whole picture as the primitives that discovery and an index keep. A page's marks get a closer look."""

import math
from dataclasses import replace

import cv2
import numpy as np

from motifind.arrays import Array
from motifind.features.colour import colours_at
from motifind.features.encoding import Encoded, encode
from motifind.features.primitives import Extractor, interleaving
from motifind.matching.rarity import LEAST, rare_first, rated, spent
from motifind.media.lifting import Lifted, lifted
from motifind.media.sizes import listed_budget, primitive_budget, text_size

MARKS_SHARE = 0.25  # the most of a page's budget that its marks get
MARK_ZOOM = 1.5  # more describes the small print of a stamp better, at its square in time


def describe(extractor: Extractor, pixels: Array, lean: bool) -> tuple[Encoded, Array]:
    """A picture's primitives, the rare ones first; if `lean`, only as many as an index keeps.

    Also gives the pixels that they describe: on a page, those without the text that runs through its marks.
    """
    size = pixels.shape[1], pixels.shape[0]
    budget, keep = primitive_budget(*size), listed_budget(*size) if lean else None
    if page := lifted(pixels):
        return _of_page(extractor, page, budget, keep), page.pixels
    return rare_first(spent(extractor, pixels, budget, keep))[:keep], pixels


def _of_page(extractor: Extractor, page: Lifted, budget: int, keep: int | None) -> Encoded:
    """The marks from close by, and after them the whole page, as coarsely and cheaply as a photograph."""
    size = page.pixels.shape[1], page.pixels.shape[0]
    reduced = text_size(*size)
    share = primitive_budget(*reduced) / primitive_budget(*size)
    whole = cv2.resize(page.pixels, reduced, interpolation=cv2.INTER_AREA)
    found = _placed(spent(extractor, whole, round(share * budget)), size[0] / reduced[0], (0, 0))
    found = _text_last(found, page)
    if page.marks:
        close = _of_marks(extractor, page, round(MARKS_SHARE * budget))
        found = Encoded.joined([_text_last(rated(close, Encoded.joined([close, found])), page), found])
    return found[: round(share * (keep or budget))]


def _text_last(found: Encoded, page: Lifted) -> Encoded:
    """A primitive that spans several letters has few look-alikes, yet every page has the same words."""
    return rare_first(replace(found, rarity=np.where(page.in_text(found.xy), round(255 * LEAST), found.rarity)))


def _of_marks(extractor: Extractor, page: Lifted, budget: int) -> Encoded:
    """Any first few draw on all the marks."""
    parts = []
    for rows, columns in page.marks:
        crop = cv2.resize(page.pixels[rows, columns], None, fx=MARK_ZOOM, fy=MARK_ZOOM, interpolation=cv2.INTER_CUBIC)
        wanted = min(round(math.sqrt(crop.size / 3)), budget // len(page.marks) + 1)
        parts.append(_placed(encode(extractor, crop, wanted), 1 / MARK_ZOOM, (columns.start, rows.start)))
    found = Encoded.joined(parts)[interleaving(parts)]
    return replace(found, colours=colours_at(page.pixels, found.poses))


def _placed(found: Encoded, zoom: float, origin: tuple[int, int]) -> Encoded:
    """The same primitives in a picture `zoom` times as large, in which theirs starts at `origin`."""
    x, y = np.add(origin, (zoom - 1) / 2)
    return replace(found, poses=(found.poses * [zoom, zoom, zoom, 1] + [x, y, 0, 0]).astype(np.float32))
