"""Points, convex polygons and the projective maps between pictures. A polygon is an (n, 2) array."""

import cv2
import numpy as np

from motifind.arrays import Array

NO_POLYGON = np.empty((0, 2), np.float32)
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


def jacobian(matrix: Array, point: Array) -> Array:
    """The 2 x 2 linear map that a homography makes near `point`."""
    x, y, w = matrix[:, :2] @ point + matrix[:, 2]
    result: Array = (matrix[:2, :2] - np.outer((x / w, y / w), matrix[2, :2])) / w
    return result


def magnification(matrix: Array, point: Array) -> float:
    """How many times longer things near `point` become."""
    return float(np.sqrt(abs(np.linalg.det(jacobian(matrix, point)))))


def flips(matrix: Array, point: Array) -> bool:
    """Whether a homography mirrors things near `point`."""
    return bool(np.linalg.det(jacobian(matrix, point)) < 0)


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
    turns = np.arange(8) * np.pi / 4
    return hull((hull(points)[:, None] + margin * np.c_[np.cos(turns), np.sin(turns)]).reshape(-1, 2))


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
    depth = polygon @ matrix[2, :2] + matrix[2, 2]
    if not np.isfinite(matrix).all() or depth.min() * depth.max() <= 0 or np.abs(depth).max() > 3 * np.abs(depth).min():
        return False
    longer, shorter = np.linalg.svd(jacobian(matrix, polygon.mean(0)), compute_uv=False)
    return bool(longer < max_stretch * shorter)


def affine_near(matrix: Array, point: Array) -> Array:
    """The affine map that agrees with a homography at `point`."""
    affine = np.eye(3)
    affine[:2, :2] = jacobian(matrix, point)
    affine[:2, 2] = moved(matrix, point[None])[0] - affine[:2, :2] @ point
    return affine
