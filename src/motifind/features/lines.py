"""Lines of text, as chains of connected components that are alike in height and follow each other closely.

This needs no font, no size and no repeated glyphs, so it serves typescript, old print and headings alike.
O'Gorman, "The document spectrum for page layout analysis", 1993.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from motifind.arrays import Array
from motifind.execution.kernel import kernel

SPECK = 4  # pixels: a lower component is no letter
GAP = 1.5  # heights between neighbours: more crosses the spaces of typescript, and joins figures that stand in a row
HEIGHT_RATIO = 2.1  # between neighbours: a small letter beside one with both an ascender and a descender
LEVEL = 0.3  # of the lower neighbour's height, within which their tops or their bottoms lie
FEWEST, SHORTEST = 3, 3.3  # the components of a line, and its length in heights


@dataclass(frozen=True, eq=False)
class Lines:
    """For each component, facts of the line that it stands in."""

    number: Array
    """Equal within a line."""
    height: Array
    """The mean of the line's components; 0 for one that stands in no line."""
    count: Array

    @classmethod
    def of(cls, labels: Array, boxes: Array, down: bool = False) -> Self:
        """Of a label image whose components have `boxes`: left, top, width, height. Lines run across, or `down`."""
        boxes = np.ascontiguousarray(boxes[:, [1, 0, 3, 2]] if down else boxes)
        (rows, columns), number = labels.shape, np.arange(len(boxes))
        along, across, length = (columns, 1, rows) if down else (1, columns, columns)
        _chain(labels.ravel(), along, across, length, boxes, number)
        count = np.bincount(number, minlength=len(boxes))
        height = np.bincount(number, boxes[:, 3], len(boxes)) / np.maximum(count, 1)
        left, right = boxes[:, 0].copy(), boxes[:, 0] + boxes[:, 2]
        np.minimum.at(left, number, boxes[:, 0])
        np.maximum.at(right, number, boxes[:, 0] + boxes[:, 2])
        is_line = (count >= FEWEST) & (right - left >= SHORTEST * height)
        return cls(number, (height * is_line)[number], count[number])


@kernel
def _chain(labels: Array, along: int, across: int, length: int, boxes: Array, roots: Array) -> None:
    """Unite each component with the next suitable one on its middle row. `along` and `across` step through `labels`."""
    for n in range(1, len(boxes)):
        left, top, width, height = boxes[n, 0], boxes[n, 1], boxes[n, 2], boxes[n, 3]
        if height >= SPECK:
            row = (top + height // 2) * across
            for x in range(left + width // 2, min(left + width + int(GAP * height) + 1, length)):
                other = labels[row + x * along]
                if other != 0 and other != n and _are_neighbours(boxes[n], boxes[other]):
                    roots[_root(roots, other)] = _root(roots, n)
                    break
    for n in range(len(roots)):
        roots[n] = _root(roots, n)


def _are_neighbours(first: Array, second: Array) -> bool:
    low, high = min(first[3], second[3]), max(first[3], second[3])
    step = min(abs(first[1] - second[1]), abs(first[1] + first[3] - second[1] - second[3]))
    return bool(low >= SPECK and high <= HEIGHT_RATIO * low and step <= LEVEL * low + 1)


def _root(roots: Array, n: int) -> int:
    while roots[n] != n:
        roots[n] = roots[roots[n]]
        n = roots[n]
    return n
