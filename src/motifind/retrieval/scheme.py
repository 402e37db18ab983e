"""What an index stores for each picture, and what it derives from that: the seam between a method and its storage."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Protocol

from motifind.arrays import Array
from motifind.execution.runner import Runner
from motifind.features.panels import panel_columns, smooth_panels
from motifind.features.selection import DEFAULT, Features
from motifind.features.tokens import Tokens
from motifind.matching.describing import describe, prepared
from motifind.retrieval import vocabulary as vocabularies
from motifind.retrieval.inverted import postings
from motifind.retrieval.vocabulary import Vocabulary

Arrays = Mapping[str, Array]


class Scheme(Protocol):
    """Columns never depend on the vocabulary. Postings do, and are derived again whenever it is retrained."""

    def columns(self, pixels: Array) -> Arrays:
        """Arrays with a row for each primitive of a picture. The vocabulary is trained on the one called "codes"."""

    def samples(self, primitives: int) -> int:
        """How many codes `train` wants, for a collection of this size."""

    def train(self, sample: Array, primitives: int, runner: Runner) -> Arrays:
        """A vocabulary."""

    def postings(self, columns: Arrays, starts: Array, vocabulary: Arrays, runner: Runner) -> Arrays:
        """What makes a segment quick to search. Its n-th picture has rows `starts[n]` to `starts[n + 1]`."""


@dataclass(frozen=True)
class CodeScheme:
    """The default: codes with their poses and colours, in the cells of a two-level vocabulary; tokens, and panels."""

    features: Features = DEFAULT

    def columns(self, pixels: Array) -> Arrays:
        posed, unposed = describe(self.features.posed(lean=True), prepared(pixels), lean=True), self.features.unposed
        tokens = Tokens.extracted(unposed, pixels).columns() if unposed else {}
        return posed.columns() | tokens | panel_columns(smooth_panels(pixels))

    def samples(self, primitives: int) -> int:
        return vocabularies.samples_for(primitives)

    def train(self, sample: Array, primitives: int, runner: Runner) -> Arrays:
        return vocabularies.train(sample, primitives, runner).arrays

    def postings(self, columns: Arrays, starts: Array, vocabulary: Arrays, runner: Runner) -> Arrays:
        return postings(columns, Vocabulary(vocabulary), runner)
