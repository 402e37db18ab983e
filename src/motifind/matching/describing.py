"""A picture, or a part of one, as the primitives that are matched. A page's figures get a closer look."""

import math
from dataclasses import replace

import cv2
import numpy as np

from motifind import geometry
from motifind.arrays import Array
from motifind.features.colour import colours_at
from motifind.features.encoding import QuantizedFeatures, encode
from motifind.features.figures import Page
from motifind.features.layout import Layout
from motifind.features.overprint import without_overprint
from motifind.features.primitives import Extractor, interleaving
from motifind.matching.burstiness import LEAST, distinct_first, weighted
from motifind.media.pyramid import Pyramid
from motifind.media.sizes import listed_budget, primitive_budget, text_size

SMALL_FIGURE = 0.06  # of the page. A larger one needs no closer look
MOST_FIGURES = 12  # that get one, for each 2 megapixels, which bounds the time that a page takes
FIGURES_SHARE = 0.25  # the most of a page's budget that they get
CONTEXT = 24  # pixels kept round a part, so that primitives at its edge are described in full


class Prepared(Pyramid):
    """The pixels that primitives describe: on a page, those without the text that runs through its figures."""

    def __init__(self, pixels: Array, page: Page | None) -> None:
        super().__init__(pixels)
        self.page = page


def prepared(pixels: Array) -> Prepared:
    """Analyse a working copy's layout, if it has one."""
    if not (layout := Layout.of(pixels)):
        return Prepared(pixels, None)
    page = Page.of(layout, pixels)
    return Prepared(without_overprint(pixels, layout, _small_figures(page, pixels)), page)


def describe(extractor: Extractor, picture: Prepared, lean: bool) -> QuantizedFeatures:
    """A picture's primitives, the distinct ones first; if `lean`, only as many as an index keeps."""
    budget = (listed_budget if lean else primitive_budget)(*picture.size)
    if picture.page:
        return _of_page(extractor, picture, picture.page, budget)
    return distinct_first(weighted(encode(extractor, picture.pixels, budget)))


def describe_part(
    extractor: Extractor, pixels: Array, polygon: Array, budget: int, most_pixels: int, inverted: bool = False
) -> QuantizedFeatures:
    """The primitives in a convex polygon, described from at most so many pixels; or those of its negative."""
    (left, top), (right, bottom) = np.maximum(polygon.min(0) - CONTEXT, 0), polygon.max(0) + CONTEXT
    crop = pixels[int(top) : int(bottom), int(left) : int(right)]
    if not crop.size:
        crop = pixels[:1, :1]
    share, zoom = geometry.area(polygon) / (crop.size / 3), math.sqrt(most_pixels / (crop.size / 3))
    if (zoom := min(max(zoom, 2 * CONTEXT / min(crop.shape[:2])), 1)) < 1:
        crop = cv2.resize(crop, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
    found = encode(extractor, 255 - crop if inverted else np.ascontiguousarray(crop), round(budget / max(share, 0.25)))
    found = _placed(found, 1 / zoom, (int(left), int(top)))
    return found[geometry.inside(polygon, found.xy)][:budget]


def with_text_last(found: QuantizedFeatures, page: Page) -> QuantizedFeatures:
    """What lies in no figure weighs least: a primitive that spans letters is not bursty, yet all pages have them."""
    weights = np.where(page.figure_at(found.xy) < 0, round(255 * LEAST), found.rarity)
    return distinct_first(replace(found, rarity=weights.astype(np.uint8)))


def _small_figures(page: Page, pixels: Array) -> list[Array]:
    small = [f.polygon for f in page.figures if geometry.area(f.polygon) < SMALL_FIGURE * pixels.size / 3]
    return small[: MOST_FIGURES * math.ceil(pixels.size / 3 / 2**21)]


def _of_page(extractor: Extractor, picture: Prepared, page: Page, budget: int) -> QuantizedFeatures:
    """The small figures from close by, and after them the whole page, as coarsely and cheaply as a photograph."""
    reduced, figures = text_size(*picture.size), _small_figures(page, picture.pixels)
    budget = round(budget * primitive_budget(*reduced) / primitive_budget(*picture.size))
    whole = cv2.resize(picture.pixels, reduced, interpolation=cv2.INTER_AREA)
    found = _placed(encode(extractor, whole, budget), picture.size[0] / reduced[0], (0, 0))
    most = round(FIGURES_SHARE * primitive_budget(*picture.size) / max(len(figures), 1))
    parts = [
        describe_part(extractor, picture.pixels, own, min(round(2 * geometry.area(own) ** 0.5), most), whole.size)
        for own in figures
    ]
    for own in figures:
        found = found[~geometry.inside(own, found.xy)]
    if len(page.figures) > 2 * len(figures) > 0:  # the rest may be copies of those, and would crowd them out
        found = weighted(found)
    found = QuantizedFeatures.joined([QuantizedFeatures.joined(parts)[interleaving(parts)], found]) if parts else found
    return with_text_last(replace(found, colours=colours_at(picture.pixels, found.poses)), page)[:budget]


def _placed(found: QuantizedFeatures, zoom: float, origin: tuple[int, int]) -> QuantizedFeatures:
    """The same primitives in a picture `zoom` times as large, in which theirs starts at `origin`."""
    x, y = np.add(origin, (zoom - 1) / 2)
    return replace(found, poses=(found.poses * [zoom, zoom, zoom, 1] + [x, y, 0, 0]).astype(np.float32))
