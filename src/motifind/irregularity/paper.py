"""Irregularity as published.

Yuan and Wu, "Spatial random partition for common visual pattern discovery", ICCV 2007, section 4.2.
"""

from pathlib import Path

import numpy as np

from motifind.arrays import Array
from motifind.irregularity import judging
from motifind.irregularity.results import NotJudgedError
from motifind.irregularity.surface import CELL
from motifind.options import PartitionConstants
from motifind.partition import voting
from motifind.partition.pool import Partitioned, partitioned, search_of
from motifind.results import Picture

NEARLY_EMPTY = 2  # times lambda: a subimage with fewer primitives is ignored, since it could hardly match


def oddness_as_published(constants: PartitionConstants, seed: int, rgb: Array) -> Array:
    """The votes of the unpopular subimages, as a multiple of Eq. 15."""
    height, width = rgb.shape[:2]
    entry = partitioned(constants, seed, Path(), Picture(None, width, height), rgb)
    filled = entry.counts >= NEARLY_EMPTY * constants.min_shared
    if not filled.any():
        raise NotJudgedError("It is blank, or has too few primitives for any subimage to match.")
    popular = _popularity(entry, constants, seed) > 0
    if not popular.any():
        raise NotJudgedError(judging.NOT_REPETITIVE)
    votes = np.where(filled & ~popular, entry.partitions.areas, 0)
    heat = voting.voting_map(entry.partitions, votes, (height // CELL, width // CELL))
    return heat / voting.expected_votes(votes, constants.unbroken)


def _popularity(entry: Partitioned, constants: PartitionConstants, seed: int) -> Array:
    """(K, G * H): how many subimages each one matches, other than those that overlap it."""
    own, theirs = search_of([entry], constants, seed).within(entry.primitives.descriptors)
    x0, y0, x1, y1 = entry.partitions.boxes.reshape(-1, 4).T
    before = (x1[:, None] <= x0) | (y1[:, None] <= y0)
    matching = (entry.similarity(entry, own, theirs) >= constants.min_shared) & (before | before.T)
    popularity: Array = matching.sum(1).reshape(entry.counts.shape)
    return popularity
