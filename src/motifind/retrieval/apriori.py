"""Mining spatially frequent items with Apriori (Gao et al., section 2.3). A transaction is a picture.

Agrawal and Srikant, "Fast algorithms for mining association rules", 1994.
"""

from dataclasses import dataclass

import numpy as np

from motifind.arrays import Array
from motifind.retrieval.pairs import Pairs, Relation
from motifind.retrieval.patches import Patches

BATCH = 50_000  # patches that are paired at a time: more is a little quicker, and holds more pairs in memory


@dataclass(frozen=True, eq=False)
class FrequentItems:
    """The items that enough pictures hold, and where."""

    items: Array
    """In rising order."""
    supports: Array
    """The pictures that hold each."""
    occurrences: Pairs
    """Every pair of patches that stands for one of the items."""


def mine(patches: Patches, relation: Relation, min_support: int, among: Array | None = None) -> FrequentItems:
    """The items that at least `min_support` pictures hold; with `among`, only those of them that it lists.

    A pair cannot be more frequent than either of its words, so patches of rare words are never paired.
    """
    rows = np.flatnonzero(_frequent(patches.words, patches.pictures, min_support)[2])
    pairs = Pairs.joined([_candidates(patches, some, relation, among) for some in _batches(rows, patches.pictures)])
    items, supports, kept = _frequent(pairs.items, patches.pictures[pairs.centres], min_support)
    return FrequentItems(items, supports, pairs[kept])


def _batches(rows: Array, pictures: Array) -> list[Array]:
    """`rows` in runs of whole pictures."""
    starts = np.flatnonzero(np.diff(pictures[rows], prepend=-1))
    return np.split(rows, starts[1:][np.diff(starts // BATCH) > 0])


def _candidates(patches: Patches, rows: Array, relation: Relation, among: Array | None) -> Pairs:
    pairs = relation(patches[rows])
    if among is not None:
        pairs = pairs[np.isin(pairs.items, among)]
    return Pairs(rows[pairs.centres], rows[pairs.neighbours], pairs.items)


def _frequent(values: Array, pictures: Array, min_support: int) -> tuple[Array, Array, Array]:
    """The values that enough pictures hold, how many hold each, and which of the given values are among them."""
    distinct, numbers = np.unique(values, return_inverse=True)
    holdings = np.unique(pictures * len(distinct) + numbers)
    supports = np.bincount(holdings % max(len(distinct), 1), minlength=len(distinct))
    enough = supports >= min_support
    return distinct[enough], supports[enough], enough[numbers]
