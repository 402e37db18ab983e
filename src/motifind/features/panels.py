"""The panels of a figure: photographs, blots and gels that stand on white paper, without the lettering round them."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

from motifind import geometry
from motifind.arrays import Array

GLANCE = 8  # every so many pixels tell whether there is paper
PAPER, PAPER_SHARE = 252, 0.25  # the grey level from which a pixel is bare paper, and the least of a sheet that is
STROKE = 7  # pixels: ink that is thinner is lettering or a line
GAP = 31, 11  # pixels across and down over which bands on a white ground are one panel
FULL = 0.93  # of its box, that a panel with a ground of its own fills
FRAME = 3  # pixels along a panel's edge, which may be a frame or a blend with the paper
SMALLEST = 14, 32  # a panel's shorter and longer side
TONAL = 0.1  # the least of a panel that changes gently from pixel to pixel, as flat fills do not
GENTLE = 24  # grey levels within three pixels
THUMBNAIL = 30_000  # pixels: more finds smaller parts of a panel in another, and takes more time and space
CORNER = 4.0  # grey levels a pixel, in every direction
CORNERS = 0.05, 0.25  # the most of a smooth picture, and of a smooth panel, that is corners: more costs time
BLANK = 1.0  # grey levels
SIGNATURE = 16, 8  # pixels
GREY = 3  # the most that the channels of a grey picture differ, on average

Window = tuple[int, int, int, int]
"""Left, top, width and height."""


@dataclass(frozen=True, eq=False)
class Panel:
    """A smooth panel, small enough for an index to keep."""

    window: Window
    thumbnail: Array
    """Grey."""

    @classmethod
    def of(cls, pixels: Array, window: Window) -> Self:
        zoom = min(math.sqrt(THUMBNAIL / (window[2] * window[3])), 1)
        size = [max(round(side * zoom), 1) for side in window[2:]]
        return cls(window, cv2.resize(grey_of(cut(pixels, window)), size, interpolation=cv2.INTER_AREA))

    @property
    def corners(self) -> float:
        """The share of it that varies steeply in every direction, as the places of keypoints do."""
        weakest = cv2.cornerMinEigenVal(cv2.GaussianBlur(self.thumbnail.astype(np.float32), (0, 0), 1), 5)
        # OpenCV's gradient is twice the slope.
        return float((weakest > (2 * CORNER) ** 2).mean())

    @property
    def is_blank(self) -> bool:
        """Whether it shows nothing but grain."""
        return bool(cv2.blur(self.thumbnail.astype(np.float32), (9, 9)).std() < BLANK)

    @property
    def signature(self) -> Array:
        """A unit vector that mirroring and contrast leave as it is, and a slight crop nearly: its coarse spectrum."""
        small = cv2.resize(self.thumbnail.astype(np.float32), SIGNATURE, interpolation=cv2.INTER_AREA)
        spectrum = np.sqrt(np.abs(cv2.dct(small - small.mean()))).ravel()
        return np.asarray(spectrum / (np.linalg.norm(spectrum) + 1e-6))

    @property
    def enlarging(self) -> Array:
        """The map from the thumbnail to the window's own pixels."""
        zoom = np.divide(self.window[2:], self.thumbnail.shape[::-1])
        return geometry.scaling(zoom, (zoom - 1) / 2)


def grey_of(pixels: Array) -> Array:
    """Of an RGB or grey picture."""
    return cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY) if pixels.ndim == 3 else pixels


def cut(pixels: Array, window: Window) -> Array:
    """A window's pixels."""
    x, y, width, height = window
    return pixels[y : y + height, x : x + width]


def whole(pixels: Array) -> Window:
    """The window that is all of a picture."""
    return 0, 0, pixels.shape[1], pixels.shape[0]


def panel_windows(pixels: Array) -> list[Window]:
    """Windows that do not overlap, and hold all that has continuous tones. Without paper, that is the whole picture."""
    if (grey_of(np.ascontiguousarray(pixels[::GLANCE, ::GLANCE])) >= PAPER).mean() < PAPER_SHARE:
        return [whole(pixels)]
    grey = grey_of(pixels)
    solid = cv2.morphologyEx((grey < PAPER).view(np.uint8), cv2.MORPH_OPEN, np.ones((STROKE, STROKE), np.uint8))
    boxes, loose = list[Sequence[int]](), np.zeros_like(solid)
    for contour in cv2.findContours(solid, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
        x, y, width, height = box = cv2.boundingRect(contour)
        if _is_large(box) and cv2.contourArea(contour) > FULL * (width - 1) * (height - 1):
            boxes.append((x + FRAME, y + FRAME, width - 2 * FRAME, height - 2 * FRAME))
        elif max(width, height) >= SMALLEST[0] and _is_tonal(cut(grey, (x, y, width, height))):
            cv2.rectangle(loose, box, 1, cv2.FILLED)
    if loose.any():
        loose = cv2.dilate(loose, np.ones(GAP[::-1], np.uint8))
        boxes += [cv2.boundingRect(c) for c in cv2.findContours(loose, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]]
    return [box for box in _disjoint(boxes) if _is_large(box) and _is_tonal(cut(grey, box))]


def smooth_panels(pixels: Array) -> list[Panel]:
    """Those that keypoints cannot match. A picture without paper is one only if it is grey, as a blot is."""
    windows, glance = panel_windows(pixels), np.atleast_3d(pixels[:: 4 * GLANCE, :: 4 * GLANCE])
    on_paper = windows != [whole(pixels)]
    if not on_paper and (np.ptp(glance, axis=2).mean() > GREY or not _is_large(windows[0])):
        return []
    panels, most = [Panel.of(pixels, window) for window in windows], CORNERS[on_paper]
    return [panel for panel in panels if panel.corners < most and _is_tonal(panel.thumbnail) and not panel.is_blank]


def panel_columns(panels: Sequence[Panel]) -> dict[str, Array]:
    """For an index. A picture without panels has no such columns."""
    shapes = np.array([(*panel.window, *panel.thumbnail.shape) for panel in panels], np.uint16).reshape(-1, 6)
    greys = np.concatenate([np.empty(0, np.uint8), *(panel.thumbnail.ravel() for panel in panels)])
    return {"panels/shapes": shapes, "thumbnails/grey": greys} if panels else {}


def stored_panels(columns: Mapping[str, Array]) -> list[Panel]:
    """The reverse of `panel_columns`."""
    panels, start = [], 0
    for x, y, width, height, rows, across in columns["panels/shapes"].tolist() if "panels/shapes" in columns else ():
        grey = columns["thumbnails/grey"][start : (start := start + rows * across)]
        panels.append(Panel((x, y, width, height), grey.reshape(rows, across)))
    return panels


def _is_large(box: Sequence[int]) -> bool:
    return min(box[2:]) >= SMALLEST[0] and max(box[2:]) >= SMALLEST[1]


def _is_tonal(grey: Array) -> bool:
    span = cv2.morphologyEx(grey, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
    return bool(((span > 0) & (span < GENTLE)).mean() > TONAL)


def _disjoint(boxes: Sequence[Sequence[int]]) -> list[Window]:
    """Boxes that overlap become the box round both."""
    kept, waiting = list[Window](), list(boxes)
    while waiting:
        x, y, width, height = waiting.pop()
        met = [b for b in kept if b[0] < x + width and x < b[0] + b[2] and b[1] < y + height and y < b[1] + b[3]]
        if met:
            kept.remove(other := met[0])
            left, top = min(x, other[0]), min(y, other[1])
            right, bottom = max(x + width, other[0] + other[2]), max(y + height, other[1] + other[3])
            waiting.append((left, top, right - left, bottom - top))
        else:
            kept.append((x, y, width, height))
    return kept
