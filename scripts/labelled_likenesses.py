"""The regions that tokens propose in a labelled set, in each way that discovery and search ask, and which are right.

The labels stand in for the model, so that what is gathered does not depend on an earlier fit.
"""

import itertools
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from labelled_hypotheses import WRONG, Truth, truth_of

from motifind import geometry
from motifind.discovery import fusing, lookalikes
from motifind.discovery.lookalikes import Family, Place
from motifind.discovery.pipeline import find_patterns
from motifind.discovery.rules import Rules
from motifind.discovery.state import Checkpoint
from motifind.execution.runner import SERIAL
from motifind.features.selection import DEFAULT, Features
from motifind.likeness.field import Field
from motifind.likeness.pairing import shared_objects
from motifind.likeness.spots import Spot
from motifind.retrieval.inverted import InvertedFile
from motifind.search import resembling
from motifind.verification.tokens import Standard

ON_MARK = 0.25  # intersection over union with a true instance. A region between this and WRONG is left out


class Row(NamedTuple):
    standard: Standard
    spot: Spot
    right: bool


def rows_of(sets: list[dict], features: Features) -> list[Row]:
    """A label means one thing in all `sets`, so each is also searched in the one before it, for more strangers."""
    truths = [truth_of(marks, features) for marks in sets]
    return [row for n, truth in enumerate(truths) for row in _rows(truth, truths[n - 1] if n else {}, features)]


def _rows(truth: Truth, before: Truth, features: Features) -> list[Row]:
    """Pairs that would start a kind; what would join those, or copies; and what a query would find."""
    extractor, rows = features.unposed, []

    def others(places: list[Place], label: str) -> list[tuple[Field, list]]:
        own = [(view, marks) for view, marks in truth.items() if all(place.view != view for place in places)]
        strangers = [(view, marks) for view, marks in before.items() if label not in dict(marks)]
        return [(view.token_field(), marks) for view, marks in own + strangers]

    founded = {}
    for first, second in itertools.combinations(truth, 2):
        for here, there in shared_objects(first.token_field(), second.token_field(), ([], [])):
            places = [Place(first, here.polygon, 0), Place(second, there.polygon, 0)]
            label, other = (_label(truth, place) for place in places)
            rows.append(Row(Standard.of(extractor), here, right := bool(label) and label == other))
            if right:
                founded[label, first] = Family(places)
    copies = _copies(truth) if features.is_rigid else []
    for family in [*founded.values(), *copies]:
        if examples := family.examples():
            standard = Standard.of(extractor, examples, copies=family.motif is not None)
            for field, marks in others(family.places, label := _family_label(truth, family)):
                rows += _judged(standard, lookalikes.candidates(field, examples, []), marks, label)
    for view, label, polygon in [(own, *mark) for own, marks in truth.items() for mark in marks if mark[0]]:
        (left, top), (right, bottom) = np.maximum(polygon.min(0), 0).astype(int), polygon.max(0).astype(int)
        query = extractor(view.plain_pixels()[top:bottom, left:right].copy(), resembling.QUERY_TOKENS).descriptors
        own = [family.places for family in copies if _family_label(truth, family) == label]
        for hits in [[], *own[-1:]]:
            examples = [query, *(hit.view.token_field().look(hit.polygon) for hit in hits[: resembling.EXAMPLES])]
            standard = Standard.of(extractor, examples, copies=bool(hits), cut_out=True)
            for field, marks in others([Place(view, polygon, 0), *hits], label):
                rows += _judged(standard, resembling.candidates(field, examples), marks, label)
    return rows


def _copies(truth: Truth) -> list[Family]:
    """The labelled things that geometry finds; and the same short of its weakest member, as if that were missed."""
    views, plain, state = list(truth), [replace(view, features=DEFAULT) for view in truth], Checkpoint()
    index = InvertedFile.of([view.listed for view in plain], SERIAL)
    find_patterns(plain, Rules().applied_to(plain), SERIAL, state, lambda: index)
    for motif in state.motifs:
        motif.members = [replace(member, view=views[member.view.number]) for member in motif.members]
    seen = list(filter(fusing.is_seen, map(fusing.family_of, state.motifs)))
    if views[0].features.unposed.sees_objects:
        fusing.complete(seen, SERIAL)
    seen = [family for family in seen if _family_label(truth, family)]
    longer = (family for family in seen if len(family.places) > 2)
    return seen + [replace(own, places=sorted(own.places, key=lambda place: -place.log_odds)[:-1]) for own in longer]


def _label(truth: Truth, place: Place) -> str | None:
    return next((name for name, own in truth[place.view] if geometry.iou(place.polygon, own) >= ON_MARK), None)


def _family_label(truth: Truth, family: Family) -> str | None:
    return Counter(_label(truth, place) for place in family.places).most_common(1)[0][0]


def _judged(standard: Standard, spots: list, marks: list, label: str) -> Iterator[Row]:
    for spot in spots:
        best = max((geometry.iou(spot.polygon, own) for name, own in marks if name == label), default=0)
        if not WRONG <= best < ON_MARK:
            yield Row(standard, spot, best >= ON_MARK)
