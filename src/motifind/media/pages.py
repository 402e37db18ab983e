"""Telling a page from a photograph, and on a page the lines of text from the marks: stamps, logos and signatures."""

import math
from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

from motifind.arrays import Array

SMALLEST_PAGE = 600_000  # pixels: in fewer, letters run together, and the picture is more likely a logo
GLANCE = 8  # every so many pixels tell the paper's shade
PAPER_REACH = 21  # glances: more sees past larger patches of ink, and follows shadows and stains less well
DARKEST_PAPER, GRAIN = 140, 12  # grey levels
PAPER_SHARE = 0.55  # the least of a page that is bare
INK = 0.25  # the darkness from which a pixel is inked: lower sees fainter marks, and runs letters together
FAINTEST = 0.15  # the darkness of the palest mark: lower takes the print on the back of the sheet for one
PALE = 0.65  # of the text's darkness
THIN_SHARE = 0.5  # the least of a page's ink that is strokes. The rest may be figures
SLOPES = np.linspace(-0.06, 0.06, 61)  # of the lines of a crooked scan
SIDEWAYS = 1.5  # times better that blots must line up down the page than across, as those of a table may

# Lengths from here on are in heights of the page's usual letter.
USUAL_LETTERS = 130  # side by side, fill a page: the scale of one that has no text
TALLEST = 2.3  # a letter, or letters that have run together
LINE_REACH, LINE_INK = 14, 5.0  # within this reach, letters of so much width in all share a line
TWINS = 5  # a blot of the size and weight of so many in lines is a letter too, as in a table
TYPE_SHARE = 0.25  # of the blots round a point in running text. The rest are rare letters, or have run together
FEWEST_LETTERS = 40
RULE = 16  # a straight line this long belongs to a table or a form
SPREAD = 4  # the side of the square in which foreign ink is measured
DENSE, SPARSE = 0.07, 0.02  # its share at a mark's heart and edge: lower finds fainter marks, and more that are none
LARGEST_MARK = 0.06  # of the page. A larger one needs no closer look
MOST_MARKS = 12  # for each 2 megapixels, which bounds the time that a page takes

Window = tuple[slice, slice]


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


@dataclass(frozen=True, eq=False)
class Layout:
    """A page's connected blots of ink, and which of them stand in lines of text."""

    darkness: Array
    """0 for paper to 255 for black."""
    labels: Array
    """Each pixel's blot; 0 for paper."""
    boxes: Array
    """(n, 4): each blot's left, top, width and height."""
    is_letter: Array
    is_type: Array
    """Whether a blot has many twins in the lines, as the letters of running text have."""
    height: float
    """Of the usual letter."""
    slope: float
    """Of the lines."""

    @classmethod
    def of(cls, pixels: Array) -> Self:
        """Of a page whose lines run across."""
        grey = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)
        paper = cv2.medianBlur(np.ascontiguousarray(grey[::GLANCE, ::GLANCE]), PAPER_REACH)
        darkness = 255 - cv2.divide(grey, cv2.resize(paper, grey.shape[::-1]), scale=255)
        _, labels, stats, _ = cv2.connectedComponentsWithStats((darkness > 255 * INK).view(np.uint8))
        boxes, height = stats[:, :4].astype(np.int64), math.sqrt(grey.size) / USUAL_LETTERS
        sized = (boxes[:, 3] > 3) & (boxes[:, 3] < 4 * height)
        usual = float(np.median(boxes[sized, 3])) if sized.sum() >= FEWEST_LETTERS else height
        slope = _slope(boxes[sized])[0]
        is_letter = _in_lines(boxes, usual, slope)
        shapes = np.unique(boxes[:, 2:] @ (2**32, 2**16) + stats[:, 4] // math.ceil(usual / 3), return_inverse=True)[1]
        if is_letter.sum() < FEWEST_LETTERS:
            is_letter[:], usual = False, height
        is_type = np.bincount(shapes, is_letter)[shapes] >= TWINS
        return cls(darkness, labels, boxes, is_letter | is_type, is_type, usual, slope)

    @property
    def runs_down(self) -> bool:
        """Whether the page lies on its side, so that this layout is wrong, and that of its transpose is right."""
        boxes = self.boxes[self.boxes[:, 2:].min(1) > 3]
        return len(boxes) >= FEWEST_LETTERS and _slope(boxes[:, [1, 0, 3, 2]])[1] > SIDEWAYS * _slope(boxes)[1]

    def in_text(self, points: Array) -> Array:
        """Which points lie in running text. Lettering that has a style of its own, as a logo's has, is none."""
        step = max(round(self.height), 1)
        cells = np.zeros((2, *np.floor_divide(self.labels.shape, step) + 1), np.float32)
        x, y = ((self.boxes[1:, :2] + self.boxes[1:, 2:] // 2) // step).T
        np.add.at(cells, (self.is_type[1:].astype(int), y, x), self.boxes[1:, 2:].prod(1))
        other, typed = (cv2.blur(plane, (2 * SPREAD + 1,) * 2) for plane in cells)
        x, y = np.clip(points // step, 0, np.subtract(typed.shape[::-1], 1)).astype(int).T
        return np.asarray((typed > TYPE_SHARE * (other + typed) + 1e-3)[y, x])

    def _pale(self) -> Array:
        """255 on ink that is far paler than the text, and not merely the edge of something darker."""
        sample = self.darkness[::GLANCE, ::GLANCE][self.is_letter[self.labels[::GLANCE, ::GLANCE]]]
        text = np.percentile(sample, 90) if len(sample) else 255
        pale = (self.darkness > 255 * FAINTEST) & (cv2.dilate(self.darkness, np.ones((5, 5), np.uint8)) < PALE * text)
        return np.asarray(pale.view(np.uint8) * np.uint8(255))

    def marks(self) -> list[Window]:
        """The places where ink that is no text gathers, those with most first."""
        foreign = ~self.is_letter & (self.boxes[:, 2:].max(1) > self.height / 2)
        foreign[0] = False
        ink, step = (255 * foreign).astype(np.uint8).take(self.labels) | self._pale(), max(round(self.height / 3), 1)
        coarse = cv2.resize(ink, None, fx=1 / step, fy=1 / step, interpolation=cv2.INTER_AREA)
        rule, inked = np.ones((1, round(RULE * self.height / step) | 1), np.uint8), (coarse > 0).view(np.uint8)
        rules = [cv2.morphologyEx(inked, cv2.MORPH_OPEN, line) for line in (rule, rule.T)]
        coarse[np.any(rules, 0)] = 0
        side = round(SPREAD * self.height / step) | 1
        density = cv2.blur(coarse, (side, side))
        count, zones, stats, _ = cv2.connectedComponentsWithStats((density > 255 * SPARSE).view(np.uint8))
        hearts = np.bincount(zones[density > 255 * DENSE], minlength=count)
        hearts[stats[:, 2] * stats[:, 3] > LARGEST_MARK * zones.size] = 0
        best = np.argsort(-hearts, kind="stable")[: min(np.count_nonzero(hearts), MOST_MARKS * -(-ink.size // 2**21))]
        return [np.s_[y : y + height, x : x + width] for x, y, width, height in (step * stats[best, :4]).tolist()]


def _slope(boxes: Array) -> tuple[float, float]:
    """The slope along which the blots' bottoms crowd into the fewest rows, and how much more than by chance."""
    x, top, _, height = boxes.T
    rows = (top + height - SLOPES[:, None] * x + SLOPES[-1] * x.max(initial=0)).astype(int)
    pairs = [np.square(np.bincount(row)).sum() - len(row) for row in rows]
    spread = np.std(top) if len(top) else 0
    return float(SLOPES[np.argmax(pairs)]), float(max(pairs) * spread / max(len(top), 1) ** 2)


def _in_lines(boxes: Array, usual: float, slope: float) -> Array:
    """Which blots are no taller than letters, and have their tops or their bottoms level with enough others."""
    x, top, width, height = boxes.T
    sized, reach = height < TALLEST * usual, LINE_REACH * usual
    level, row = np.zeros(len(boxes), bool), x.max() + width.max() + 2 * reach
    for edge in (top, top + height):
        places = np.rint(edge - slope * x) * row + x + width / 2
        order = np.argsort(places)
        before = np.append(0, np.cumsum((np.minimum(width, 2 * usual) * sized)[order]))
        near = places + row * np.array([[-1], [0], [1]])
        left, right = (before[np.searchsorted(places[order], near + offset)] for offset in (-reach, reach))
        level |= (right - left).sum(0) >= LINE_INK * usual
    return np.asarray(sized & level)
