"""A few vectors for each picture, which say what is worth comparing in a large collection."""

from collections.abc import Sequence

import numpy as np

from motifind.arrays import Array
from motifind.features.fusion import unit
from motifind.likeness.field import Field

PARTS = 12  # of a picture: more lets a smaller thing propose partners, at its square in time
PROPOSING = 5  # of them, with the best matches: more starts kinds from fainter likenesses, and compares more pairs
BLOCK = 4_000_000  # cosines at a time


def gist(field: Field, rounds: int = 2) -> Array:
    """(PARTS, d): k-means of the tokens that may be objects, started far apart. Parts that it lacks are zero."""
    vectors, centres = field.vectors[field.figure], np.zeros((PARTS, field.vectors.shape[1]), np.float32)
    if len(vectors):
        nearest = np.full(len(vectors), -1, np.float32)
        for centre in centres:
            centre[:] = vectors[nearest.argmin()]
            nearest = np.maximum(nearest, vectors @ centre)
        for _ in range(rounds):
            centres = unit(np.eye(PARTS, dtype=np.float32)[(vectors @ centres.T).argmax(1)].T @ vectors)
    return centres


class Gists:
    """Those of a collection's pictures, in order. Pictures of one `setting` are never partners."""

    def __init__(self, gists: Sequence[Array], settings: Sequence[int]) -> None:
        self._parts, self._settings = np.concatenate(gists), np.repeat(settings, PARTS)

    def pairs(self, least: float) -> list[tuple[int, int]]:
        """Each picture with those that hold its parts' best matches, if they reach `least`. Best first."""
        cosines, partners = np.empty(len(self._parts)), np.empty(len(self._parts), int)
        step = BLOCK // len(self._parts) + 1
        for rows in (slice(start, start + step) for start in range(0, len(self._parts), step)):
            block = self._parts[rows] @ self._parts.T
            block[self._settings[rows, None] == self._settings] = -1
            cosines[rows], partners[rows] = block.max(1), block.argmax(1)
        cosines[cosines < np.sort(cosines.reshape(-1, PARTS))[:, -PROPOSING].repeat(PARTS)] = -1
        best = np.argsort(-cosines, kind="stable")[: (cosines >= least).sum()]
        return list(dict.fromkeys((a, b) for a, b in np.sort(np.c_[best, partners[best]] // PARTS).tolist()))

    def like(self, look: Array) -> list[int]:
        """All pictures, those first that have a part like a thing with the vectors `look`."""
        order: list[int] = np.argsort(-(self._parts @ look.mean(0)).reshape(-1, PARTS).max(1), kind="stable").tolist()
        return order
