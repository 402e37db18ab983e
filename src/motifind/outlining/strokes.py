"""The outline of a see-through mark, of which nothing agrees between instances but its strokes."""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from motifind import geometry
from motifind.arrays import Array
from motifind.matching.canvas import Canvas
from motifind.matching.strokes import detail
from motifind.outlining.outline import AlignedView

SIDE, REACH = 200, 2.4  # canvas pixels across the area searched, and its size over the known outline's
SIGNIFICANT = 3.4, 2.6  # times the variance that chance leaves in the mean detail: of a stroke, and where one runs on
MANY = 9  # instances, from which it is followed so far
GAP = 0.1  # of the known outline's size: strokes this near to the mark belong to it
SMALLEST = 24  # canvas pixels of a stroke
HALO = 1.0  # canvas pixels by which a stroke's detail reaches beyond it


def stroke_outline(views: Sequence[AlignedView], outline: Array) -> Array:
    """The box round the strokes that hang together with those in `outline`, upright in the average instance."""
    margin = (REACH - 1) / 2 * math.sqrt(geometry.area(outline))
    canvas = Canvas.around(geometry.padded(outline, margin), [np.eye(3)], SIDE, 0)
    warped = [canvas.warp(view.pixels, view.matrix) for view in views]
    details = np.array([detail(pixels)[0] * reached for pixels, reached in warped], np.float32)
    power, chance = (cv2.blur(own, (3, 3)) for own in (details.sum(0) ** 2, np.square(details).sum(0)))
    sure, faint = (
        (power > min(times, (1 + len(views)) / 2) * chance + len(views)).view(np.uint8) for times in SIGNIFICANT
    )
    _, labels, stats, _ = cv2.connectedComponentsWithStats(sure)
    sure &= (stats[:, cv2.CC_STAT_AREA] >= SMALLEST).take(labels)
    labels = cv2.connectedComponents(faint)[1]
    strokes = faint & np.isin(labels, labels[sure > 0]) if len(views) >= MANY else sure
    gap = round(GAP * math.sqrt(geometry.area(outline)) / canvas.pitch) | 1
    zones = cv2.connectedComponents(cv2.dilate(strokes, np.ones((gap, gap), np.uint8)))[1] * strokes
    own = np.isin(zones, zones[canvas.mask(geometry.grown(outline, 0.8)) > 0]) & (strokes > 0)
    points = geometry.transform_points(canvas.matrix, np.argwhere(own)[:, ::-1])
    if geometry.area(geometry.hull(points)) < geometry.area(outline) / 3:
        points = outline
    middle, sides, degrees = cv2.minAreaRect(np.asarray(_box(geometry.hull(points), views), np.float32))
    return geometry.hull(cv2.boxPoints((middle, [max(side - 2 * HALO * canvas.pitch, 1) for side in sides], degrees)))


def _box(polygon: Array, views: Sequence[AlignedView]) -> Array:
    """The smallest box; or, for a round mark that any box fits about as well, the one that is upright on average."""
    (a, b), (c, d) = np.array([geometry.jacobian(view.matrix, polygon[0]) for view in views]).transpose(1, 2, 0)
    turn = np.exp(1j * np.angle(np.exp(1j * np.angle(a + d + 1j * (c - b))).mean()))
    upright = (polygon @ (1, 1j)) * turn
    box = (
        geometry.rectangle(upright.real.min(), upright.imag.min(), upright.real.max(), upright.imag.max()) @ (1, 1j)
    ) / turn
    boxes = np.c_[box.real, box.imag], geometry.frame(polygon)
    return boxes[geometry.area(boxes[0]) > 1.15 * geometry.area(boxes[1])]
