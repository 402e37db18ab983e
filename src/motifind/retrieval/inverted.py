"""The inverted file: the primitives of many pictures, listed by vocabulary cell."""

import functools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from motifind.arrays import Array
from motifind.execution.kernel import kernel
from motifind.execution.runner import SERIAL, Runner
from motifind.features.encoding import QuantizedFeatures, unpacked
from motifind.matching.match_sets import Matches, within_radius
from motifind.matching.neighbours import FAR, MEASURED, Lists, Neighbours, signatures
from motifind.retrieval import vocabulary as vocabularies
from motifind.retrieval.vocabulary import Vocabulary

CHUNK = 50_000  # codes assigned to cells in one task
SCANNED = 25_000  # codes that are quicker to scan whole than to deal into cells
_NO_ROWS: dict[str, Array] = {"poses": np.empty((0, 4), np.uint16), "colours": np.empty((0, 2), np.int8)}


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
    measured: float = MEASURED
    """Times the neighbours: how many of the codes with the nearest signs have their distance measured."""


@dataclass(frozen=True, eq=False)
class Shard:
    """The primitives of a run of pictures. Picture `pictures[n]` has rows `starts[n]` to `starts[n + 1]`."""

    columns: Mapping[str, Array]
    starts: Array
    pictures: Array
    """-1 for a picture that has been removed."""
    postings: Mapping[str, Array] | None
    """None until they have been derived; the shard is then scanned whole."""


class InvertedFile:
    """Shards that share one vocabulary, and hold the primitives of so many `pictures`."""

    def __init__(self, vocabulary: Vocabulary | None, shards: Sequence[Shard], pictures: int) -> None:
        self.pictures = pictures
        self._vocabulary, self._shards = vocabulary, shards
        self._firsts = np.cumsum([0, *(shard.starts[-1] for shard in shards)]).tolist()
        self._starts = np.concatenate([[0], *(s.starts[1:] + n for s, n in zip(shards, self._firsts, strict=False))])
        self._owners = np.concatenate([np.empty(0, int), *(shard.pictures for shard in shards)])
        spans = zip(self._firsts, self._firsts[1:], shards, strict=False)
        self._by_size = sorted(spans, key=lambda span: span[0] - span[1])

    @functools.cached_property
    def _lists(self) -> list[Lists]:
        """Made on first use, so that unpickling opens no file."""
        return [
            Lists(shard.columns["codes"], **shard.postings)
            if shard.postings
            else Lists.in_order(shard.columns["codes"])
            for shard in self._shards
        ]

    def __reduce__(self) -> tuple[object, ...]:
        """Stored shards pickle as references, so a worker maps them from the shared folder."""
        return InvertedFile, (self._vocabulary, self._shards, self.pictures)

    @classmethod
    def of(cls, pictures: Sequence[QuantizedFeatures], runner: Runner) -> "InvertedFile":
        """An inverted file in memory, in which pictures are numbered as they are given."""
        parts = [picture.columns() for picture in pictures]
        columns = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
        codes, starts = columns["codes"], np.cumsum([0, *map(len, pictures)])
        if len(codes) <= SCANNED:
            return cls(None, [Shard(columns, starts, np.arange(len(pictures)), None)], len(pictures))
        sample = np.ascontiguousarray(codes[:: max(len(codes) // vocabularies.samples_for(len(codes)), 1)])
        vocabulary = vocabularies.train(sample, len(codes), runner)
        shard = Shard(columns, starts, np.arange(len(pictures)), postings(columns, vocabulary, runner))
        return cls(vocabulary, [shard], len(pictures))

    def matches(self, query: QuantizedFeatures, effort: Effort, runner: Runner = SERIAL) -> tuple[Matches, Array]:
        """The match-sets of a query's primitives across the collection, and the picture that each match lies in.

        The threads of `runner` share the primitives.
        """
        found, step = Neighbours.none(len(query), effort.neighbours), -(-len(query) // runner.workers) or 1

        def search(rows: slice) -> None:
            codes, best = query.codes[rows], Neighbours(found.labels[rows], found.distances[rows])
            probes = self._vocabulary.probes(codes, effort.probes) if self._vocabulary else None
            for shard, lists, first in zip(self._shards, self._lists, self._firsts, strict=False):
                lists.search(
                    codes,
                    probes if shard.postings else None,
                    best,
                    first,
                    effort.sign_changes,
                    effort.measured,
                )

        list(runner.map(search, [slice(start, start + step) for start in range(0, len(query), step)]))
        strangers = found.distances[:, -1].clip(effort.nearest_stranger, FAR)
        matches = within_radius(found, strangers, effort.radius, query.poses, self._poses)
        pictures = self._owners[np.searchsorted(self._starts, matches.second, "right") - 1]
        return (
            (matches, pictures) if pictures.min(initial=0) >= 0 else (matches[pictures >= 0], pictures[pictures >= 0])
        )

    def colours(self, numbers: Array) -> Array:
        """Of the primitives that matches name."""
        return self._rows("colours", numbers)

    def _poses(self, numbers: Array) -> Array:
        return unpacked(self._rows("poses", numbers))

    def _rows(self, column: str, numbers: Array) -> Array:
        """The largest shard serves for all numbers at once, and the others then put theirs right."""
        if not self._shards:
            return _NO_ROWS[column]
        (first, _, largest), *others = self._by_size
        rows: Array = largest.columns[column].take(numbers - first, 0, mode="clip")
        for first, stop, shard in others:
            own = np.flatnonzero((numbers >= first) & (numbers < stop))
            rows[own] = shard.columns[column].take(numbers[own] - first, 0)
        return rows


def postings(columns: Mapping[str, Array], vocabulary: Vocabulary, runner: Runner) -> dict[str, Array]:
    """Deal codes into the vocabulary's cells. The arrays are those of `Lists`."""
    codes = columns["codes"]
    found = runner.map(functools.partial(_cells, columns, vocabulary), range(0, len(codes), CHUNK))
    cells = np.concatenate([np.empty(0, np.int32), *found])
    starts, members = np.zeros(vocabulary.cells + 1, np.int64), np.empty(len(codes), np.uint32)
    _counting_sort(cells, starts, members)
    return {"starts": starts, "members": members, "signs": signatures(codes)[members]}


def _cells(columns: Mapping[str, Array], vocabulary: Vocabulary, start: int) -> Array:
    return vocabulary.probes(columns["codes"][start : start + CHUNK]).ravel()


@kernel
def _counting_sort(cells: Array, starts: Array, members: Array) -> None:
    for cell in cells:
        starts[cell] += 1
    for cell in range(1, len(starts)):
        starts[cell] += starts[cell - 1]
    for n in range(len(cells) - 1, -1, -1):
        starts[cells[n]] -= 1
        members[starts[cells[n]]] = n
