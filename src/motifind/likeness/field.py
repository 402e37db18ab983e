"""The tokens of one picture, ready to be compared, with the ways between tokens and polygons."""

import functools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

from motifind import geometry
from motifind.arrays import Array
from motifind.features.encoding import decode
from motifind.features.fusion import unit
from motifind.features.tokens import Tokens
from motifind.partition.partitions import Partitions, default_partitions

CELLS = 4  # of a map, from one token to the next
SPREAD = 0.4  # of the same distance: the sigma over which a token's value reaches in a map
GROUND_SHARE = 0.06  # of the tokens along the edges: what looks like so many is a sky, a wall or a table


def matching_cosine(radius: float) -> float:
    """Between two vectors of length 1 that lie an extractor's `radius` apart."""
    return 1 - radius**2 / 2


@dataclass(frozen=True, eq=False)
class Field:
    """Polygons are convex, and in the pixels of a working copy of `size`."""

    xy: Array
    vectors: Array
    """Of length 1, so that their products are cosines."""
    size: tuple[int, int]
    alike: float
    """The cosine from which two tokens match."""
    seed: int = 0

    @classmethod
    def of(cls, tokens: Tokens, size: tuple[int, int], radius: float, seed: int = 0) -> Self:
        return cls(tokens.xy, unit(decode(tokens.codes)), size, matching_cosine(radius), seed)

    def __len__(self) -> int:
        return len(self.xy)

    @property
    def spacing(self) -> float:
        """The usual distance from one token to the next."""
        return math.sqrt(math.prod(self.size) / max(len(self), 1))

    @functools.cached_property
    def partitions(self) -> Partitions:
        return default_partitions(self.size, self.seed, self.vectors[:1])

    @functools.cached_property
    def rim(self) -> Array:
        """Which tokens lie along the picture's edges."""
        return np.asarray(np.minimum(self.xy, self.size - self.xy - 1).min(1) < 0.9 * self.spacing)

    @functools.cached_property
    def figure(self) -> Array:
        """Which tokens may belong to an object, since little along the edges looks like them."""
        like_rim = (self.vectors @ self.vectors[self.rim].T >= self.alike).sum(1)
        return np.asarray(like_rim <= GROUND_SHARE * self.rim.sum())

    def inside(self, polygon: Array) -> Array:
        """Which tokens lie in a polygon. The one nearest to its centre always does."""
        held = geometry.inside(polygon, self.xy)
        held[np.square(self.xy - geometry.centre(polygon)).sum(1).argmin()] = True
        return held

    def outside(self, polygons: Sequence[Array]) -> Array:
        """Which tokens lie in none of `polygons`."""
        return np.asarray(~np.any([np.zeros(len(self), bool), *(geometry.inside(p, self.xy) for p in polygons)], 0))

    def look(self, polygon: Array) -> Array:
        """The vectors of the tokens in a polygon."""
        return np.asarray(self.vectors[self.inside(polygon)])

    def painted(self, values: Array) -> Array:
        """A map of the whole picture, which runs smoothly between the tokens' values."""
        down, across, total = self._brushes
        return np.asarray((down * values.astype(np.float32)) @ across / total)

    def regions(self, values: Array) -> list[Array]:
        """The hull of each connected part where the values are positive, largest first."""
        positive = (self.painted(values) > 0).astype(np.uint8)
        zoom = np.divide(self.size, positive.shape[::-1])
        contours = cv2.findContours(positive, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
        corners = ((contour + geometry.rectangle(0, 0, 1, 1)).reshape(-1, 2) for contour in contours)
        return sorted((geometry.hull(own * zoom - 0.5) for own in corners), key=geometry.area, reverse=True)

    @functools.cached_property
    def _brushes(self) -> tuple[Array, Array, Array]:
        """Each token's Gaussian, as its rows and its columns; and the sum of all."""
        brushes = []
        for length, places in zip(self.size, self.xy.T, strict=True):
            cells = math.ceil(CELLS * length / self.spacing)
            offsets = ((np.arange(cells) + 0.5) * (length / cells) - 0.5 - places[:, None]) / (SPREAD * self.spacing)
            brushes.append(np.exp(-np.minimum(offsets**2, 60) / 2).astype(np.float32))
        across, down = brushes
        return down.T, across, down.T @ across
