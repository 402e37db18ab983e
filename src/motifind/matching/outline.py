"""Growing an outline from a verified match to the pattern's true edge."""

from collections.abc import Sequence

import cv2
import numpy as np

from motifind import geometry
from motifind.arrays import Array
from motifind.execution.kernel import kernel
from motifind.matching.agreement import Agreement, agreement
from motifind.matching.canvas import Canvas, Pyramid

SIDE = 120  # canvas pixels across the area searched: more places the edge better, at its square in time
RAYS, RADII = 96, 64
EDGE_REWARD = 2.0  # for each pixel of outline on an edge that all pictures have
JUMP_COST = 1.2  # for each pixel by which the outline steps in or out: higher gives fewer spikes, and blunter corners
SAME_PICTURE = 0.85  # the share of all texture that agrees between copies of a whole picture
STRAIGHT = 0.72  # of a quadrilateral's perimeter that the outline must follow to be completed to it


def grow(pictures: Sequence[tuple[Pyramid, Array]], outline: Array, reach: float) -> Array:
    """The convex outline within which pictures agree, sought up to `reach` times as far out as `outline`.

    Each picture comes with the map to it from the first, in whose pixels both outlines are.
    """
    edge = geometry.border(pictures[0][0].size)
    margin = (reach - 1) * np.sqrt(geometry.area(outline)) / 2
    searched = geometry.hull(np.vstack([geometry.grown(outline, reach), geometry.padded(outline, margin)]))
    canvas, found = _compare(pictures, geometry.intersection(searched, edge), outline)
    contour = geometry.moved(canvas.matrix, _best_contour(found, canvas.of(outline)))
    return geometry.intersection(geometry.hull(contour), edge)


def common_frame(pictures: Sequence[tuple[Pyramid, Array]]) -> Array | None:
    """All that two pictures have in view, if one is a copy of the other, or of most of it."""
    (first, _), (second, matrix) = pictures
    back = np.linalg.inv(matrix)
    if not geometry.plausible(back, geometry.border(second.size)):
        return None
    frames = geometry.border(first.size), geometry.moved(back, geometry.border(second.size))
    shared = geometry.intersection(*frames)
    if geometry.area(shared) < 0.8 * min(map(geometry.area, frames)):
        return None
    return shared if _compare(pictures, shared, shared)[1].sameness > SAME_PICTURE else None


def completed(outline: Array) -> Array:
    """The quadrilateral whose sides the outline follows, with blunt or hidden corners restored; else the outline."""
    if len(outline) <= 4:
        return outline
    quad = cv2.approxPolyN(np.asarray(outline, np.float32)[:, None], 4, ensure_convex=True).reshape(-1, 2)
    if len(quad) != 4 or geometry.area(quad) > 1.3 * geometry.area(outline):
        return outline
    along = np.linspace(0, 1, 12, endpoint=False)[:, None, None] + 1 / 24
    points = (quad * (1 - along) + np.roll(quad, 1, 0) * along).reshape(-1, 2)
    near = geometry.padded(outline, 0.03 * np.sqrt(geometry.area(outline)))
    return quad if geometry.inside(near, points).mean() >= STRAIGHT else outline


def _compare(pictures: Sequence[tuple[Pyramid, Array]], searched: Array, known: Array) -> tuple[Canvas, Agreement]:
    canvas = Canvas.around(searched, [matrix for _, matrix in pictures], SIDE, 3)
    return canvas, agreement([canvas.warp(*picture) for picture in pictures], canvas.mask(known))


def _best_contour(found: Agreement, outline: Array) -> Array:
    """The closed curve round the outline's centre that best trades evidence inside and edges under it against jumps."""
    middle, size = geometry.centre(outline), np.array(found.evidence.shape[::-1])
    turns = np.arange(RAYS) * (2 * np.pi / RAYS)
    # The rays fill an ellipse that passes through the canvas's corners, so a long pattern is sampled evenly.
    half = np.maximum(middle, size - middle) * 1.3
    steps = np.stack([np.cos(turns), np.sin(turns)], 1) * half / RADII
    points = (middle + steps[:, None] * np.arange(1, RADII + 1)[:, None]).astype(np.float32)
    evidence = cv2.remap(found.evidence, points, None, cv2.INTER_LINEAR, borderValue=-1)
    edges = cv2.remap(found.edges, points, None, cv2.INTER_LINEAR)
    pixel = np.sqrt(half.prod()) / RADII
    arcs = np.arange(1, RADII + 1) * pixel * 2 * np.pi / RAYS
    inside = np.cumsum(evidence * arcs * pixel, 1) - evidence * arcs * pixel / 2
    gains = (inside + (EDGE_REWARD * edges - LENGTH_COST) * arcs).astype(np.float32)
    radii = np.empty(RAYS, np.int64)
    _trace(gains, JUMP_COST * pixel, np.zeros(RADII, np.float32), np.empty((2 * RAYS, RADII), np.int64), radii)
    contour: Array = points[np.arange(RAYS), radii]
    return contour
LENGTH_COST=1.0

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
