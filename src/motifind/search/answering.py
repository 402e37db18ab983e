"""From a query's picture and box to its answer."""

import contextlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from motifind import geometry
from motifind.arrays import Array
from motifind.errors import QueryError
from motifind.execution.runner import Runner
from motifind.features.selection import Features
from motifind.matching.describing import Prepared, prepared
from motifind.options import Method
from motifind.results import Box, Instance, Picture, Polygon
from motifind.search.query import Cutout, cut_out
from motifind.search.ranking import Find, Ranked, rank
from motifind.search.results import Answer, Hit
from motifind.storage.snapshot import Entry, Snapshot

GUESSES = 20

Ranker = Callable[[Snapshot, Cutout, Runner], Ranked]


@dataclass(frozen=True)
class DefaultRanker:
    """`locate`; then likeness, if the index has tokens."""

    features: Features

    def __call__(self, snapshot: Snapshot, cutout: Cutout, runner: Runner) -> Ranked:
        if not (unposed := self.features.unposed):
            return rank(snapshot, self.features, cutout, runner)
        from motifind.search.resembling import resembling

        rigid: Ranked = np.zeros(len(snapshot)), {}
        with contextlib.suppress(QueryError):  # a plain object has too few primitives with a pose, or none
            rigid = rank(snapshot, self.features, cutout, runner)
        return resembling(snapshot, unposed, cutout, rigid, runner)


def answer(
    snapshot: Snapshot,
    ranker: Ranker,
    picture: Picture,
    pixels: Array,
    box: Box | None,
    top: int | None,
    runner: Runner,
    outline: Polygon | None = None,
) -> Answer:
    """Every confirmed hit and some guesses, or the best `top` of those. An `outline` narrows the box."""
    # A stamp is described as the index has it, without the text under it.
    shown = prepared(pixels) if snapshot.method == Method.DEFAULT else Prepared(pixels, None)
    cutout = cut_out(picture, shown, box, outline)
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
        Instance.at(entry.picture, entry.size, shown, find.quad, find.score, find.mirrored)
        for find in sorted(finds, key=lambda find: -find.score)
        if len(shown := geometry.intersection(find.outline, geometry.border(entry.size))) > 2
    )
