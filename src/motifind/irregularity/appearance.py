"""Descriptors that compare between pictures, and a bank of those that good pictures show anywhere.

Roth et al., "Towards total recall in industrial anomaly detection", 2022, with fixed filters in place of a network.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

from motifind.arrays import Array
from motifind.irregularity.alignment import within
from motifind.irregularity.elsewhere import distances_elsewhere, squared_distances
from motifind.irregularity.surface import blurred, chroma, log_brightness

PIXELS = 500_000  # a larger picture is reduced: finer flaws are left to the cues that compare it with itself
CELL = 8  # pixels
OCTAVES = 3
CONTRAST_NOISE, TONE_NOISE, CHROMA_NOISE = 0.01, 0.12, 0.02  # differences that mean nothing
AMPLITUDE_NOISE = 0.2  # the same for the logarithm of a contrast
CLOSE = 3  # times nearer to its match than to the usual cell, from which a cell may be excused
EXPLAINED = 3.0  # how far a matched cell must stand out to be excused: less excuses more, and faint flaws too
ROUNDS = 6  # in which a picture's share of a bank is chosen
APART = 5  # cells between a place and its match, where there is only one picture to find it in
ELSEWHERE = 10_000  # cells between the pictures of a bank, as if they lay side by side


def appearances(rgb: Array) -> list[Array]:
    """For each octave, (rows, columns, 10) descriptors in which a distance of 1 means next to nothing."""
    rgb = within(rgb, PIXELS).astype(np.float32)
    plane, grids = log_brightness(rgb), []
    plane -= np.median(plane[::4, ::4])  # the exposure
    for _ in range(OCTAVES):
        size = [max(round(side / CELL), 1) for side in plane.shape[::-1]]

        def means(values: Array, size: list[int] = size) -> Array:
            return blurred(cv2.resize(values, size, interpolation=cv2.INTER_AREA), 0.6)

        smooth = blurred(plane, 0.8)
        across, down = (cv2.Sobel(smooth, -1, x, 1 - x, scale=1 / 4) for x in (1, 0))
        relief = smooth - cv2.blur(smooth, (9, 9))
        bands = (
            across,
            down,
            (across + down) * 0.7,
            (across - down) * 0.7,
            plane - smooth,
            relief.clip(0),
            relief.clip(None, 0),
        )
        contrasts = [np.log(np.sqrt(means(band * band)) + CONTRAST_NOISE) / AMPLITUDE_NOISE for band in bands]
        grids.append(np.dstack([*contrasts, means(plane) / TONE_NOISE, chroma(means(rgb)) / CHROMA_NOISE]))
        plane = cv2.pyrDown(plane)
    return grids


@dataclass(frozen=True, eq=False)
class Bank:
    """A few descriptors of each good picture, which between them are near to all of its others."""

    descriptors: Array
    places: Array
    """(n, 2) in cells, with `ELSEWHERE` between pictures."""
    pictures: int

    @classmethod
    def of(cls, grids: Sequence[Array], size: int, masks: Sequence[Array] = ()) -> Self:
        """From (rows, columns, d) descriptors of each picture; with `masks`, from those cells alone."""
        descriptors, places = [], []
        for number, grid in enumerate(grids):
            cells = np.flatnonzero(masks[number]) if masks else np.arange(grid[..., 0].size)
            chosen = cells[_coreset(_listed(grid)[cells], size // len(grids))]
            descriptors.append(_listed(grid)[chosen])
            places.append(_places(grid, number)[chosen])
        return cls(np.concatenate(descriptors), np.concatenate(places), len(grids))

    def distances(self, grid: Array, member: int | None = None) -> Array:
        """From each cell to its nearest match. A `member` is matched with the others, or else with its other parts."""
        apart = ELSEWHERE / 2 if self.pictures > 1 else min(APART, max(grid.shape[:2]) // 2 - 1)
        places = _places(grid, -1 if member is None else member)
        nearest = distances_elsewhere(_listed(grid), places, self.descriptors, self.places, apart)
        return nearest.reshape(grid.shape[:2])


def novelty(grid: Array, banks: Sequence[Bank], member: int | None = None) -> Array:
    """1 for most cells, and less for one that stands out from its picture but has a close match in each of `banks`."""
    standing_out = np.linalg.norm(grid - np.median(grid[::2, ::2], (0, 1)), axis=2)
    explained = standing_out - CLOSE * np.max([bank.distances(grid, member) for bank in banks], 0)
    return cv2.erode(np.asarray(EXPLAINED / np.maximum(explained, EXPLAINED), np.float32), np.ones((3, 3)))


def common(grids: Sequence[Array]) -> Array:
    """The descriptors of the first picture that every other one comes near to."""
    first = _listed(grids[0])
    furthest = np.max([squared_distances(first, _listed(grid)).min(1) for grid in grids], 0)
    return np.asarray(first[furthest <= max(np.quantile(furthest, 0.9), 1)])


def lacking(descriptors: Array, grid: Array) -> float:
    """How far a picture is from showing all of `descriptors`."""
    return float(np.sqrt(squared_distances(descriptors, _listed(grid)).min(1).max()))


def _listed(grid: Array) -> Array:
    return grid.reshape(-1, grid.shape[2])


def _places(grid: Array, number: int) -> Array:
    return np.asarray(np.indices(grid.shape[:2]).reshape(2, -1).T + number * ELSEWHERE)


def _coreset(descriptors: Array, count: int) -> Array:
    """The numbers of `count` rows, drawn in rounds that favour those far from all drawn before (k-means||)."""
    if count >= len(descriptors):
        return np.arange(len(descriptors))
    rng, chosen = np.random.default_rng(0), []
    nowhere, nearest = np.zeros((len(descriptors), 2)), np.full(len(descriptors), 1e3)
    for _ in range(ROUNDS):
        drawn = np.argsort(rng.exponential(size=len(nearest)) / (nearest**6 + 1e-30))[: max(count // ROUNDS, 1)]
        chosen.append(drawn)
        nearest = np.minimum(nearest, distances_elsewhere(descriptors, nowhere, descriptors[drawn], nowhere[drawn], -1))
    return np.concatenate(chosen)
