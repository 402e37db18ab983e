"""Page layout: whether a picture is a page, and which of its ink is running text."""

import functools
import math
from dataclasses import dataclass, replace
from typing import Self

import cv2
import numpy as np

from motifind import geometry
from motifind.arrays import Array
from motifind.features.lines import Lines
from motifind.media.pages import GLANCE, GRAIN, INK, is_page

GROUND_REACH = 21  # glances: more sees past larger patches of ink, and follows shadows and stains less well
BARE_SHARE = 0.45  # the least of a page that is bare ground
BAR_SHARE = 0.7  # of a row or column: one that has a colour of its own for longer is a bar, and is its own ground
CLEAN = 0.08, 0.6  # a page has less than this contrast on this share of its area, which a textured photograph has not
FEWEST_LETTERS, LETTER_SHARE = 40, 0.1  # in long lines, that make a picture a page; and their share of its ink
LONG_LINE = 7  # components
ALIKE_SHARE = 0.6  # components of which more have one size are icons or tiles, not letters
ICON, FEWEST_ICONS = 28, 40  # pixels across, and so many such things on bare ground make a sheet of them
SHEET_GROUND = 0.25  # the least of such a sheet that has the very shade of its ground
USUAL_LETTERS = 130  # side by side, fill a page: the scale of one that has no text
WORD = 2.2, 2.6  # a component that is this much wider than tall, and under so many heights, is a word run together
NEAR, AMID = 2.0, 10  # what has so many letters within so many heights of its edge lies amid text
DISPLAY = 2.0  # heights of the usual letter: a taller line is lettering, which may be a heading or a logo


@dataclass(frozen=True, eq=False)
class Layout:
    """A page's connected components of ink, and which of them are letters of running text."""

    contrast: Array
    """From 0 for the ground to 255."""
    labels: Array
    """Each pixel's component; 0 for the ground."""
    boxes: Array
    """(n, 4): each component's left, top, width and height."""
    areas: Array
    lines: Lines
    """Those that run as most of the text does."""
    is_letter: Array
    height: float
    """Of the usual letter."""
    runs_down: bool
    """Whether the page lies on its side."""

    @classmethod
    def of(cls, pixels: Array) -> Self | None:
        """None for a picture that is no page: a scan, a document, a screenshot or a sheet of icons."""
        if (contrast := _contrast(pixels)) is None and (contrast := _contrast_of_sheet(pixels)) is None:
            return None
        _, labels, stats, _ = cv2.connectedComponentsWithStats((contrast > 255 * INK).view(np.uint8))
        boxes, areas = stats[:, :4].astype(np.int64), stats[:, 4] * (np.arange(len(stats)) > 0)
        across, down = (Lines.of(labels, boxes, way) for way in (False, True))
        runs_down = bool(np.sqrt(areas) @ np.log(down.count) > np.sqrt(areas) @ np.log(across.count) * 1.5)
        lines, others = (down, across) if runs_down else (across, down)
        lined, long = lines.height > 0, (lines.height > 0) & (lines.count >= LONG_LINE)
        if _is_text(boxes[long], areas[long], areas.sum()):
            height = float(np.quantile(lines.height[lined], 0.5, weights=np.sqrt(areas[lined]), method="inverted_cdf"))
            crosswise = (others.height > 0) & (others.height < DISPLAY * height) & (others.count >= LONG_LINE - 2)
            is_letter = (lined & (lines.height < DISPLAY * height)) | crosswise
            along, tall = boxes[:, [3, 2] if runs_down else [2, 3]].T
            is_letter |= (along > WORD[0] * tall) & (tall < WORD[1] * height) & (tall > 0.8 * height)
        elif _is_sheet(boxes[1:]):  # its rows are no lettering
            height, is_letter, lines = ICON / 6, np.zeros_like(lined), replace(lines, height=0 * lines.height)
        elif is_page(pixels):
            height, is_letter = math.sqrt(contrast.size) / USUAL_LETTERS, np.zeros_like(lined)
        else:
            return None
        return cls(contrast, labels, boxes, areas, lines, is_letter, height, runs_down)

    def is_amid_text(self, polygon: Array) -> bool:
        """Whether letters lie close round a convex polygon."""
        letters, around = self.boxes[self.is_letter, :2] + self.height / 2, geometry.padded(polygon, NEAR * self.height)
        return bool((geometry.inside(around, letters) > geometry.inside(polygon, letters)).sum() >= AMID)


def _contrast(pixels: Array) -> Array | None:
    """How far each pixel is from its ground, in shade or in saturation, from 0 to 255. None if too little is bare."""
    glance, grey = np.ascontiguousarray(pixels[::GLANCE, ::GLANCE]), cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)
    shades = cv2.cvtColor(glance, cv2.COLOR_RGB2GRAY)
    coarse = cv2.medianBlur(shades, GROUND_REACH)
    if min(shades.shape) < GLANCE or (cv2.absdiff(shades, coarse) < 1.5 * GRAIN).mean() < BARE_SHARE:
        return None
    ground = _ground(grey, coarse)
    contrast = cv2.divide(cv2.absdiff(grey, ground), cv2.max(ground, 255 - ground), scale=255)
    if (contrast[::GLANCE, ::GLANCE] < 255 * CLEAN[0]).mean() <= CLEAN[1]:
        return None
    if (tints := _saturation(glance)).max() > 255 * INK:  # a logo may be just as dark as a dark theme's ground
        saturation = _saturation(pixels)
        colour = cv2.subtract(saturation, _ground(saturation, cv2.medianBlur(tints, GROUND_REACH)))
        contrast = cv2.max(contrast, cv2.threshold(colour, 255 * INK, 0, cv2.THRESH_TOZERO)[1])
    return contrast


def _contrast_of_sheet(pixels: Array) -> Array | None:
    """The same for icons so close that their ground shows only as the commonest shade. None for other pictures."""
    counts = np.bincount(cv2.cvtColor(np.ascontiguousarray(pixels[::GLANCE, ::GLANCE]), cv2.COLOR_RGB2GRAY).ravel())
    if np.convolve(counts, np.ones(5)).max() < SHEET_GROUND * counts.sum():
        return None
    grey, shade = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY), int(counts.argmax())
    contrast = cv2.convertScaleAbs(cv2.absdiff(grey, np.full_like(grey, shade)), alpha=255 / max(shade, 255 - shade))
    return (
        contrast if _is_sheet(cv2.connectedComponentsWithStats((contrast > 255 * INK).view(np.uint8))[2][1:]) else None
    )


def _is_sheet(boxes: Array) -> bool:
    """Whether many components are large enough for icons, and most of those have one size."""
    sides = boxes[boxes[:, 2:4].min(1) >= ICON, 2:4]
    return len(sides) >= FEWEST_ICONS and _are_alike(sides)


def _are_alike(sides: Array) -> bool:
    usual = np.median(sides, 0)
    return bool((np.abs(sides - usual) < 0.08 * usual).all(1).mean() >= ALIKE_SHARE)


def _saturation(pixels: Array) -> Array:
    planes = cv2.split(pixels)
    return cv2.subtract(functools.reduce(cv2.max, planes), functools.reduce(cv2.min, planes))


def _ground(whole: Array, coarse: Array) -> Array:
    """What lies under the ink of a plane: its `coarse` median, or the shade of a bar."""
    ground = cv2.resize(coarse, whole.shape[::-1])
    for plane, under in ((whole, ground), (whole.T, ground.T)):
        sample = plane[:, :: 4 * GLANCE].astype(np.int16)
        shades = np.sort(sample, 1)[:, sample.shape[1] // 2, None]
        apart = (np.abs(sample - shades) < GRAIN) & (np.abs(under[:, :: 4 * GLANCE] - shades) > 3 * GRAIN)
        bars = apart.mean(1) > BAR_SHARE
        under[bars] = shades[bars]
    return ground


def _is_text(boxes: Array, areas: Array, ink: int) -> bool:
    """Whether the components that stand in lines are many, varied, and a fair share of all `ink`."""
    return len(boxes) >= FEWEST_LETTERS and bool(areas.sum() >= LETTER_SHARE * ink) and not _are_alike(boxes[:, 2:])
