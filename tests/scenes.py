"""Small pictures with known contents, for the tests to build their inputs from."""

import functools

import cv2
import numpy as np
from PIL import Image
from skimage import data


def clutter(seed, size=(480, 360)):
    """An RGB picture of overlapping shapes. Different seeds share nothing."""
    rng = np.random.default_rng(seed)
    canvas = np.full((size[1], size[0], 3), 128, np.uint8)
    for radius in np.sort(4 / rng.uniform(0.04, 1, size[0] * size[1] // 400))[::-1]:
        corners = rng.uniform(0, size) + rng.normal(0, radius, (5, 2))
        colour = rng.uniform(30, 220) + rng.normal(0, 30, 3)
        cv2.fillPoly(canvas, [cv2.convexHull(corners.astype(np.int32))], colour.tolist(), cv2.LINE_AA)
    return cv2.GaussianBlur(canvas, (0, 0), 0.7)


@functools.cache
def photo(name, width=130):
    """One of scikit-image's photographs (astronaut, chelsea, coffee, camera), as RGB of this width."""
    pixels = np.asarray(Image.fromarray(getattr(data, name)()).convert("RGB"))
    return cv2.resize(pixels, (width, width * pixels.shape[0] // pixels.shape[1]), interpolation=cv2.INTER_AREA)


def paste(canvas, layer, centre, degrees=0, zoom=1, opacity=1):
    """Draw an RGB or RGBA layer into `canvas`, and return its four corners."""
    height, width = layer.shape[:2]
    matrix = cv2.getRotationMatrix2D(((width - 1) / 2, (height - 1) / 2), degrees, zoom)
    matrix[:, 2] += np.subtract(centre, (width / 2, height / 2))
    rgba = np.asarray(Image.fromarray(np.ascontiguousarray(layer)).convert("RGBA"), np.float32)
    alpha = rgba[..., 3:] / 255 * opacity
    warped = cv2.warpAffine(np.dstack([rgba[..., :3] * alpha, alpha]), matrix, canvas.shape[1::-1])
    canvas[:] = np.rint(canvas * (1 - warped[..., 3:]) + warped[..., :3])
    corners = np.array([[0, 0], [width, 0], [width, height], [0, height]]) - 0.5
    return corners @ matrix[:, :2].T + matrix[:, 2] + 0.5


def iou(first, second):
    """Of two convex polygons."""
    a, b = (cv2.convexHull(np.array(polygon, np.float32)) for polygon in (first, second))
    shared = cv2.intersectConvexConvex(a, b)[0]
    return shared / (cv2.contourArea(a) + cv2.contourArea(b) - shared)


def save(pixels, path, **options):
    """Write a picture, making its folder, and return the path."""
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(pixels).save(path, **options)
    return path
