"""Views and motifs made by hand, for the tests of single stages."""

from dataclasses import replace

import cv2
import numpy as np
from scenes import clutter, paste

from motifind import geometry
from motifind.features.selection import DEFAULT
from motifind.grouping.motifs import Member, Motif
from motifind.hypotheses.views import view_of
from motifind.media.cache import PixelCache
from motifind.media.sources import InMemory
from motifind.results import Picture


def views_of(pictures):
    """A collection of RGB arrays, each at its own size."""
    cache, sources = PixelCache(), [InMemory(pixels, n) for n, pixels in enumerate(pictures)]
    return [
        replace(view_of(DEFAULT, cache, 0, sources[n], Picture(None, *own.shape[1::-1], source=n), own), number=n)
        for n, own in enumerate(pictures)
    ]


def motif_in(views, box, agreement=0.4, log_odds=5.0):
    """In the same place in each view."""
    return Motif(geometry.rectangle(*box), [Member(view, np.eye(3), log_odds, agreement) for view in views])


def two_views(layer):
    """Two pictures that show a layer, its corners in each, and the map between them."""
    first, second = clutter(1), clutter(2)
    a, b = paste(first, layer, (200, 170), 10), paste(second, layer, (270, 200), -35, 1.2)
    return first, second, a, b, cv2.getPerspectiveTransform(np.float32(a - 0.5), np.float32(b - 0.5))
