"""Geometric verification: groups of matches that one affine map explains.

Each seed match proposes a similarity through its two poses. That is refitted as an affine map under a tightening
tolerance (Philbin et al., "Object retrieval with large vocabularies and fast spatial matching", 2007).
"""

import math
from dataclasses import dataclass

import numpy as np

from motifind import geometry
from motifind.arrays import Array
from motifind.execution.kernel import kernel
from motifind.features.encoding import Encoded
from motifind.matching.match_sets import Matches

PIXEL_TOLERANCE = 2.0  # in the picture that shows the match smaller
SIZE_TOLERANCE = 0.5  # of a primitive's size, since large ones are placed less exactly
# Round by round, of the distance from the centre: room for perspective and curvature.
SLACKS = np.array([0.45, 0.3, 0.18, 0.1, 0.07, 0.07], np.float32)
POSE_TOLERANCE = 0.55  # between a match's own similarity and the map, relative to the map
POSE_LEVER = 2.0  # sizes: a pose weighs in the fit like points this far apart, so that two matches fix a map
PATCH_RADIUS = 4.0  # sizes: how far round itself an inlier vouches for


@dataclass(frozen=True, eq=False)
class Fit:
    """A map from the first picture to the second, and the one-to-one matches that agree with it."""

    matrix: Array
    score: float
    """The inliers' strengths, each discounted by its error."""
    first: Array
    """The inliers' poses in the first picture."""
    second: Array

    @property
    def extent(self) -> Array:
        """The polygon of the first picture that the inliers vouch for."""
        return geometry.padded(self.first[:, :2], PATCH_RADIUS * float(self.first[:, 2].min()))


def fits(first: Encoded, second: Encoded, matches: Matches, seeds: Array, least: float) -> list[Fit]:
    """The distinct fits that grow from the matches numbered in `seeds` and score `least` or more, best first."""
    a, b = first.poses[matches.first], second.poses[matches.second]
    log_scale, turn, mirrored = matches.changes(first, second).T
    scale, hand = np.exp(log_scale), 1 - 2 * mirrored
    cosine, sine = scale * np.cos(turn), scale * np.sin(turn)
    floor = PIXEL_TOLERANCE * np.maximum(scale, 1) + SIZE_TOLERANCE * b[:, 2]
    columns = [*a[:, :2].T, *b[:, :2].T, cosine, -hand * sine, sine, hand * cosine, floor, a[:, 2], matches.strength]
    weights, maps = np.zeros((len(seeds), len(matches)), np.float32), np.zeros((len(seeds), 8), np.float32)
    work, taken = np.zeros((2, len(matches)), np.float32), np.empty(len(matches), np.int64)
    count = _fit_seeds(np.array(columns, np.float32), np.ascontiguousarray(seeds), work, taken, weights, maps)
    scores, found = weights[:count].sum(1), []
    for n in np.argsort(-scores, kind="stable")[: (scores >= least).sum()]:
        linear, inliers = maps[n, :4].reshape(2, 2), weights[n] > 0
        matrix = np.eye(3)
        matrix[:2, :2], matrix[:2, 2] = linear, maps[n, 6:] - linear @ maps[n, 4:6]
        found.append(Fit(matrix, float(scores[n]), a[inliers], b[inliers]))
    return found


@kernel
def _fit_seeds(table: Array, seeds: Array, work: Array, taken: Array, weights: Array, maps: Array) -> int:
    """`table` has a column for each match. A map is its 2 x 2 matrix, a centre, and where that centre goes."""
    count, explained = 0, work[1]
    for seed in seeds:
        if explained[seed]:
            continue
        affine, weight = maps[count], weights[count]
        for n in range(4):
            affine[n], affine[4 + n] = table[4 + n, seed], table[n, seed]
        for step in range(len(SLACKS)):
            _weigh(table, affine, SLACKS[step], weight, work[0])
            if step < len(SLACKS) - 1:
                _refit(table, work[0], affine)
        for n in range(len(weight)):
            explained[n] += weight[n]
        _one_to_one(table, weight, taken)
        count += 1
    return count


def _weigh(table: Array, affine: Array, slack: np.float32, weight: Array, precision: Array) -> None:
    """Each match's weight under the map, and that weight over the square of its tolerance."""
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


def _one_to_one(table: Array, weight: Array, taken: Array) -> None:
    """Of inliers that share a place at either end, only the heaviest keeps its weight."""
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
