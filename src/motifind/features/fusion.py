"""Any extractors as two: one of primitives that have a pose, and one of those that have none."""

import functools
import hashlib
import math
from dataclasses import dataclass

import numpy as np

from motifind.arrays import Array
from motifind.errors import ExtractorError
from motifind.features import sift, tokens
from motifind.features.mser import Mser
from motifind.features.primitives import Extractor, Primitives, UnposedExtractor, interleaving


@dataclass(frozen=True)
class Pool:
    """The primitives of all its extractors, each under the whole budget, with descriptors like those of `Sift`."""

    extractors: tuple[Extractor, ...]

    name = "pool"

    def __call__(self, pixels: Array, budget: int) -> Primitives:
        shapes = (0, 2), (0, sift.DIMENSIONS), (0, 2, 2)
        parts = [Primitives(*(np.empty(shape, np.float32) for shape in shapes))]
        for extractor in self.extractors:
            if isinstance(extractor, sift.Sift | Mser):
                parts.append(extractor(pixels, budget))
            elif len(found := _checked(extractor, pixels, budget)):
                centred = found.descriptors - found.descriptors.mean(1, keepdims=True)  # codes keep signs, so need both
                parts.append(Primitives(found.xy, spun(centred, sift.DIMENSIONS), found.frames))
        return Primitives.joined(parts)[interleaving(parts)]


@dataclass(frozen=True)
class Blend:
    """Tokens that are alike only where all its extractors find them so."""

    extractors: tuple[UnposedExtractor, ...]

    name = "blend"

    @property
    def radius(self) -> float:
        return math.sqrt(sum(extractor.radius**2 for extractor in self.extractors) / len(self.extractors))

    @property
    def sees_objects(self) -> bool:
        """Whether the parts of one object have like tokens, however they differ. Only such tokens improve on copies."""
        return any(getattr(extractor, "sees_objects", False) for extractor in self.extractors)

    def __call__(self, pixels: Array, budget: int) -> Primitives:
        """At the places of the extractor that has the longest descriptors, each joined by the others' nearest."""
        parts = [_checked(extractor, pixels, budget) for extractor in self.extractors]
        if not all(map(len, parts)):
            return Primitives(np.empty((0, 2), np.float32), np.empty((0, tokens.DIMENSIONS), np.float32))
        lead = max(parts, key=lambda part: part.descriptors.shape[1])
        nearest = (p if p is lead else p[np.square(lead.xy[:, None] - p.xy).sum(2).argmin(1)] for p in parts)
        return Primitives(lead.xy, spun(np.hstack([unit(part.descriptors) for part in nearest]), tokens.DIMENSIONS))


def unit(vectors: Array) -> Array:
    """Scaled to length 1 along the last axis."""
    scaled: Array = vectors / np.sqrt(np.einsum("...i,...i->...", vectors, vectors) + np.float32(1e-20))[..., None]
    return scaled


def spun(descriptors: Array, dimensions: int) -> Array:
    """Unit descriptors of this length with their variance spread evenly, as codes need. Angles between them stay."""
    return unit(descriptors @ _rotation(descriptors.shape[1], dimensions))


@functools.cache
def _rotation(given: int, wanted: int) -> Array:
    """Part of a Hartley transform after changes of sign. Stored codes depend on it, so no random generator makes it."""
    turns = np.outer(np.arange(given), np.arange(wanted)) * (2 * np.pi / max(given, wanted))
    signs = np.frombuffer(hashlib.shake_128(b"motifind").digest(given), np.uint8) % 2 * 2.0 - 1
    return np.asarray(signs[:, None] * (np.cos(turns) + np.sin(turns)), np.float32)


def _checked(extractor: Extractor, pixels: Array, budget: int) -> Primitives:
    """What an extractor finds, as float32. Raises `ExtractorError` if it breaks the protocol."""

    def require(condition: bool | np.bool, wanted: str) -> None:
        if not condition:
            raise ExtractorError(f"The extractor {extractor.name!r} must return {wanted}.")

    shown = pixels.view()
    shown.flags.writeable = False
    found, posed = extractor(shown, budget), not hasattr(extractor, "radius")
    require(isinstance(found, Primitives), "motifind.Primitives")
    if not (count := len(found)):
        return found
    require(not posed or found.frames is not None, "frames, or else have a `radius`")
    xy, descriptors = np.asarray(found.xy, np.float32), np.asarray(found.descriptors, np.float32)
    require(xy.shape == (count, 2), f"xy of shape (n, 2), not {xy.shape}")
    require(descriptors.ndim == 2 and descriptors.size >= len(descriptors) == count, "descriptors of shape (n, d)")
    require(np.isfinite(descriptors).all(), "finite descriptors")
    require(((xy >= -1) & (xy <= pixels.shape[1::-1])).all(), "x and y within the picture that it is given")
    checked = Primitives(xy, descriptors, np.asarray(found.frames, np.float32) if posed else None)
    if checked.frames is not None:
        require(checked.frames.shape == (count, 2, 2), f"frames of shape (n, 2, 2), not {checked.frames.shape}")
        require(np.isfinite(checked.frames).all() and checked.sizes.min() > 0, "finite frames that have an area")
    return checked[:budget]
