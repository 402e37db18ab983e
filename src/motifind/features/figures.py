"""The figures of a page, such as logos, stamps and woodcuts: ink that belongs together, and is no text or rule."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

from motifind import geometry
from motifind.arrays import Array
from motifind.features.layout import DISPLAY, Layout
from motifind.media.pages import GLANCE, GRAIN

FAINTEST = 0.15  # the contrast of the palest figure, on clean paper
SHOW_THROUGH = 3.0  # times the contrast that a fifth of the paper has: the same where the back of the sheet shows
PALE = 0.65  # of the text's contrast
SPAN = 0.5  # of its width and its height, that the largest pieces of a figure reach
SOLIDITY = 0.4  # of its hull, that a figure encloses: the corner of a frame encloses less
# Lengths are in heights of the page's usual letter.
CELLS = 4  # of the coarse maps, to a height
RULE, FRAME = 10, 30  # a thin, straight line this long is a rule, in a component that is thin itself or this large
JOIN = 0.7  # pieces this near are one figure: more mends broken stamps, and joins neighbours
SMALLEST = 1.6, 2.6  # a figure's shorter and longer side
SIZEABLE = 4.0  # a figure with a shorter side must have one piece that is taller than letters, and keep off the edge
BLOCK = 3, 3  # letters this near are one block of text
LEAST_INK = 1.2  # in square heights


@dataclass(frozen=True, eq=False)
class Figure:
    """The hull of some ink."""

    polygon: Array
    lettering: bool
    """Whether it is large letters in a line, and in the text's own ink: a heading, or a plain logo."""


@dataclass(frozen=True, eq=False)
class Page:
    """What later stages need to know of a layout."""

    figures: tuple[Figure, ...]
    """Those with most ink first."""
    letters: Array
    """(n, 2): the centres of the letters of its running text."""
    letter_height: float

    @classmethod
    def of(cls, layout: Layout, pixels: Array) -> Self:
        """From the layout of these pixels."""
        middles, figures = layout.boxes[:, :2] + layout.boxes[:, 2:] / 2, list[Figure]()
        for ink, polygon in sorted(_zones(layout), key=lambda zone: -zone[0]):
            held = geometry.inside(polygon, middles)
            is_new = all(geometry.covered(polygon, other.polygon) < 0.7 for other in figures)
            if is_new and not _is_marked_text(layout, polygon, held, ink):
                figures.append(_figure(layout, pixels, polygon, held))
        return cls(tuple(figures), middles[layout.is_letter].astype(np.float32), layout.height)

    def part_at(self, points: Array) -> Array:
        """For each point, a number that is equal within a figure or a block of text, and 0 on bare paper."""
        cells = (np.vstack([points, self.letters]) / self.letter_height).astype(int).clip(0)
        text = np.zeros(cells.max(0, initial=0)[::-1] + 1, np.uint8)
        text[tuple(cells[len(points) :, ::-1].T)] = 1
        blocks = cv2.connectedComponents(cv2.dilate(text, np.ones(BLOCK, np.uint8)))[1]
        figures, block = self.figure_at(points), blocks[tuple(cells[: len(points), ::-1].T)]
        return np.where(figures < 0, (block + len(self.figures)) * (block > 0), figures + 1)

    def figure_at(self, points: Array) -> Array:
        """For each point, the number of the smallest figure that holds it, or -1."""
        numbers = np.full(len(points), -1)
        for n, figure in sorted(enumerate(self.figures), key=lambda item: -geometry.area(item[1].polygon)):
            numbers[geometry.inside(figure.polygon, points)] = n
        return numbers


def _zones(layout: Layout) -> Iterator[tuple[float, Array]]:
    """The amount of ink, and the hull, of each connected zone that could be a figure."""
    step = max(round(layout.height / CELLS), 2)
    height, (ink, letters, tall) = layout.height / step, _maps(layout, step)
    reach = np.ones((round(JOIN * height) | 1,) * 2, np.uint8)
    zones = cv2.morphologyEx((ink > 0).view(np.uint8), cv2.MORPH_CLOSE, reach)
    for contour in cv2.findContours(zones, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
        x, y, across, down = cv2.boundingRect(contour)
        if min(across, down) < SMALLEST[0] * height or max(across, down) < SMALLEST[1] * height:
            continue
        window, hull = np.s_[y : y + down, x : x + across], cv2.convexHull(contour)
        held = cv2.fillPoly(np.zeros((down, across), np.uint8), [contour], 1, offset=(-x, -y))
        amount, text, core = (cv2.mean(plane[window], held)[0] * held.sum() / 255 for plane in (ink, letters, tall))
        at_edge = min(x, y, ink.shape[1] - x - across, ink.shape[0] - y - down) < height
        is_scrap = min(cv2.minAreaRect(hull)[1]) < SIZEABLE * height and (at_edge or not core)
        is_frame = held.sum() < SOLIDITY * cv2.contourArea(hull) or (across > FRAME * height and text > amount)
        if amount >= LEAST_INK * height**2 and not is_scrap and not is_frame:
            yield (
                amount * step**2,
                geometry.hull((hull + geometry.rectangle(x0=0, y0=0, x1=1, y1=1)).reshape(-1, 2) * step - 0.5),
            )


def _maps(layout: Layout, step: int) -> tuple[Array, Array, Array]:
    """Of each cell, from 0 to 255: ink of figures; letters; and components that are taller than letters."""
    sides, height = layout.boxes[:, 2:] / layout.height, layout.height / step
    foreign = ~layout.is_letter & (sides.max(1) > 0.5) & (layout.areas > 0)
    may_rule = (sides.min(1) < 1) | (sides.max(1) > FRAME)
    is_tall = sides[:, 0 if layout.runs_down else 1] > DISPLAY
    classes = np.select([layout.is_letter, foreign & may_rule, foreign & is_tall, foreign], [1, 2, 3, 4])
    coded = classes.astype(np.uint8).take(layout.labels)
    letters, ruled, tall, small = (_coarse(coded == code, step) for code in range(1, 5))
    ink = np.maximum.reduce([_without_rules(ruled, height), tall, small])
    pale = _coarse(_pale(layout.contrast, coded), step) * (letters == 0)
    return np.maximum(ink, _without_rules(pale, height)), letters, tall


def _pale(contrast: Array, coded: Array) -> Array:
    """Ink that is far paler than the text, and not merely the edge of something darker."""
    sample, classes = contrast[::GLANCE, ::GLANCE], coded[::GLANCE, ::GLANCE]
    text = np.percentile(sample[classes == 1], 90) if (classes == 1).any() else 255
    faintest = max(255 * FAINTEST, SHOW_THROUGH * np.percentile(sample[classes == 0], 80))
    return np.asarray((contrast > faintest) & (cv2.dilate(contrast, np.ones((5, 5), np.uint8)) < PALE * text))


def _is_marked_text(layout: Layout, polygon: Array, held: Array, ink: float) -> bool:
    """Whether a zone is underlined or ticked text: amid letters, it has full ink but no piece of its own size."""
    pieces = held & ~layout.is_letter
    spans = layout.boxes[pieces, 2:].max(0, initial=0) / np.ptp(polygon, axis=0)
    return spans.min() < SPAN and 2 * layout.areas[pieces].sum() > ink and layout.is_amid_text(polygon)


def _figure(layout: Layout, pixels: Array, polygon: Array, held: Array) -> Figure:
    """A zone whose components are `held`. One that is mostly large letters takes in the rest of their line."""
    areas = layout.areas * (held & ~layout.is_letter)
    lined = areas * (layout.lines.height > 0)
    if 2 * lined.sum() <= areas.sum():
        return Figure(polygon, False)
    x, y, width, height = layout.boxes[layout.lines.number == layout.lines.number[lined.argmax()]].T
    corners = [np.c_[x + right * width, y + low * height] - 0.5 for right, low in np.ndindex(2, 2)]
    whole = geometry.hull(np.vstack([polygon, *corners]))
    (x0, y0), (x1, y1) = np.maximum(whole.min(0), 0).astype(int), whole.max(0).astype(int)
    saturation = np.ptp(pixels[y0:y1, x0:x1][layout.labels[y0:y1, x0:x1] > 0], axis=1)
    return Figure(whole, bool(np.quantile(saturation, 0.8) < np.median(np.ptp(pixels[::64, ::64], axis=2)) + 3 * GRAIN))


def _coarse(mask: Array, step: int) -> Array:
    """The share of each cell that is set, from 0 to 255."""
    whole = mask[: len(mask) // step * step, : mask.shape[1] // step * step].view(np.uint8) * np.uint8(255)
    return cv2.resize(whole, None, fx=1 / step, fy=1 / step, interpolation=cv2.INTER_AREA)


def _without_rules(ink: Array, height: float) -> Array:
    """A coarse map, on which a letter has this `height`, less its long, thin, straight lines."""
    inked, line = (ink > 0).view(np.uint8), np.ones((1, round(RULE * height) | 1), np.uint8)
    solid = cv2.morphologyEx(inked, cv2.MORPH_OPEN, np.ones((round(2 * height) | 1,) * 2, np.uint8))
    rules = cv2.max(cv2.morphologyEx(inked, cv2.MORPH_OPEN, line), cv2.morphologyEx(inked, cv2.MORPH_OPEN, line.T))
    return np.asarray(ink * (cv2.dilate(rules, np.ones((3, 3), np.uint8)) <= solid))
