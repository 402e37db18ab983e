"""Which fits show the object itself, and not chance, a detail, a neighbour, or another thing in the same frame."""

import math
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from motifind import geometry
from motifind.arrays import Array
from motifind.features.encoding import Encoded
from motifind.matching.verification import Fit
from motifind.retrieval.sightings import Sightings
from motifind.search.layout import Layout, layout
from motifind.search.partners import Seeker
from motifind.storage.snapshot import Snapshot

MIN_SPREAD = 0.2  # of the box's size: inliers that bunch closer, such as one word of a page, are discounted
COMMON_WEIGHT = 0.2  # of an inlier that is common in the hit: higher confirms pages whose letters line up by chance
HOPEFUL = 0.65  # the clarity from which a fit's layout is looked at: lower confirms a few more, and takes longer
PLAIN = 2.0  # the clarity from which inliers that fill the middle need no partners: lower is quicker, and less careful
TELLING = 12.0  # the weight from which inliers speak for themselves, even if fewer lie in the middle
SURE = 3.5  # the clarity beyond which no layout raises a fit
REFUSALS = 2  # fits that may be refused in one picture, whose weaker ones are then not looked at
# The room that counts for nothing, and in full, over that of all the query's detail, which may itself lie to one side.
SLIVER, ROOMY = 0.125, 0.22  # lower finds more of what is mostly hidden, and more neighbours
FULL_MIDDLE = 1.3  # beyond which a middle that agrees adds nothing
# The middle counts to a power. That grows with the weight of the agreement, since a little may miss it by chance, and
# falls once many cells agree, as they do round a hand or a sticker. Higher rejects more frames, and hidden objects.
WEIGHT_A_POWER = 6.0
BROAD, POWERS = (19, 24), (3.2, 1.2)  # cells, and the highest power at each
SIDE_VIEW = 1.1  # what agreement on one side counts for without the middle: higher finds more views of solid objects
DENSE = 1.5  # the weight to a cell beyond which that is discounted, if the cells are few, as with one shared letter
FEW_CELLS, USUAL_CELLS, MANY_CELLS = 3.3, 4.4, 8.0  # a lower usual count confirms fainter views, and more look-alikes
CROWDING = 3  # the power of the rarity of all that the hit has in the box: amid text, partners turn up by chance
RARE = 0.75  # the inliers' rarity below which the object is itself text, and is spared in proportion


@dataclass(frozen=True, eq=False)
class Confirmed:
    """A fit with its clarity after every discount, and the rarity of its inliers."""

    fit: Fit
    clarity: float
    rarity: float


def confirmed_by_inliers(found: Sightings, corners: Array) -> Iterator[Confirmed]:
    """The fits that are clear, plausible and spread over a box with these corners, best first."""
    for n in np.flatnonzero(found.clarity >= 1).tolist():
        fit = found.fits[n]
        if (clarity := float(found.clarity[n]) * _viewed(fit, corners)) >= 1:
            yield Confirmed(fit, clarity, 1)


class Judge:
    """Judges the sightings of the primitives `asked`, which lie in a box with these `corners`."""

    def __init__(self, snapshot: Snapshot, asked: Encoded, corners: Array, rarity: float = 1.0) -> None:
        """No fit counts as rarer than `rarity`."""
        self._snapshot, self._corners, self._rarity = snapshot, corners, rarity
        self._to_box = cv2.getPerspectiveTransform(np.asarray(corners, np.float32), geometry.rectangle(-1, -1, 1, 1))
        self._seeker = Seeker(asked, self._to_box)
        self._detail = self._in_box(self._seeker.primitives.poses)
        self._worth = self._seeker.primitives.rarity / np.float32(255)
        self._room = max(layout(self._detail, self._worth, self._detail, self._worth).room, 1e-6)

    def confirmed(self, found: Sightings, settled: Collection[int]) -> Iterator[Confirmed]:
        """The fits that show the object, best first, in pictures that are not `settled`."""
        hopeful = np.flatnonzero((found.clarity >= HOPEFUL) & ~np.isin(found.fits.groups, list(settled))).tolist()
        fits, refusals = [found.fits[n] for n in hopeful], Counter[int]()
        for n, fit, (places, rarity) in zip(hopeful, fits, self._inliers(fits), strict=True):
            if refusals[fit.group] < REFUSALS:
                clarity = float(found.clarity[n]) * (COMMON_WEIGHT + (1 - COMMON_WEIGHT) * rarity)
                if (clarity := self._laid_out(fit, clarity * _viewed(fit, self._corners), places, rarity)) >= 1:
                    yield Confirmed(fit, clarity, rarity)
                else:
                    refusals[fit.group] += 1

    def _inliers(self, fits: Sequence[Fit]) -> Iterator[tuple[Array, float]]:
        """For each fit, where its inliers lie in the box, and their mean rarity. All are looked up at once."""
        if fits:
            rarities = self._snapshot.inverted.rarity(np.concatenate([fit.inliers.second for fit in fits]))
            places, stop = self._in_box(np.concatenate([fit.inliers.poses[:, 0] for fit in fits])), 0
            for strengths in (fit.inliers.strength for fit in fits):
                own = slice(stop, stop := stop + len(strengths))
                yield places[:, own].copy(), min(float(rarities[own] @ strengths / strengths.sum()), self._rarity)

    def _laid_out(self, fit: Fit, clarity: float, inliers: Array, rarity: float) -> float:
        """The clarity, given how the agreement lies. Where the inliers leave a doubt, partners are sought."""
        if clarity < HOPEFUL:
            return 0
        ceiling = max(clarity, SURE)
        if clarity >= PLAIN:
            found = layout(inliers, fit.inliers.strength, self._detail, self._worth)
            if (found.middle >= 1 or found.weight >= TELLING) and (merit := _merit(found, self._room)) >= 1:
                return min(clarity * merit, ceiling)
        weights, around = self._seeker.partners(fit, self._snapshot.primitives(fit.group))
        shown = self._seeker.shown(fit, self._snapshot[fit.group].size)
        found = layout(self._detail, weights, self._detail, self._worth * shown)
        uncrowded = around / max(around, min(rarity / RARE, 1), 1e-6)
        return min(clarity * _merit(found, self._room) * uncrowded**CROWDING, ceiling)

    def _in_box(self, poses: Array) -> Array:
        """Rows x, y and size."""
        sizes = poses[:, 2] * 2 / math.sqrt(geometry.area(self._corners))
        return np.array([*geometry.moved(self._to_box, poses[:, :2]).T, sizes], np.float32)


def _merit(found: Layout, usual_room: float) -> float:
    """About 1 for a faint view of the whole object, more for a clear one, and 0 for a sliver or a frame."""
    room = min(max((found.room / usual_room - SLIVER) / (ROOMY - SLIVER), 0), 1)
    power = min(found.weight / WEIGHT_A_POWER, np.interp(found.cells, BROAD, POWERS))
    middle = min(found.middle, FULL_MIDDLE) ** power
    wide = max((DENSE * found.cells / found.weight) ** 2, found.cells / MANY_CELLS - 1)
    side = SIDE_VIEW * found.side**4 * min(wide, 1)
    return float(room * max(middle, side) * min(max(found.cells, FEW_CELLS), MANY_CELLS) / USUAL_CELLS)


def _viewed(fit: Fit, corners: Array) -> float:
    """0 for a map that is no view of the box; else up to 1, as far as its inliers spread."""
    if not geometry.plausible(fit.matrix, corners):
        return 0
    return min(_spread(fit.points[0]) / math.sqrt(geometry.area(corners)) / MIN_SPREAD, 1)


def _spread(points: Array) -> float:
    """The side of a square that `points` would fill evenly. By medians, so that a few strays do not widen it."""
    half = len(points) // 2
    return 2.5 * float(np.sort(np.hypot(*(points - np.sort(points, 0)[half]).T))[half])
