"""Removing a page's text from the stamps that were printed over it.

Text repeats itself, so the rest of the page shows what each letter under a mark looks like. Letters are fitted along
the lines wherever there is ink enough for them, and what they hid is filled in from beside them.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import cv2
import numpy as np

from motifind.arrays import Array
from motifind.execution.kernel import kernel
from motifind.features.layout import Layout
from motifind.media.pages import DARKEST_PAPER, GLANCE, INK

SPECIMENS = 800  # letters taken from the page: more fit closer, and take longer
WIDEST, TALLEST = 2.0, 2.3  # of a specimen, in heights of the usual letter
LINE_REACH = 14  # heights from a figure, within which letters show where the lines run
SLOPES = np.linspace(-0.06, 0.06, 61)  # of the lines of a crooked scan
LARGEST_TEXT = 28  # pixels: a taller letter would take too long to fit
MISSING = 0.05  # the share of a specimen's squared darkness that may be absent where it fits
MISSING_COST = 6.0  # against ink that it explains: higher prefers an exact small letter to a rough large one
FAINT = 0.15  # the darkness below which a pixel has no say in a fit
SCREEN = 12  # of its darkest pixels, which rule out most places for a specimen
OVERLAP = 0.25  # of a letter's ink, that letters which fit better may have taken
DOT = 0.4  # of the usual letter's height
SOLID = 3.0  # in the same heights: a wider patch of ink is a figure. Less leaves the text on a stamp's emblem
GHOST = 0.12  # the darkness that a letter which fits roughly leaves behind: higher takes faint ink along
HIDDEN = 0.45  # the darkness of a letter under which nothing of the mark can be told
FILL = 1.0  # pixels: the blur that fills in


Window = tuple[slice, slice]


def without_overprint(pixels: Array, layout: Layout, figures: Sequence[Array]) -> Array:
    """A page without the text that runs through those of its `figures` that lie amid text."""
    crossed = [
        np.maximum(np.r_[figure.min(0) - layout.height, figure.max(0) + layout.height], 0).astype(int).tolist()
        for figure in figures
        if layout.is_amid_text(figure)
    ]
    paper = np.median(pixels[:: 4 * GLANCE, :: 4 * GLANCE], (0, 1))
    if not crossed or layout.height > LARGEST_TEXT or paper.mean() < DARKEST_PAPER:
        return pixels
    marks = [np.s_[y0:y1, x0:x1] for x0, y0, x1, y1 in crossed]
    bare = across = pixels.copy()
    if layout.runs_down:
        across, marks = bare.transpose(1, 0, 2), [mark[::-1] for mark in marks]
        contrast, labels = (np.ascontiguousarray(plane.T) for plane in (layout.contrast, layout.labels))
        layout = replace(layout, contrast=contrast, labels=labels, boxes=layout.boxes[:, [1, 0, 3, 2]])
    font, slope = _Font.of(layout, marks), _slope(layout.boxes[layout.is_letter])
    for mark in marks:
        across[mark] = _without(across[mark], font.text_in(layout, mark, slope), paper, round(SOLID * layout.height))
    return bare


def _slope(boxes: Array) -> float:
    """The slope along which the letters' feet crowd into the fewest rows."""
    x, top, _, height = boxes.T
    rows = (top + height - SLOPES[:, None] * x + SLOPES[-1] * x.max(initial=0)).astype(int)
    return float(SLOPES[np.argmax([np.square(np.bincount(row)).sum() for row in rows])])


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
        usable = layout.is_letter & (width <= WIDEST * layout.height) & (height <= TALLEST * layout.height)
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
        cells = layout.contrast.take(at) * own
        flat = cells.reshape(-1, down * across)
        order = np.argsort(255 - flat, kind="stable")[:, : np.count_nonzero(flat > 255 * FAINT, 1).max(initial=0)]
        values = np.take_along_axis(flat, order, 1) / np.float32(255)
        return cls(cells / np.float32(255), np.stack(np.divmod(order.astype(np.int32), across)), values)

    def text_in(self, layout: Layout, mark: Window, slope: float) -> Array:
        """The darkness of the letters in a part of the page."""
        (_, down, across), (rows, columns) = self.cells.shape, mark
        height, width = layout.contrast[mark].shape
        centre = columns.start + (width - 1) / 2, rows.start + (height - 1) / 2
        seen = cv2.getRectSubPix(layout.contrast, (width + 2 * across, height + 2 * down), centre) / np.float32(255)
        x, y, _, tall = layout.boxes[layout.is_letter].T
        near = (np.abs(x - centre[0]) < width / 2 + LINE_REACH * layout.height) & (tall > layout.height / 2)
        along = np.linspace(columns.start, columns.start + width, width // across)[:, None]
        feet = np.rint((y + tall)[near] + slope * (along - x[near])).astype(int) - rows.start + 1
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
    darkness = layout.contrast[mark] / np.float32(255)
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
