"""Visual primitives, and the seam behind which they are extracted."""

from collections.abc import Sequence, Sized
from dataclasses import dataclass
from typing import Protocol, Self

import numpy as np

from motifind.arrays import Array, rows


@dataclass(frozen=True, eq=False)
class Primitives:
    """The local features of one picture, as parallel float32 arrays."""

    xy: Array
    """(n, 2) positions. The centre of the top left pixel is (0, 0)."""
    descriptors: Array
    """(n, d), compared by Euclidean distance."""
    frames: Array | None = None
    """(n, 2, 2) maps from each primitive's own axes to the picture's; None for primitives that have no pose."""

    def __len__(self) -> int:
        return len(self.xy)

    def __getitem__(self, chosen: Array | slice) -> Self:
        frames = None if self.frames is None else rows(self.frames, chosen)
        return type(self)(rows(self.xy, chosen), rows(self.descriptors, chosen), frames)

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        """All of one extractor's `parts`, in order."""
        frames = [part.frames for part in parts if part.frames is not None]
        xy, descriptors = np.concatenate([p.xy for p in parts]), np.concatenate([p.descriptors for p in parts])
        return cls(xy, descriptors, np.concatenate(frames) if frames else None)

    def placed(self, zoom: Array, origin: Array) -> Self:
        """The same primitives in a picture `zoom` times as large, in which this picture starts at `origin`."""
        frames = None if self.frames is None else (self.frames * zoom[:, None]).astype(np.float32)
        return type(self)(((self.xy + 0.5) * zoom - 0.5 + origin).astype(np.float32), self.descriptors, frames)

    @property
    def sizes(self) -> Array:
        """The length of each frame's unit, in pixels; 1 without frames."""
        if self.frames is None:
            return np.ones(len(self), np.float32)
        (a, b), (c, d) = self.frames.transpose(1, 2, 0)
        sizes: Array = np.sqrt(np.abs(a * d - b * c))
        return sizes

    @property
    def angles(self) -> Array:
        """The direction of each frame's first axis, in radians; 0 without frames."""
        if self.frames is None:
            return np.zeros(len(self), np.float32)
        angles: Array = np.arctan2(self.frames[:, 1, 0], self.frames[:, 0, 0])
        return angles


def interleaving(parts: Sequence[Sized]) -> Array:
    """An order of the joined `parts`, each with its most useful first, in which any first few draw on all of them."""
    return np.argsort(np.concatenate([np.linspace(0, 1, len(part)) for part in parts]), kind="stable")


class Extractor(Protocol):
    """Turns a picture into primitives that have frames. Threads call it at once, and a cluster pickles it."""

    @property
    def name(self) -> str:
        """What an index records; it changes whenever descriptors stop being comparable with older ones."""

    def __call__(self, pixels: Array, budget: int) -> Primitives:
        """At most `budget` primitives of an 8-bit RGB picture, the most useful first."""


class UnposedExtractor(Extractor, Protocol):
    """One whose primitives have no reliable pose, and cover the picture evenly. Votes locate what they show."""

    @property
    def radius(self) -> float:
        """The distance within which two descriptors, scaled to length 1, show the same thing: the paper's epsilon."""
