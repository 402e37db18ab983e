"""Gao et al.'s search: a shortlist by bag of words, re-ranked by spatially frequent items or by a baseline.

Gao, Lin, Guo, Zhang, Zhang and Wu, "Object retrieval based on spatially frequent items with informative patches".
"""

import functools
import threading
import weakref
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from motifind import geometry
from motifind.arrays import Array
from motifind.execution.runner import Runner
from motifind.matching.ransac import Fit
from motifind.options import Rerank, RerankConstants, WordConstants
from motifind.retrieval.bag_of_words import WordFile, WordScheme
from motifind.retrieval.inverted import Shard
from motifind.retrieval.pairs import Relation, intersecting_pairs, polar_pairs
from motifind.retrieval.patches import Patches
from motifind.retrieval.reranking import Verification, verify
from motifind.search import recorded
from motifind.search.query import Cutout, require_detail
from motifind.search.ranking import Find, Finds
from motifind.storage.arrays import damaged
from motifind.storage.snapshot import Snapshot

MIN_SPREAD = 0.2  # of the box's size: inliers that bunch closer are discounted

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
        return scores, _finds(verification.clear_fits(len(snapshot)), cutout.corners) if verification else {}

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


def _finds(fits: Iterable[tuple[Fit, float]], corners: Array) -> Finds:
    """The paper locates nothing. A fit does here if it is a view of the box, beyond chance, and spread over it."""
    finds: dict[int, list[Find]] = {}
    for fit, lead in fits:
        points, outline = fit.points[0], geometry.transform_points(fit.matrix, corners)
        spread = 2.5 * np.median(np.linalg.norm(points - np.median(points, 0), axis=1)) / geometry.area(corners) ** 0.5
        lead *= min(float(spread) / MIN_SPREAD, 1)
        taken = [find.outline for find in finds.get(fit.group, ())]
        if lead >= 1 and geometry.plausible(fit.matrix, corners) and geometry.is_free(outline, taken):
            finds.setdefault(fit.group, []).append(Find(outline, outline, False, lead / (1 + lead)))
    return finds


def word_file(snapshot: Snapshot, runner: Runner) -> WordFile:
    """Made once for each state of an index, since weights and norms depend on all its pictures."""
    with _lock:
        if snapshot not in _word_files:
            if not all(map(_names_its_slots, snapshot.shards)):
                raise damaged(snapshot.index, "bytes of its postings have been altered")
            scheme = WordScheme(recorded.constants(snapshot.index) or WordConstants())
            _word_files[snapshot] = WordFile(scheme, snapshot.vocabulary, snapshot.shards, len(snapshot), runner)
        return _word_files[snapshot]


def _names_its_slots(shard: Shard) -> bool:
    """Whether each posting names one of the shard's pictures, which has the word at least once."""
    lists = shard.postings
    return not lists or bool((lists["slots"] < len(shard.pictures)).all() and lists["counts"].all())


def query_patches(words: WordFile, cutout: Cutout) -> Patches:
    """The informative patches whose centres lie in the box."""
    patches = words.patches_of(words.scheme.columns(cutout.pixels))
    patches = patches[geometry.inside(cutout.corners, patches.xy)]
    require_detail(len(patches))
    return patches
