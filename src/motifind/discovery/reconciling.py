"""Settling motifs that lie on top of each other, so that each pattern is whole, pure and reported once."""

import itertools
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from motifind import geometry
from motifind.arrays import Array
from motifind.discovery.links import Comparison
from motifind.discovery.motifs import SCENE_SHARE, Member, Motif, is_free
from motifind.discovery.views import View

PART_SHARE = 0.25  # of a larger motif's area: a motif this large inside it is the same thing, partly seen
MIN_MEETINGS = 0.2
ABSORB = 0.15
ON_TOP = 0.6  # of the smaller outline
MIN_OWN = 0.4  # a motif with a smaller share of its instances outside other patterns is a detail of those

Meetings = dict[tuple[Motif, Motif], list[tuple[Member, Member]]]
"""For a larger and a smaller motif, the members of each that lie on top of each other."""


def reconciled(motifs: Sequence[Motif]) -> list[Motif]:
    """Drop chance arrangements of other motifs, merge partial views into their whole, and drop shared details."""
    meetings = _meetings(motifs)
    kept = [motif for motif in motifs if not _is_arrangement(motif, meetings)]
    for (whole, part), members in _meetings(kept).items():
        if whole in kept and part in kept and _is_same(whole, part, members):
            kept.remove(part)
            _absorb(whole, part, *members[0])
    housed: defaultdict[Motif, set[Member]] = defaultdict(set)
    for (whole, part), members in _meetings(kept).items():
        housed[part] |= {inner for outer, inner in members if not whole.is_scene(outer)}
    return [m for m in kept if len(m.members) - len(housed[m]) >= max(MIN_OWN * len(m.members), 1)]


def _meetings(motifs: Sequence[Motif]) -> Meetings:
    placed: defaultdict[View, list[tuple[Motif, Member, Array]]] = defaultdict(list)
    for motif in motifs:
        for member in motif.members:
            placed[member.view].append((motif, member, motif.polygon(member)))
    meetings: Meetings = {}
    for instances in placed.values():
        instances.sort(key=lambda instance: -geometry.area(instance[2]))
        for (whole, outer, large), (part, inner, small) in itertools.combinations(instances, 2):
            if whole is not part and geometry.overlap(large, small) > ON_TOP:
                if (part, whole) in meetings:
                    meetings[part, whole].append((inner, outer))
                else:
                    meetings.setdefault((whole, part), []).append((outer, inner))
    return meetings


def _share(whole: Motif, part: Motif, outer: Member, inner: Member) -> float:
    return geometry.area(part.polygon(inner)) / max(geometry.area(whole.polygon(outer)), 1)


def _is_same(whole: Motif, part: Motif, members: list[tuple[Member, Member]]) -> bool:
    least = SCENE_SHARE if whole.is_scene(members[0][0]) else PART_SHARE
    often = len(members) >= MIN_MEETINGS * min(len(whole.members), len(part.members))
    return often and _share(whole, part, *members[0]) > least


def _is_arrangement(motif: Motif, meetings: Meetings) -> bool:
    """Whether a motif is just two others side by side, each of which also appears without it."""
    parts = [
        (part.polygon(inner), part, outer)
        for (whole, part), members in meetings.items()
        if whole is motif and len(motif.members) <= len(members) < len(part.members)
        for outer, inner in members
        if outer is motif.members[0]
    ]
    return any(
        geometry.overlap(a, b) < 0.2 and geometry.area(a) + geometry.area(b) > 0.65 * geometry.area(motif.outline)
        for (a, _, _), (b, _, _) in itertools.combinations(parts, 2)
    )


def _absorb(whole: Motif, part: Motif, outer: Member, inner: Member) -> None:
    """Give `whole` the members of `part`, through the view in which `outer` and `inner` meet."""
    whole.number = min(filter(None, (whole.number, part.number)), default=None)
    to_part = np.linalg.inv(inner.matrix) @ outer.matrix
    anchor = geometry.centre(geometry.moved(np.linalg.inv(to_part), part.outline))
    for member in part.members:
        matrix = member.matrix @ to_part
        if not geometry.plausible(matrix, whole.outline):  # perspective measured on a part need not hold beyond it
            matrix = geometry.affine_near(matrix, anchor)
        if is_free(matrix, whole.outline, whole.places_in(member.view)):
            found = Comparison(whole.exemplar, member.view).align(
                matrix, whole.outline, geometry.moved(np.linalg.inv(matrix), member.inliers)
            )
            if found.share >= ABSORB * whole.agreement:
                whole.members.append(Member(member.view, matrix, found.share, member.inliers))
