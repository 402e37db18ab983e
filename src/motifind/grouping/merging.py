"""Clustering the motifs that lie on top of each other, so that each pattern is whole, pure and reported once.

Two motifs are linked by the share of their instances that meet. Clusters merge by average linkage, and a rule for
containment settles what is left: a small motif inside others is their detail, and a large one round others is a scene.
"""

import itertools
import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from motifind import geometry
from motifind.arrays import Array, median
from motifind.grouping.duplicates import Copies
from motifind.grouping.motifs import Member, Motif
from motifind.hypotheses.views import View
from motifind.options import Kind

MEET = 0.5  # of the smaller outline, that lies in the larger
PART = 0.19  # of the larger outline's area, from which the smaller is the same thing, partly seen
LINKAGE = 0.18  # of the rarer motif's instances: fewer meetings may be mistakes, and would chain unrelated things
MANY = 24  # instances beyond which a motif needs no more meetings, since not all of them are tried
ALIKE = 0.5  # of each other's area, from which two outlines are of one thing
OUTBID = 3.0  # log odds
OWN = 0.5  # a motif with a smaller share of its instances outside other patterns is a detail of those
APART, FILLED = 0.2, 0.55  # two parts lie side by side if they overlap less, and fill more of the whole, than this
MAJORITY = 1.3  # times as many pictures that a smaller outline must fit, to be the one to keep


@dataclass(frozen=True, eq=False)
class Overlap:
    """An instance of one motif that lies in an instance of another."""

    outer: Member
    inner: Member
    share: float
    """Of the outer one's area."""


Overlaps = dict[tuple[Motif, Motif], list[Overlap]]
"""By the outer motif and the inner one."""


def merged(motifs: Sequence[Motif], copies: Copies) -> list[Motif]:
    """One motif for each pattern."""
    overlaps = _overlaps(motifs)
    parts = _by_outer(overlaps)
    kept = [motif for motif in motifs if not _is_arrangement(motif, parts[motif])]
    while (joined := _joined(kept, overlaps, copies)) is not None:
        kept, overlaps = joined, _overlaps(joined)
    return _without_losers(_without_details(kept, overlaps), overlaps)


def _overlaps(motifs: Sequence[Motif]) -> Overlaps:
    placed = defaultdict[View, list[tuple[Motif, Member]]](list)
    for motif in motifs:
        for member in motif.members:
            placed[member.view].append((motif, member))
    found: Overlaps = defaultdict(list)
    for shared in (own for own in placed.values() if len({motif for motif, _ in own}) > 1):
        polygons = [motif.polygon(member) for motif, member in shared]
        areas = list(map(geometry.area, polygons))
        for small, large in geometry.meeting(polygons, areas):
            (whole, outer), (part, inner) = shared[large], shared[small]
            if whole is not part and geometry.covered(polygons[small], polygons[large]) > MEET:
                found[whole, part].append(Overlap(outer, inner, areas[small] / areas[large]))
    return dict(found)


def _by_outer(overlaps: Overlaps) -> defaultdict[Motif, dict[Motif, list[Overlap]]]:
    parts = defaultdict[Motif, dict[Motif, list[Overlap]]](dict)
    for (whole, part), met in overlaps.items():
        parts[whole][part] = met
    return parts


def _joined(motifs: Sequence[Motif], overlaps: Overlaps, copies: Copies) -> list[Motif] | None:
    """After one round in which each motif merges once at most, along its strongest link. None if none did."""
    alive, links = dict.fromkeys(motifs), []
    for a, b in {tuple(sorted(pair, key=motifs.index)): None for pair in overlaps if alive.keys() >= set(pair)}:
        met = [(o.outer, o.inner, o.share) for o in overlaps.get((a, b), ())]
        met += [(o.inner, o.outer, 1 / max(o.share, 1e-9)) for o in overlaps.get((b, a), ())]
        met = [meeting for meeting in met if PART < meeting[2] < 1 / PART and not _is_dispute(*meeting)]
        linkage = len(met) / min(len(a.members), len(b.members), MANY)
        if linkage >= LINKAGE and (a.kind is b.kind or Kind.TEXT not in (a.kind, b.kind)):
            links.append((linkage * math.sqrt(len(met)), a, b, met))
    touched = set[Motif]()
    for _, a, b, met in sorted(links, key=lambda link: -link[0]):
        share = median([meeting[2] for meeting in met])
        if touched.isdisjoint((a, b)) and (a.kind is b.kind or ALIKE < share < 1 / ALIKE):
            touched |= {a, b}
            own, theirs, _ = max(met, key=lambda meeting: min(meeting[0].log_odds, meeting[1].log_odds))
            if _prevails(b, a, share, copies):
                a, b, own, theirs, share = b, a, theirs, own, 1 / share
            _absorb(a, b, geometry.inverse(theirs.matrix) @ own.matrix)
            del alive[b]
    return list(alive) if touched else None


def _is_dispute(first: Member, second: Member, share: float) -> bool:
    """Whether two motifs claim one place, and one is far surer: the other has taken a look-alike for its own."""
    return ALIKE < share < 1 / ALIKE and abs(first.log_odds - second.log_odds) > OUTBID


def _prevails(motif: Motif, other: Motif, share: float, copies: Copies) -> bool:
    """An outline that takes in a thing's surroundings fits fewer pictures than the thing's own, and fits them worse."""
    own, theirs = (
        sum({copies.group(member.view): member.agreement + 0.05 for member in each.members[::-1]}.values())
        for each in (motif, other)
    )
    return bool(own * MAJORITY ** math.tanh(3 * math.log(share)) > theirs)


def _absorb(keeper: Motif, other: Motif, bridge: Array) -> None:
    """Give `keeper` the members of `other` in new places. The `bridge` leads from its exemplar to the other's."""
    keeper.number = min(filter(None, (keeper.number, other.number)), default=None)
    places, anchor = (
        keeper.places(),
        geometry.centre(geometry.transform_points(geometry.inverse(bridge), other.outline)),
    )
    for member in other.members:
        matrix = member.matrix @ bridge
        if not geometry.plausible(matrix, keeper.outline):  # perspective measured on a part need not hold beyond it
            matrix = geometry.affine_near(matrix, anchor)
        place = geometry.transform_points(matrix, keeper.outline)
        if geometry.plausible(matrix, keeper.outline) and geometry.is_free(place, places[member.view]):
            keeper.members.append(replace(member, matrix=matrix, outline=None))
            places[member.view].append(place)


def _is_arrangement(motif: Motif, parts: dict[Motif, list[Overlap]]) -> bool:
    """Whether a motif is just two others side by side, each of which also appears without it and without the other."""
    views = {member.view for member in motif.whole_members()}
    inside = [
        (part.polygon(overlap.inner), {member.view for member in part.members} - views)
        for part, met in parts.items()
        if len(met) >= len(views)
        for overlap in met
        if overlap.outer is motif.members[0]
    ]
    return any(
        here - there
        and there - here
        and geometry.overlap(a, b) < APART
        and geometry.area(a) + geometry.area(b) > FILLED * geometry.area(motif.outline)
        for (a, here), (b, there) in itertools.combinations(inside, 2)
    )


def _without_details(motifs: Sequence[Motif], overlaps: Overlaps) -> list[Motif]:
    """Less those whose instances mostly lie in other objects, or lie nowhere but in one larger pattern."""
    housed = defaultdict[Motif, set[Member]](set)
    for (whole, part), met in overlaps.items():
        if whole in motifs:
            nowhere_else = len(met) == len(part.members) <= len(whole.members) and whole.kind is not Kind.TEXT
            is_rarer = len({overlap.outer for overlap in met}) == len(whole.members) < len(part.members)
            if nowhere_else or (whole.kind is Kind.OBJECT and not is_rarer):
                housed[part] |= {overlap.inner for overlap in met}
    return [m for m in motifs if len(m.members) - len(housed[m]) >= max(OWN * len(m.members), 1)]


def _without_losers(motifs: Sequence[Motif], overlaps: Overlaps) -> list[Motif]:
    """A place that two objects claim goes to the surer."""
    lost, objects = set[Member](), {motif for motif in motifs if motif.kind is Kind.OBJECT}
    for pair, met in overlaps.items():
        if objects.issuperset(pair):
            lost |= {min(o.outer, o.inner, key=lambda member: member.log_odds) for o in met if o.share > ALIKE}
    for motif in objects:
        motif.members[1:] = [member for member in motif.members[1:] if member not in lost]
    return [motif for motif in motifs if len(motif.members) > 1]
