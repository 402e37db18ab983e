"""Search by tokens: rank every picture by its likeness to the query and its confirmed hits, then locate by votes."""

import functools
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from motifind import geometry
from motifind.arrays import Array
from motifind.execution.runner import Runner
from motifind.features.fusion import Blend
from motifind.features.tokens import GROUP
from motifind.likeness.field import Field
from motifind.likeness.objectness import MEMBER, is_object
from motifind.likeness.spots import Spot, spots_like
from motifind.search.query import Cutout, require_detail
from motifind.search.ranking import Find, Finds
from motifind.storage.snapshot import Snapshot
from motifind.verification.tokens import Standard
from motifind.verification.verify import probability

QUERY_TOKENS = 64  # about as many as an object has in an indexed picture
FAINTEST = 8  # levels: a box whose pixels differ by less is blank
EXPANSIONS = 24  # confirmed hits that join the query in the ranking
EXAMPLES = 4  # of them, against which a region is judged
GEOMETRY_WEIGHT = 1.5  # deviations of likeness that the logarithm of a picture's score by geometry is worth
LENIENCY = 0.85  # of the cosine of a match: a query that is cut out of its picture matches less well
AT_ONCE = 12  # pictures in which the query is located together


def resembling(
    snapshot: Snapshot, extractor: Blend, cutout: Cutout, rigid: tuple[Array, Finds], runner: Runner
) -> tuple[Array, Finds]:
    """The `rigid` scores and finds, with what tokens add to them."""
    if len(rigid[1]) > 1 and not extractor.sees_objects:  # one find may be just the query's own picture
        return rigid
    query, finds, by_geometry = _look(extractor, cutout), dict(rigid[1]), GEOMETRY_WEIGHT * np.log1p(rigid[0])
    fields = functools.partial(_field, snapshot, extractor.radius)
    clearest = sorted(finds, key=lambda number: -finds[number][0].score)[:EXPANSIONS]
    examples = [query, *(own.look(finds[n][0].outline) for n in clearest if len(own := fields(n)))]
    scores = by_geometry + _scores(snapshot, examples)
    waiting = [number for number in np.argsort(-scores, kind="stable").tolist() if number not in finds]
    standard = Standard.of(extractor, examples[: 1 + EXAMPLES], copies=bool(finds), cut_out=True)
    spots = _located(fields, examples[: 1 + EXAMPLES], waiting, standard, runner)
    if not finds:
        best = sorted((own[0] for own in spots.values()), key=lambda spot: -spot.likeness)[:EXPANSIONS]
        scores = by_geometry + _scores(snapshot, [query, *(spot.look for spot in best)])
    for number, found in spots.items():
        if confirmed := [_find(spot, standard) for spot in found if standard.accepts(spot)]:
            finds[number] = confirmed
    return scores, finds


def candidates(own: Field, examples: Sequence[Array]) -> list[Spot]:
    """The regions of a picture that may show the query, which is the first of `examples`."""
    spots = spots_like(replace(own, alike=LENIENCY * own.alike), examples, np.ones(len(own), bool))
    return [replace(spot, blends_in=not is_object(own, spot.polygon, MEMBER)) for spot in spots]


def _find(spot: Spot, standard: Standard) -> Find:
    return Find(spot.polygon, geometry.box_round(spot.polygon), False, probability(standard.log_odds(spot)))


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
    if not snapshot.whitener:
        return scores
    for shard in snapshot.shards:
        found = snapshot.whitener.scores(wanted, shard.columns[f"{GROUP}codes"], shard.columns[f"{GROUP}starts"])
        scores[shard.pictures[shard.pictures >= 0]] = found[shard.pictures >= 0]
    return scores


def _located(
    fields: Callable[[int], Field], examples: Sequence[Array], pictures: list[int], standard: Standard, runner: Runner
) -> dict[int, list[Spot]]:
    """What is like the examples in each of `pictures`, for as long as they keep meeting the `standard`."""

    def spots_in(number: int) -> list[Spot]:
        return candidates(fields(number), examples)

    spots: dict[int, list[Spot]] = {}
    for batch in (pictures[start : start + AT_ONCE] for start in range(0, len(pictures), AT_ONCE)):
        spots |= {number: own for number, own in zip(batch, runner.map(spots_in, batch), strict=True) if own}
        if not any(standard.accepts(spot) for number in batch[AT_ONCE // 2 :] for spot in spots.get(number, ())):
            break
    return spots
