"""Whether Gao et al.'s patch filter or frequent items would improve the default ranking. Prints mean AP.

The filter is tried on the default's SIFT primitives, in the index and in the query, with the budget filled up again.
Frequent items are tried by adding the paper's score, at several weights, to the default's: once over those same
primitives, and once over a second index of MSER patches.
"""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import numpy as np
from paper_suite import UNFILTERED, Suite, parser

import motifind
from motifind.arrays import Array
from motifind.execution.runner import Runner, running
from motifind.features.encoding import QuantizedFeatures
from motifind.features.informative import informative
from motifind.features.mser import RADIUS
from motifind.features.primitives import Primitives
from motifind.features.selection import DEFAULT, Features
from motifind.features.sift import Sift
from motifind.hypotheses.regions import Region
from motifind.matching.describing import describe, prepared
from motifind.options import PatchFilter, Rerank
from motifind.retrieval.bag_of_words import WordFile, WordScheme
from motifind.retrieval.scheme import Arrays, CodeScheme
from motifind.search.paper import PaperRanker, query_patches, word_file
from motifind.search.ranking import rank
from motifind.storage import catalogue, snapshot, updating
from motifind.storage.snapshot import Snapshot

WEIGHTS = (1, 3, 10, 30)


@dataclass(frozen=True)
class FilteredSift(Sift):
    def __call__(self, pixels: Array, budget: int) -> Primitives:
        grey = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)
        found = Sift()(grey, 2 * budget)
        return found[informative(grey, found.xy, found.frames, PatchFilter())][:budget]


class FilteredFeatures(Features):
    def posed(self, lean: bool = False) -> FilteredSift:
        return FilteredSift()


class FilteredScheme(CodeScheme):
    def columns(self, pixels: Array) -> Arrays:
        return describe(FilteredSift(), prepared(pixels), lean=True).columns()


def indexed(suite: Suite, index: Path, scheme: CodeScheme, runner: Runner) -> Snapshot:
    with catalogue.sole_writer(index):
        if not catalogue.exists(index):
            catalogue.create(index, "default", scheme.features.name, scheme.features.spelling)
        updating.update(index, scheme, list(map(str, suite.images)), runner)
    return snapshot.load(index)


def as_patches(columns: Mapping[str, Array]) -> Arrays:
    """The default's stored primitives, as round patches."""
    x, y, size, angle = QuantizedFeatures.of(columns).poses.T
    cosine, sine = RADIUS * size * np.cos(angle), RADIUS * size * np.sin(angle)
    ellipses = np.stack([cosine, -sine, sine, cosine], 1).reshape(-1, 2, 2)
    return {"xy": np.stack([x, y], 1), "ellipses": ellipses, "codes": columns["codes"]}


def with_filter(suite: Suite, folder: Path, runner: Runner) -> dict[str, list[float]]:
    state, precisions = indexed(suite, folder / "default-filtered", FilteredScheme(), runner), []
    for question in suite.questions(state):
        try:
            scores, finds = rank(state, FilteredFeatures(DEFAULT.extractors), question.cutout, runner)
            precisions.append(question.average_precision(question.relevance(scores, list(finds))))
        except motifind.QueryError:
            precisions.append(0)
    return {"default with the filter": precisions}


def with_items(suite: Suite, folder: Path, runner: Runner) -> dict[str, list[float]]:
    state, precisions = indexed(suite, folder / "default", CodeScheme(), runner), defaultdict(list)
    shards = [replace(shard, columns=as_patches(shard.columns), postings=None) for shard in state.shards]
    sift_words = WordFile(WordScheme(motifind.WordConstants()), None, shards, len(state), runner)
    motifind.Index(folder / "unfiltered", method="paper", constants=UNFILTERED, workers=1).add(suite.images)
    mser_words = word_file(snapshot.load(folder / "unfiltered"), runner)
    ranker = PaperRanker(Rerank.SFI, motifind.RerankConstants())
    for question in suite.questions(state):
        primitives = Region.described(question.cutout.picture, question.cutout.polygon, Sift()).primitives
        default, finds = rank(state, DEFAULT, question.cutout, runner)
        added = {
            "SIFT": ranker.scored(sift_words, sift_words.patches_of(as_patches(primitives.columns())))[0],
            "MSER": ranker.scored(mser_words, query_patches(mser_words, question.cutout))[0],
        }
        trials = {f"default + {w} x items of {name}": w * scores for name, scores in added.items() for w in WEIGHTS}
        for name, extra in ({"default": 0} | trials).items():
            ranked = question.relevance(default + extra, list(finds))
            precisions[name].append(question.average_precision(ranked))
    return precisions


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--indexes", type=Path, required=True, help="where indexes are kept between runs")
    arguments.add_argument("--only", choices=["items", "filter"])
    given = arguments.parse_args()
    trials = {"items": with_items, "filter": with_filter}
    with running(1) as runner:
        for suite in (Suite(file, given.pictures) for file in given.suites):
            for trial in [trials[given.only]] if given.only else trials.values():
                for name, precisions in trial(suite, given.indexes.resolve() / suite.name, runner).items():
                    print(f"{suite.name} {name}: {np.mean(precisions):.3f}", flush=True)


if __name__ == "__main__":
    main()
