"""Which fits show the object itself, and not chance, a detail, a neighbour, or another thing in the same frame."""

import itertools
import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from motifind import geometry
from motifind.arrays import Array
from motifind.features.encoding import Encoded
from motifind.matching.verification import Fit
from motifind.retrieval.sightings import Sightings
from motifind.search import merit
from motifind.search.layout import layouts
from motifind.search.partners import Seeker
from motifind.storage.snapshot import Snapshot

MIN_SPREAD = 0.2  # of the box's size: inliers that bunch closer, such as one word of a page, are discounted
COMMON_WEIGHT = 0.2  # of an inlier that is common in the hit: higher confirms pages whose letters line up by chance
HOPEFUL = 0.65  # the clarity from which a fit's layout is looked at: lower confirms a few more, some by chance
PLAIN = 2.0  # the clarity from which inliers that fill the middle need no partners: lower is quicker, and less careful
SURE = 3.5  # the clarity beyond which no layout raises a fit
REFUSALS = 2  # fits that may be refused in one picture, whose weaker ones are then not looked at
CROWDING = 3  # the power of the rarity of all that the hit has in the box: amid text, partners turn up by chance
RARE = 0.75  # the inliers' rarity below which the object is itself text, and is spared in proportion
OUTDONE = 0.4  # of the score of a fit that was refused: weaker ones in its picture are taken for parts of it
AT_ONCE = 64  # fits that are judged together: more takes fewer calls, and more memory


@dataclass(frozen=True, eq=False)
class Confirmed:
    """A fit with its clarity after every discount, and the rarity of its inliers."""

    fit: Fit
    clarity: float
    rarity: float
    covered: bool = False
    """Whether something else hides the object's middle."""


def confirmed_by_inliers(found: Sightings, corners: Array) -> list[Confirmed]:
    """The fits that are clear, plausible and spread over a box with these corners, best first."""
    if not (clear := np.flatnonzero(found.clarity >= 1).tolist()):
        return []
    fits = [found.fits[n] for n in clear]
    clarities = found.clarity[clear] * _viewed(fits, _Inliers.of(fits), corners)
    return [Confirmed(fit, clarity, 1) for fit, clarity in zip(fits, clarities.tolist(), strict=True) if clarity >= 1]


@dataclass(frozen=True, eq=False)
class _Inliers:
    """Those of several fits in turn. Fit n's are the rows from `starts[n]` to `starts[n + 1]`."""

    poses: Array
    """In the query."""
    numbers: Array
    """In the collection."""
    strength: Array
    starts: Array

    @classmethod
    def of(cls, fits: Sequence[Fit]) -> "_Inliers":
        columns = [(fit.inliers.poses[:, 0], fit.inliers.second, fit.inliers.strength) for fit in fits]
        poses, numbers, strength = map(np.concatenate, zip(*columns, strict=True))
        return cls(poses, numbers, strength, np.cumsum([0, *(len(fit.inliers) for fit in fits)]))

    def totals(self, values: Array) -> Array:
        """For each fit."""
        return np.asarray(np.add.reduceat(values, self.starts[:-1]))

    def spreads(self) -> Array:
        """The side of a square that each fit's would fill evenly. By medians, so that a few strays do not widen it."""
        counts = np.diff(self.starts)
        owners, halfway = np.arange(len(counts)).repeat(counts), self.starts[:-1] + counts // 2
        apart = 1e6 * owners  # more than any picture is wide, so that one sort orders each fit's own

        def medians(values: Array) -> Array:
            return np.asarray((np.sort(values + apart) - apart)[..., halfway])

        points = self.poses[:, :2].T
        return 2.5 * medians(np.hypot(*(points - medians(points)[:, owners])))


class Judge:
    """Judges the sightings of the primitives `asked`, which lie in a box with these `corners`."""

    def __init__(
        self, snapshot: Snapshot, asked: Encoded, corners: Array, rarity: float = 1.0, positive: int | None = None
    ) -> None:
        """No fit counts as rarer than `rarity`. After the first `positive`, the primitives are of the negative."""
        self._snapshot, self._corners, self._rarity = snapshot, corners, rarity
        self._to_box = cv2.getPerspectiveTransform(np.asarray(corners, np.float32), geometry.rectangle(-1, -1, 1, 1))
        self._unit = 2 / math.sqrt(geometry.area(corners))
        self._seeker = Seeker(asked, self._to_box, positive)
        self._detail = self._in_box(self._seeker.primitives.poses)
        self._worth = self._seeker.primitives.rarity / np.float32(255)
        (whole,) = layouts(self._detail, self._worth, np.array([0, len(asked)]), self._detail, self._worth[None])
        self._room = max(whole.room, 1e-6)
        self.drawn = self._seeker.own_kinship >= merit.AKIN[1]
        """Whether the object is drawn in one manner throughout, as a stamp is."""

    def confirmed(self, found: Sightings, hopeful: Sequence[int]) -> Iterator[Confirmed]:
        """Those of the `hopeful` fits that show the object, best first."""
        groups, scores = found.fits.groups.tolist(), found.fits.scores.tolist()
        refused = defaultdict[int, list[float]](list)

        def is_open(n: int) -> bool:
            before = refused[groups[n]]
            return len(before) < REFUSALS and scores[n] >= OUTDONE * max(before, default=0)

        waiting = filter(is_open, hopeful)
        while batch := list(itertools.islice(waiting, AT_ONCE)):
            for n, one in zip(batch, self._judged([found.fits[n] for n in batch], found.clarity[batch]), strict=True):
                if one.clarity < 1:
                    refused[groups[n]].append(scores[n])
                elif is_open(n):
                    yield one

    def _judged(self, fits: Sequence[Fit], clarities: Array) -> Iterator[Confirmed]:
        """Each fit, given how the agreement lies. Where the inliers leave a doubt, partners are sought."""
        inliers = _Inliers.of(fits)
        rarities = inliers.totals(self._snapshot.inverted.rarity(inliers.numbers) * inliers.strength)
        rarities = np.minimum(rarities / inliers.totals(inliers.strength), self._rarity)
        clarities = clarities * (COMMON_WEIGHT + (1 - COMMON_WEIGHT) * rarities) * _viewed(fits, inliers, self._corners)
        worth = self._worth[None].repeat(len(fits), 0)
        laid = layouts(self._in_box(inliers.poses), inliers.strength, inliers.starts, self._detail, worth)
        merits = np.array([merit.plain(found, self._room) for found in laid]) * (clarities >= PLAIN)
        in_view, covered = clarities * merits, np.zeros(len(fits))
        if len(doubtful := np.flatnonzero((merits == 0) & (clarities >= HOPEFUL))):
            centres = inliers.totals(inliers.poses[:, :2]) / np.diff(inliers.starts)[:, None]
            rest = [fits[n] for n in doubtful.tolist()], centres[doubtful], clarities[doubtful], rarities[doubtful]
            in_view[doubtful], covered[doubtful] = zip(*self._by_partners(*rest), strict=True)
        judged = np.maximum(np.minimum(in_view, np.maximum(clarities, SURE)), covered)
        return map(Confirmed, fits, judged.tolist(), rarities.tolist(), (in_view < 1).tolist())

    def _by_partners(
        self, fits: Sequence[Fit], centres: Array, clarities: Array, rarities: Array
    ) -> Iterator[tuple[float, float]]:
        """The clarity of each fit as the object in view, and as the object under a cover."""
        pictures, matrices = [fit.group for fit in fits], np.array([fit.matrix for fit in fits])
        sizes = np.array([self._snapshot[picture].size for picture in pictures])
        seen = self._seeker.partners(matrices, centres, sizes, *self._snapshot.inverted.primitives(np.array(pictures)))
        hits, agreeing = np.nonzero(seen.weights)
        starts = np.append(0, np.bincount(hits, minlength=len(fits)).cumsum())
        places, worth = self._detail.take(agreeing, 1), self._worth * seen.shown
        laid = [layouts(places, w[hits, agreeing], starts, self._detail, worth) for w in (seen.weights, seen.likeness)]
        clarities = clarities * (seen.rarity / np.maximum(seen.rarity, np.clip(rarities / RARE, 1e-6, 1))) ** CROWDING
        for found, unrated, kinship, clarity in zip(*laid, seen.kinship.tolist(), clarities.tolist(), strict=True):
            in_view = clarity * merit.in_view(found, self._room, kinship, unrated)
            yield in_view, merit.covered(found, self._room, kinship, clarity)

    def _in_box(self, poses: Array) -> Array:
        """Rows x, y and size."""
        return np.array([*geometry.moved(self._to_box, poses[:, :2]).T, poses[:, 2] * self._unit], np.float32)


def _viewed(fits: Sequence[Fit], inliers: _Inliers, corners: Array) -> Array:
    """For each fit, 0 if its map is no view of the box; else up to 1, as far as its inliers spread."""
    spread = np.minimum(inliers.spreads() / math.sqrt(geometry.area(corners)) / MIN_SPREAD, 1)
    return np.asarray(spread * [geometry.plausible(fit.matrix, corners) for fit in fits])
