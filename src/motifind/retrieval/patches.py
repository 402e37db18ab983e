"""Gao et al.'s patches, each a position, an ellipse and a visual word."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from motifind.arrays import Array
from motifind.features.encoding import quantised
from motifind.features.mser import RADIUS
from motifind.features.primitives import Primitives


@dataclass(frozen=True, eq=False)
class Patches:
    """The patches of one picture or of many, as parallel arrays. Those of one picture lie together."""

    xy: Array
    """(n, 2) float32."""
    ellipses: Array
    """(n, 2, 2) float32 maps from the unit circle, whose first axis goes to the patch's dominant orientation."""
    words: Array
    """int64."""
    pictures: Array
    """int64."""

    def __len__(self) -> int:
        return len(self.words)

    def __getitem__(self, chosen: Array | slice) -> Self:
        return type(self)(*(column[chosen] for column in vars(self).values()))

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        """All of `parts`, in order."""
        return cls(*map(np.concatenate, zip(*(vars(part).values() for part in parts), strict=True)))

    @classmethod
    def of(cls, columns: Mapping[str, Array], rows: Array, words: Array, pictures: Array) -> Self:
        """Some rows of stored arrays, with the word and the picture of each."""
        xy, ellipses = (columns[name].take(rows, 0).astype(np.float32) for name in ("xy", "ellipses"))
        return cls(xy, ellipses, words.astype(np.int64), pictures.astype(np.int64))

    @property
    def poses(self) -> Array:
        """(n, 4) float32: x, y, size and angle, which is as much of an ellipse as a geometric fit starts from."""
        frames = Primitives(self.xy, self.words, self.ellipses / RADIUS)
        return np.column_stack([self.xy, frames.sizes, frames.angles]).astype(np.float32)


def columns_of(found: Primitives) -> dict[str, Array]:
    """The arrays to store of MSER primitives. None of them depends on the vocabulary."""
    assert found.frames is not None
    ellipses = (RADIUS * found.frames).astype(np.float16)
    return {"xy": found.xy, "ellipses": ellipses, "codes": quantised(found.descriptors)}
