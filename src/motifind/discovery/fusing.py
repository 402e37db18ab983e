"""Between motifs and kinds. Geometry says what is a copy; tokens say how far it reaches, and what else is like it."""

import functools
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from motifind import geometry
from motifind.arrays import Array
from motifind.discovery.kinds import Kind, Place, usual_likeness
from motifind.discovery.marks import is_overlay
from motifind.discovery.motifs import Member, Motif, few
from motifind.discovery.views import View
from motifind.execution.runner import Runner
from motifind.likeness.extent import Sought, completed, snapped
from motifind.likeness.spots import is_free, likeness

SEEN = 0.7  # of a match: the likeness among copies below which tokens are blind to them, as to a small or faint mark
SAME_EXTENT = 0.75  # intersection over union, from which tokens only confirm the outline of a quadrilateral


def kind_of(motif: Motif) -> Kind:
    """A motif as tokens take it."""
    return Kind([Place(member.view, motif.drawn(member)) for member in motif.members], motif)


def is_seen(kind: Kind) -> bool:
    """Whether tokens can add to a motif. They cannot to a whole scene, to a watermark, or to what is too small."""
    if kind.motif and (kind.motif.is_scene or is_overlay(kind.motif)):
        return False
    return usual_likeness(kind.examples()) >= SEEN * kind.places[0].view.token_field().alike


def complete(kinds: Sequence[Kind], runner: Runner) -> None:
    """Spread the outlines of solid things over the sides and parts that matched nothing, but not over each other."""
    taken: defaultdict[View, list[Array]] = defaultdict(list)
    for place in (place for kind in kinds for place in kind.places):
        taken[place.view].append(place.polygon)
    for kind in kinds:
        if kind.motif and not kind.motif.is_flat:
            task = functools.partial(_completed, kind.examples(), len(kind.motif.outline) == 4)
            kind.places = list(runner.map(task, [(place, taken[place.view]) for place in kind.places]))


def motif_of(kind: Kind, runner: Runner) -> Motif:
    """A kind in the form of a motif. An instance that only tokens found gets the map from one box to the other."""
    motif = replace(kind.motif) if kind.motif else Motif(geometry.NO_POLYGON, rigid=False)
    motif.members = [replace(m, outline=place.polygon) for m, place in zip(motif.members, kind.places, strict=False)]
    loose = kind.places[len(motif.members) :]
    for place, outline in zip(loose, runner.map(_snapped, loose), strict=True):
        if not motif.members:
            motif.outline = geometry.rectangle(*outline.min(0), *outline.max(0))
        zoom = np.ptp(outline, axis=0) / np.ptp(motif.outline, axis=0)
        matrix, xy = geometry.scaling(zoom, outline.min(0) - zoom * motif.outline.min(0)), place.view.tokens.xy
        voters = few(np.vstack([geometry.centre(outline), xy[geometry.inside(outline, xy)]]))
        motif.members.append(Member(place.view, matrix, place.likeness, voters, outline))
    return motif


def inherit_numbers(motifs: Sequence[Motif], earlier: Sequence[Motif]) -> None:
    """Give each motif that has no number that of an earlier one in the same places, unless it is in use."""
    used, places = {motif.number for motif in motifs}, defaultdict[View, list[tuple[int | None, Array]]](list)
    for old in earlier:
        for member in old.members:
            places[member.view].append((old.number, old.drawn(member)))
    for motif in (motif for motif in motifs if motif.number is None):
        met = [
            n
            for m in motif.members
            for n, old in places[m.view]
            if n not in used and not is_free(motif.drawn(m), [old])
        ]
        motif.number = max(met, key=met.count, default=None)
        used.add(motif.number)


def _completed(examples: list[Array], flat: bool, job: tuple[Place, list[Array]]) -> Place:
    (part, taken), own, look = job, job[0].view.token_field(), job[0].look()
    others = [example for example in examples if not np.array_equal(example, look)]
    if not len(look) or not others or max(likeness(look, other) for other in others) < SEEN * own.alike:
        return part
    whole = _snapped(replace(part, polygon=completed(own, part.polygon, Sought.of(own, others))))
    shared = geometry.area(geometry.intersection(whole, part.polygon))
    confirmed = flat and shared >= SAME_EXTENT * (geometry.area(whole) + geometry.area(part.polygon) - shared)
    neighbours = [polygon for polygon in taken if is_free(part.polygon, [polygon])]
    return part if confirmed or not is_free(whole, neighbours) else replace(part, polygon=whole)


def _snapped(place: Place) -> Array:
    pyramid = place.view.pyramid()
    return snapped(pyramid.pixels, place.polygon, place.view.token_field().spacing) if pyramid else place.polygon
