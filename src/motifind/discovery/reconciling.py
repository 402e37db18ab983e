"""Settling motifs that lie on top of each other, so that each pattern is whole, pure and reported once."""

import itertools
import math
from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from motifind import geometry
from motifind.arrays import median
from motifind.discovery.links import Comparison
from motifind.discovery.marks import drop_impostors
from motifind.discovery.motifs import SCENE_SHARE, Member, Motif, is_free
from motifind.discovery.views import View

PART_SHARE = 0.25  # of a larger motif's area: a motif this large inside it is the same thing, partly seen
CONTENT_SHARE = 0.5  # of its primitives: the same, however wide the blank margin round it
SMALLEST_PART = 0.15  # of its area, even so: a letter is not the word
ESTABLISHED = 3  # members
SAMPLE = 7  # meetings by which two motifs are compared
ON_TOP = 0.6  # of the smaller outline
ASTRIDE, OFTEN = 0.3, 3  # so little counts if it happens so often: then they are two rough outlines of one thing
STEADY = 0.3  # of the larger outline's size: how far those meetings may stray from their usual arrangement
MIN_MEETINGS = 0.3  # of the smaller motif's members: fewer may be a few mistakes, and would chain unrelated things
MIN_LIKENESS = 0.15  # of a motif's usual agreement, that a member must reach to be taken over from another
MAJORITY = 1.5  # times a flat motif's members, that a part of it needs for its outline to be the one to keep
ALIKE = 0.7  # of the larger outline's area
APART, FILLED = 0.2, 0.65  # two parts lie side by side if they overlap less, and fill more of the whole, than this
MIN_OWN = 0.5  # a motif with a smaller share of its instances outside other patterns is a detail of those

Meeting = tuple[Member, Member]
Meetings = dict[tuple[Motif, Motif], list[Meeting]]
"""For a larger and a smaller motif, the members of each that lie on top of each other."""


def reconciled(motifs: Sequence[Motif]) -> list[Motif]:
    """Drop chance arrangements of other motifs, merge partial views into their whole, and drop shared details."""
    drop_impostors(motifs := _without_accidents(motifs))
    return _without_details(_merged(motifs))


def _without_accidents(motifs: Sequence[Motif]) -> list[Motif]:
    """Less those that are only two others side by side, or only what two others share. `motifs` come oldest first."""
    meetings, age = _meetings(motifs), {motif: number for number, motif in enumerate(motifs)}
    elders, parts = defaultdict[Motif, list[Motif]](list), defaultdict[Motif, dict[Motif, list[Meeting]]](dict)
    for (whole, part), met in meetings.items():
        parts[whole][part] = met
        if len(met) > 1 and _is_same(whole, part, met):
            elder, younger = sorted((whole, part), key=age.__getitem__)
            elders[younger].append(elder)
    return [m for m in motifs if not _is_arrangement(m, parts[m]) and not _is_bridge(elders[m], meetings)]


def _merged(motifs: Sequence[Motif]) -> list[Motif]:
    """The best supported outline stands; of two that are alike, the older, which came from the stronger link."""
    ages = {motif: number for number, motif in enumerate(motifs)}
    while merges := [(pair, met) for pair, met in _meetings(list(ages)).items() if _is_same(*pair, met)]:
        changed = set[Motif]()
        for (whole, part), met in sorted(merges, key=lambda merge: -len(merge[1])):
            if whole not in ages or part not in ages:
                continue
            alike = _area_share(whole, part, *met[0]) > ALIKE and ages[part] < ages[whole]
            if alike or _is_better_supported(part, whole):
                whole, part, met = part, whole, [(inner, outer) for outer, inner in met]
            if part not in changed:
                del ages[part]
                changed.add(whole)
                _absorb(whole, part, *max(met, key=lambda meeting: meeting[0].score * meeting[1].score))
    return list(ages)


def _is_better_supported(part: Motif, whole: Motif) -> bool:
    """An outline that takes in a thing's surroundings fits fewer pictures than the thing's own, or fits them worse."""
    if whole.is_flat:
        return len(part.members) > MAJORITY * len(whole.members)
    return (len(part.members), part.agreement) > (len(whole.members), whole.agreement)


def _without_details(motifs: Sequence[Motif]) -> list[Motif]:
    """Less those whose instances mostly lie in other patterns."""
    housed: defaultdict[Motif, set[Member]] = defaultdict(set)
    for (whole, part), met in _meetings(motifs).items():
        nowhere_else = len(met) == len(part.members) <= len(whole.members)
        if nowhere_else or (whole.is_object and not (len(met) == len(whole.members) < len(part.members))):
            housed[part] |= {inner for _, inner in met}
    return [m for m in motifs if len(m.members) - len(housed[m]) >= max(MIN_OWN * len(m.members), 1)]


def _meetings(motifs: Sequence[Motif]) -> Meetings:
    placed: defaultdict[View, list[tuple[Motif, Member]]] = defaultdict(list)
    for motif in motifs:
        for member in motif.members:
            placed[member.view].append((motif, member))
    meetings: Meetings = {}
    firm = set[frozenset[Member]]()
    for shared in (own for own in placed.values() if len({motif for motif, _ in own}) > 1):
        instances = sorted(((*item, item[0].polygon(item[1])) for item in shared), key=lambda i: -geometry.area(i[2]))
        for (whole, outer, large), (part, inner, small) in itertools.combinations(instances, 2):
            if whole is not part and (share := geometry.covered(small, large)) > ASTRIDE:
                if share > ON_TOP:
                    firm.add(frozenset((outer, inner)))
                if (part, whole) in meetings:
                    meetings[part, whole].append((inner, outer))
                else:
                    meetings.setdefault((whole, part), []).append((outer, inner))
    return {pair: kept for pair, met in meetings.items() if (kept := _telling(*pair, met, firm))}


def _telling(whole: Motif, part: Motif, met: list[Meeting], firm: set[frozenset[Member]]) -> list[Meeting]:
    """The `firm` meetings, and the others if enough of them lie one way, which those of strangers do not."""
    middle = geometry.centre(part.outline)[None]
    places = np.vstack([geometry.moved(geometry.inverse(outer.matrix) @ inner.matrix, middle) for outer, inner in met])
    strays = np.linalg.norm(places - [median(axis) for axis in places.T], axis=1)
    steady = strays < STEADY * math.sqrt(geometry.area(whole.outline))
    steady &= steady.sum() >= OFTEN
    return [meeting for meeting, counts in zip(met, steady, strict=True) if counts or frozenset(meeting) in firm]


def _is_same(whole: Motif, part: Motif, met: list[Meeting]) -> bool:
    if len(met) < MIN_MEETINGS * min(len(whole.members), len(part.members)):
        return False
    sample = met[:: len(met) // SAMPLE + 1]
    if (area := median([_area_share(whole, part, *meeting) for meeting in sample])) <= SMALLEST_PART:
        return False
    if area > SCENE_SHARE or (area > PART_SHARE and not whole.is_scene):
        return True
    return median([_content_share(whole, part, outer) for outer, _ in sample]) > CONTENT_SHARE


def _area_share(whole: Motif, part: Motif, outer: Member, inner: Member) -> float:
    """Of a member of `whole`, what a member of `part` covers."""
    return geometry.area(part.polygon(inner)) / max(geometry.area(whole.polygon(outer)), 1)


def _content_share(whole: Motif, part: Motif, outer: Member) -> float:
    """Of the primitives in a member of `whole`, what the members of `part` hold between them."""
    points = outer.view.within(whole.polygon(outer)).xy
    held = np.any([geometry.inside(place, points) for place in part.places_in(outer.view)], 0)
    return float(held.sum() / max(len(points), 1))


def _is_bridge(elders: list[Motif], meetings: Meetings) -> bool:
    """Whether a motif would join two established ones that are strangers to each other: it is what they share."""
    established = [motif for motif in elders if len(motif.members) >= ESTABLISHED]
    return any(
        len(meetings.get((a, b), meetings.get((b, a), ()))) < 2 for a, b in itertools.combinations(established, 2)
    )


def _is_arrangement(motif: Motif, inner_motifs: Mapping[Motif, list[Meeting]]) -> bool:
    """Whether a motif is just two others side by side, each of which also appears without it and without the other."""
    parts = [
        (part.polygon(inner), {member.view for member in part.members} - {member.view for member in motif.members})
        for part, met in inner_motifs.items()
        if len(motif.members) <= len(met)
        for outer, inner in met
        if outer is motif.members[0]
    ]
    return any(
        here - there
        and there - here
        and geometry.overlap(a, b) < APART
        and geometry.area(a) + geometry.area(b) > FILLED * geometry.area(motif.outline)
        for (a, here), (b, there) in itertools.combinations(parts, 2)
    )


def _absorb(keeper: Motif, other: Motif, own: Member, theirs: Member) -> None:
    """Give `keeper` those members of `other` that look like it, through the view in which `own` and `theirs` meet."""
    keeper.number = min(filter(None, (keeper.number, other.number)), default=None)
    to_other = np.linalg.inv(theirs.matrix) @ own.matrix
    places, least = keeper.places(), MIN_LIKENESS * keeper.agreement
    anchor, back = geometry.centre(geometry.moved(np.linalg.inv(to_other), other.outline)), np.linalg.inv(own.matrix)
    pixels, region = own.view.pyramid(), geometry.moved(own.matrix, keeper.outline)
    for member in other.members:
        matrix = member.matrix @ to_other
        if not geometry.plausible(matrix, keeper.outline):  # perspective measured on a part need not hold beyond it
            matrix = geometry.affine_near(matrix, anchor)
        if is_free(matrix, keeper.outline, places[member.view]):
            onward = matrix @ back
            inliers = geometry.moved(np.linalg.inv(onward), member.inliers)
            found = Comparison(pixels, member.view.pyramid()).align(onward, region, inliers)
            if found.share >= least:
                keeper.members.append(Member(member.view, matrix, min(found.share, own.score), member.inliers))
                places[member.view].append(geometry.moved(matrix, keeper.outline))
