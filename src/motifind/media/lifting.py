"""Lifting a page's text off the marks that were stamped over it.

Text repeats itself, so the rest of the page shows what each letter under a mark looks like. Letters are fitted along
the lines wherever there is ink enough for them, and what they hid is filled in from beside them.
"""

from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

from motifind.arrays import Array
from motifind.execution.kernel import kernel
from motifind.media.pages import FAINTEST, GLANCE, INK, LINE_REACH, TALLEST, Layout, Window, is_page

SPECIMENS = 800  # letters taken from the page: more fit closer, and take longer
WIDEST = 2.0  # of a specimen, in heights of the usual letter
LARGEST_TEXT = 28  # pixels: a taller letter would take too long to fit
MISSING = 0.05  # the share of a specimen's squared darkness that may be absent where it fits
MISSING_COST = 6.0  # against ink that it explains: higher prefers an exact small letter to a rough large one
FAINT = 0.15  # the darkness below which a pixel has no say in a fit
SCREEN = 12  # of its darkest pixels, which rule out most places for a specimen
OVERLAP = 0.25  # of a letter's ink, that letters which fit better may have taken
DOT = 0.4  # of the usual letter's height
SOLID = 3.0  # in the same heights: a wider patch of ink is a figure. Less leaves the text on a stamp's emblem
LEAST_INK = 1.8  # in those heights squared: a few letters' worth. More passes over small marks
GHOST = 0.12  # the darkness that a letter which fits roughly leaves behind: higher takes faint ink along
HIDDEN = 0.45  # the darkness of a letter under which nothing of the mark can be told
FILL = 1.0  # pixels: the blur that fills in


@dataclass(frozen=True, eq=False)
class Lifted:
    """A page without the text that runs through its marks."""

    pixels: Array
    marks: list[Window]
    layout: Layout
    turned: bool = False
    """Whether the layout is that of the page's transpose."""

    def in_text(self, points: Array) -> Array:
        """Which points lie in running text, and in no mark. A mark's rim, where letters are cut, is text."""
        within, rim = self.layout.in_text(points[:, ::-1] if self.turned else points), self.layout.height
        for rows, columns in self.marks:
            low, high = np.add((columns.start, rows.start), rim), np.subtract((columns.stop, rows.stop), rim)
            within &= ((points < low) | (points > high)).any(1)
        return within


def lifted(pixels: Array) -> Lifted | None:
    """None for a picture that is no page."""
    if not is_page(pixels):
        return None
    layout = Layout.of(pixels)
    if not layout.runs_down:
        return _along_lines(pixels, layout)
    turned = cv2.transpose(pixels)
    page = _along_lines(turned, Layout.of(turned))
    return Lifted(cv2.transpose(page.pixels), [(across, down) for down, across in page.marks], page.layout, True)


def _along_lines(pixels: Array, layout: Layout) -> Lifted:
    """What seemed a mark is none if hardly anything is left of it."""
    marks = layout.marks()
    if not marks or not layout.is_letter.any() or layout.height > LARGEST_TEXT:
        return Lifted(pixels, marks, layout)
    pixels, font, kept = pixels.copy(), _Font.of(layout, marks), []
    paper, solid = np.median(pixels[::GLANCE, ::GLANCE], (0, 1)), round(SOLID * layout.height)
    for mark in marks:
        bare = _without(pixels[mark], font.text_in(layout, mark), paper, solid)
        if (bare < (1 - FAINTEST) * paper).any(2).sum() >= LEAST_INK * layout.height**2:
            pixels[mark] = bare
            kept.append(mark)
    return Lifted(pixels, kept, layout)


@dataclass(frozen=True, eq=False)
class _Font:
    """Specimens of a page's letters, each in a cell with its bottom left corner one pixel from the cell's."""

    cells: Array
    """(n, height, width) darkness, from 0 to 1."""
    darkest: Array
    """(2, n, m): the row and column of each cell's inked pixels, the darkest first."""
    values: Array
    """(n, m): their darkness."""

    @classmethod
    def of(cls, layout: Layout, marks: list[Window]) -> Self:
        x, y, width, height = layout.boxes.T
        usable = layout.is_letter & (width <= WIDEST * layout.height)
        for mark in marks:
            usable[layout.labels[mark]] = False
        chosen = np.flatnonzero(usable)
        chosen = chosen[np.argsort(_repeats(width[chosen] * 1000 + height[chosen]), kind="stable")[:SPECIMENS]]
        down, across = int(TALLEST * layout.height) + 2, int(WIDEST * layout.height) + 2
        rows = ((y + height)[chosen, None] + np.arange(1 - down, 1)).clip(0, layout.labels.shape[0] - 1)
        columns = (x[chosen, None] + np.arange(-1, across - 1)).clip(0, layout.labels.shape[1] - 1)
        at = rows[:, :, None] * layout.labels.shape[1] + columns[:, None]
        own = (layout.labels.take(at) == chosen[:, None, None]).view(np.uint8)
        if len(own):
            own = cv2.dilate(own.reshape(-1, across), np.ones((3, 3), np.uint8)).reshape(own.shape)
        cells = layout.darkness.take(at) * own
        flat = cells.reshape(-1, down * across)
        order = np.argsort(255 - flat, kind="stable")[:, : np.count_nonzero(flat > 255 * FAINT, 1).max(initial=0)]
        values = np.take_along_axis(flat, order, 1) / np.float32(255)
        return cls(cells / np.float32(255), np.stack(np.divmod(order.astype(np.int32), across)), values)

    def text_in(self, layout: Layout, mark: Window) -> Array:
        """The darkness of the letters in a part of the page."""
        (_, down, across), (rows, columns) = self.cells.shape, mark
        height, width = layout.darkness[mark].shape
        centre = columns.start + (width - 1) / 2, rows.start + (height - 1) / 2
        seen = cv2.getRectSubPix(layout.darkness, (width + 2 * across, height + 2 * down), centre) / np.float32(255)
        x, y, _, tall = layout.boxes[layout.is_letter].T
        near = (np.abs(x - centre[0]) < width / 2 + LINE_REACH * layout.height) & (tall > layout.height / 2)
        along = np.linspace(columns.start, columns.stop, width // across)[:, None]
        feet = np.rint((y + tall)[near] + layout.slope * (along - x[near])).astype(int) - rows.start + 1
        lines = np.unique(feet[(feet >= 0) & (feet <= height + down)])
        gains, best = np.zeros((len(lines), width + across), np.float32), np.zeros((len(lines), width + across), int)
        offsets, room = self.darkest[0] * seen.shape[1] + self.darkest[1], np.empty(width + across, np.float32)
        _fit_letters(seen.ravel(), lines * seen.shape[1], offsets, self.values, room, gains, best)
        text = np.zeros_like(seen)
        for place in np.argsort(-gains, axis=None, kind="stable")[: np.count_nonzero(gains)].tolist():
            line, left = divmod(place, gains.shape[1])
            taken, cell = text[lines[line] : lines[line] + down, left : left + across], self.cells[best[line, left]]
            if np.minimum(taken, cell).sum() < OVERLAP * cell.sum():
                np.maximum(taken, cell, out=taken)
        return np.maximum(text[down:-down, across:-across], _dots(layout, mark))


def _dots(layout: Layout, mark: Window) -> Array:
    """The darkness of the dots and accents, which stand on no line."""
    small = layout.boxes[:, 2:].max(1) <= DOT * layout.height
    darkness = layout.darkness[mark] / np.float32(255)
    hearts = small[layout.labels[mark]] & (darkness > HIDDEN)
    return np.asarray(darkness * cv2.dilate(hearts.view(np.uint8), np.ones((3, 3), np.uint8)))


def _repeats(kinds: Array) -> Array:
    """How many of its own kind come before each."""
    order = np.argsort(kinds, kind="stable")
    return np.asarray(np.arange(len(kinds)) - np.searchsorted(kinds[order], kinds[order]))[np.argsort(order)]


def _without(pixels: Array, text: Array, paper: Array, solid: int) -> Array:
    """Ink multiplies, so a letter's pale edge is divided out. Its dark middle is filled in.

    Any letter fits into a figure, so a patch of ink that is `solid` pixels across stays as it is.
    """
    inked = np.asarray((pixels < (1 - INK) * paper).any(2), np.uint8)
    text = text * (1 - cv2.morphologyEx(inked, cv2.MORPH_OPEN, np.ones((solid, solid), np.uint8)))
    clear = np.maximum(1 - text / HIDDEN, 0.02)[..., None] ** 2
    under = np.minimum(pixels / np.maximum(1 - text, 0.1)[..., None], paper)
    sums = cv2.GaussianBlur(np.dstack([under * clear, clear]).astype(np.float32), (0, 0), FILL)
    ink = paper - (clear * under + (1 - clear) * sums[..., :3] / sums[..., 3:])
    real = np.clip(ink.max(2, keepdims=True) / (GHOST * paper.max()) - 0.5, 0, 1)
    touched = cv2.dilate(text, np.ones((5, 5), np.uint8))[..., None] > FAINT
    return np.where(touched, np.rint(paper - real * ink).astype(np.uint8), pixels)


@kernel
def _fit_letters(
    seen: Array, starts: Array, offsets: Array, values: Array, room: Array, gains: Array, best: Array
) -> None:
    """For each place along each line, the specimen that explains most ink there, and how much."""
    for specimen in range(len(values)):
        own, at, allowed = values[specimen], offsets[specimen], np.float32(0)
        for value in own:
            allowed += np.float32(MISSING) * value * value
        for line in range(len(starts)):
            for x in range(len(room)):
                room[x] = allowed
            for n in range(min(SCREEN, len(own))):
                row, value = seen[starts[line] + at[n] :], own[n]
                for x in range(len(room)):
                    short = max(value - row[x], np.float32(0))
                    room[x] -= short * short
            for x in range(len(room)):
                gain = _gain(seen[starts[line] + x :], at, own, allowed) if room[x] > 0 else np.float32(0)
                if gain > gains[line, x]:
                    gains[line, x], best[line, x] = gain, specimen


def _gain(seen: Array, at: Array, own: Array, allowed: np.float32) -> np.float32:
    gain = missing = np.float32(0)
    for n in range(len(own)):
        found = min(seen[np.uint64(at[n])], own[n])
        gain, missing = gain + found * found, missing + (own[n] - found) * (own[n] - found)
        if missing > allowed:
            return np.float32(0)
        if own[n] < FAINT:
            break
    return gain - np.float32(MISSING_COST) * missing
