"""From a map and a rough polygon to the outline of what was copied, and the odds that it is a copy of pixels."""

import math
from dataclasses import dataclass, replace
from typing import Self

import cv2
import numpy as np

from motifind import geometry
from motifind.arrays import Array
from motifind.dense.copied import copied_odds
from motifind.dense.evidence import Evidence, measure
from motifind.dense.overlay import Overlay, painted
from motifind.features.panels import Window
from motifind.verification.copying import copy_log_odds
from motifind.verification.model import fitted

ROUNDS = 6  # of fitting the map and outlining, at most
MARGIN, GROWTH = 14, 0.5  # pixels, and a share of its side, by which an outline can grow in a round
STABLE = 0.9  # the overlap of two rounds' outlines that ends them
HOPELESS = -6.0  # log odds that end them too
LEAK, SURE = 1.0, 5.0  # an outline that loses so many log odds in a round, and is not this sure, has leaked out
SMALLEST = 250  # pixels of a copy: smaller things agree by chance
UNRATED = 10.0  # the strength of a map that dense matches did not propose: that of the weakest copies
NEAREST = 10.0  # pixels that a copy must have moved within one picture


@dataclass(frozen=True, eq=False)
class Comparison:
    """A part of one picture that agrees with a part of another, or of itself."""

    matrix: Array
    """Affine, from the first picture to the second."""
    ring: Array
    """In the first picture. It need not be convex."""
    evidence: Evidence
    log_odds: float
    """That one is a copy of the other's pixels, and not only alike."""

    @property
    def exact(self) -> bool:
        return self.log_odds >= fitted().threshold

    @property
    def other_ring(self) -> Array:
        """In the second picture."""
        return geometry.transform_points(self.matrix, self.ring)

    def placed(self, here: Window, there: Window) -> Self:
        """Where the two pictures are these windows of larger ones."""
        out, into = (geometry.scaling(1.0, np.array(window[:2])) for window in (here, there))
        return replace(self, matrix=into @ self.matrix @ geometry.inverse(out), ring=self.ring + here[:2])

    def reversed(self) -> Self:
        """From the second picture to the first."""
        return replace(self, matrix=geometry.inverse(self.matrix), ring=self.other_ring)


def examine(first: Array, second: Array, matrix: Array, polygon: Array, strength: float = UNRATED) -> Comparison | None:
    """Fit the map and the outline in turns, from a `polygon` of the first picture. None where nothing agrees.

    The pictures are 8-bit, RGB or grey. Within one picture, pass the same array twice.
    """
    if geometry.area(polygon) < 1 or not geometry.plausible(matrix, polygon):
        return None
    matrix = geometry.affine_near(matrix, geometry.centre(polygon))
    if geometry.magnification(matrix, geometry.ORIGIN) > 0.9:
        return _examine(first, second, matrix, polygon, strength)
    found = _examine(second, first, geometry.inverse(matrix), geometry.transform_points(matrix, polygon), strength)
    return found and found.reversed()


def _examine(first: Array, second: Array, matrix: Array, ring: Array, strength: float) -> Comparison | None:
    """In the frame of the smaller of the two, which has all the detail that they share."""
    blur = float(np.clip(math.sqrt(geometry.area(ring)) / 20, 1.2, 4))
    overlay, found = Overlay.fitted(first, second, matrix, ring, 3 * blur, blur), None
    for _ in range(ROUNDS):
        margin = MARGIN + GROWTH * math.sqrt(geometry.area(ring))
        if not (overlay := overlay and Overlay.fitted(first, second, overlay.matrix, ring, margin, 0.8)):
            break
        allowed = overlay.visible & _elsewhere(overlay) if first is second else overlay.visible
        before, ring = painted(ring, overlay.window), _outline((copied_odds(overlay) > 0) & allowed, overlay)
        if geometry.area(ring) < SMALLEST:
            break
        mask = painted(ring, overlay.window)
        evidence = measure(overlay, mask, strength, first is second)
        odds = copy_log_odds(evidence._asdict())
        if not found or odds > min(found.log_odds - LEAK, SURE):
            found = Comparison(overlay.matrix, ring, evidence, odds)
        if odds < HOPELESS or (mask & before).sum() > STABLE * (mask | before).sum():
            break
    return found


def _elsewhere(overlay: Overlay) -> Array:
    """The pixels that the map moves away. If it swaps two sides, as a mirror does, only those on the core's side."""
    x, y, width, height = overlay.window
    across, down = np.arange(x, x + width, dtype="f"), np.arange(y, y + height, dtype="f")[:, None]
    dx, dy = (a * across + (b * down + c) for a, b, c in (overlay.matrix - np.eye(3))[:2].tolist())
    moves: Array = dx * dx + dy * dy > NEAREST**2
    linear = overlay.matrix[:2, :2]
    if np.trace(linear) < 0.5 and np.abs(linear @ linear - np.eye(2)).max() < 0.2:
        moves &= dx * dx.take(overlay.core).mean() + dy * dy.take(overlay.core).mean() > 0
    return moves


def _outline(copied: Array, overlay: Overlay) -> Array:
    """The ring round that piece of a mask which holds most of the core."""
    count, labels = cv2.connectedComponents(copied, connectivity=4)
    held = np.bincount(labels.take(overlay.core), minlength=count)[1:]
    if not held.any():
        return geometry.NO_POLYGON
    piece = (labels == held.argmax() + 1).view(np.uint8)
    (contour,), _ = cv2.findContours(piece, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE, offset=overlay.window[:2])
    return np.asarray(cv2.approxPolyDP(contour, 0.7, closed=True)[:, 0], np.float32)
