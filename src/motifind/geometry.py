"""Points, convex polygons and the projective maps between pictures. A polygon is an (n, 2) array."""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from motifind.arrays import Array
from motifind.execution.kernel import kernel

NO_POLYGON = np.empty((0, 2), np.float32)
SAME_PLACE = 0.3  # of the smaller outline: two that overlap by more are one instance
ORIGIN = np.zeros(2)
_COMPASS = np.stack([np.cos(np.arange(8) * np.pi / 4), np.sin(np.arange(8) * np.pi / 4)], 1)
Size = tuple[float, float]
"""Width and height."""


def transform_points(matrix: Array, points: Array) -> Array:
    """`points` under a 3 x 3 homography."""
    if not len(points):
        return np.empty((0, 2))
    return np.asarray(cv2.perspectiveTransform(np.asarray(points, float)[None], matrix)[0])


def scaling(zoom: float | Array, shift: float | Array = 0.0) -> Array:
    """The homography `point * zoom + shift`."""
    matrix = np.zeros((3, 3))
    matrix.ravel()[:5:4], matrix[:2, 2], matrix[2, 2] = zoom, shift, 1
    return matrix


def inverse(matrix: Array) -> Array:
    """The homography that leads back; all zeros for one that collapses the plane."""
    return cv2.invert(np.asarray(matrix, float))[1]


def _derivatives(matrix: Array, point: Array) -> tuple[float, float, float, float]:
    (a, b, c), (d, e, f), (g, h, i) = matrix.tolist()
    x, y = point.tolist()
    w = (g * x + h * y + i) or 1e-12
    u, v = (a * x + b * y + c) / w, (d * x + e * y + f) / w
    return (a - u * g) / w, (b - u * h) / w, (d - v * g) / w, (e - v * h) / w


def jacobian(matrix: Array, point: Array) -> Array:
    """The 2 x 2 linear map that a homography makes near `point`."""
    return np.reshape(_derivatives(matrix, point), (2, 2))


def magnification(matrix: Array, point: Array) -> float:
    """How many times longer things near `point` become."""
    a, b, c, d = _derivatives(matrix, point)
    return math.sqrt(abs(a * d - b * c))


def flips(matrix: Array, point: Array) -> bool:
    """Whether a homography mirrors things near `point`."""
    a, b, c, d = _derivatives(matrix, point)
    return a * d < b * c


def rectangle(x0: float, y0: float, x1: float, y1: float) -> Array:
    """The corners, clockwise from the top left."""
    return np.array([[x0, y0], [x1, y0], [x1, y1], [x0, y1]], np.float32)


def box_round(points: Array) -> Array:
    """The upright rectangle that holds some points."""
    return rectangle(*points.min(0), *points.max(0))


def border(size: Size) -> Array:
    """The outer edge of a picture whose pixel centres are at whole numbers."""
    return rectangle(-0.5, -0.5, size[0] - 0.5, size[1] - 0.5)


def hull(points: Array) -> Array:
    """The convex hull."""
    return cv2.convexHull(np.ascontiguousarray(points, np.float32)).reshape(-1, 2) if len(points) else NO_POLYGON


def area(polygon: Array) -> float:
    """In square pixels."""
    return cv2.contourArea(np.ascontiguousarray(polygon, np.float32)) if len(polygon) > 2 else 0.0


def centre(polygon: Array) -> Array:
    """The centre of mass, or the mean of the corners for a polygon without area."""
    m = cv2.moments(np.ascontiguousarray(polygon, np.float32)[:, None])
    return np.array((m["m10"] / m["m00"], m["m01"] / m["m00"]) if m["m00"] > 1e-6 else polygon.mean(0))


def grown(polygon: Array, factor: float) -> Array:
    """The polygon enlarged about its centre."""
    middle = centre(polygon)
    result: Array = middle + (polygon - middle) * factor
    return result


def padded(points: Array, margin: float) -> Array:
    """A convex polygon that keeps about `margin` away from every one of `points`."""
    return hull((hull(points)[:, None] + margin * _COMPASS).reshape(-1, 2))


def inside(polygon: Array, points: Array) -> Array:
    """Which of `points` lie in a convex polygon."""
    held = np.zeros(len(points), bool)
    _mark_inside(_wound(polygon), np.ascontiguousarray(points.T, np.float32), held)
    return held


def intersection(first: Array, second: Array) -> Array:
    """What two convex polygons share (Sutherland and Hodgman)."""
    corners = np.empty((2, len(first) + len(second), 2))
    corners[0, : len(first)] = first
    shared = corners[0, : _clip(_wound(second), len(first), corners[0], corners[1])]
    return shared if area(shared) else NO_POLYGON


def _wound(polygon: Array) -> Array:
    """The corners, in the order that has the inside at a positive `_depth`. None for a polygon without area."""
    signed = cv2.contourArea(np.asarray(polygon, np.float32), oriented=True) if len(polygon) > 2 else 0
    return np.ascontiguousarray(polygon[:: 1 if signed > 0 else -1] if signed else NO_POLYGON, float)


def _depth(polygon: Array, side: int, x: float, y: float) -> float:
    """How far a point lies within the side that ends at corner `side`, times that side's length."""
    x0, y0, x1, y1 = polygon[side - 1, 0], polygon[side - 1, 1], polygon[side, 0], polygon[side, 1]
    depth: float = (x1 - x0) * (y - y0) - (y1 - y0) * (x - x0)
    return depth


@kernel
def _mark_inside(polygon: Array, points: Array, held: Array) -> None:
    for side in range(len(polygon)):
        for n in range(len(held)):
            held[n] = (held[n] | (side == 0)) & (_depth(polygon, side, points[0, n], points[1, n]) >= 0)


@kernel
def _clip(polygon: Array, count: int, corners: Array, kept: Array) -> int:
    """Cut the first `count` of `corners` along each side of `polygon`. Returns how many corners are left."""
    for side in range(len(polygon)):
        left = 0
        for n in range(count):
            here, ahead = corners[n], corners[(n + 1) % count]
            depth, following = _depth(polygon, side, here[0], here[1]), _depth(polygon, side, ahead[0], ahead[1])
            for share, wanted in ((0.0, depth >= 0), (depth / (depth - following), depth * following < 0)):
                if wanted and left < len(kept):
                    for axis in range(2):
                        kept[left, axis] = here[axis] + share * (ahead[axis] - here[axis])
                    left += 1
        count = left
        for n in range(count):
            corners[n, 0], corners[n, 1] = kept[n, 0], kept[n, 1]
    return count if len(polygon) else 0


def covered(polygon: Array, by: Array) -> float:
    """The share of a convex polygon that lies inside another."""
    return min(area(intersection(polygon, by)) / max(area(polygon), 1e-9), 1)


def overlap(first: Array, second: Array) -> float:
    """The share of the smaller of two convex polygons that they have in common."""
    return covered(*sorted((first, second), key=area))


def near(polygon: Array, others: Sequence[Array]) -> Sequence[Array]:
    """Those of many polygons with as many corners each whose boxes meet that of `polygon`; or all, if they are few."""
    if len(others) < 4 or len({len(other) for other in others}) > 1:
        return others
    stacked = np.array(others)
    return list(stacked[((stacked.max(1) > polygon.min(0)) & (stacked.min(1) < polygon.max(0))).all(1)])


def is_free(polygon: Array, taken: Sequence[Array]) -> bool:
    """Whether a polygon keeps clear of the places `taken`."""
    return all(overlap(polygon, place) < SAME_PLACE for place in near(polygon, taken))


def meeting(polygons: Sequence[Array], areas: Sequence[float]) -> list[list[int]]:
    """The numbers of the smaller and of the larger of each two polygons whose boxes meet."""
    order = np.array([n for n in np.argsort(areas, kind="stable") if areas[n] > 0], int)
    low, high = (np.array([bound(polygons[n], 0) for n in order]).reshape(-1, 2) for bound in (np.min, np.max))
    pairs: list[list[int]] = order[
        np.argwhere(np.triu(((high > low[:, None]) & (low < high[:, None])).all(2), 1))
    ].tolist()
    return pairs


def iou(first: Array, second: Array) -> float:
    """Intersection over union, of two convex polygons."""
    shared = area(intersection(first, second))
    return shared / max(area(first) + area(second) - shared, 1e-9)


def frame(polygon: Array) -> Array:
    """The smallest rectangle, turned any way, that holds a polygon."""
    return np.asarray(cv2.boxPoints(cv2.minAreaRect(np.asarray(polygon, np.float32))))


def fit_homography(first: Array, second: Array) -> Array:
    """By linear least squares, about the first pair of points. OpenCV's fit iterates, and takes three times as long."""
    own, theirs = np.subtract(first, first[0], dtype=float), np.subtract(second, second[0], dtype=float)
    rows = np.zeros((len(own), 2, 8))
    rows[:, 0, :2] = rows[:, 1, 3:5] = own
    rows[:, 0, 2] = rows[:, 1, 5] = 1
    rows[:, :, 6:] = -theirs[:, :, None] * own[:, None]
    system = rows.reshape(-1, 8)
    normal = system.T @ system
    damped = normal + np.diag(1e-10 * normal.diagonal() + 1e-6)  # so that points in a line give an answer too
    centred = np.append(np.linalg.solve(damped, system.T @ theirs.ravel()), 1).reshape(3, 3)
    return np.asarray(scaling(1, second[0]) @ centred @ scaling(1, -first[0]))


def plausible(matrix: Array, polygon: Array, max_stretch: float = 4.0) -> bool:
    """Whether a homography could be a view of `polygon`: it neither folds, collapses nor sends it to infinity."""
    (g, h, i), (xs, ys) = matrix[2].tolist(), polygon.T.tolist()
    depths = [g * x + h * y + i for x, y in zip(xs, ys, strict=True)]
    if not depths or not min(depths) * max(depths) > 0 or not 1 / 3 < min(depths) / max(depths) < 3:
        return False
    a, b, c, d = _derivatives(matrix, np.array([sum(xs) / len(xs), sum(ys) / len(ys)]))
    return a * a + b * b + c * c + d * d < (max_stretch + 1 / max_stretch) * abs(a * d - b * c)


def affine_near(matrix: Array, point: Array) -> Array:
    """The affine map that agrees with a homography at `point`."""
    if not (matrix[2, 0] or matrix[2, 1]):
        return np.asarray(matrix / matrix[2, 2])
    affine = np.eye(3)
    affine[:2, :2] = jacobian(matrix, point)
    affine[:2, 2] = transform_points(matrix, point[None])[0] - affine[:2, :2] @ point
    return affine
