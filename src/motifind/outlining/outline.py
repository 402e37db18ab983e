"""Growing an outline from a verified match to the pattern's true edge."""

import functools
import math
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from motifind import geometry
from motifind.arrays import Array
from motifind.execution.kernel import kernel
from motifind.features.encoding import QuantizedFeatures
from motifind.features.figures import Page
from motifind.matching.canvas import Canvas
from motifind.media.pyramid import Pyramid
from motifind.outlining.agreement import Agreement, agreement, belonging

SIDE = 120  # canvas pixels across the area searched: more places the edge better, at its square in time
RAYS, RADII = 96, 64
EDGE_REWARD = 8.0  # for each pixel of outline on an edge that all pictures have
LENGTH_COST = 3.0  # for each pixel of outline anywhere
JUMP_COST = 1.2  # for each pixel by which the outline steps in or out: higher gives fewer spikes, and blunter corners
STROKE_GAP = 3.5  # canvas pixels: a stroke this near is the outline's own edge
MIN_STROKE = 25  # canvas pixels
RARITY_CELL = 8
ALL_RARE = 0.8  # the mean rarity from which a picture has nothing like text in it
CONCAVE = 0.85  # of its hull, below which an outline's bays are more than noise
STRAIGHT = 0.6  # of a quadrilateral's perimeter that the outline must follow to be completed to it
SIDE_TOLERANCE = 1.3  # canvas pixels by which an outline may stray from a straight side
FILLED = 0.7, 1.2  # the least and the most of a quadrilateral's area that the outline may have
PRIOR = 0.03  # rare primitives assumed in each cell, so that one without any counts as rare
RARITY_RANGE = 0.25, 0.75  # mean rarities that count as wholly common, and as wholly rare
ELLIPSE = 1.3  # of the canvas's half sides: the rays then pass its corners, and sample a long pattern evenly
SPAN = 3  # contour points on each side that give a normal; and side tolerances beyond which a side cuts points off
SHARPEST = 0.4  # the sine of a quadrilateral's sharpest, or bluntest, corner


@dataclass(frozen=True, eq=False)
class AlignedView:
    """A picture that shows the pattern, with the map to it from the reference picture."""

    pixels: Pyramid
    primitives: QuantizedFeatures
    matrix: Array
    page: Page | None


def grow(views: Sequence[AlignedView], outline: Array, reach: float, final: bool = False, convex: bool = True) -> Array:
    """The outline within which pictures agree, sought up to `reach` times as far out as `outline`.

    The first view is the reference, in whose pixels both outlines are. One alone is judged by its colours.
    A `final` outline that has four straight sides becomes that quadrilateral. One that need not be `convex` keeps any
    deep bays.
    """
    edge = geometry.border(views[0].pixels.size)
    margin = (reach - 1) * np.sqrt(geometry.area(outline)) / 2
    searched = geometry.hull(np.vstack([geometry.grown(outline, reach), geometry.padded(outline, margin)]))
    canvas, found = _compare(views, geometry.intersection(searched, edge), outline)
    contour = _best_contour(found, canvas.of(outline))
    if not convex and geometry.area(contour) < CONCAVE * geometry.area(geometry.hull(contour)):
        return geometry.transform_points(canvas.matrix, cv2.approxPolyDP(contour, SIDE_TOLERANCE, True)[:, 0])
    quad = _quadrilateral(contour) if final else None
    corners = geometry.hull(contour if quad is None else quad)
    corners = np.vstack([corners, _strokes_beyond(found.strokes, corners)])
    return geometry.intersection(geometry.hull(geometry.transform_points(canvas.matrix, corners)), edge)


def _strokes_beyond(strokes: Array, outline: Array) -> Array:
    """The pixels of the sizeable strokes that lie outside an outline, such as the ring of a stamp."""
    outside = cv2.fillConvexPoly(strokes.copy(), np.rint(geometry.padded(outline, STROKE_GAP)).astype(np.int32), 0)
    if not outside.any():
        return geometry.NO_POLYGON
    _, labels, facts, _ = cv2.connectedComponentsWithStats(outside)
    return np.argwhere((facts[:, cv2.CC_STAT_AREA] >= MIN_STROKE).take(np.asarray(labels, int)) & (labels > 0))[:, ::-1]


def _quadrilateral(contour: Array) -> Array | None:
    """The four straight sides that most of a contour follows: hidden corners are restored, and spurs cut off."""
    normals = (np.roll(contour, SPAN, 0) - np.roll(contour, -SPAN, 0)) @ [[0, 1], [-1, 0]]
    lengths = np.minimum(np.linalg.norm(normals, axis=1) / (2 * SPAN), SPAN)
    normals /= np.linalg.norm(normals, axis=1, keepdims=True) + 1e-9
    free, middle, sides = np.ones(len(contour), bool), contour.mean(0), []
    depths = normals @ contour.T - (normals * contour).sum(1)[:, None]
    near = np.abs(depths) < SIDE_TOLERANCE
    cut_off = np.minimum((depths > SPAN * SIDE_TOLERANCE) @ lengths, (depths < -SPAN * SIDE_TOLERANCE) @ lengths)
    for _ in range(4):
        on = near[np.argmax(near @ (lengths * free) - cut_off)] & free
        if on.sum() < 4:
            return None
        for _ in range(2):
            dx, dy, x, y = cv2.fitLine(contour[on], cv2.DIST_L2, 0, 0.01, 0.01).ravel()
            on = on | (free & (np.abs((contour - (x, y)) @ (dy, -dx)) < SIDE_TOLERANCE))
        side = np.array([dy, -dx, dx * y - dy * x])
        sides.append(side * np.sign(side @ (*middle, 1)))
        free &= ~on
    lines = np.array(sorted(sides, key=lambda side: np.arctan2(side[1], side[0])))
    corners = np.cross(lines, np.roll(lines, -1, 0))
    if corners[:, 2].min() < SHARPEST or lengths @ ~free < STRAIGHT * lengths.sum():
        return None
    quad: Array = corners[:, :2] / corners[:, 2:]
    fills = FILLED[0] < geometry.area(contour) / max(geometry.area(quad), 1) < FILLED[1]
    return quad if fills and len(geometry.hull(quad)) == 4 else None


def _compare(views: Sequence[AlignedView], searched: Array, known: Array) -> tuple[Canvas, Agreement]:
    canvas = Canvas.around(searched, [view.matrix for view in views], SIDE, 3)
    patches, mask = [canvas.warp(view.pixels, view.matrix) for view in views], canvas.mask(known)
    if len(patches) == 1:
        return canvas, belonging(*patches[0], mask)
    return canvas, agreement(patches, [_rarity(canvas, view) for view in views], mask)


def _rarity(canvas: Canvas, view: AlignedView) -> Array:
    """How rare a view's primitives are round each pixel of the canvas; 1 where it has none."""
    if view.primitives.rarity.sum() >= ALL_RARE * 255 * len(view.primitives):
        return np.ones(canvas.size[::-1], np.float32)
    coarse = np.maximum(np.divide(canvas.size, RARITY_CELL).astype(int), 1)
    cells = geometry.transform_points(np.linalg.inv(view.matrix @ canvas.matrix), view.primitives.xy) // RARITY_CELL
    shown = ((cells >= 0) & (cells < coarse)).all(1)
    flat = (cells[shown] @ (1, coarse[0])).astype(int)
    rare, count = (
        cv2.GaussianBlur(np.bincount(flat, weights, coarse.prod()).reshape(coarse[::-1]).astype(np.float32), (5, 5), 1)
        for weights in (view.primitives.rarity[shown] / 255, None)
    )
    return cv2.resize(np.interp((rare + PRIOR) / (count + PRIOR), RARITY_RANGE, (0, 1)).astype(np.float32), canvas.size)


def _best_contour(found: Agreement, outline: Array) -> Array:
    """The closed curve round the outline's centre that best trades evidence inside and edges under it against jumps."""
    middle, size = geometry.centre(outline), np.array(found.evidence.shape[::-1])
    half = np.maximum(middle, size - middle) * ELLIPSE
    points = cv2.transform(_unit_rays(), geometry.scaling(half, middle)[:2])
    evidence = cv2.remap(found.evidence, points, None, cv2.INTER_LINEAR, borderValue=-1)
    edges = cv2.remap(found.edges, points, None, cv2.INTER_LINEAR)
    pixel = math.sqrt(half.prod()) / RADII
    arcs = np.arange(1, RADII + 1, dtype=np.float32) * (pixel * 2 * math.pi / RAYS)
    rings = evidence * (arcs * pixel)
    gains = rings.cumsum(1) - rings / 2 + (EDGE_REWARD * edges - LENGTH_COST) * arcs
    radii = np.empty(RAYS, np.int64)
    _trace(gains, JUMP_COST * pixel, np.zeros(RADII, np.float32), np.empty((2 * RAYS, RADII), np.int64), radii)
    contour: Array = points[np.arange(RAYS), radii]
    return contour


@functools.cache
def _unit_rays() -> Array:
    """(RAYS, RADII, 2) points that fill the unit circle."""
    turns, radii = np.arange(RAYS)[:, None] * (2 * np.pi / RAYS), np.arange(1, RADII + 1) / RADII
    return np.stack([np.cos(turns) * radii, np.sin(turns) * radii], 2, dtype=np.float32)


@kernel
def _trace(gains: Array, jump_cost: float, best: Array, origin: Array, radii: Array) -> None:
    """Viterbi over the rays. It goes round twice and keeps the middle turn, so that the curve closes."""
    rays, count = gains.shape
    for step in range(2 * rays):
        came = origin[step]
        for r in range(count):
            came[r] = r
        for r in range(1, count):
            if best[r - 1] - jump_cost > best[r]:
                best[r], came[r] = best[r - 1] - jump_cost, came[r - 1]
        for r in range(count - 2, -1, -1):
            if best[r + 1] - jump_cost > best[r]:
                best[r], came[r] = best[r + 1] - jump_cost, came[r + 1]
        for r in range(count):
            best[r] += gains[step % rays, r]
    at = 0
    for r in range(count):
        at = r if best[r] > best[at] else at
    for step in range(2 * rays - 1, rays // 2 - 1, -1):
        radii[step % rays] = at
        at = origin[step, at]
