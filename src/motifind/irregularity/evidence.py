"""What the cues measure, beside how far each one reaches by chance in the same picture.

Chance is read from block maxima, as in extreme-value statistics (Gumbel, "Statistics of extremes", 1958). The blocks
are shares of the picture, so they take in its size, its resolution and how far its texture is correlated. A flaw
touches few of them, and leaves their quartiles as they are.
"""

import math
from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

from motifind.arrays import Array, median

BLOCKS = 64  # more bear with larger flaws, and say less about the highest peak
SKEW = 2  # the most that the upper half of the maxima is believed to spread, by the lower
MARGIN = 1 / 14  # of a side: where a part's own edge may lie
EDGE_LENGTH = 0.15  # of a side: what runs this far along the margin is that edge. Less also excuses chips
EDGE_CELLS = 5  # the doubt about cells near the border fades over this distance
EDGE_TRUST = 0.8  # lower ignores more drift at the borders and corners, and more flaws there
SURROUNDINGS = 15  # cells: the side of what a place must stand out from. Less forgives more glare, and wider flaws


@dataclass(frozen=True, eq=False)
class Evidence:
    """Some cues on one grid of cells."""

    cues: tuple[str, ...]
    excess: Array
    """(rows, columns, cues): how far above its usual value each cue is; never below 0."""
    chance: Array
    """(cues, 3): the median of the block maxima, their interquartile range, and how uneven the material is."""
    octave: int = 0
    """How often the picture was halved."""
    cell: tuple[float, float] | None = None
    """The first cell's centre and the step to the next, in the picture's pixels. None if the grid fills the picture."""

    @classmethod
    def absolute(cls, cue: str, excess: Array, octave: int = 0, cell: tuple[float, float] | None = None) -> Self:
        """A cue whose unit means the same in every picture."""
        return cls((cue,), np.maximum(excess, 0, dtype=np.float32)[..., None], np.zeros((1, 3)), octave, cell)

    @property
    def cells(self) -> int:
        return math.prod(self.excess.shape[:2])


def log_ratio(cue: Array) -> Array:
    """Of a positive map to its median."""
    ratio: Array = np.log(cue / median(cue[::2, ::2].ravel()), dtype=np.float32)
    return ratio


def above_surroundings(excess: Array) -> Array:
    """Less the local median where that is raised, as it is where slanting light brings out a texture."""
    coarse = cv2.resize(excess, [math.ceil(5 * side / SURROUNDINGS) for side in excess.shape[::-1]])
    return np.asarray(excess - cv2.resize(np.maximum(cv2.medianBlur(coarse, 5), 0), excess.shape[::-1]))


def without_edges(excess: Array) -> Array:
    """Less what runs along the margins, where the part ends."""
    for _ in range(2):
        rank = int((1 - EDGE_LENGTH) * len(excess))
        along = np.sort(excess, 0)[rank]
        raised = cv2.dilate(np.maximum(along - median(along), 0)[None], np.ones((1, 3), np.uint8))[0]
        margin = max(round(MARGIN * len(raised)), 1)
        raised[margin:-margin] = 0
        excess = (excess - raised).T
    return excess


def weighed(
    maps: dict[str, Array], unevenness: float, objects: float | None, trust: float = EDGE_TRUST
) -> tuple[tuple[str, ...], Array, Array]:
    """The first three fields of the `Evidence` for maps of excess.

    `objects` is the share of the picture that like objects cover, if it shows such. Chance is then read from that
    share of the blocks, so that the objects are not odd merely for standing out from their ground.
    """
    excess = np.stack(list(maps.values()))
    middle, spread = _quartiles(block_maxima(excess), objects or 1)
    chance = np.stack([np.maximum(middle, 0), spread, np.full_like(middle, unevenness)], 1)
    trusted = np.maximum(excess, 0) * np.outer(*(_trust(cells, trust) for cells in excess.shape[1:]))
    return tuple(maps), trusted.transpose(1, 2, 0), chance


def unevenness_of(excess: Array) -> float:
    """How much a cue's level differs between blocks. Blemishes that are no flaws are commoner where it is high."""
    return float(_quartiles(block_maxima(cv2.blur(excess, (5, 5))), 1)[1])


def _quartiles(maxima: Array, share: float) -> tuple[Array, Array]:
    """The median and the interquartile range of the highest `share`. Flaws in many blocks cannot widen that far."""
    lowest, low, middle, high = np.quantile(maxima, 1 - np.array([0.9, 0.75, 0.5, 0.25]) * share, -1)
    return middle, np.minimum(high - low, SKEW * (middle - lowest))


def block_maxima(maps: Array) -> Array:
    """From (..., rows, columns) to (..., about `BLOCKS`)."""
    side = max(math.sqrt(math.prod(maps.shape[-2:]) / BLOCKS), 2)
    for axis in (-2, -1):
        cells = maps.shape[axis]
        starts = np.linspace(0, cells, max(round(cells / side), 1), endpoint=False).astype(int)
        maps = np.maximum.reduceat(maps, starts, axis)
    return maps.reshape(*maps.shape[:-2], -1)


def _trust(cells: int, least: float) -> Array:
    """A texture that drifts is at its most extreme at the borders, where nothing lies beyond to match it."""
    inward = np.minimum(np.arange(cells), np.arange(cells)[::-1])
    return np.asarray(np.interp(inward, (0, EDGE_CELLS), (least, 1)), np.float32)
