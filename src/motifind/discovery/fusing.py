"""Between motifs and families. Geometry says what is a copy; tokens say how far it reaches, and what is like it."""

import functools
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from motifind import geometry
from motifind.arrays import Array
from motifind.discovery.growth import is_overlay
from motifind.discovery.lookalikes import Family, Place, Sorting
from motifind.discovery.rules import Rules
from motifind.execution.runner import Runner
from motifind.features.fusion import Blend
from motifind.grouping.motifs import Member, Motif
from motifind.hypotheses.views import View
from motifind.likeness.extent import Sought, completed, snapped
from motifind.likeness.spots import likeness, usual_likeness
from motifind.options import Kind, Scope

SEEN = 0.7  # of a match: the likeness among copies below which tokens are blind to them, as to a small or faint mark
SAME_EXTENT = 0.75  # intersection over union, from which tokens only confirm the outline of a quadrilateral


def with_lookalikes(
    motifs: Sequence[Motif], extractor: Blend, views: Sequence[View], rules: Rules, runner: Runner
) -> list[Motif]:
    """Complete the copies, collect what is like them, and start a family from each likeness that is left."""
    known = list(map(family_of, motifs))
    seen = list(filter(is_seen, known))
    if extractor.sees_objects:
        complete(seen, runner)
    sorting = Sorting(views, known, extractor, rules.scope is Scope.WITHIN, runner)
    sorting.collect(seen)
    sorting.found()
    wanted = (own for own in sorting.families if own.motif or not any(map(own.appears_in, rules.ignored)))
    return [motif_of(family, runner) for family in wanted]


def family_of(motif: Motif) -> Family:
    """A motif as tokens take it."""
    return Family([Place(m.view, geometry.hull(motif.drawn(m)), m.log_odds) for m in motif.members], motif)


def is_seen(family: Family) -> bool:
    """Whether tokens can add to a motif. They cannot to a whole scene, to a watermark, or to what is too small."""
    if family.motif and (family.motif.kind is not Kind.OBJECT or is_overlay(family.motif)):
        return False
    return usual_likeness(family.examples()) >= SEEN * family.places[0].view.token_field().alike


def complete(families: Sequence[Family], runner: Runner) -> None:
    """Spread the outlines of solid things over the sides and parts that matched nothing, but not over each other."""
    taken: defaultdict[View, list[Array]] = defaultdict(list)
    for place in (place for family in families for place in family.places):
        taken[place.view].append(place.polygon)
    for family in families:
        if family.motif and not family.motif.is_flat:
            task = functools.partial(_completed, family.examples(), len(family.motif.outline) == 4)
            family.places = list(runner.map(task, [(place, taken[place.view]) for place in family.places]))


def motif_of(family: Family, runner: Runner) -> Motif:
    """A family in the form of a motif. An instance that only tokens found gets the map from one box to the other."""
    motif = replace(family.motif) if family.motif else Motif(geometry.NO_POLYGON, rigid=False)
    motif.members = [replace(m, outline=place.polygon) for m, place in zip(motif.members, family.places, strict=False)]
    loose = family.places[len(motif.members) :]
    for place, outline in zip(loose, runner.map(_snapped, loose), strict=True):
        if not motif.members:
            motif.outline = geometry.box_round(outline)
        zoom = np.ptp(outline, axis=0) / np.ptp(motif.outline, axis=0)
        matrix = geometry.scaling(zoom, outline.min(0) - zoom * motif.outline.min(0))
        motif.members.append(Member(place.view, matrix, place.log_odds, 0, outline))
    return motif


def _completed(examples: list[Array], flat: bool, job: tuple[Place, list[Array]]) -> Place:
    (part, taken), own, look = job, job[0].view.token_field(), job[0].look()
    others = [example for example in examples if not np.array_equal(example, look)]
    if not len(look) or not others or max(likeness(look, other) for other in others) < SEEN * own.alike:
        return part
    whole = _snapped(replace(part, polygon=completed(own, part.polygon, Sought.of(own, others))))
    shared = geometry.area(geometry.intersection(whole, part.polygon))
    confirmed = flat and shared >= SAME_EXTENT * (geometry.area(whole) + geometry.area(part.polygon) - shared)
    neighbours = [polygon for polygon in taken if geometry.is_free(part.polygon, [polygon])]
    return part if confirmed or not geometry.is_free(whole, neighbours) else replace(part, polygon=whole)


def _snapped(place: Place) -> Array:
    pyramid = place.view.pixels()
    return snapped(pyramid.pixels, place.polygon, place.view.token_field().spacing) if pyramid else place.polygon
