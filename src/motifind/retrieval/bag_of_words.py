"""Gao et al.'s index: a tf-idf inverted file of visual words, which also finds the patches behind each word.

Sivic and Zisserman, "Video Google: a text retrieval approach to object matching in videos", 2003.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from motifind.arrays import Array
from motifind.execution.runner import Runner
from motifind.features.mser import Mser
from motifind.media.sizes import primitive_budget
from motifind.options import WordConstants
from motifind.retrieval import vocabulary as vocabularies
from motifind.retrieval.inverted import Shard, postings
from motifind.retrieval.patches import Patches, columns_of
from motifind.retrieval.scheme import Arrays
from motifind.retrieval.vocabulary import Vocabulary

PATCHES_A_WORD = 15  # fewer makes words more selective, and parts more true matches
# A small collection has fewer patches to a word, until it has so many words that strangers share few pairs.
FEWEST_A_WORD, FEW_WORDS = 4, 8000


@dataclass(frozen=True)
class WordScheme:
    """Informative MSER patches, listed by word."""

    constants: WordConstants

    name = Mser.name

    def columns(self, pixels: Array) -> Arrays:
        return columns_of(Mser(self.constants)(pixels, primitive_budget(pixels.shape[1], pixels.shape[0])))

    def samples(self, primitives: int) -> int:
        return vocabularies.samples_for(self._as_cells(primitives))

    def train(self, sample: Array, primitives: int, runner: Runner) -> Arrays:
        return {"centres": vocabularies.train(sample, self._as_cells(primitives), runner).centres}

    def postings(self, columns: Arrays, starts: Array, vocabulary: Arrays, runner: Runner) -> Arrays:
        """Word `w` has the entries `starts[w]` to `starts[w + 1]`, one for each of its patches.

        An entry holds the patch's row, its picture's slot, and how often that picture has the word.
        """
        lists = postings(columns, Vocabulary(vocabulary), runner)
        slots = np.searchsorted(starts, lists["members"], "right") - 1
        _, run, lengths = np.unique(
            _words(lists["starts"]) * len(starts) + slots, return_inverse=True, return_counts=True
        )
        counts = lengths[run].astype(np.uint32)
        return {"starts": lists["starts"], "rows": lists["members"], "slots": slots.astype(np.uint32), "counts": counts}

    def _as_cells(self, primitives: int) -> int:
        """The size of the collection to which the default would give as many cells as this one should have words."""
        words = max(primitives // PATCHES_A_WORD, min(primitives // FEWEST_A_WORD, FEW_WORDS))
        return (self.constants.words or words) * vocabularies.CELL_SIZE


class WordFile:
    """The words of so many `pictures`. Removed pictures count for nothing, though shards still hold their rows.

    What an interrupted run did not derive, be it postings or the vocabulary itself, is derived here in memory.
    """

    def __init__(
        self, scheme: WordScheme, vocabulary: Arrays | None, shards: Sequence[Shard], pictures: int, runner: Runner
    ) -> None:
        if vocabulary is None:
            codes = np.concatenate([shard.columns["codes"] for shard in shards])
            sample = np.ascontiguousarray(codes[:: max(len(codes) // scheme.samples(len(codes)), 1)])
            vocabulary = scheme.train(sample, len(codes), runner)
        self.scheme, self._vocabulary = scheme, Vocabulary(vocabulary)
        self._shards = [(s, s.postings or scheme.postings(s.columns, s.starts, vocabulary, runner)) for s in shards]
        holders, squares = np.zeros(self._vocabulary.cells), np.zeros(pictures + 1)
        for shard, lists in self._shards:
            shares = (shard.pictures >= 0)[lists["slots"]] / lists["counts"]
            holders += np.bincount(_words(lists["starts"]), shares, len(holders))
        # One more than there are pictures, so that a word that all of a small collection has still counts.
        self.idf: Array = np.log((pictures + 1) / np.maximum(holders.round(), 1))
        for shard, lists in self._shards:
            terms = lists["counts"] * self.idf[_words(lists["starts"])] ** 2
            squares += np.bincount(shard.pictures[lists["slots"]] + 1, terms, pictures + 1)
        self.norms: Array = np.sqrt(squares[1:])
        """The length of each picture's tf-idf vector."""

    def patches_of(self, columns: Arrays) -> Patches:
        """A query's patches, with their words."""
        words = self._vocabulary.probes(columns["codes"])[:, 0]
        return Patches.of(columns, np.arange(len(words)), words, np.zeros(len(words)))

    def holding(self, words: Array) -> Patches:
        """Every patch of the collection that has one of `words`."""
        words, parts = np.unique(words), []
        for shard, lists in self._shards:
            entries, asked = spans(lists["starts"][words], lists["starts"][words + 1])
            pictures = shard.pictures[lists["slots"][entries]]
            live = np.flatnonzero(pictures >= 0)
            live = live[np.argsort(lists["rows"][entries[live]])]
            parts.append(Patches.of(shard.columns, lists["rows"][entries[live]], words[asked[live]], pictures[live]))
        return Patches.joined(parts)

    def cosines(self, query: Patches, found: Patches, gains: Array | float = 0.0) -> Array:
        """Between the tf-idf vectors of a query and each picture. `found` is what `holding` gives for its words.

        A found patch counts once for each of the query's that has its word, and `gains` times more.
        """
        counts = np.bincount(query.words, minlength=len(self.idf))
        terms = (counts[found.words] + gains) * self.idf[found.words] ** 2
        lengths = np.linalg.norm(counts * self.idf) * self.norms
        return np.asarray(np.bincount(found.pictures, terms, len(lengths)) / np.maximum(lengths, 1e-12))


def spans(starts: Array, stops: Array) -> tuple[Array, Array]:
    """The numbers of all these ranges, one range after another, and the range that each came from."""
    lengths = stops - starts
    owners = np.repeat(np.arange(len(lengths)), lengths)
    return np.arange(len(owners)) + (stops - lengths.cumsum())[owners], owners


def _words(starts: Array) -> Array:
    """The word of each entry."""
    return np.repeat(np.arange(len(starts) - 1), np.diff(starts))
