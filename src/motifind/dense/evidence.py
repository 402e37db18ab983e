"""The measurements that tell a copy of pixels from a look-alike.

Two windows of one house agree along their edges. A copy agrees in the grain between the edges too, down to what
compression leaves, and stops agreeing all at once, where it was cut out.
"""

import math
from typing import NamedTuple

import cv2
import numpy as np

from motifind import geometry
from motifind.arrays import Array, median
from motifind.dense.copied import ROUNDING, bands
from motifind.dense.overlay import Overlay

RIM = 7  # pixels outside the outline that are compared with its inside
STEEPEST, AT_EDGE = 4.0, 2.5  # the most that a rim counts; and what it counts where a picture's edge hides it
SHARP = 40, 0.6  # a drawn edge spans this many grey levels within three pixels, and this share of all that are near
BARE = 0.04  # of the contrast nearby: the most that the ground of a drawing varies


class Evidence(NamedTuple):
    """An agreement is the logarithm of the detail that two parts have, over what is left when one is subtracted."""

    log_strength: float
    """Of the dense matches that proposed the map."""
    log_area: float
    fine: float
    """The mean agreement in the finest band."""
    middle: float
    quiet_fine: float
    """The same where there is least detail: in the grain, between the edges."""
    quiet_middle: float
    corners: float
    """The agreement of detail that varies in every direction. Any two straight edges agree."""
    fine_residual: float
    middle_residual: float
    coarse_residual: float
    uneven: float
    """The worst tenth of the coarse residual over its median, as a logarithm. Look-alikes differ in spots."""
    rim_middle: float
    """How many times larger the residual is just outside, as a logarithm."""
    rim_coarse: float
    retouch: float
    shifted: float
    """1 if the map neither turns nor scales."""
    zoom: float
    stretch: float
    overlap: float
    """The share that lies on its own counterpart, as a row of windows does."""
    hinged: float
    """1 if it reaches the axis or the centre that the map keeps in place, as half of a symmetric thing does."""
    drawn: float
    """The share of the detail that is sharp edges on bare ground: lettering, rules and charts."""
    midtones: float
    """How far pixels lie between the darkest and the lightest near them. Ink on any ground has few."""
    bare: float
    """The share that has no detail at all."""
    amount: float
    """The logarithm of the agreement in all, without what is drawn."""


def measure(overlay: Overlay, mask: Array, strength: float, alone: bool) -> Evidence:
    """Over the pixels of `mask`, which must have some. `alone` says that both parts are of one picture."""
    inner = cv2.erode(mask, np.ones((3, 3), np.uint8))
    inside = np.flatnonzero(inner if inner.any() else mask)
    near, far = (cv2.dilate(mask, np.ones((2 * reach + 1,) * 2, np.uint8)) for reach in (1, RIM))
    outside = np.flatnonzero((far - near) & overlay.visible)
    own, other = bands(overlay.first[0]), bands(overlay.second[0])
    floors = ROUNDING[0], ROUNDING[2], ROUNDING[1]
    missed = [cv2.blur((a - b) ** 2, (5, 5)) + floor for a, b, floor in zip(own, other, floors, strict=True)]
    detail = [cv2.blur(own[n] ** 2 + other[n] ** 2, (5, 5)).take(inside) + floors[n] for n in range(2)]
    fine, middle = (np.log(detail[n] / missed[n].take(inside)) for n in range(2))
    quiet = detail[1] <= median(detail[1])
    weakest = cv2.cornerMinEigenVal(own[2], 7).take(inside)
    corners = np.log1p(np.maximum(weakest, 0) / missed[1].take(inside))
    levels = [math.log(median(plane.take(inside))) for plane in missed]
    rims = [min(math.log(median(missed[n].take(outside))) - levels[n], STEEPEST) if len(outside) else 0 for n in (1, 2)]
    enclosed = min(len(outside) / (RIM * 3 * math.sqrt(len(inside))), 1)
    drawn, midtones = _drawn(overlay.first[0]), _midtones(overlay.first[0], inside)
    undrawn = 1 - cv2.dilate(drawn, np.ones((7, 7), np.uint8)).take(inside)
    larger, smaller = np.linalg.svd(overlay.matrix[:2, :2], compute_uv=False)
    rim_middle, rim_coarse = (enclosed * rim + (1 - enclosed) * AT_EDGE for rim in rims)
    overlap, hinged = _nearness(overlay, mask, inside) if alone else (0.0, 0.0)
    return Evidence(
        log_strength=math.log1p(strength),
        log_area=math.log(len(inside)),
        fine=float(fine.mean()),
        middle=float(middle.mean()),
        quiet_fine=float(fine[quiet].mean()),
        quiet_middle=float(middle[quiet].mean()),
        corners=float(corners.mean()),
        fine_residual=levels[0],
        middle_residual=levels[1],
        coarse_residual=levels[2],
        uneven=math.log(np.sort(missed[2].take(inside))[len(inside) * 9 // 10]) - levels[2],
        rim_middle=rim_middle,
        rim_coarse=rim_coarse,
        retouch=math.log1p(overlay.retouch),
        shifted=math.exp(-float(np.abs(overlay.matrix[:2, :2] - np.eye(2)).max()) / 0.02),
        zoom=abs(math.log(larger * smaller)) / 2,
        stretch=math.log1p(100 * math.log(larger / smaller)),
        overlap=overlap,
        hinged=hinged,
        drawn=float(detail[1] @ drawn.take(inside) / detail[1].sum()),
        midtones=midtones,
        bare=float((detail[1] < 3 * floors[1]).mean()),
        amount=math.log1p(float(np.maximum(np.minimum(middle, corners) - 1, 0) @ undrawn)),
    )


def _nearness(overlay: Overlay, mask: Array, inside: Array) -> tuple[float, float]:
    """`overlap` and `hinged`."""
    points = np.stack(np.divmod(inside[:: len(inside) // 200 + 1], mask.shape[1])[::-1], 1) + overlay.window[:2]
    there = geometry.transform_points(overlay.matrix, points)
    least = float(np.hypot(*(there - points).T).min())
    x, y = np.rint(there - overlay.window[:2]).astype(int).T
    seen = (x >= 0) & (x < mask.shape[1]) & (y >= 0) & (y < len(mask))
    return float(mask[y[seen], x[seen]].sum() / len(points)), min(math.exp(2 - least / RIM), 1)


def _midtones(grey: Array, inside: Array) -> float:
    low, high = (change(grey, np.ones((7, 7), np.uint8)).take(inside) for change in (cv2.erode, cv2.dilate))
    between, weight = (grey.take(inside) - low) / (high - low + 1e-3), np.minimum(high - low, SHARP[0]) + 1e-3
    return float((np.abs(between - 0.5) < 0.3) @ weight / weight.sum())


def _drawn(grey: Array) -> Array:
    """1 near an edge that is as sharp as can be, and has bare ground beside it."""
    narrow, wide = (cv2.morphologyEx(grey, cv2.MORPH_GRADIENT, np.ones((side, side), np.uint8)) for side in (3, 11))
    sharp = ((narrow > SHARP[0]) & (narrow > SHARP[1] * wide)).astype(np.float32)
    bare = (narrow <= BARE * wide).astype(np.float32)
    ground: Array = np.clip(cv2.blur(bare, (15, 15)) * 6 - 0.5, 0, 1)
    return ground * cv2.dilate(sharp, np.ones((9, 9), np.uint8))
