"""Guided matching: which of a region's primitives find a partner at the place that a map predicts.

With place, size and direction given, a far looser likeness will do than in a search of the whole collection. So this
sees agreement all over an object of which the search matched only a few primitives.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from motifind import geometry
from motifind.arrays import Array
from motifind.execution.kernel import kernel
from motifind.features.encoding import QuantizedFeatures, code_unit

UNLIKE = 1.3  # the squared distance between descriptors at which a partner counts for nothing; strangers are at 2
# A partner's leeway: pixels, a share of its size, and a share of its distance from the inliers. More follows a curved
# or solid object further, and finds more partners by chance.
PIXELS, SIZES, SLACK = 3.0, 0.4, 0.07
MAX_ZOOM, MIN_COSINE = 1.57, 0.85  # between a partner's size and direction, and those predicted
FINEST = 1.2  # pixels: the size below which a hit has no primitives
BLANK = 6.0  # primitives of no kind that the middle of a hit is granted, so that a few say little about it


class Partners(NamedTuple):
    """What some hits have in a region's frame."""

    likeness: Array
    """From 0 to 1, with a row to a hit and a column to a primitive of the region: how near and like its partner is."""
    shown: Array
    """Likewise: whether the hit could have a partner, which falls inside its picture and is not too fine for it."""
    shared: Array
    """The likeness of each of the hits' own primitives in turn."""
    facts: Array
    """For each hit: its primitives in the frame; their mean burstiness weight; its kinship; and the share of the
    region's primitives that fall inside its picture.

    Kinship is the mean cosine between the descriptors in its middle and all the region's, wherever they lie.
    Descriptors average to nothing over photographs. So it is about 0 unless both are drawn in one manner, such as dark
    strokes on a plain ground, for which it is about 0.07. The half that a mirror negates is left out.
    """


class GuidedMatcher:
    """Looks for partners of the `primitives` in a polygon, in picture after picture."""

    def __init__(self, primitives: QuantizedFeatures, polygon: Array) -> None:
        self._manner = ((primitives.codes & 15).sum(0, np.float32) / max(len(primitives), 1) - np.float32(7.5)) / (
            np.float32(code_unit(primitives.codes.shape[1]) ** 2)
        )
        self.order = np.argsort(primitives.poses[:, 1], kind="stable")
        """Of the primitives in the results: from top to bottom."""
        self._codes, (x, y, size, angle) = primitives.codes[self.order], primitives.poses[self.order].T
        self._table = np.array([x, y, size, np.cos(angle), np.sin(angle)])
        self._above = np.searchsorted(y, np.arange(int(y.max(initial=0)) + 2))
        """How many lie above each row of pixels."""
        corners, unit = geometry.frame(polygon), geometry.rectangle(-1, -1, 1, 1)
        self._to_frame = np.vstack([cv2.getAffineTransform(corners[:3], unit[:3]), (0, 0, 1)])
        scale = 2 / math.sqrt(max(geometry.area(corners), 1))
        self.places = np.array([*(self._to_frame[:2, :2] @ [x, y] + self._to_frame[:2, 2:]), size * scale], np.float32)
        """Rows x, y and size of the primitives, in a frame that runs from -1 to 1."""

    def partners(self, matrices: Array, centres: Array, sizes: Array, hits: Sequence[QuantizedFeatures]) -> Partners:
        """In `hits` of these `sizes`, under affine `matrices` that hold best at `centres` in the region."""
        backs, joined = np.linalg.inv(matrices), hits[0] if len(hits) == 1 else QuantizedFeatures.joined(hits)
        starts, shape = np.cumsum([0, *map(len, hits)]), (len(hits), len(self._codes))
        likeness, shared = np.zeros(shape, np.float32), np.zeros(len(joined), np.float32)
        found = Partners(likeness, np.empty(shape, bool), shared, np.zeros((len(hits), 4)))
        if len(self._codes):
            _seek(
                self._table, self._above, self._codes, self._manner, UNLIKE * code_unit(self._codes.shape[1]) ** 2,
                matrices, backs, self._to_frame @ backs, centres, sizes, joined.poses, joined.codes, joined.rarity,
                starts, np.empty((7, max(map(len, hits)) + 1), np.float32), found,
            )  # fmt: skip
        return found


@kernel
def _seek(
    own: Array, above: Array, own_codes: Array, manner: Array, unlike: float, matrices: Array, backs: Array,
    to_boxes: Array, centres: Array, sizes: Array, poses: Array, codes: Array, weights: Array, starts: Array,
    places: Array, found: Partners,
) -> None:  # fmt: skip
    """Each primitive of a hit picks the best of `own`; each of those keeps its best suitor's likeness."""
    likeness, shown, shared, facts = found
    for hit in range(len(matrices)):
        back, central = backs[hit], BLANK
        count = _taken_back(poses[starts[hit] : starts[hit + 1]], back, to_boxes[hit], places)
        determinant = back[0, 0] * back[1, 1] - back[0, 1] * back[1, 0]
        shrink = math.sqrt(math.fabs(determinant))
        for n in range(count):
            pose = places[0, n], places[1, n], places[2, n], places[3, n], places[4, n]
            row = starts[hit] + int(places[5, n])
            afar = (pose[0] - centres[hit, 0]) ** 2 + (pose[1] - centres[hit, 1]) ** 2
            leeway = math.sqrt((PIXELS * max(shrink, 1.0) + SIZES * pose[2]) ** 2 + SLACK**2 * afar)
            chosen, shared[row] = _partner(own, above, own_codes, pose, leeway, codes[row], determinant < 0, unlike)
            likeness[hit, chosen] = max(likeness[hit, chosen], shared[row])
            facts[hit, 0] += pose[2] > FINEST
            facts[hit, 1] += weights[row] / 255 / count
            facts[hit, 2] += places[6, n] * _product(manner, codes[row])
            central += places[6, n]
        facts[hit, 2] /= central
        facts[hit, 3] = _mark_shown(own, matrices[hit], sizes[hit, 0], sizes[hit, 1], FINEST * shrink, shown[hit])


def _product(manner: Array, code: Array) -> np.float32:
    total = np.float32(0)
    for d in range(len(code)):
        total += manner[d] * (np.float32(code[d] & 15) - np.float32(7.5))
    return total


def _mark_shown(own: Array, matrix: Array, width: int, height: int, finest: float, shown: Array) -> float:
    inside = 0
    a, b, c, d, e, f = matrix[0, 0], matrix[0, 1], matrix[0, 2], matrix[1, 0], matrix[1, 1], matrix[1, 2]
    for m in range(len(shown)):
        x, y = a * own[0, m] + b * own[1, m] + c, d * own[0, m] + e * own[1, m] + f
        within = (x > 0) & (y > 0) & (x < width) & (y < height)
        shown[m], inside = within & (own[2, m] > finest), inside + within
    return inside / len(shown)


def _taken_back(poses: Array, back: Array, to_box: Array, places: Array) -> int:
    """A column for each pose in the box: its x, y, size and direction under `back`, its row, and how central it is."""
    zoom, count = math.sqrt(math.fabs(back[0, 0] * back[1, 1] - back[0, 1] * back[1, 0])), 0
    for n in range(len(poses)):
        x, y = poses[n, 0], poses[n, 1]
        across = to_box[0, 0] * x + to_box[0, 1] * y + to_box[0, 2]
        down = to_box[1, 0] * x + to_box[1, 1] * y + to_box[1, 2]
        depth = to_box[2, 0] * x + to_box[2, 1] * y + to_box[2, 2]
        if max(math.fabs(across), math.fabs(down)) < depth:
            cosine, sine = math.cos(poses[n, 3]), math.sin(poses[n, 3])
            u, v = back[0, 0] * cosine + back[0, 1] * sine, back[1, 0] * cosine + back[1, 1] * sine
            for axis in range(2):
                places[axis, count] = back[axis, 0] * x + back[axis, 1] * y + back[axis, 2]
            places[2, count], places[5, count] = zoom * poses[n, 2], n
            places[3, count], places[4, count] = u / math.sqrt(u * u + v * v), v / math.sqrt(u * u + v * v)
            places[6, count] = max(1 - (across * across + down * down) / (depth * depth), 0.0) ** 3
            count += 1
    return count


def _partner(
    own: Array, above: Array, own_codes: Array, pose: tuple[np.float32, ...], leeway: float, code: Array,
    mirrored: bool, unlike: float,
) -> tuple[int, np.float32]:  # fmt: skip
    """The best of `own`, which is sorted by y, for a primitive of the hit; and how near and like it is."""
    top, bottom = int(pose[1] - leeway), int(pose[1] + leeway) + 1
    start = np.uint64(above[min(top, len(above) - 1)] if top > 0 else 0)
    stop = np.uint64(above[max(min(bottom, len(above) - 1), 0)])
    scale, near, best, chosen = np.float32(1 / leeway**2), np.float32(0), np.float32(0), 0
    for m in range(start, stop):  # most have nothing near, which this loop tells in whole vectors
        near += _nearness(own, m, pose, scale)
    for m in range(start, stop if near > 0 else start):
        weight = _nearness(own, m, pose, scale)
        if weight > 0:
            weight *= 1 - np.float32(_distance(own_codes[m], code, mirrored)) / unlike
            if weight > best:
                best, chosen = weight, int(np.int64(m))
    return chosen, best


def _nearness(own: Array, m: int, pose: tuple[np.float32, ...], scale: np.float32) -> np.float32:
    """From 1 at the very place to 0 at the leeway's edge; 0 for another size or direction."""
    x, y, size, turn = own[0, m] - pose[0], own[1, m] - pose[1], own[2, m], own[3, m] * pose[3] + own[4, m] * pose[4]
    zoom = np.float32(MAX_ZOOM)
    fits = (turn > np.float32(MIN_COSINE)) & (size < zoom * pose[2]) & (pose[2] < zoom * size)
    return np.float32(fits) * max(np.float32(1) - (x * x + y * y) * scale, np.float32(0))


def _distance(first: Array, second: Array, mirrored: bool) -> int:
    """Squared, in levels. A mirror turns the level k of a high nibble to 15 - k."""
    total = np.int64(0)
    for d in range(len(first)):
        a, b = np.int64(first[d]), np.int64(second[d]) ^ (0xF0 * mirrored)
        low, high = (a & 15) - (b & 15), (a >> 4) - (b >> 4)
        total += low * low + high * high
    return int(total)
