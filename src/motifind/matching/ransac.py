"""Locally optimised RANSAC: groups of matches that one affine map explains.

Each seed match proposes a similarity through its two poses. That is refitted as an affine map under a tightening
tolerance (Philbin et al., "Object retrieval with large vocabularies and fast spatial matching", 2007).
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from motifind.arrays import Array
from motifind.execution.kernel import kernel
from motifind.matching.match_sets import Matches, turn_of

PIXEL_TOLERANCE = 2.0  # in the picture that shows the match smaller
SIZE_TOLERANCE = 0.5  # of a primitive's size, since large ones are placed less exactly
# Round by round, of the distance from the centre: room for perspective and curvature.
SLACKS = np.array([0.45, 0.3, 0.18, 0.1, 0.07, 0.07], np.float32)
POSE_TOLERANCE = 0.55  # between a match's own similarity and the map, relative to the map
POSE_LEVER = 2.0  # sizes: a pose weighs in the fit like points this far apart, so that two matches fix a map
MAX_GROUP = 4096  # matches of one pair of pictures that a fit considers


@dataclass(frozen=True, eq=False)
class Fit:
    """A map from the first picture to the second, and the one-to-one matches that agree with it."""

    matrix: Array
    score: float
    """The inliers' strengths, each discounted by its error."""
    inliers: Matches
    group: int = 0

    @property
    def points(self) -> tuple[Array, Array]:
        """Where the inliers lie in the first picture, and in the second."""
        return self.inliers.poses[:, 0, :2], self.inliers.poses[:, 1, :2]


class _Claims(NamedTuple):
    """For each match."""

    owners: Array
    """The seed of the best fit that it agrees with."""
    weights: Array
    """Its weight in that fit."""
    maps: Array
    """The fit that it seeds: a 2 x 2 matrix, a centre, where that centre goes, and the score."""


class Fits:
    """The fits within each of many groups of matches, best first. A match belongs to the best fit that it agrees with.

    `groups` numbers each match's group. Within a group the matches of most `promise` seed fits, passing over those
    that an earlier fit explains, until `tries` have been weak. Fits that score below `least` are left out.
    """

    def __init__(self, matches: Matches, groups: Array, promise: Array, least: float, tries: int) -> None:
        order = (groups - promise / np.float64(2 * promise.max(initial=1e-9))).argsort()
        self._matches, groups = matches[order], groups[order]
        self._starts = np.concatenate([[0], (groups[1:] != groups[:-1]).nonzero()[0] + 1, [len(order)]])
        claims = _Claims(np.arange(len(order)), np.zeros(len(order), np.float32), np.zeros((len(order), 9), np.float32))
        room = min(len(order), MAX_GROUP)
        columns = self._matches.poses, self._matches.mirrored, self._matches.strength.astype(np.float32, copy=False)
        _fit_groups(*columns, self._starts, tries, least, np.empty((14, room), np.float32), np.empty(room, int), claims)
        self._owners, self._maps = np.where(claims.weights > 0, claims.owners, -1), claims.maps
        scores = np.bincount(claims.owners, claims.weights, len(order))
        kept = (scores >= least).nonzero()[0]
        self._seeds = kept[(-scores[kept]).argsort(kind="stable")]
        self.scores: Array = scores[self._seeds]
        self.groups: Array = groups[self._seeds]

    def __len__(self) -> int:
        return len(self._seeds)

    def inliers_of(self, chosen: Array) -> Array:
        """The first primitives of the inliers of the fits that the mask `chosen` picks."""
        return np.asarray(self._matches.first[np.isin(self._owners, self._seeds[chosen])])

    def __iter__(self) -> Iterator[Fit]:
        return map(self.__getitem__, range(len(self)))

    def __getitem__(self, n: int) -> Fit:
        seed = self._seeds[n]
        start, stop = self._starts[self._starts.searchsorted(seed, "right") - 1 :][:2]
        a, b, c, d, x, y, u, v, _ = self._maps[seed].tolist()
        matrix = np.array([[a, b, u - a * x - b * y], [c, d, v - c * x - d * y], [0, 0, 1]])
        inliers = self._matches[start + (self._owners[start:stop] == seed).nonzero()[0]]
        return Fit(matrix, float(self.scores[n]), inliers, int(self.groups[n]))


@kernel
def _fit_groups(
    poses: Array, mirrored: Array, strength: Array, starts: Array, tries: int, least: float, work: Array, taken: Array,
    claims: _Claims,
) -> None:  # fmt: skip
    owners, weights, maps = claims
    for group in range(len(starts) - 1):
        start = starts[group]
        count, left, total = min(starts[group + 1] - start, work.shape[1]), tries, np.float32(0)
        weight, precision, explained = work[11, :count], work[12, :count], work[13, :count]
        for n in range(count):
            explained[n], total = 0, total + strength[start + n]
        if total < least:
            continue
        for n in range(count):
            _tabulate(poses[start + n], mirrored[start + n], strength[start + n], work[:, n])
        for seed in range(count):
            if explained[seed] or not left:
                continue
            affine, left = maps[start + seed], left - 1
            for n in range(4):
                affine[n], affine[4 + n] = work[4 + n, seed], work[n, seed]
            for step in range(len(SLACKS)):
                if _weigh(work, affine, SLACKS[step], weight, precision) < least / 2 or step == len(SLACKS) - 1:
                    break
                _refit(work, precision, affine)
            for n in range(count):
                explained[n] += weight[n]
            affine[8] = _one_to_one(work, weight, taken)
            left += affine[8] >= 4 * least
            for n in range(count):
                if weight[n] > 0 and (weights[start + n] == 0 or affine[8] > maps[owners[start + n], 8]):
                    owners[start + n], weights[start + n] = start + seed, weight[n]


def _tabulate(poses: Array, mirrored: bool, strength: np.float32, column: Array) -> None:
    """A match's two places, its own 2 x 2 map, its least tolerance, its size and its strength."""
    scale, turn, hand = poses[1, 2] / poses[0, 2], turn_of(poses, mirrored), -1 if mirrored else 1
    cosine, sine = scale * math.cos(turn), scale * math.sin(turn)
    column[0], column[1], column[2], column[3] = poses[0, 0], poses[0, 1], poses[1, 0], poses[1, 1]
    column[4], column[5], column[6], column[7] = cosine, -hand * sine, sine, hand * cosine
    column[8] = PIXEL_TOLERANCE * max(scale, 1) + SIZE_TOLERANCE * poses[1, 2]
    column[9], column[10] = poses[0, 2], strength


def _weigh(table: Array, affine: Array, slack: np.float32, weight: Array, precision: Array) -> np.float32:
    """Each match's weight under the map, and that weight over the square of its tolerance. Returns the total weight."""
    total = np.float32(0)
    a, b, c, d, x0, y0, u0, v0 = affine[0], affine[1], affine[2], affine[3], affine[4], affine[5], affine[6], affine[7]
    limit = np.float32(POSE_TOLERANCE**2) * (a * a + b * b + c * c + d * d)
    for n in range(len(weight)):
        x, y = table[0, n] - x0, table[1, n] - y0
        u, v = a * x + b * y, c * x + d * y
        tolerance = table[8, n] * table[8, n] + slack * slack * (u * u + v * v)
        du, dv = table[2, n] - u0 - u, table[3, n] - v0 - v
        da, db, dc, dd = table[4, n] - a, table[5, n] - b, table[6, n] - c, table[7, n] - d
        nearness = max(np.float32(1) - (du * du + dv * dv) / tolerance, np.float32(0))
        weight[n] = table[10, n] * nearness if da * da + db * db + dc * dc + dd * dd < limit else np.float32(0)
        precision[n] = weight[n] / tolerance
        total += weight[n]
    return total


def _refit(table: Array, precision: Array, affine: Array) -> None:
    """Weighted least squares over positions and poses."""
    total = x0 = y0 = u0 = v0 = np.float32(0)
    for n in range(len(precision)):
        w = precision[n]
        total, x0, y0 = total + w, x0 + w * table[0, n], y0 + w * table[1, n]
        u0, v0 = u0 + w * table[2, n], v0 + w * table[3, n]
    if total <= 0:
        return
    x0, y0, u0, v0 = x0 / total, y0 / total, u0 / total, v0 / total
    xx = xy = yy = ux = uy = vx = vy = np.float32(0)
    for n in range(len(precision)):
        x, y, u, v = table[0, n] - x0, table[1, n] - y0, table[2, n] - u0, table[3, n] - v0
        w, lever = precision[n], np.float32(POSE_LEVER**2) * table[9, n] * table[9, n]
        xx, xy, yy = xx + w * (x * x + lever), xy + w * x * y, yy + w * (y * y + lever)
        ux, uy = ux + w * (u * x + lever * table[4, n]), uy + w * (u * y + lever * table[5, n])
        vx, vy = vx + w * (v * x + lever * table[6, n]), vy + w * (v * y + lever * table[7, n])
    determinant = xx * yy - xy * xy
    affine[0], affine[1] = (ux * yy - uy * xy) / determinant, (uy * xx - ux * xy) / determinant
    affine[2], affine[3] = (vx * yy - vy * xy) / determinant, (vy * xx - vx * xy) / determinant
    affine[4], affine[5], affine[6], affine[7] = x0, y0, u0, v0


def _one_to_one(table: Array, weight: Array, taken: Array) -> np.float32:
    """Of inliers that share a place at either end, only the heaviest keeps its weight. Returns the total kept."""
    count = 0
    for n in range(len(weight)):
        if weight[n] > 0:
            slot = count
            for t in range(count):
                m = taken[t]
                near_first = math.fabs(table[0, n] - table[0, m]) + math.fabs(table[1, n] - table[1, m]) < 2
                if near_first or math.fabs(table[2, n] - table[2, m]) + math.fabs(table[3, n] - table[3, m]) < 2:
                    slot = t
                    break
            if slot == count:
                taken[count] = n
                count += 1
            elif weight[n] > weight[taken[slot]]:
                weight[taken[slot]], taken[slot] = 0, n
            else:
                weight[n] = 0
    total = np.float32(0)
    for t in range(count):
        total += weight[taken[t]]
    return total
