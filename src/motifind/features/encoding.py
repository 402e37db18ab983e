"""Primitives in the compact form in which they are kept, stored and matched."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from motifind.arrays import Array, rows
from motifind.features.colour import colours_at
from motifind.features.primitives import Extractor

LEVELS_PER_SIGMA = 3.0  # of the 16 levels: the step that loses least on normally distributed values
POSE_STEPS = np.array([4, 4, 2048, 8192], np.float32)  # to a pixel, an octave and a radian, as stored


@dataclass(frozen=True, eq=False)
class QuantizedFeatures:
    """Primitives with a pose in place of a frame, and four bits for each dimension of a unit descriptor."""

    poses: Array
    """(n, 4) float32: x, y, size, angle."""
    codes: Array
    """(n, d / 2) uint8. Low nibbles hold the descriptor's first half; high nibbles the half that a mirror negates."""
    colours: Array
    """(n, 2) int8."""
    rarity: Array
    """(n,) uint8: 255 for a primitive that has few look-alikes in its own picture."""

    def __len__(self) -> int:
        return len(self.poses)

    def __getitem__(self, chosen: Array | slice) -> Self:
        return type(self)(*[rows(column, chosen) for column in vars(self).values()])

    @property
    def xy(self) -> Array:
        return self.poses[:, :2]

    def columns(self) -> dict[str, Array]:
        """The arrays to store."""
        return {"poses": packed(self.poses), "codes": self.codes, "colours": self.colours, "rarity": self.rarity}

    @classmethod
    def of(cls, columns: Mapping[str, Array]) -> Self:
        """From stored arrays."""
        return cls(unpacked(columns["poses"]), columns["codes"], columns["colours"], columns["rarity"])

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        """All of `parts`, in order."""
        columns = ([getattr(part, name) for part in parts] for name in ("poses", "codes", "colours", "rarity"))
        poses, codes, colours, rarity = map(np.concatenate, columns)
        return cls(poses, codes, colours, rarity)


def encode(extractor: Extractor, pixels: Array, budget: int) -> QuantizedFeatures:
    """Extract from an RGB picture, and quantise."""
    primitives = extractor(pixels, budget)
    poses = np.column_stack([primitives.xy, primitives.sizes, primitives.angles]).astype(np.float32)
    rarity = np.full(len(poses), 255, np.uint8)
    return QuantizedFeatures(poses, quantised(primitives.descriptors), colours_at(pixels, poses), rarity)


def quantised(descriptors: Array) -> Array:
    """The codes of descriptors that have unit length, and about equal variance in each dimension."""
    scaled = descriptors * np.float32(code_unit(descriptors.shape[1] // 2)) + np.float32(8)
    low, high = np.hsplit(scaled.clip(0, 15).astype(np.uint8), 2)
    return np.ascontiguousarray(low | (high << 4))


def decode(codes: Array) -> Array:
    """The float32 descriptors that `codes` stand for."""
    levels = np.concatenate([codes & 15, codes >> 4], 1).astype(np.float32)
    descriptors: Array = (levels - np.float32(7.5)) / np.float32(code_unit(codes.shape[1]))
    return descriptors


def packed(poses: Array) -> Array:
    """Poses in four uint16 each."""
    values = np.column_stack([poses[:, :2] + 1, np.log2(poses[:, 2]) + 2, poses[:, 3] + np.pi])
    return np.asarray(np.rint(values * POSE_STEPS).clip(0, 65535), np.uint16)


def unpacked(stored: Array) -> Array:
    """The float32 poses that `packed` stored."""
    poses: Array = stored / POSE_STEPS - np.array([1, 1, 2, np.pi], np.float32)
    poses[:, 2] = np.exp2(poses[:, 2])
    return poses


def code_unit(code_bytes: int) -> float:
    """A descriptor's length, in quantisation levels."""
    return float(LEVELS_PER_SIGMA * np.sqrt(2 * code_bytes))
