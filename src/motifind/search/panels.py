"""Searching for a smooth panel, or a part of one, which has too few keypoints to be confirmed by."""

from collections.abc import Sequence

import numpy as np

from motifind import geometry
from motifind.dense.copies import Pair
from motifind.dense.reuse import Shown, likest, reused
from motifind.features.panels import Panel, smooth_panels
from motifind.hypotheses.views import View
from motifind.search.query import Cutout

LEAST = 12  # pixels: the shorter side of a part that can be sought
FILLED = 0.3  # of a box, that smooth panels must fill: otherwise it was drawn round something else


def sought_panels(cutout: Cutout) -> list[Shown]:
    """The parts of the query's smooth panels that its box takes in."""
    pixels, parts = cutout.picture.pixels, []
    (left, top), (right, bottom) = (
        np.rint([cutout.polygon.min(0) + 0.5, cutout.polygon.max(0) + 0.5]).astype(int).tolist()
    )
    for x, y, width, height in (panel.window for panel in smooth_panels(pixels)):
        x0, y0, x1, y1 = max(x, left), max(y, top), min(x + width, right), min(y + height, bottom)
        if min(x1 - x0, y1 - y0) >= LEAST:
            parts.append(Shown(-1, None, Panel.of(pixels, (x0, y0, x1 - x0, y1 - y0)), lambda: pixels))
    parts = [part for part in parts if not part.panel.is_blank]
    filled = sum(part.panel.window[2] * part.panel.window[3] for part in parts)
    return parts if cutout.is_whole or filled >= FILLED * geometry.area(cutout.polygon) else []


def copies_of(sought: Sequence[Shown], views: Sequence[View]) -> list[Pair]:
    """Pairs that lead from a place in one of the `views` to the query, the surest first."""
    shown = [Shown(view.number, view.number, panel, view.plain_pixels) for view in views for panel in view.panels]
    pairs = reused(likest([one.panel for one in sought], shown), sought) if shown else []
    return sorted(pairs, key=lambda pair: -pair.comparison.log_odds)
