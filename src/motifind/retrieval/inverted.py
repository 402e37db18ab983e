"""The inverted file: the primitives of many pictures, listed by vocabulary cell."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from motifind.arrays import Array
from motifind.execution.kernel import kernel
from motifind.execution.runner import Runner
from motifind.features.encoding import Encoded, packed, unpacked
from motifind.matching.match_sets import Matches, within_radius
from motifind.matching.neighbours import FAR, Lists, Neighbours, signatures
from motifind.retrieval import vocabulary as vocabularies
from motifind.retrieval.vocabulary import Vocabulary

CHUNK = 50_000  # codes assigned to cells in one task


@dataclass(frozen=True)
class Effort:
    """How hard a search of the inverted file looks."""

    neighbours: int
    probes: int
    """Cells scanned for each primitive."""
    sign_changes: int
    radius: float
    """Of a stranger's squared distance."""
    nearest_stranger: float
    """The least squared distance put down to a stranger, so that a thing with many copies still stands out."""


@dataclass(frozen=True, eq=False)
class Shelf:
    """The primitives of a run of pictures. Picture `pictures[n]` has rows `starts[n]` to `starts[n + 1]`."""

    poses: Array
    """Packed."""
    lists: Lists
    starts: Array
    pictures: Array
    """-1 for a picture that has been removed."""


class InvertedFile:
    """Shelves that share one vocabulary. A shelf that has a single list is scanned whole."""

    def __init__(self, vocabulary: Vocabulary | None, shelves: Sequence[Shelf]) -> None:
        self._vocabulary, self._shelves = vocabulary, shelves
        self._firsts = np.cumsum([0, *(len(shelf.poses) for shelf in shelves)])
        self._starts = np.concatenate([[0], *(s.starts[1:] + n for s, n in zip(shelves, self._firsts, strict=False))])
        self._pictures = np.concatenate([np.empty(0, int), *(shelf.pictures for shelf in shelves)])

    @classmethod
    def of(cls, pictures: Sequence[Encoded], runner: Runner) -> "InvertedFile":
        """An inverted file in memory, in which pictures are numbered as they are given."""
        codes = np.concatenate([picture.codes for picture in pictures])
        sample = np.ascontiguousarray(codes[:: max(len(codes) // vocabularies.samples_for(len(codes)), 1)])
        vocabulary = vocabularies.train(sample, len(codes), runner)
        poses = np.concatenate([packed(picture.poses) for picture in pictures])
        starts = np.cumsum([0, *map(len, pictures)])
        return cls(vocabulary, [Shelf(poses, listed(codes, vocabulary, runner), starts, np.arange(len(pictures)))])

    def matches(self, query: Encoded, effort: Effort) -> tuple[Matches, Array]:
        """The match-sets of a query's primitives across the collection, and the picture that each match lies in."""
        found, whole = Neighbours.none(len(query), effort.neighbours), np.zeros((len(query), 1), np.int32)
        probes = self._vocabulary.probes(query.codes, effort.probes) if self._vocabulary else whole
        for shelf, first in zip(self._shelves, self._firsts.tolist(), strict=False):
            cells = probes if len(shelf.lists.starts) > 2 else whole
            shelf.lists.search(query.codes, cells, query.mirrors, found, first, effort.sign_changes)
        strangers = found.distances[:, -1].clip(effort.nearest_stranger, FAR)
        matches = within_radius(found, strangers, effort.radius, query.poses, self._poses)
        pictures = self._pictures[np.searchsorted(self._starts, matches.second, "right") - 1]
        return (
            (matches, pictures) if pictures.min(initial=0) >= 0 else (matches[pictures >= 0], pictures[pictures >= 0])
        )

    def _poses(self, numbers: Array) -> Array:
        stored = np.empty((len(numbers), 4), np.uint16)
        for shelf, first in zip(self._shelves, self._firsts, strict=False):
            own = np.flatnonzero((numbers >= first) & (numbers < first + len(shelf.poses)))
            stored[own] = shelf.poses.take(numbers[own] - first, 0)
        return unpacked(stored)


def listed(codes: Array, vocabulary: Vocabulary, runner: Runner) -> Lists:
    """Deal codes into the vocabulary's cells."""
    chunks = [codes[start : start + CHUNK] for start in range(0, len(codes), CHUNK)]
    cells = np.concatenate([np.empty((0, 1), np.int32), *runner.map(vocabulary.probes, chunks, "Sorting")]).ravel()
    starts, members = np.zeros(vocabulary.cells + 1, np.int64), np.empty(len(codes), np.uint32)
    _counting_sort(cells, starts, members)
    return Lists(codes, starts, members, signatures(codes)[members])


@kernel
def _counting_sort(cells: Array, starts: Array, members: Array) -> None:
    for cell in cells:
        starts[cell] += 1
    for cell in range(1, len(starts)):
        starts[cell] += starts[cell - 1]
    for n in range(len(cells) - 1, -1, -1):
        starts[cells[n]] -= 1
        members[starts[cells[n]]] = n
