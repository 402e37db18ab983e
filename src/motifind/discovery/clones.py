"""Clones: copies of pixels inside one picture, and smooth panels that other pictures use again."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from motifind import geometry
from motifind.arrays import Array
from motifind.dense.copies import Pair, copies_within
from motifind.dense.examining import examine
from motifind.dense.grouping import SAME_PLACE, clones_of, share_inside
from motifind.dense.reuse import Shown, blocks_of, reused
from motifind.discovery.rules import Rules
from motifind.execution.runner import Runner
from motifind.grouping.duplicates import Copies
from motifind.grouping.motifs import Member, Motif
from motifind.hypotheses.views import View
from motifind.options import Kind

Hint = tuple[Array, Array]
"""A map that keypoints found, and the polygon that it holds for."""


def clones_within(views: Sequence[View], motifs: Sequence[Motif], runner: Runner) -> list[Motif]:
    """In each picture alone. Dense matches propose, and so do the `motifs` that keypoints found there."""
    known = _by_view(motifs)
    jobs = [(view, [(m.matrix, motif.outline) for motif in known[view] for m in motif.members[1:]]) for view in views]
    found = runner.map(_pairs_within, jobs)
    clones = [clone for view, pairs in zip(views, found, strict=True) for clone in _motifs(pairs, [view])]
    for clone in clones:
        for motif in known[clone.exemplar]:
            _add_lookalikes(clone, motif)
    return clones


def reused_panels(views: Sequence[View], rules: Rules, copies: Copies, runner: Runner) -> list[Motif]:
    """Between two sides, if there are any; or else between pictures that are no duplicates."""
    shown = [
        Shown(n, rules.is_listed(view) if rules.against else copies.group(view), panel, view.plain_pixels)
        for n, view in enumerate(views)
        for panel in view.panels
    ]
    return _motifs((pair for pairs in runner.map(reused, blocks_of(shown)) for pair in pairs), views)


def with_clones(motifs: Sequence[Motif], clones: Sequence[Motif], within: bool) -> list[Motif]:
    """A clone takes the place of the motifs that show nothing else.

    Across pictures it gives way to an object of its own outline that is in more places, which stays one pattern.
    """
    if not within:
        objects = _by_view(motif for motif in motifs if motif.kind is Kind.OBJECT)
        clones = [clone for clone in clones if not any(_includes(m, clone) for m in objects[clone.exemplar])]
    placed = _by_view(clones)
    return [*clones, *(m for m in motifs if not any(_lies_on(m, clone) for clone in placed[m.exemplar]))]


def _pairs_within(job: tuple[View, list[Hint]]) -> list[Pair]:
    view, hints = job
    if (pixels := view.plain_pixels()) is None:
        return []
    found = copies_within(pixels)
    for matrix, polygon in hints:
        rings = [ring for known in found for ring in (known.ring, known.other_ring)]
        is_known = all(
            any(_meet(end, ring) for ring in rings) for end in (polygon, geometry.transform_points(matrix, polygon))
        )
        if not is_known and (comparison := examine(pixels, pixels, matrix, polygon)) and comparison.exact:
            found.append(comparison)
    return [Pair(0, 0, comparison) for comparison in found]


def _motifs(pairs: Iterable[Pair], views: Sequence[View]) -> list[Motif]:
    return [
        Motif(
            geometry.hull(places[0].ring),
            [Member(views[p.picture], p.matrix, p.log_odds, 1, p.ring, exact=True) for p in places],
        )
        for places in clones_of(pairs)
    ]


def _add_lookalikes(clone: Motif, motif: Motif) -> None:
    """If a motif of the same picture is in two of the clone's places, its other members join the clone."""
    met = {m: other for m in motif.members for other in clone.members if _meet(motif.drawn(m), clone.drawn(other))}
    if sum(other.exact for other in set(met.values())) > 1:
        anchor, place = next(iter(met.items()))
        bridge, others = geometry.inverse(anchor.matrix) @ place.matrix, [m for m in motif.members if m not in met]
        clone.members += [replace(m, matrix=m.matrix @ bridge, outline=motif.drawn(m)) for m in others]


def _by_view(motifs: Iterable[Motif]) -> defaultdict[View, list[Motif]]:
    placed = defaultdict[View, list[Motif]](list)
    for motif in motifs:
        for view in {member.view for member in motif.members}:
            placed[view].append(motif)
    return placed


def _meet(ring: Array, other: Array) -> bool:
    """Whether two outlines are of one place, though one may be tighter."""
    lesser, greater = sorted((share_inside(ring, other), share_inside(other, ring)))
    return greater > SAME_PLACE and lesser > SAME_PLACE / 3


def _lies_on(motif: Motif, clone: Motif) -> bool:
    return all(
        any(
            share_inside(own, ring) > SAME_PLACE or _meet(own, ring)
            for ring in (clone.drawn(other) for other in clone.members if other.view == member.view)
        )
        for member in motif.members
        if len(own := motif.drawn(member)) > 2
    )


def _includes(motif: Motif, clone: Motif) -> bool:
    return len(motif.members) > len(clone.members) and all(
        any(
            member.view == other.view and geometry.iou(motif.polygon(other), clone.polygon(member)) > SAME_PLACE
            for other in motif.members
        )
        for member in clone.members
    )
