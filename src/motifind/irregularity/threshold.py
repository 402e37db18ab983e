"""From a cue's map to threshold units, by the spread of that same map: 1 is as odd as a clean picture ever gets."""

import math

import cv2
import numpy as np

from motifind.arrays import Array

UPPER = 0.9  # the quantile that measures the spread: higher follows long tails better, and is swayed by smaller flaws
LEAST_SPREAD = 0.02  # added to the spread, whose estimate is least sure where it is smallest
USUAL_CELLS = 4096  # a cue's `spreads` hold for a map of this size; chance reaches further in a larger one
FEW_CELLS = 2500  # a smaller map gains nothing by its size, since its spread is less sure
TINY_CELLS = 1000  # and one smaller than this, in which a chance feature is as large as a flaw, must reach further:
TINY_REACH = 1.2
WIDEST_MARGIN = 1 / 7  # of a side: a band along an edge up to this wide is a frame or a selvedge
RAISED = 70  # per cent of a margin that lies above this percentile: lower levels fainter margins, and long flaws too
EDGE_CELLS = 5  # the doubt about cells near an edge fades over this distance
EDGE_TRUST = 0.7  # lower ignores more drift at the edges and corners, and more flaws there
MOST_ALIKE = 8  # among like objects, what stands out equally in this many places is part of the pattern
ABOVE_ALIKE = 1.3  # how far a flaw must then stand above those places


def in_threshold_units(cue: Array, spreads: float, least: float, objects: float | None = None) -> Array:
    """0 at the median of a positive map, and 1 where its logarithm is `spreads` times as far up as `UPPER` is.

    The threshold is never below `least` times the median, or every ripple of a perfect pattern would be a flaw.
    `objects` is the share of the picture that like objects cover, if it shows such. They must not be odd merely for
    standing out from their ground, however few they are.
    """
    excess = np.log(cue / np.median(cue))
    excess = _without_margins(_without_margins(excess).T).T
    spread = float(np.quantile(excess, 1 - (1 - UPPER) * (objects or 1))) + LEAST_SPREAD
    reach = math.log(max(excess.size, FEW_CELLS)) / math.log(USUAL_CELLS)
    if excess.size < TINY_CELLS:
        reach = TINY_REACH
    heat = excess / max(spread * spreads * reach, math.log(least))
    heat *= np.outer(*map(_trust, heat.shape))
    if objects:
        heat /= max(ABOVE_ALIKE * _recurring_peak(heat), 1)
    return np.ascontiguousarray(heat, np.float32)


def _without_margins(excess: Array) -> Array:
    """Level the columns that are raised along most of their length, and that join the left or the right edge."""
    rank = len(excess) * (100 - RAISED) // 100
    raised = np.partition(excess, rank, 0)[rank] > np.quantile(excess[::2, ::2], RAISED / 100)
    reach = math.ceil(WIDEST_MARGIN * len(raised))
    margin = np.zeros(len(raised), bool)
    for inward in (np.s_[:reach], np.s_[: -reach - 1 : -1]):
        band = raised[inward]
        margin[inward] = np.minimum.accumulate(band | np.r_[False, band[:-1]])  # bridges one column, and adds one
    return np.where(margin, np.minimum(excess, 0), excess)


def _trust(cells: int) -> Array:
    """A texture that drifts is at its most extreme at the edges, where nothing lies beyond to match it."""
    inward = np.minimum(np.arange(cells), np.arange(cells)[::-1])
    return np.asarray(np.interp(inward, (0, EDGE_CELLS), (EDGE_TRUST, 1)), np.float32)


def _recurring_peak(heat: Array) -> float:
    """The height that `MOST_ALIKE` separate places over the threshold reach, or 0 if there are fewer."""
    over = heat >= 1
    count, labels = cv2.connectedComponents(cv2.dilate(over.astype(np.uint8), np.ones((3, 3))))
    if count <= MOST_ALIKE:
        return 0
    peaks = np.zeros(count, np.float32)
    np.maximum.at(peaks, labels[over].astype(int), heat[over])
    return float(np.sort(peaks)[-MOST_ALIKE])
