"""Laying a picture of an object over a template: a homography from SIFT matches, then a smooth optical flow."""

import math
from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

from motifind import geometry
from motifind.arrays import Array
from motifind.features.primitives import Primitives
from motifind.features.sift import Sift
from motifind.irregularity.elsewhere import squared_distances
from motifind.irregularity.surface import blurred, log_brightness

MATCHED_PIXELS = 400_000  # a larger picture is reduced to find the map
PRIMITIVES = 1200
RATIO = 0.85  # Lowe's test
FEWEST_INLIERS = 10
TOLERANCE = 3.0  # pixels of the reduced template
AGREEMENT = 0.5  # the correlation of fine detail from which two pictures show one object: unrelated ones stay near 0
IN_VIEW = 0.8  # the share of the template's detail that a picture must show
STIFFNESS = (
    1 / 16
)  # a sigma, as a share of the side: less follows tighter bends, and may pull a shifted part into place


@dataclass(frozen=True, eq=False)
class Sketch:
    """What alignment needs of a picture."""

    detail: Array
    """Its reduced brightness in bytes, with the light taken out."""
    primitives: Primitives
    size: tuple[int, int]
    """Of the picture itself."""

    @classmethod
    def of(cls, rgb: Array) -> Self:
        reduced = within(rgb, MATCHED_PIXELS)
        plane = log_brightness(reduced)
        detail = np.clip(128 + 128 * (plane - cv2.blur(plane, (25, 25))), 0, 255).astype(np.uint8)
        return cls(detail, Sift(max_zoom=1.0)(reduced, PRIMITIVES), (rgb.shape[1], rgb.shape[0]))

    @property
    def enlargement(self) -> Array:
        """The homography from `detail` to the picture."""
        return _stretch(self.detail.shape[::-1], self.size)


@dataclass(frozen=True, eq=False)
class Alignment:
    """From the template's pixels to a picture's."""

    homography: Array
    flow: Array
    """What is added to a place in the template first; in its pixels, on a coarser grid."""
    size: tuple[int, int]
    """Of the template."""

    def laid_over(self, rgb: Array) -> tuple[Array, Array]:
        """The picture in the template's frame, and where that frame lies within the picture."""
        places: Array = cv2.resize(self.flow, self.size)
        places[..., 0] += np.arange(self.size[0], dtype=np.float32)
        places[..., 1] += np.arange(self.size[1], dtype=np.float32)[:, None]
        places = cv2.perspectiveTransform(places, self.homography)
        if (zoom := geometry.magnification(self.homography, np.divide(self.size, 2))) > 1.3:
            rgb = blurred(rgb, 0.4 * math.sqrt(zoom**2 - 1))
        seen = cv2.inRange(places, (0.0, 0.0), (rgb.shape[1] - 1.0, rgb.shape[0] - 1.0)) > 0
        return cv2.remap(rgb, places, None, cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE), seen

    def brought_back(self, grid: Array, shape: tuple[int, int], size: tuple[int, ...]) -> Array:
        """A map of the template, as a map of `shape` over a picture of `size`."""
        matrix = _stretch(size, shape[::-1]) @ self.homography @ _stretch(grid.shape[::-1], self.size)
        return cv2.warpPerspective(grid, matrix, shape[::-1])


def within(rgb: Array, pixels: int) -> Array:
    """Reduced to about this many pixels, if it has more."""
    zoom = min(math.sqrt(pixels / rgb[..., 0].size), 1)
    return cv2.resize(rgb, [math.ceil(side * zoom) for side in rgb.shape[1::-1]], interpolation=cv2.INTER_AREA)


def aligned(template: Sketch, picture: Sketch) -> Alignment | None:
    """None unless the picture shows the template's object, and nearly all of it."""
    size = template.detail.shape[::-1]
    for way in _matched, _shifted:
        if (matrix := way(template, picture)) is None or not geometry.plausible(matrix, geometry.border(size)):
            continue
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        laid = cv2.warpPerspective(picture.detail, matrix, size, flags=flags, borderValue=128)
        seen = cv2.warpPerspective(np.ones_like(picture.detail), matrix, size, flags=flags) > 0
        ours, theirs = (blurred(detail - np.float32(128), 1.5) for detail in (template.detail, laid))
        shown = np.square(ours[seen]).sum()
        agrees = (ours * theirs).sum() > AGREEMENT * math.sqrt(shown * np.square(theirs).sum())
        if agrees and shown >= IN_VIEW * np.square(ours).sum():
            flow = _smooth_flow(template.detail, laid, abs(ours * theirs) * seen) * template.enlargement.diagonal()[:2]
            homography = picture.enlargement @ matrix @ geometry.inverse(template.enlargement)
            return Alignment(homography, flow.astype(np.float32), template.size)
    return None


def _stretch(size: tuple[int, ...], to: tuple[int, ...]) -> Array:
    zoom = np.divide(to, size)
    return geometry.scaling(zoom, (zoom - 1) / 2)


def _shifted(template: Sketch, picture: Sketch) -> Array:
    """By phase correlation, for a thing in a fixture that is too plain or too repetitive for distinct matches."""
    size = template.detail.shape[::-1]
    ours, theirs = (cv2.resize(sketch.detail, size) - np.float32(128) for sketch in (template, picture))
    shift = cv2.phaseCorrelate(ours, theirs)[0]
    return np.asarray(_stretch(size, picture.detail.shape[::-1]) @ geometry.scaling(1.0, np.array(shift)))


def _matched(template: Sketch, picture: Sketch) -> Array | None:
    """The homography between the reduced pictures, by RANSAC."""
    ours, theirs = template.primitives, picture.primitives
    if min(len(ours), len(theirs)) < FEWEST_INLIERS:
        return None
    squares = squared_distances(ours.descriptors, theirs.descriptors)
    nearest, least = squares.argmin(1), squares.min(1)
    squares[np.arange(len(ours)), nearest] = np.inf
    distinct = least < RATIO**2 * squares.min(1)
    if distinct.sum() < FEWEST_INLIERS:
        return None
    matrix, inliers = cv2.findHomography(ours.xy[distinct], theirs.xy[nearest[distinct]], cv2.RANSAC, TOLERANCE)
    return matrix if matrix is not None and inliers.sum() >= FEWEST_INLIERS else None


def _smooth_flow(template: Array, laid: Array, weights: Array) -> Array:
    """What the homography leaves, as on a bent label, by dense inverse search (Kroeger et al., 2016)."""
    search = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_ULTRAFAST)
    search.setFinestScale(1)
    flow = search.calc(template, laid, None)  # type: ignore[call-overload]
    weights = (np.sqrt(weights) / (1 + np.square(flow / TOLERANCE).sum(2)) ** 2)[..., None]  # long ones are mistakes
    grid = [math.ceil(side / 8) for side in template.shape[::-1]]
    sums = cv2.resize(np.dstack([flow * weights, weights]), grid, interpolation=cv2.INTER_AREA)
    sums = blurred(sums, STIFFNESS * math.sqrt(math.prod(grid)))
    return np.asarray(sums[..., :2] / (sums[..., 2:] + 0.01 * sums[..., 2].mean()))
