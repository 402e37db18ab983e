"""Spatial random partition on tokens: which subimages of a picture hold what another shows (Yuan and Wu, 2.3, 2.4)."""

import numpy as np

from motifind import geometry
from motifind.arrays import Array
from motifind.likeness.field import Field
from motifind.partition.similarity import shared_primitives
from motifind.partition.voting import area_weights

SURPRISE = 2.5  # deviations by which two subimages must share more tokens than chance would give them
UNBROKEN = 0.6  # of a known thing's matched tokens, that a subimage must match to vote for it
SMALLEST = 1.3  # tokens that a region must cover: a lone one is a stray
PEAK_SHARE = 0.15  # of the highest vote: lower finds a large copy beside a small one, and lets in more strays


def shared_regions(field: Field, other: Field, open_tokens: tuple[Array, Array]) -> list[Array]:
    """The parts of `field` that recur in `other`, by the tokens of each that are open to it."""
    rows, columns = map(np.flatnonzero, open_tokens)
    own, theirs = np.nonzero(field.vectors[rows] @ other.vectors[columns].T >= field.alike)
    if not len(own):
        return []
    cells, counts = field.partitions.cells(field.xy)
    shared = shared_primitives(cells, other.partitions.cells(other.xy)[0], counts.shape[1], rows[own], columns[theirs])
    by_chance = counts.reshape(-1, 1) * (shared[: counts.shape[1]].sum(0) / len(field))
    popular = (shared - by_chance >= SURPRISE * np.sqrt(by_chance + 1)).any(1).reshape(counts.shape)
    return _voted(field, cells, popular, rows[own])


def regions_like(field: Field, look: Array, open_tokens: Array) -> list[Array]:
    """The parts of `field` that may show a thing whose tokens have the vectors `look`."""
    parts, tokens = np.divmod(np.flatnonzero((look @ field.vectors.T >= field.alike) & open_tokens), len(field))
    if not len(parts):
        return []
    cells, counts = field.partitions.cells(field.xy)
    shared = shared_primitives(np.zeros((1, len(look)), np.int32), cells, counts.shape[1], parts, tokens)[0]
    return _voted(field, cells, shared.reshape(counts.shape) >= UNBROKEN * len(np.unique(parts)), tokens)


def _voted(field: Field, cells: Array, popular: Array, matched: Array) -> list[Array]:
    """The matched tokens on which the votes of the `popular` subimages gather, as regions."""
    smallest = 4 / len(field)  # a subimage of fewer tokens locates nothing better
    weights = np.minimum(area_weights(field.partitions), 1 / smallest) * popular
    votes = np.take_along_axis(weights, cells, 1).sum(0) * (np.bincount(matched, minlength=len(field)) > 0)
    regions = field.regions(np.where(votes > PEAK_SHARE * votes.max(), 1, -1))
    return [region for region in regions if geometry.area(region) >= SMALLEST * field.spacing**2]
