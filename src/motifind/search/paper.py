"""Gao et al.'s search: a shortlist by bag of words, re-ranked by spatially frequent items or by a baseline.

Gao, Lin, Guo, Zhang, Zhang and Wu, "Object retrieval based on spatially frequent items with informative patches".
"""

import functools
import threading
import weakref
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from motifind import geometry
from motifind.arrays import Array
from motifind.execution.runner import Runner
from motifind.options import Rerank, RerankConstants, WordConstants
from motifind.retrieval.bag_of_words import WordFile, WordScheme
from motifind.retrieval.inverted import Shelf
from motifind.retrieval.pairs import Relation, intersecting_pairs, polar_pairs
from motifind.retrieval.patches import Patches
from motifind.retrieval.reranking import Verification, verify
from motifind.search import recorded
from motifind.search.confirmation import confirmed_by_inliers
from motifind.search.query import Cutout, require_detail
from motifind.search.ranking import Find, Ranking
from motifind.storage.arrays import damaged
from motifind.storage.snapshot import Snapshot

_word_files: weakref.WeakKeyDictionary[Snapshot, WordFile] = weakref.WeakKeyDictionary()
_lock = threading.Lock()


@dataclass(frozen=True)
class PaperRanker:
    """The `Ranker` of an index of the method "paper". Without re-ranking nothing is verified, so all are guesses."""

    rerank: Rerank
    constants: RerankConstants

    def __call__(
        self, snapshot: Snapshot, cutout: Cutout, runner: Runner
    ) -> tuple[Array, Mapping[int, Sequence[Find]]]:
        words = word_file(snapshot, runner)
        scores, verification = self.scored(words, query_patches(words, cutout))
        located = Ranking(len(snapshot))
        if verification:
            confirmed = confirmed_by_inliers(verification.sightings(len(snapshot)), cutout.corners)
            located.locate(confirmed, Find(cutout.corners, False, np.inf))
        return scores, located.finds

    def scored(self, words: WordFile, query: Patches) -> tuple[Array, Verification | None]:
        """The paper's score for each picture, and what verified it."""
        found = words.holding(query.words)
        scores = words.cosines(query, found)
        if self.rerank == Rerank.NONE:
            return scores, None
        shortlist = np.argsort(-scores, kind="stable")[: self.constants.shortlist]
        verification = verify(query, found, shortlist, self._relation, self.constants.min_support)
        return words.cosines(query, found, self.constants.gain * verification.successes), verification

    @property
    def _relation(self) -> Relation:
        polar = functools.partial(polar_pairs, reach=self.constants.reach)
        return polar if self.rerank == Rerank.SFI else intersecting_pairs


def word_file(snapshot: Snapshot, runner: Runner) -> WordFile:
    """Made once for each state of an index, since weights and norms depend on all its pictures."""
    with _lock:
        if snapshot not in _word_files:
            if not all(map(_names_its_slots, snapshot.shelves)):
                raise damaged(snapshot.index, "bytes of its postings have been altered")
            scheme = WordScheme(recorded.constants(snapshot.index) or WordConstants())
            _word_files[snapshot] = WordFile(scheme, snapshot.vocabulary, snapshot.shelves, len(snapshot), runner)
        return _word_files[snapshot]


def _names_its_slots(shelf: Shelf) -> bool:
    """Whether each posting names one of the shelf's pictures, which has the word at least once."""
    lists = shelf.postings
    return not lists or bool((lists["slots"] < len(shelf.pictures)).all() and lists["counts"].all())


def query_patches(words: WordFile, cutout: Cutout) -> Patches:
    """The informative patches whose centres lie in the box."""
    patches = words.patches_of(words.scheme.columns(cutout.pixels))
    patches = patches[geometry.inside(cutout.corners, patches.xy)]
    require_detail(len(patches))
    return patches
