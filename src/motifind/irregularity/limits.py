"""Limits that good pictures set: one for each cue and octave, and the threshold of their joint score."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import cv2
import numpy as np

from motifind.arrays import Array
from motifind.irregularity.calibration import score, strongest
from motifind.irregularity.heat import Layer

LOWEST = 0.85  # of its usual limit: the least that a cue is given, however quiet it is in the good pictures
STRAY = 10  # one in so many good pictures may have a flaw that was overlooked, and sets no limit
DOUBT = 4  # pictures: how much the usual limits weigh against what the good pictures show
DEVIATIONS = 1.8  # of the good pictures' scores, from their mean to the threshold: about 4% of such pictures lie beyond
LEAST_SPREAD = 0.17  # of the logarithms of those scores: a few pictures seldom show their long tail
KEPT_CELLS = 70_000

Key = tuple[str, int]


@dataclass(frozen=True, eq=False)
class Shares:
    """Cues as shares of their usual limits, on a grid that lies in the picture as that of `Evidence` does."""

    cues: tuple[str, ...]
    values: Array
    """(rows, columns, cues)."""
    octave: int = 0
    cell: tuple[float, float] | None = None

    @classmethod
    def single(cls, cue: str, values: Array, octave: int = 0, cell: tuple[float, float] | None = None) -> Self:
        return cls((cue,), values.astype(np.float32)[..., None], octave, cell)

    @property
    def keys(self) -> list[Key]:
        return [(cue, self.octave) for cue in self.cues]

    def times(self, factors: Array) -> Self:
        """Under a map of factors that covers the picture."""
        return replace(self, values=self.values * cv2.resize(factors, self.values.shape[1::-1])[..., None])

    def pooled(self) -> Self:
        """On a grid that is small enough to keep, by maxima."""
        step, values = math.ceil(math.sqrt(self.values[..., 0].size / KEPT_CELLS)), self.values
        for axis in range(2):
            values = np.maximum.reduceat(values, np.arange(0, values.shape[axis], step), axis)
        return replace(self, values=values)

    def peaks(self) -> Self:
        """Only the cells that could have the highest score, in one row."""
        cells = self.values.reshape(-1, len(self.cues))
        return replace(self, values=cells[None, strongest(cells, 4)])


@dataclass(frozen=True)
class Limits:
    """As multiples of the usual ones."""

    cues: dict[Key, float] = field(default_factory=dict)
    threshold: float = 1.0

    @classmethod
    def of(cls, pictures: Sequence[Sequence[Shares]]) -> Self:
        """Each picture is scored under the limits that the others set, as a new one will be."""
        if not pictures:
            return cls()
        heights = [_heights(picture) for picture in pictures]
        others = (cls(_highest(heights[:n] + heights[n + 1 :] or heights)) for n in range(len(pictures)))
        scores = np.log([limits._peak(own) for limits, own in zip(others, pictures, strict=True)])
        middle = float(np.median(scores))
        spread = max(1.48 * float(np.median(abs(scores - middle))), LEAST_SPREAD)
        cues = _highest(heights)
        own = _reached([cls(cues)._peak(picture) for picture in pictures])
        return cls(cues, max(math.exp(middle + DEVIATIONS * spread * math.sqrt(1 + 1 / len(scores))), 1.01 * own, 1))

    def layer(self, shares: Shares) -> Layer:
        limits = np.array([self.cues.get(key, 1) * self.threshold for key in shares.keys], np.float32)
        return Layer(score(shares.values / limits), shares.cell)

    def _peak(self, picture: Sequence[Shares]) -> float:
        return max(*(float(self.layer(shares).scores.max()) for shares in picture), 0.01)


def _heights(picture: Sequence[Shares]) -> dict[Key, float]:
    return {key: float(own.values[..., n].max()) for own in picture for n, key in enumerate(own.keys)}


def _highest(heights: Sequence[dict[Key, float]]) -> dict[Key, float]:
    """What each cue reaches in the pictures. The fewer they are, the less may that lower its limit."""
    limits = {}
    for key in {key for picture in heights for key in picture}:
        seen = [picture[key] for picture in heights if key in picture]
        limits[key] = max(_reached(seen), LOWEST ** (len(seen) / (len(seen) + DOUBT)))
    return limits


def _reached(values: Sequence[float]) -> float:
    return sorted(values)[-1 - len(values) // STRAY]
