"""Choosing a video's keyframes: one at each change of shot, and more within a shot so that no gap is long."""

import itertools
import statistics
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Generic, TypeVar

import cv2
import numpy as np

from motifind.arrays import Array

F = TypeVar("F")

GLIMPSE = (64, 36)  # the size of the grey copies by which frames are compared
LONGEST_GAP = 2.0  # seconds: shorter catches briefer things inside a shot, at a cost in proportion
BLANK_RANGE = 6  # grey levels: a glimpse within this range shows nothing
CUT_CHANGE = 0.4  # lower splits shots at sudden movements, higher joins shots that are composed alike
CUT_SURPRISE = 2.0  # a cut changes this many times more than the frames just before it did
RECENT = 0.5  # seconds that count as just before
BRIGHTENING = 1.1  # a fade from blank goes on while the range of greys grows by this factor
BAR_LEVEL = 24  # rows and columns no brighter than this are the black bars round a picture


@dataclass(frozen=True, eq=False)
class Moment(Generic[F]):
    """A frame, and the seconds for which it stands."""

    frame: F
    glimpse: Array
    time: float
    until: float
    shot: int = 0


def keyframes(moments: Iterable[Moment[F]]) -> Iterator[Moment[F]]:
    """Each keyframe, numbered by shot and lasting until the next. Blank frames part shots, and stand for nothing."""
    key: Moment[F] | None = None
    first = last = None
    shot, fading = 0, False
    for last, cut in _with_cuts(moments):
        first = first or last
        blank = _is_blank(last.glimpse)
        if key and (blank or cut or last.time - key.time >= LONGEST_GAP - 1e-6):
            yield replace(key, until=last.time)
            key, fading = None, False
        if blank:
            fading = True
        elif key is None or (fading and not cut and _is_brighter(last, key)):
            shot += key is None and (cut or fading or not shot)
            key = replace(last, shot=shot)
    if last and (key := key or (None if shot else first)):  # a video that is all blank gives its first frame
        yield replace(key, until=last.until, shot=max(shot, 1))


def change(before: Array, after: Array) -> float:
    """From 0 for glimpses that differ only in exposure or by a pan, to about 1 for unrelated ones."""
    lit = np.maximum(before, after) > BAR_LEVEL
    x, y, width, height = cv2.boundingRect(lit.view(np.uint8))
    if min(width, height) >= 8:
        before, after = before[y : y + height, x : x + width], after[y : y + height, x : x + width]
    still = _mismatch(before, after)
    if still < CUT_CHANGE / CUT_SURPRISE:
        return still
    height, width = after.shape
    return min(still, _mismatch(before, after[height // 6 : -height // 6, width // 6 : -width // 6]))


def _mismatch(whole: Array, part: Array) -> float:
    """One minus the correlation of `part` with `whole`, where it fits best."""
    if _is_blank(part):
        return 1.0
    if whole.shape == part.shape:  # several times quicker than a search
        a, b = (glimpse.ravel() - np.float32(glimpse.mean()) for glimpse in (whole, part))
        return 1 - float(a @ b / np.sqrt((a @ a) * (b @ b) + 1e-6))
    return 1 - float(cv2.matchTemplate(whole, part, cv2.TM_CCOEFF_NORMED).max())


def _with_cuts(moments: Iterable[Moment[F]]) -> Iterator[tuple[Moment[F], bool]]:
    """Each moment, and whether a cut comes just before it."""
    changes = _with_changes(moments)
    opening = list(itertools.islice(changes, 3))
    # Nothing comes before the first change, so the second stands in for it: else any fast opening would be a cut.
    recent = deque(((moment.time, amount or 0) for moment, amount in opening[2:] if moment.time < RECENT), maxlen=15)
    for moment, amount in itertools.chain(opening, changes):
        usual = statistics.median_low([earlier for time, earlier in recent if moment.time - time < RECENT] or [0.0])
        yield moment, amount is not None and amount > max(CUT_CHANGE, CUT_SURPRISE * usual)
        if amount is not None:
            recent.append((moment.time, amount))


def _with_changes(moments: Iterable[Moment[F]]) -> Iterator[tuple[Moment[F], float | None]]:
    """Each moment, and its change from the one before, unless that is blank or missing."""
    before = None
    for moment in moments:
        yield moment, None if before is None else change(before, moment.glimpse)
        before = None if _is_blank(moment.glimpse) else moment.glimpse


def _is_blank(glimpse: Array) -> bool:
    return bool(np.ptp(glimpse) <= BLANK_RANGE)


def _is_brighter(moment: Moment[F], key: Moment[F]) -> bool:
    return bool(np.ptp(moment.glimpse) > BRIGHTENING * np.ptp(key.glimpse))
