"""Telling a large page from a photograph at a glance, since a page is analysed at a larger size."""

import cv2
import numpy as np

from motifind.arrays import Array

SMALLEST_PAGE = 600_000  # pixels: in fewer, letters run together, and the picture is more likely a logo
GLANCE = 8  # every so many pixels tell the paper's shade
DARKEST_PAPER, GRAIN = 140, 12  # grey levels
PAPER_SHARE = 0.55  # the least of a page that is bare
INK = 0.25  # the darkness from which a pixel is inked: lower sees fainter marks, and runs letters together
THIN_SHARE = 0.5  # the least of a page's ink that is strokes. The rest may be figures


def is_page(pixels: Array) -> bool:
    """Whether an RGB picture is mostly bare, light paper, with thin strokes on it."""
    if pixels.shape[0] * pixels.shape[1] < SMALLEST_PAGE:
        return False
    glance = cv2.cvtColor(np.ascontiguousarray(pixels[::GLANCE, ::GLANCE]), cv2.COLOR_RGB2GRAY)
    shade = np.median(glance)
    if shade < DARKEST_PAPER or (np.abs(glance - shade) < GRAIN).mean() < PAPER_SHARE:
        return False
    ink = (cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY) < (1 - INK) * shade).view(np.uint8)
    solid = cv2.morphologyEx(ink, cv2.MORPH_OPEN, np.ones((7, 7), np.uint8))
    return cv2.countNonZero(solid) < (1 - THIN_SHARE) * cv2.countNonZero(ink)
