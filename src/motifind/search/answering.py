"""From a query's picture and box to its answer."""

import contextlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from motifind import geometry
from motifind.arrays import Array
from motifind.errors import QueryError
from motifind.execution.runner import Runner
from motifind.features.selection import Features
from motifind.media.lifting import lifted
from motifind.options import Method
from motifind.results import Box, Instance, Picture
from motifind.search.query import Cutout, cut_out, described
from motifind.search.ranking import Find, rank
from motifind.search.results import Answer, Hit
from motifind.storage.snapshot import Entry, Snapshot

GUESSES = 20

Ranked = tuple[Array, Mapping[int, Sequence[Find]]]
"""A score for each picture of the index, and the instances in those where the object was confirmed."""
Ranker = Callable[[Snapshot, Cutout, Runner], Ranked]


@dataclass(frozen=True)
class DefaultRanker:
    """Selective matching, geometric confirmation and query expansion; then likeness, if the index has tokens."""

    features: Features

    def __call__(self, snapshot: Snapshot, cutout: Cutout, runner: Runner) -> Ranked:
        if not (unposed := self.features.unposed):
            return self._by_geometry(snapshot, cutout, runner)
        from motifind.search.resembling import resembling

        rigid: Ranked = np.zeros(len(snapshot)), {}
        with contextlib.suppress(QueryError):  # a plain object has too few primitives with a pose, or none
            rigid = self._by_geometry(snapshot, cutout, runner)
        return resembling(snapshot, unposed, cutout, rigid, runner)

    def _by_geometry(self, snapshot: Snapshot, cutout: Cutout, runner: Runner) -> Ranked:
        ranking = rank(snapshot, described(cutout, self.features.posed()), cutout.corners, runner)
        return ranking.scores, ranking.finds


def answer(
    snapshot: Snapshot,
    ranker: Ranker,
    picture: Picture,
    pixels: Array,
    box: Box | None,
    top: int | None,
    runner: Runner,
) -> Answer:
    """Every confirmed hit and some guesses, or the best `top` of those."""
    # A stamp is described as the index has it, without the text under it.
    page = lifted(pixels) if snapshot.method == Method.DEFAULT else None
    cutout = cut_out(picture, page.pixels if page else pixels, box)
    if not len(snapshot):
        return Answer(picture.image, box, picture)
    scores, finds = ranker(snapshot, cutout, runner)
    confirmed = np.zeros(len(scores), bool)
    confirmed[list(finds)] = True
    # Scores order the whole list, so a confirmed hit is lifted above the best guess.
    scores = scores + confirmed * scores[~confirmed].max(initial=0)
    order = np.argsort(-scores, kind="stable")[: min(top or len(finds) + GUESSES, np.count_nonzero(scores))]
    hits = tuple(
        Hit(snapshot[number].picture, score, _instances(snapshot[number], finds[number]) if number in finds else ())
        for number, score in zip(order.tolist(), scores[order].tolist(), strict=True)
    )
    return Answer(picture.image, box, picture, hits, max(len(finds) - len(hits), 0))


def _instances(entry: Entry, finds: Sequence[Find]) -> tuple[Instance, ...]:
    return tuple(
        Instance.at(entry.picture, entry.size, shown, _quad(find.corners), find.clarity, find.mirrored)
        for find in sorted(finds, key=lambda find: -find.clarity)
        if len(shown := geometry.intersection(find.corners, geometry.border(entry.size))) > 2
    )


def _quad(corners: Array) -> Array:
    """The query's box as geometry mapped it, or else the box round what tokens outlined."""
    return corners if len(corners) == 4 else geometry.rectangle(*corners.min(0), *corners.max(0))
