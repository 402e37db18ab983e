"""Guided matching: which of a query's primitives find a partner at the place that a fit predicts.

With place, size and direction given, a far looser likeness will do than in a search of the whole collection. So this
sees agreement all over an object of which the search matched only a few primitives.
"""

import math

import numpy as np

from motifind import geometry
from motifind.arrays import Array
from motifind.execution.kernel import kernel
from motifind.features.encoding import Encoded, code_unit
from motifind.matching.verification import Fit

UNLIKE = 1.3  # the squared distance between descriptors at which a partner counts for nothing; strangers are at 2
# A partner's leeway: pixels, a share of its size, and a share of its distance from the inliers. More follows a curved
# or solid object further, and finds more partners by chance.
PIXELS, SIZES, SLACK = 3.0, 0.4, 0.07
MAX_ZOOM, MIN_COSINE = 1.57, 0.85  # between a partner's size and direction, and those predicted


class Seeker:
    """Looks for partners of some `primitives`, in picture after picture."""

    def __init__(self, primitives: Encoded, to_box: Array) -> None:
        """The homography `to_box` takes them to a box that runs from -1 to 1."""
        self.primitives = primitives[np.argsort(primitives.poses[:, 1], kind="stable")]
        """From top to bottom."""
        x, y, size, angle = self.primitives.poses.T
        self._table, self._to_box = np.stack([x, y, size, np.cos(angle), np.sin(angle)]), to_box
        self._above = np.searchsorted(y, np.arange(int(y.max(initial=0)) + 2))
        """How many lie above each row of pixels."""

    def partners(self, fit: Fit, hit: Encoded) -> tuple[Array, float]:
        """For each primitive, from 0 to 1, how like and rare its partner is; and the hit's mean rarity in the box."""
        back, codes = np.linalg.inv(fit.matrix), self.primitives.codes
        weights, places = np.zeros(len(codes), np.float32), np.empty((6, len(hit)), np.float32)
        count = _taken_back(hit.poses, back, self._to_box @ back, places)
        rarity = hit.rarity[rows := places[5, :count].astype(int)] / np.float32(255)
        (a, b, _), (c, d, _), _ = back.tolist()
        x, y = (fit.points[0].sum(0) / len(fit.inliers)).tolist()
        _pair(
            self._table, self._above, codes, places, hit.codes.take(rows, 0), rarity, int(a * d < b * c), x, y,
            PIXELS * max(math.sqrt(abs(a * d - b * c)), 1.0), UNLIKE * code_unit(codes.shape[1]) ** 2, weights,
        )  # fmt: skip
        return weights, float(rarity.sum()) / max(count, 1)

    def shown(self, fit: Fit, size: geometry.Size) -> Array:
        """Which primitives a fit puts inside a picture of this size."""
        x, y = fit.matrix[:2, :2] @ self._table[:2] + fit.matrix[:2, 2:]
        return np.asarray((x > 0) & (y > 0) & (x < size[0]) & (y < size[1]))


@kernel
def _taken_back(poses: Array, back: Array, to_box: Array, places: Array) -> int:
    """A column for each pose that lies in the box: its x, y, size and direction under the map `back`, and its row."""
    zoom, count = math.sqrt(math.fabs(back[0, 0] * back[1, 1] - back[0, 1] * back[1, 0])), 0
    for n in range(len(poses)):
        x, y = poses[n, 0], poses[n, 1]
        across, down = (
            to_box[0, 0] * x + to_box[0, 1] * y + to_box[0, 2],
            to_box[1, 0] * x + to_box[1, 1] * y + to_box[1, 2],
        )
        if max(math.fabs(across), math.fabs(down)) < to_box[2, 0] * x + to_box[2, 1] * y + to_box[2, 2]:
            cosine, sine = math.cos(poses[n, 3]), math.sin(poses[n, 3])
            u, v = back[0, 0] * cosine + back[0, 1] * sine, back[1, 0] * cosine + back[1, 1] * sine
            for axis in range(2):
                places[axis, count] = back[axis, 0] * x + back[axis, 1] * y + back[axis, 2]
            places[2, count], places[5, count] = zoom * poses[n, 2], n
            places[3, count], places[4, count] = u / math.sqrt(u * u + v * v), v / math.sqrt(u * u + v * v)
            count += 1
    return count


@kernel
def _pair(
    own: Array, above: Array, own_codes: Array, theirs: Array, codes: Array, rarity: Array, mirrored: int, x0: float,
    y0: float, floor: float, unlike: float, weights: Array,
) -> None:  # fmt: skip
    """Each of `theirs` picks the best of `own`, which is sorted by y; each of those keeps its best suitor's weight."""
    for n in range(len(codes)):
        pose = theirs[0, n], theirs[1, n], theirs[2, n], theirs[3, n], theirs[4, n]
        leeway = math.sqrt((floor + SIZES * pose[2]) ** 2 + SLACK**2 * ((pose[0] - x0) ** 2 + (pose[1] - y0) ** 2))
        top, bottom = int(pose[1] - leeway), int(pose[1] + leeway) + 1
        start = np.uint64(above[min(top, len(above) - 1)] if top > 0 else 0)
        stop = np.uint64(above[max(min(bottom, len(above) - 1), 0)])
        scale, near, best, chosen = np.float32(1 / leeway**2), np.float32(0), np.float32(0), 0
        for m in range(start, stop):  # most have nothing near, which this loop tells in whole vectors
            near += _nearness(own, m, pose, scale)
        for m in range(start, stop if near > 0 else start):
            weight = _nearness(own, m, pose, scale)
            if weight > 0:
                weight *= 1 - np.float32(_distance(own_codes[m], codes[n], mirrored)) / unlike
                if weight > best:
                    best, chosen = weight, int(np.int64(m))
        if best > 0:
            weights[chosen] = max(weights[chosen], best * rarity[n])


def _nearness(own: Array, m: int, pose: tuple[np.float32, ...], scale: np.float32) -> np.float32:
    """From 1 at the very place to 0 at the leeway's edge; 0 for another size or direction."""
    x, y, size, turn = own[0, m] - pose[0], own[1, m] - pose[1], own[2, m], own[3, m] * pose[3] + own[4, m] * pose[4]
    zoom = np.float32(MAX_ZOOM)
    fits = (turn > np.float32(MIN_COSINE)) & (size < zoom * pose[2]) & (pose[2] < zoom * size)
    return np.float32(fits) * max(np.float32(1) - (x * x + y * y) * scale, np.float32(0))


def _distance(first: Array, second: Array, mirrored: int) -> int:
    """Squared, in levels. A mirror turns the level k of a high nibble to 15 - k."""
    total = np.int64(0)
    for d in range(len(first)):
        a, b = np.int64(first[d]), np.int64(second[d]) ^ (0xF0 * mirrored)
        low, high = (a & 15) - (b & 15), (a >> 4) - (b >> 4)
        total += low * low + high * high
    return int(total)
