"""Where hypotheses about a region come from. Only this differs between a handful of pictures and a large collection."""

import functools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from motifind.arrays import Array
from motifind.execution.runner import SERIAL, Runner
from motifind.features.encoding import QuantizedFeatures
from motifind.hypotheses.keypoints import Ballot
from motifind.hypotheses.regions import Hypothesis
from motifind.hypotheses.views import View
from motifind.partition.partitions import default_partitions
from motifind.partition.surprise import Voters
from motifind.retrieval.inverted import Effort, InvertedFile
from motifind.retrieval.sightings import all_sightings, sightings

ASKING = Effort(neighbours=32, probes=7, sign_changes=16, radius=0.75, nearest_stranger=0.15, measured=1.5)
RELAYING = Effort(neighbours=24, probes=4, sign_changes=15, radius=0.75, nearest_stranger=0.15, measured=1.5)
LEAST, FURTHER = 0.75, 1.2  # the strength from which a picture's best fit is verified, and its others: lower is slower
RADIUS = 0.8  # of the match-sets in one picture, in a stranger's squared distance
LOOSE_WEIGHT = 0.01  # of the matches that fit no geometry, in a picture's rank


@dataclass(frozen=True, eq=False)
class Retrieved:
    """Hypotheses, the strongest first."""

    hypotheses: Sequence[Hypothesis]
    ranks: Array
    """For each picture of the collection, how much of the query it has, verified or not."""


@dataclass(frozen=True, eq=False)
class Query:
    """Primitives that are sought."""

    primitives: QuantizedFeatures
    seed: int = 0

    @functools.cached_property
    def voters(self) -> Voters:
        """The partitions are of the primitives' own box, with as much again round it."""
        low, size = self.primitives.xy.min(0), np.ptp(self.primitives.xy, axis=0) + 1
        around = default_partitions(tuple(3 * size), self.seed, self.primitives.codes)
        left, top = low - size
        return Voters.of(replace(around, xs=around.xs + left, ys=around.ys + top), self.primitives.xy)

    def hypotheses_in(self, view: View) -> list[Hypothesis]:
        return Ballot.cast(self.primitives, self.voters, view, RADIUS).hypotheses(LEAST)


@dataclass(frozen=True, eq=False)
class Retriever:
    """The `views` of a collection. Without an inverted file of them, each is compared in full."""

    views: Sequence[View]
    index: InvertedFile | None = None

    def retrieve(self, query: Query, settled: set[int] | None = None, runner: Runner = SERIAL) -> Iterator[Retrieved]:
        """Batches for a query. One that a hit relays asks with less effort, and passes over the `settled` numbers."""
        if len(query.primitives) < 2:
            return
        if self.index is None:
            found = runner.map(query.hypotheses_in, [view for view in self.views if view.number not in (settled or ())])
            yield Retrieved(sorted((h for own in found for h in own), key=lambda h: -h.strength), np.zeros(1))
            return
        batches = (
            all_sightings(self.index, query.primitives, ASKING, runner)
            if settled is None
            else [sightings(self.index, query.primitives, RELAYING)]
        )
        for batch in batches:
            fits, best = batch.fits, np.zeros(len(self.views))
            np.maximum.at(best, fits.groups, fits.scores)
            strong = np.flatnonzero(fits.scores >= np.where(fits.scores < best[fits.groups], FURTHER, LEAST))
            hypotheses = [
                Hypothesis.of(self.views[picture], fits[n], batch.clutter[picture])
                for n, picture in zip(strong.tolist(), fits.groups[strong].tolist(), strict=True)
                if picture not in (settled or ())
            ]
            yield Retrieved(hypotheses, best + LOOSE_WEIGHT * batch.clutter)
