"""Which pixels of an overlay are copied: those whose residual is no larger than that of the part known to agree.

Compression and resampling leave a fine residual in a copy, and blending a very coarse one. So several bands are looked
at, each against its own level in the core, and a logistic model weighs them.
"""

import math

import cv2
import numpy as np

from motifind.arrays import Array
from motifind.dense import weights
from motifind.dense.overlay import Overlay, blurred

ROUNDING = (
    0.15,
    0.03,
    0.004,
    0.05,
)  # squared grey levels that 8 bits leave: raw, smoothed, in the middle band, in colour
BETTER_PART = 0.3  # the quantile of the core's residual that is taken for a copy's: higher lets outlines leak
CLIP = 4.0  # times the core's residual: a larger one is cut, so that blurring does not carry it into the copy


def bands(plane: Array) -> tuple[Array, Array, Array]:
    """The fine and the middle band, and all but the fine."""
    smooth = blurred(plane, 1.0)
    return plane - smooth, smooth - blurred(smooth, 2.2), smooth


def pixel_cues(overlay: Overlay) -> list[Array]:
    """Planes that say, each in its own way, how well the two agree round a pixel."""
    residual, core = overlay.first - overlay.second, overlay.core
    limit = CLIP * float(np.sqrt(_level(_mean(residual[0] ** 2, 5), core) + 1))
    fine, middle, _ = bands(residual[0])
    cut = blurred(np.clip(residual[0], -limit, limit), 1.0)
    colour = blurred(residual[1], 1.0) ** 2 + blurred(residual[2], 1.0) ** 2
    cues = []
    sides = (3, 7), (3, 7), (5, 11), (3,)
    for energy, floor, windows in zip((residual[0] ** 2, cut**2, middle**2, colour), ROUNDING, sides, strict=True):
        level = _level(_mean(energy, 7), core) + floor
        cues.append(np.full_like(energy, math.log(level)))
        cues += [cv2.log(1 + _best_window(energy, side) * np.float32(1 / level)) for side in windows]
    own, other = bands(overlay.first[0]), bands(overlay.second[0])
    for band, left, floor in ((0, fine, ROUNDING[0]), (1, middle, ROUNDING[2])):
        detail, missed = _mean(own[band] ** 2 + other[band] ** 2, 5) + floor, _mean(left**2, 5) + floor
        agreement = np.clip(cv2.log(detail / missed), -1, 2)
        cues += [agreement, _mean(agreement, 11), floor / detail]
        cues.append(np.minimum(cv2.log(detail / floor), 8))
    near = np.ones((3, 3), np.uint8)
    span = np.minimum(*(cv2.morphologyEx(p[0], cv2.MORPH_GRADIENT, near) for p in (overlay.first, overlay.second)))
    return [*cues, cv2.log(span + 1), cv2.log(cv2.dilate(span, np.ones((11, 11))) + 1)]


def context_cues(odds: Array) -> list[Array]:
    """A pixel's own log odds, and the votes of its neighbours."""
    vote = np.clip(odds, -3, 3)
    return [vote, *(_mean(_mean(vote, side), side) for side in (3, 9))]


def copied_odds(overlay: Overlay) -> Array:
    """For each pixel, the log odds that it is copied."""
    return weighed(context_cues(weighed(pixel_cues(overlay), weights.PIXEL)), weights.CONTEXT)


def weighed(cues: list[Array], factors: tuple[float, ...]) -> Array:
    """The last factor is the intercept."""
    total = np.full_like(cues[0], factors[-1])
    for cue, factor in zip(cues, factors[:-1], strict=True):
        cv2.scaleAdd(cue, factor, total, total)
    return total


def _level(energy: Array, core: Array) -> float:
    """That of the core's better part, so that a core which reaches beyond the copy shrinks."""
    return float(np.sort(energy.take(core))[int(BETTER_PART * len(core))])


def _mean(plane: Array, side: int) -> Array:
    return cv2.blur(plane, (side, side))


def _best_window(energy: Array, side: int) -> Array:
    """The least mean of any window that holds the pixel. A centred one would eat into the copy's edge."""
    return np.maximum(cv2.erode(_mean(energy, side), np.ones((side, side), np.uint8)), 0)
