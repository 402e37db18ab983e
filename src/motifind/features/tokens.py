"""Primitives that have a place but no pose, in the compact form in which they are kept and stored."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np

from motifind.arrays import Array
from motifind.features.encoding import POSE_STEPS, quantised
from motifind.features.primitives import Extractor

DIMENSIONS = 384
BUDGET = 432  # 24 x 18 in a photo: more finds smaller things, and costs time and space in proportion
GROUP = "tokens/"
"""What the names of their columns start with."""


@dataclass(frozen=True, eq=False)
class Tokens:
    """Four bits for each dimension of a unit descriptor."""

    xy: Array
    codes: Array
    """(n, DIMENSIONS / 2) uint8."""

    def __len__(self) -> int:
        return len(self.xy)

    @classmethod
    def extracted(cls, extractor: Extractor, pixels: Array, budget: int = BUDGET) -> Self:
        """Of an RGB picture."""
        primitives = extractor(pixels, budget)
        return cls(primitives.xy, quantised(primitives.descriptors))

    def columns(self) -> dict[str, Array]:
        """The arrays to store."""
        return {f"{GROUP}xy": np.rint((self.xy + 1) * POSE_STEPS[:2]).astype(np.uint16), f"{GROUP}codes": self.codes}

    @classmethod
    def of(cls, columns: Mapping[str, Array]) -> Self:
        """From stored arrays."""
        return cls(columns[f"{GROUP}xy"] / POSE_STEPS[:2] - 1, columns[f"{GROUP}codes"])
