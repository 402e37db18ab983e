"""Between motifs and kinds. Geometry says what is a copy; tokens say how far it reaches, and what else is like it."""

import functools
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from motifind import geometry
from motifind.arrays import Array
from motifind.discovery.kinds import EXAMPLES, Kind, Placed
from motifind.discovery.motifs import Member, Motif, few
from motifind.discovery.views import View
from motifind.execution.runner import Runner
from motifind.likeness import spots
from motifind.likeness.extent import completed, snapped
from motifind.likeness.spots import Spot, is_free

FLAT = 0.75  # the agreement from which a motif's pixels have placed its edges better than tokens can
SEEN = 0.8  # of a match: the likeness of its copies below which tokens are blind to a motif, as to a watermark
SAME_EXTENT = 0.75  # intersection over union, from which tokens only confirm the outline of a quadrilateral


def kind_of(motif: Motif) -> Kind:
    """A motif as tokens see it. It has no examples if they do not: it is too small, too faint or a whole scene."""
    instances = [_placed(member.view, motif.drawn(member)) for member in motif.members]
    looks = [
        spot.look for _, spot in sorted(instances, key=lambda i: -len(i[1].look)) if len(spot.look) >= spots.FEWEST
    ]
    kind = Kind(instances, motif, looks[:EXAMPLES])
    seen = len(looks) > 1 and not motif.is_scene and kind.usual >= SEEN * motif.exemplar.token_field().alike
    return kind if seen else Kind(instances, motif)


def complete(kinds: Sequence[Kind], runner: Runner) -> None:
    """Spread the outlines of solid things over the sides and parts that matched nothing."""
    places = [(view, spot) for kind in kinds for view, spot in kind.instances]
    for kind in kinds:
        if kind.examples and kind.motif and kind.motif.agreement < FLAT:
            task = functools.partial(_completed, kind.examples, len(kind.motif.outline) == 4)
            for n, whole in enumerate(list(runner.map(task, kind.instances))):
                view, part = kind.instances[n]
                others = [s.polygon for v, s in places if v == view and is_free(part.polygon, [s.polygon])]
                if is_free(whole.polygon, others):
                    kind.instances[n] = view, whole
            looks = sorted((spot.look for _, spot in kind.instances), key=len, reverse=True)
            kind.examples = looks[: len(kind.examples)]


def motif_of(kind: Kind, runner: Runner) -> Motif:
    """A kind in the form of a motif. An instance that only tokens found gets the map from one box to the other."""
    if kind.motif:
        members = [replace(m, outline=s.polygon) for m, (_, s) in zip(kind.motif.members, kind.instances, strict=False)]
        motif = replace(kind.motif, members=members)
    else:
        motif = Motif(geometry.NO_POLYGON, rigid=False)
    loose = kind.instances[len(motif.members) :]
    for (view, spot), outline in zip(loose, runner.map(_snapped, loose), strict=True):
        if not motif.members:
            motif.outline = geometry.rectangle(*outline.min(0), *outline.max(0))
        zoom = np.ptp(outline, axis=0) / np.ptp(motif.outline, axis=0)
        matrix = geometry.scaling(zoom, outline.min(0) - zoom * motif.outline.min(0))
        xy = view.tokens.xy
        motif.members.append(Member(view, matrix, spot.likeness, few(xy[geometry.inside(spot.polygon, xy)]), outline))
    return motif


def inherit_numbers(motifs: Sequence[Motif], earlier: Sequence[Motif]) -> None:
    """Give each motif that has no number that of an earlier one in the same place, unless it is in use."""
    used = {motif.number for motif in motifs}
    places = [(old.number, old.places()) for old in earlier]
    for motif in (motif for motif in motifs if motif.number is None):
        met = [
            (sum(not is_free(motif.drawn(m), own.get(m.view, ())) for m in motif.members), -number)
            for number, own in places
            if number and number not in used
        ]
        count, number = max(met, default=(0, 0))
        if count:
            motif.number = -number
            used.add(motif.number)


def _placed(view: View, polygon: Array) -> Placed:
    own = view.token_field()
    return view, Spot(polygon, own.vectors[geometry.inside(polygon, own.xy)], 1)


def _completed(examples: list[Array], flat: bool, placed: Placed) -> Spot:
    view, part = placed
    if not len(own := view.token_field()) or geometry.area(part.polygon) < own.spacing**2:
        return part
    whole = _snapped(
        (
            view,
            replace(
                part,
                polygon=completed(
                    own, part.polygon, [e for e in examples if not np.array_equal(e, part.look)] or examples
                ),
            ),
        )
    )
    shared = geometry.area(geometry.intersection(whole, part.polygon))
    same = shared >= SAME_EXTENT * (geometry.area(whole) + geometry.area(part.polygon) - shared)
    return part if flat and same else Spot(whole, own.look(whole), 1)


def _snapped(placed: Placed) -> Array:
    view, spot = placed
    pyramid = view.pyramid()
    return snapped(pyramid.pixels, spot.polygon, view.token_field().spacing) if pyramid else spot.polygon
