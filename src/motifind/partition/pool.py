"""The paper's pool of subimages, and how many matches each finds in it (Yuan and Wu, sections 2.2 and 2.3)."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from motifind.arrays import Array
from motifind.features.primitives import Primitives
from motifind.features.sift import Sift
from motifind.matching.epsilon import ExactSearch, HashedSearch
from motifind.media.sizes import primitive_budget
from motifind.media.sources import Source
from motifind.options import PartitionConstants
from motifind.partition.partitions import Partitions, content_rng, random_partitions
from motifind.partition.similarity import shared_primitives
from motifind.results import Picture


@dataclass(frozen=True, eq=False)
class Partitioned:
    """A picture's plain SIFT primitives, dealt into its subimages."""

    picture: Picture
    size: tuple[int, int]
    primitives: Primitives
    partitions: Partitions
    cells: Array
    """(K, n): each primitive's subimage."""
    counts: Array
    """(K, G * H): the primitives in each subimage."""

    def similarity(self, other: "Partitioned", own: Array, theirs: Array) -> Array:
        """Eq. 4 from each subimage to each of `other`, given that primitive `own[i]` matches its `theirs[i]`."""
        return shared_primitives(self.cells, other.cells, self.counts.shape[1], own, theirs)

    def popularity(self, other: "Partitioned", own: Array, theirs: Array, min_shared: int) -> Array:
        """(K, G * H): the subimages of `other` to which each subimage's `similarity` is `min_shared` or more.

        Subimages in which fewer matches end cannot reach that, and are not compared. On a fine grid they are most.
        """
        mine, others = self._crowded(np.unique(own), min_shared), other._crowded(theirs, min_shared)
        count, width = len(mine), int(max(mine.max(), others.max())) + 1
        cells = np.take_along_axis(mine, self.cells, 1), np.take_along_axis(others, other.cells, 1)
        shared = shared_primitives(*cells, width, own, theirs).reshape(count, width, count, width)
        found = (shared[..., 1:] >= min_shared).sum((2, 3))
        return np.where(mine > 0, np.take_along_axis(found, mine, 1), 0)

    def _crowded(self, primitives: Array, least: int) -> Array:
        """(K, G * H): the subimages that hold `least` of `primitives`, numbered from 1 in each partition; else 0."""
        crowded = self.partitions.cells(self.primitives.xy[primitives])[1] >= least
        numbers: Array = crowded * crowded.cumsum(1)
        return numbers


def partitioned(constants: PartitionConstants, seed: int, _: Source, picture: Picture, pixels: Array) -> Partitioned:
    """Step 1 of Algorithm 1, for one picture."""
    size = pixels.shape[1], pixels.shape[0]
    primitives = Sift(plain=True)(pixels, primitive_budget(*size))
    rng = content_rng(seed, primitives.descriptors)
    partitions = random_partitions(size, constants.grid, constants.partitions, rng)
    return Partitioned(picture, size, primitives, partitions, *partitions.cells(primitives.xy))


def search_of(pool: Sequence[Partitioned], constants: PartitionConstants, seed: int) -> ExactSearch | HashedSearch:
    """The search for match-sets among all primitives of the pool, numbered in its order."""
    descriptors = np.concatenate([entry.primitives.descriptors for entry in pool])
    if constants.lsh:
        return HashedSearch(descriptors, constants.epsilon, np.random.default_rng(seed))
    return ExactSearch(descriptors, constants.epsilon)
