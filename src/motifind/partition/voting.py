"""Popular subimages vote for where a pattern lies (Yuan and Wu, sections 2.3 and 2.4)."""

import math

import cv2
import numpy as np

from motifind.arrays import Array
from motifind.partition.partitions import Partitions

PREVIEW_SIDE = 128
SMALLEST_AREA = 1e-6  # of the picture, so that two lines in one place give a finite weight


def popularity_threshold(pictures: int, partitions: int, unbroken: float) -> int:
    """Eq. 7: three deviations below the matches that a good subimage expects, and at least 1."""
    trials = (pictures - 1) * partitions
    return max(math.ceil(trials * unbroken - 3 * math.sqrt(trials * unbroken * (1 - unbroken))), 1)


def area_weights(partitions: Partitions) -> Array:
    """(K, G * H): the weights of Eq. 9. A small subimage locates a pattern better, so its vote counts for more."""
    weights: Array = 1 / np.maximum(partitions.areas, SMALLEST_AREA)
    return weights


def voting_map(partitions: Partitions, votes: Array, shape: tuple[int, int]) -> Array:
    """Eq. 9: for each pixel of a map of `shape`, the sum of the (K, G * H) `votes` of the subimages that hold it."""
    zoom = shape[1] / partitions.xs[0, -1], shape[0] / partitions.ys[0, -1]
    x0, y0, x1, y1 = np.rint(partitions.boxes[votes > 0] * np.tile(zoom, 2)).astype(int).T
    steps = np.zeros((shape[0] + 1, shape[1] + 1))
    for ys, xs, sign in ((y0, x0, 1), (y0, x1, -1), (y1, x0, -1), (y1, x1, 1)):
        np.add.at(steps, (ys, xs), sign * votes[votes > 0].astype(float))
    return np.asarray(np.maximum(steps.cumsum(0).cumsum(1)[:-1, :-1], 0), np.float32)


def preview(partitions: Partitions, votes: Array) -> Array:
    """A small voting map, scaled to bytes, to show to people."""
    size = np.array([partitions.ys[0, -1], partitions.xs[0, -1]])
    rows, columns = np.maximum(size * PREVIEW_SIDE / size.max(), 1).astype(int)
    heat = voting_map(partitions, votes, (rows, columns))
    return np.asarray(heat * (255 / max(heat.max(), 1e-9)), np.uint8)


def expected_votes(votes: Array, unbroken: float) -> float:
    """Eq. 15 with q = 1: what a pixel of a pattern expects, given the (K, G * H) `votes` of the popular subimages."""
    return float(unbroken * len(votes) * votes[votes > 0].mean()) if votes.any() else math.inf


def segments(heat: Array, threshold: float) -> list[tuple[Array, float]]:
    """The outline and the peak of each connected part of a map that reaches `threshold`."""
    count, labels, boxes, _ = cv2.connectedComponentsWithStats((heat >= threshold).astype(np.uint8))
    found = []
    for label, (x, y, width, height, _) in zip(range(1, count), boxes[1:], strict=True):
        window = np.s_[y : y + height, x : x + width]
        part = labels[window] == label
        # Traced at three times the size, the contour follows the pixels' outer edges and not their centres.
        large = part.repeat(3, 0).repeat(3, 1).astype(np.uint8)
        contour = cv2.findContours(large, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0][0][:, 0]
        corners = np.rint((contour + 0.5) / 3) - 0.5 + (x, y)
        found.append((corners[(corners != np.roll(corners, 1, 0)).any(1)], float(heat[window][part].max())))
    return found


def popular_subimages(partitions: Partitions, xy: Array, least: int) -> Array:
    """(K, G * H) votes of the subimages that hold `least` of the points `xy`, or more."""
    return np.where(partitions.cells(xy)[1] >= least, area_weights(partitions), 0)
