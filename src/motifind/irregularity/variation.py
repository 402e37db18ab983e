"""The variation model of an object: the mean and the variance of each pixel, over aligned good pictures."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

from motifind.arrays import Array
from motifind.irregularity.surface import DARK, blurred

OCTAVES = 3
NOISE = 0.025, 0.015, 0.015, 0.015  # differences that mean nothing: of brightness, chroma and contrast, as shares
SLIP = 0.35  # pixels by which the alignment may be off: more forgives softer focus, and misses finer print
LIGHT_REACH = 1 / 8  # a sigma, as a share of the side: slower changes of brightness and colour are light
LIGHT_LEEWAY = 0.12  # a change this far from the usual one is a flaw, and says nothing of the light
USUAL, NOISIEST = 1.3, 2.5  # a picture whose median departure is beyond the first is forgiven up to the second times
POOLING = 1.5  # pixels: a sigma


@dataclass(frozen=True, eq=False)
class Variation:
    """Sums over the pictures at each octave, so that one of them can be taken out again."""

    light: Array
    """The first picture's `_thumbnail`, whose light all the others are given."""
    counts: list[Array]
    sums: list[Array]
    squares: list[Array]

    @classmethod
    def of(cls, pictures: Sequence[tuple[Array, Array]]) -> Self:
        """From RGB pictures in one frame, each with the mask of what it shows."""
        light = _thumbnail(pictures[0][0])
        totals: list[list[Array]] = []
        for rgb, seen in pictures:
            own = [[mask, mask * planes, mask * planes**2] for planes, mask in _described(rgb, seen, light)]
            totals = (
                [[a + b for a, b in zip(*pair, strict=True)] for pair in zip(totals, own, strict=True)]
                if totals
                else own
            )
        return cls(light, *map(list, zip(*totals, strict=True)))

    def departures(self, rgb: Array, seen: Array, member: bool = False) -> list[Array]:
        """For each octave, how many deviations the picture is from the mean. A `member` is compared with the others."""
        maps = []
        for octave, (planes, mask) in enumerate(_described(rgb, seen, self.light)):
            count, total, squares = self.counts[octave], self.sums[octave], self.squares[octave]
            if member:
                count, total, squares = count - mask, total - mask * planes, squares - mask * planes**2
            mean = total / np.maximum(count, 1)
            slopes = cv2.morphologyEx(mean, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
            variance = cv2.blur((squares - mean * total) / np.maximum(count - 1, 1), (3, 3))
            variance += np.square(slopes * np.float32(SLIP / 2**octave)) + np.square(NOISE, dtype=np.float32)
            distances = np.einsum("ijk,ijk->ij", np.square(planes - mean), 1 / variance)
            known = (mask * np.minimum(count, 1))[..., 0]
            departures = np.sqrt(blurred(distances * known, POOLING))
            noisy = float(np.quantile(departures[::4, ::4], 0.5)) / USUAL  # a noisier picture than the others
            maps.append(departures / min(max(noisy, 1), NOISIEST))
        return maps


def _described(rgb: Array, seen: Array, light: Array) -> list[tuple[Array, Array]]:
    """For each octave, the channels of `NOISE`, and a mask of where they are known."""
    relit = np.add(rgb, DARK, dtype=np.float32) * cv2.resize(_gain(_thumbnail(rgb), light), rgb.shape[1::-1])
    opponent = np.array([[1 / 3, 1 / 3, 1 / 3], [0.5, -0.5, 0], [0, -0.5, 0.5]], np.float32)
    planes = blurred(cv2.transform(cv2.sqrt(relit / np.float32(64)), opponent), 0.8)  # roots, whose noise is even
    tone = np.ascontiguousarray(planes[..., 0])
    planes = cv2.merge([planes, blurred(abs(tone - blurred(tone, 2)), 1.5)])
    mask: Array = seen.astype(np.uint8)
    described = []
    for _ in range(OCTAVES):
        mask = cv2.erode(mask, np.ones((5, 5), np.uint8), borderValue=0)
        described.append((planes, mask.astype(np.float32)[..., None]))
        half = [math.ceil(side / 2) for side in mask.shape[::-1]]
        planes, mask = cv2.resize(blurred(planes, 0.8), half), cv2.resize(mask, half, interpolation=cv2.INTER_NEAREST)
    return described


def _thumbnail(rgb: Array) -> Array:
    zoom = 48 / math.sqrt(rgb[..., 0].size)
    small = cv2.resize(rgb, [math.ceil(side * zoom) for side in rgb.shape[1::-1]], interpolation=cv2.INTER_AREA)
    return np.log(np.add(small, DARK, dtype=np.float32))


def _gain(own: Array, wanted: Array) -> Array:
    """The smooth factor that gives one thumbnail the light of another. Its colour is the same everywhere."""
    change = wanted - own
    overall = np.median(change, (0, 1))
    local, field = (change - overall).mean(2), np.zeros(own.shape[:2], np.float32)
    for _ in range(4):
        weights = 1 / (1 + np.square((local - field) / LIGHT_LEEWAY)) ** 2
        field += blurred(weights * (local - field), 48 * LIGHT_REACH) / blurred(weights, 48 * LIGHT_REACH)
    cast = (overall - overall.mean()).clip(-LIGHT_LEEWAY, LIGHT_LEEWAY)  # more is a part of the wrong colour
    return np.asarray(np.exp(field[..., None] + overall.mean() + cast))
