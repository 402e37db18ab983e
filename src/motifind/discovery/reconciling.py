"""Settling motifs that lie on top of each other, so that each pattern is whole, pure and reported once."""

import itertools
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from motifind import geometry
from motifind.discovery.links import Comparison
from motifind.discovery.motifs import SCENE_SHARE, Member, Motif, is_free
from motifind.discovery.views import View

PART_SHARE = 0.25  # of a larger motif's area: a motif this large inside it is the same thing, partly seen
CONTENT_SHARE = 0.5  # of its primitives: the same, however wide the blank margin round it
SMALLEST_PART = 0.15  # of its area, even so: a letter is not the word
ESTABLISHED = 4  # members
ON_TOP = 0.6  # of the smaller outline
MIN_MEETINGS = 0.3  # of the smaller motif's members: fewer may be a few mistakes, and would chain unrelated things
MIN_LIKENESS = 0.15  # of a motif's usual agreement, that a member must reach to be taken over from another
MAJORITY = 1.5  # times the larger motif's members, from which the smaller one's outline is the one to keep
ALIKE = 0.7  # of the larger outline's area
MIN_OWN = 0.5  # a motif with a smaller share of its instances outside other patterns is a detail of those

Meeting = tuple[Member, Member]
Meetings = dict[tuple[Motif, Motif], list[Meeting]]
"""For a larger and a smaller motif, the members of each that lie on top of each other."""


def reconciled(motifs: Sequence[Motif]) -> list[Motif]:
    """Drop chance arrangements of other motifs, merge partial views into their whole, and drop shared details."""
    meetings = _meetings(motifs)
    age = {motif: number for number, motif in enumerate(motifs)}
    elders: defaultdict[Motif, list[Motif]] = defaultdict(list)
    for pair, met in meetings.items():
        if len(met) > 1 and _is_same(*pair, met):
            elder, younger = sorted(pair, key=age.__getitem__)
            elders[younger].append(elder)
    kept = dict.fromkeys(m for m in motifs if not _is_arrangement(m, meetings) and not _is_bridge(elders[m], meetings))
    while merges := [(pair, met) for pair, met in _meetings(list(kept)).items() if _is_same(*pair, met)]:
        changed = set[Motif]()
        for (whole, part), met in sorted(merges, key=lambda merge: -len(merge[1])):
            # The best supported outline stands; of two that are alike, the one from the stronger link.
            alike = _shares(whole, part, *met[0])[0] > ALIKE and age[part] < age[whole]
            if alike or len(part.members) > MAJORITY * len(whole.members):
                whole, part, met = part, whole, [(inner, outer) for outer, inner in met]
            if whole in kept and part in kept and part not in changed:
                del kept[part]
                changed.add(whole)
                _absorb(whole, part, *max(met, key=lambda meeting: meeting[0].score * meeting[1].score))
    housed: defaultdict[Motif, set[Member]] = defaultdict(set)
    for (whole, part), met in _meetings(list(kept)).items():
        nowhere_else = len(met) == len(part.members) <= len(whole.members)
        if nowhere_else or (whole.is_object and not (len(met) == len(whole.members) < len(part.members))):
            housed[part] |= {inner for _, inner in met}
    return [m for m in kept if len(m.members) - len(housed[m]) >= max(MIN_OWN * len(m.members), 1)]


def _meetings(motifs: Sequence[Motif]) -> Meetings:
    placed: defaultdict[View, list[tuple[Motif, Member]]] = defaultdict(list)
    for motif in motifs:
        for member in motif.members:
            placed[member.view].append((motif, member))
    meetings: Meetings = {}
    for shared in (own for own in placed.values() if len({motif for motif, _ in own}) > 1):
        instances = sorted(((*item, item[0].polygon(item[1])) for item in shared), key=lambda i: -geometry.area(i[2]))
        for (whole, outer, large), (part, inner, small) in itertools.combinations(instances, 2):
            if whole is not part and geometry.covered(small, large) > ON_TOP:
                if (part, whole) in meetings:
                    meetings[part, whole].append((inner, outer))
                else:
                    meetings.setdefault((whole, part), []).append((outer, inner))
    return meetings


def _is_same(whole: Motif, part: Motif, met: list[Meeting]) -> bool:
    if len(met) < MIN_MEETINGS * min(len(whole.members), len(part.members)):
        return False
    area, content = np.median([_shares(whole, part, *meeting) for meeting in met[:: len(met) // 7 + 1]], 0)
    return bool(
        (content > CONTENT_SHARE and area > SMALLEST_PART) or area > (SCENE_SHARE if whole.is_scene else PART_SHARE)
    )


def _shares(whole: Motif, part: Motif, outer: Member, inner: Member) -> tuple[float, float]:
    """Of a member of `whole`: the area that a member of `part` covers, and the primitives that all of them hold."""
    points = outer.view.within(whole.polygon(outer)).xy
    held = np.any([geometry.inside(place, points) for place in part.places_in(outer.view)], 0)
    return geometry.area(part.polygon(inner)) / max(geometry.area(whole.polygon(outer)), 1), held.sum() / max(
        len(points), 1
    )


def _is_bridge(elders: list[Motif], meetings: Meetings) -> bool:
    """Whether a motif would join two established ones that are strangers to each other: it is what they share."""
    established = [motif for motif in elders if len(motif.members) >= ESTABLISHED]
    return any(
        len(meetings.get((a, b), meetings.get((b, a), ()))) < 2 for a, b in itertools.combinations(established, 2)
    )


def _is_arrangement(motif: Motif, meetings: Meetings) -> bool:
    """Whether a motif is just two others side by side, each of which also appears without it and without the other."""
    parts = [
        (part.polygon(inner), {member.view for member in part.members} - {member.view for member in motif.members})
        for (whole, part), met in meetings.items()
        if whole is motif and len(motif.members) <= len(met)
        for outer, inner in met
        if outer is motif.members[0]
    ]
    return any(
        here - there
        and there - here
        and geometry.overlap(a, b) < 0.2
        and geometry.area(a) + geometry.area(b) > 0.65 * geometry.area(motif.outline)
        for (a, here), (b, there) in itertools.combinations(parts, 2)
    )


def _absorb(keeper: Motif, other: Motif, own: Member, theirs: Member) -> None:
    """Give `keeper` those members of `other` that look like it, through the view in which `own` and `theirs` meet."""
    keeper.number = min(filter(None, (keeper.number, other.number)), default=None)
    to_other, places, least = (
        np.linalg.inv(theirs.matrix) @ own.matrix,
        keeper.places(),
        MIN_LIKENESS * keeper.agreement,
    )
    anchor, back = geometry.centre(geometry.moved(np.linalg.inv(to_other), other.outline)), np.linalg.inv(own.matrix)
    for member in other.members:
        matrix = member.matrix @ to_other
        if not geometry.plausible(matrix, keeper.outline):  # perspective measured on a part need not hold beyond it
            matrix = geometry.affine_near(matrix, anchor)
        if is_free(matrix, keeper.outline, places[member.view]):
            onward = matrix @ back
            inliers = geometry.moved(np.linalg.inv(onward), member.inliers)
            found = Comparison.of(own.view, member.view).align(
                onward, geometry.moved(own.matrix, keeper.outline), inliers
            )
            if found.share >= least:
                keeper.members.append(Member(member.view, matrix, min(found.share, own.score), member.inliers))
                places[member.view].append(geometry.moved(matrix, keeper.outline))
