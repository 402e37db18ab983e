"""A labelled search suite, and the measures that the `paper_*` scripts take of a ranking.

A suite is a JSON file: {"images": [PATH], "queries": [{"image": PATH, "box": BOX, "good": [PATH], "junk": [PATH]}]}.
Junk pictures count neither for nor against a ranking.
"""

import argparse
import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from motifind.arrays import Array
from motifind.matching.describing import Prepared, prepared
from motifind.media import decoder
from motifind.options import Method, WordConstants
from motifind.search.query import Cutout, cut_out
from motifind.storage.snapshot import Snapshot

UNFILTERED = WordConstants(entropy_low=0, entropy_high=0)


def parser(description: str | None) -> argparse.ArgumentParser:
    """The arguments that all the scripts take."""
    arguments = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    arguments.add_argument("suites", nargs="+", type=Path, help="JSON files")
    arguments.add_argument("--pictures", type=Path, required=True, help="the folder that the suites' paths start from")
    return arguments


@dataclass(frozen=True, eq=False)
class Question:
    """A query, and for each picture of an index whether it is a right answer and whether it is judged at all."""

    cutout: Cutout
    good: Array
    judged: Array

    def relevance(self, scores: Array, confirmed: list[int] | None = None) -> Array:
        """Whether each picture that scores at all is right, best first. `confirmed` ones come before the others."""
        order = np.lexsort((-scores, ~np.isin(np.arange(len(scores)), confirmed or [])))
        return self.good[order[self.judged[order] & (scores[order] > 0)]]

    def average_precision(self, relevance: Array) -> float:
        """The Oxford Buildings rule: trapezoids under the precision-recall curve."""
        ranks = np.flatnonzero(relevance)
        earlier = np.arange(len(ranks))
        before = np.where(ranks > 0, earlier / np.maximum(ranks, 1), 1)
        return float((before + (earlier + 1) / (ranks + 1)).sum() / 2 / self.good.sum())

    def papers_precision(self, relevance: Array) -> float:
        """Gao et al.'s AP: the mean of the precisions at ranks 1 to n, for a query with n right answers."""
        count = int(self.good.sum())
        first = np.pad(relevance, (0, count))[:count]
        return float((first.cumsum() / np.arange(1, count + 1)).mean())

    def curve(self, relevance: Array, recalls: Array) -> Array:
        """The best precision at each recall or beyond."""
        right = relevance.cumsum()
        precisions = right / np.arange(1, len(right) + 1)
        return np.array([precisions[right >= recall * self.good.sum()].max(initial=0) for recall in recalls])


class Suite:
    """The pictures and queries of one file."""

    def __init__(self, file: Path, pictures: Path) -> None:
        document, self._root = json.loads(file.read_text()), pictures.resolve()
        self.name, self._queries = file.stem, document["queries"]
        self.images = [self._root / path for path in document["images"]]

    def questions(self, snapshot: Snapshot) -> Iterator[Question]:
        """The queries, with labels in the order of an index of the suite's pictures."""
        indexed = [snapshot[number].picture.image for number in range(len(snapshot))]
        for query in self._queries:
            good, junk = (np.isin(indexed, [str(self._root / p) for p in query[key]]) for key in ("good", "junk"))
            picture, pixels = decoder.read_at(self._root / query["image"], None, None)
            shown = prepared(pixels) if snapshot.method == Method.DEFAULT else Prepared(pixels, None)
            yield Question(cut_out(picture, shown, query["box"]), good, ~junk)
