"""Points, convex polygons and the projective maps between pictures. A polygon is an (n, 2) array."""

import math

import cv2
import numpy as np

from motifind.arrays import Array

NO_POLYGON = np.empty((0, 2), np.float32)
_COMPASS = np.stack([np.cos(np.arange(8) * np.pi / 4), np.sin(np.arange(8) * np.pi / 4)], 1)
Size = tuple[float, float]
"""Width and height."""


def moved(matrix: Array, points: Array) -> Array:
    """`points` under a 3 x 3 homography."""
    projected = points @ matrix[:, :2].T + matrix[:, 2]
    result: Array = projected[:, :2] / projected[:, 2:]
    return result


def scaling(zoom: float | Array, shift: float | Array = 0.0) -> Array:
    """The homography `point * zoom + shift`."""
    matrix = np.eye(3)
    matrix[[0, 1], [0, 1]], matrix[:2, 2] = zoom, shift
    return matrix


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
    return np.asarray(np.divide((m["m10"], m["m01"]), m["m00"]) if m["m00"] > 1e-6 else polygon.mean(0))


def grown(polygon: Array, factor: float) -> Array:
    """The polygon enlarged about its centre."""
    middle = centre(polygon)
    result: Array = middle + (polygon - middle) * factor
    return result


def padded(points: Array, margin: float) -> Array:
    """A convex polygon that keeps about `margin` away from every one of `points`."""
    return hull((hull(points)[:, None] + margin * _COMPASS).reshape(-1, 2))


def _sides(polygon: Array) -> Array:
    """A convex polygon's sides as rows (a, b, c), with a x + b y + c >= 0 inside."""
    corners = np.asarray(polygon, float)
    along = np.concatenate([corners[1:], corners[:1]]) - corners
    offsets = along[:, 1] * corners[:, 0] - along[:, 0] * corners[:, 1]
    sides: Array = np.stack([-along[:, 1], along[:, 0], offsets], 1) * np.sign(offsets.sum())
    return sides


def inside(polygon: Array, points: Array) -> Array:
    """Which of `points` lie in a convex polygon."""
    if area(polygon) == 0:
        return np.zeros(len(points), bool)
    sides = _sides(polygon)
    return np.asarray((sides[:, :2] @ points.T + sides[:, 2:]).min(0) >= 0)


def intersection(first: Array, second: Array) -> Array:
    """What two convex polygons share (Sutherland and Hodgman). Quickest when `second` has the fewer sides."""
    if area(first) == 0 or area(second) == 0:
        return NO_POLYGON
    corners, sides = np.asarray(first, float), _sides(second)
    depths = sides[:, :2] @ corners.T + sides[:, 2:]
    if depths.min() >= 0:
        return corners
    if (depths.max(1) <= 0).any():
        return NO_POLYGON
    for side in sides[depths.min(1) < 0]:
        depth = corners @ side[:2] + side[2]
        following = np.arange(1, len(corners) + 1) % max(len(corners), 1)
        crosses = (depth < 0) != (depth[following] < 0)
        share = depth / np.where(crosses, depth - depth[following], 1)
        cuts = corners + share[:, None] * (corners[following] - corners)
        corners = np.stack([corners, cuts], 1)[np.stack([depth >= 0, crosses], 1)]
    return corners


def covered(polygon: Array, by: Array) -> float:
    """The share of a convex polygon that lies inside another."""
    if not len(polygon) or not len(by) or (polygon.min(0) > by.max(0)).any() or (polygon.max(0) < by.min(0)).any():
        return 0.0
    shared = cv2.intersectConvexConvex(np.asarray(polygon, np.float32), np.asarray(by, np.float32))[0]
    return float(np.clip(shared / max(area(polygon), 1e-9), 0, 1))


def overlap(first: Array, second: Array) -> float:
    """The share of the smaller of two convex polygons that they have in common."""
    return covered(*sorted((first, second), key=area))


def plausible(matrix: Array, polygon: Array, max_stretch: float = 4.0) -> bool:
    """Whether a homography could be a view of `polygon`: it neither folds, collapses nor sends it to infinity."""
    depths = (polygon @ matrix[2, :2] + matrix[2, 2]).tolist()
    if not depths or not min(depths) * max(depths) > 0 or not 1 / 3 < min(depths) / max(depths) < 3:
        return False
    a, b, c, d = _derivatives(matrix, polygon.sum(0) / len(polygon))
    return a * a + b * b + c * c + d * d < (max_stretch + 1 / max_stretch) * abs(a * d - b * c)


def affine_near(matrix: Array, point: Array) -> Array:
    """The affine map that agrees with a homography at `point`."""
    affine = np.eye(3)
    affine[:2, :2] = jacobian(matrix, point)
    affine[:2, 2] = moved(matrix, point[None])[0] - affine[:2, :2] @ point
    return affine
