"""Search by tokens: rank every picture by its likeness to the query and its confirmed hits, then locate by votes."""

import functools
from collections.abc import Mapping, Sequence

import numpy as np

from motifind.arrays import Array
from motifind.execution.runner import Runner
from motifind.features.fusion import Blend
from motifind.features.tokens import GROUP
from motifind.likeness.field import Field
from motifind.likeness.spots import Spot, spots_like
from motifind.search.query import Cutout, require_detail
from motifind.search.ranking import Find
from motifind.storage.snapshot import Snapshot

QUERY_TOKENS = 64  # about as many as an object has in an indexed picture
FAINTEST = 8  # levels: a box whose pixels differ by less is blank
EXPANSIONS = 16  # confirmed hits that join the query in the ranking
EXAMPLES = 4  # of them, against which a region is judged
GEOMETRY_WEIGHT = 1.0  # deviations of likeness that the logarithm of a picture's score by geometry is worth
CONFIRMING = 0.1  # on the way from a match to identity: the likeness that confirms a hit
BESIDE = 0.45  # the same where geometry has confirmed some, whose precision a mere likeness must not spoil
AT_ONCE = 12  # pictures in which the query is located together

Finds = Mapping[int, Sequence[Find]]


def resembling(
    snapshot: Snapshot, extractor: Blend, cutout: Cutout, rigid: tuple[Array, Finds], runner: Runner
) -> tuple[Array, Finds]:
    """The `rigid` scores and finds, with what tokens add to them."""
    query, finds = _look(extractor, cutout), dict(rigid[1])
    fields = functools.partial(_field, snapshot, extractor.radius)
    clearest = sorted(finds, key=lambda number: -finds[number][0].clarity)[:EXPANSIONS]
    examples = [query, *(own.look(finds[n][0].corners) for n in clearest if len(own := fields(n)))]
    scores = _scores(snapshot, examples) + GEOMETRY_WEIGHT * np.log1p(rigid[0])
    waiting = [number for number in np.argsort(-scores, kind="stable").tolist() if number not in finds]
    locate = functools.partial(_located, examples[: 1 + EXAMPLES], BESIDE if finds else CONFIRMING)
    spots: dict[int, list[Spot]] = {}
    for batch in (waiting[start : start + AT_ONCE] for start in range(0, len(waiting), AT_ONCE)):
        found = zip(batch, runner.map(lambda number: locate(fields(number)), batch), strict=True)
        spots |= {number: own for number, own in found if own}
        if spots.keys().isdisjoint(batch[AT_ONCE // 2 :]):
            break
    if spots and not finds:
        best = sorted((own[0] for own in spots.values()), key=lambda spot: -spot.likeness)[:EXPANSIONS]
        scores = _scores(snapshot, [query, *(spot.look for spot in best)]) + GEOMETRY_WEIGHT * np.log1p(rigid[0])
    return scores, finds | {n: [Find(spot.polygon, False, spot.likeness) for spot in own] for n, own in spots.items()}


def _look(extractor: Blend, cutout: Cutout) -> Array:
    (left, top), (right, bottom) = np.floor(cutout.corners[0] + 0.5).astype(int), np.ceil(cutout.corners[2]).astype(int)
    pixels = np.ascontiguousarray(cutout.pixels[top : max(bottom, top) + 1, left : max(right, left) + 1])
    blank = min(pixels.shape[:2]) < 4 or np.ptp(pixels, (0, 1)).max() < FAINTEST
    look = np.empty(0) if blank else extractor(pixels, QUERY_TOKENS).descriptors
    require_detail(len(look))
    return look


def _field(snapshot: Snapshot, radius: float, number: int) -> Field:
    return Field.of(snapshot.tokens(number), snapshot[number].size, radius)


def _scores(snapshot: Snapshot, examples: Sequence[Array]) -> Array:
    wanted, scores = np.mean([example.mean(0) for example in examples], 0), np.zeros(len(snapshot))
    if not snapshot.usual:
        return scores
    for shelf in snapshot.shelves:
        found = snapshot.usual.scores(wanted, shelf.columns[f"{GROUP}codes"], shelf.columns[f"{GROUP}starts"])
        scores[shelf.pictures[shelf.pictures >= 0]] = found[shelf.pictures >= 0]
    return scores


def _located(examples: Sequence[Array], margin: float, field: Field) -> list[Spot]:
    return [
        spot
        for spot in spots_like(field, examples, np.ones(len(field), bool))
        if spot.likeness >= field.beyond_match(margin)
    ]
