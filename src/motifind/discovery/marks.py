"""Which motifs are see-through overlays, and whose a place is when two of them claim it."""

import functools
import itertools
from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from motifind import geometry
from motifind.arrays import Array
from motifind.discovery.motifs import SAME_PLACE, Member, Motif
from motifind.discovery.views import View
from motifind.matching.template import Template

OPAQUE = 0.8  # the agreement from which a motif hides its background, and primitives find all its instances
UPRIGHT = 0.05  # how far a member's map may stray from a pure change of size
RARE = 0.7  # the least mean rarity of its primitives: a word's template would fit any line of text
MODELS = 32  # members that make a template
MOSTLY, OFTEN = 0.7, 0.5  # the share of an overlay's members that are upright; and while impostors are among them
SURE = 6.0  # the lead of a mark that is plain enough to match: higher drops true members, lower keeps impostors

Claim = tuple[Motif, Member]


def is_overlay(motif: Motif, upright: float = MOSTLY) -> bool:
    """Whether a motif is see-through, upright and undistorted in that share of members, and unlike its surroundings."""
    if motif.agreement >= OPAQUE or not motif.is_object:
        return False
    middle = geometry.centre(motif.outline)
    maps = [geometry.jacobian(m.matrix, middle) / geometry.magnification(m.matrix, middle) for m in motif.members[1:]]
    if np.mean(np.abs(np.array(maps) - np.eye(2)).max((1, 2)) < UPRIGHT) < upright:
        return False
    rarity = motif.primitives().rarity
    return bool(rarity.sum() > RARE * 255 * len(rarity))


def template_of(members: Sequence[Member], outline: Array, smallest: float, largest: float) -> Template | None:
    """From the best of `members`. None if too few of them can be read."""
    best = sorted(members, key=lambda member: -member.score)[:MODELS]
    models = [(pixels, member.matrix) for member in best if (pixels := member.view.pyramid())]
    return Template.of(models, outline, smallest, largest) if len(models) > 1 else None


def drop_impostors(motifs: Sequence[Motif]) -> None:
    """Of two overlays in one place, drop the member that lacks its motif's strokes if the other has its own.

    Marks of one layout pass for each other by their primitives, and would be merged for sharing those places.
    A disputed member is left out of the template that judges it. A motif's founding pair is never in doubt.
    """
    disputes = list(_disputes([motif for motif in motifs if is_overlay(motif, OFTEN)]))
    doubted = {member for (motif, member), _ in disputes if member not in motif.members[:2]}

    @functools.cache
    def judge(motif: Motif) -> Template | None:
        return template_of([member for member in motif.members if member not in doubted], motif.outline, 1, 1)

    @functools.cache
    def shows(motif: Motif, member: Member) -> bool | None:
        template, pixels = judge(motif), member.view.pyramid()
        return template.judged(pixels, member.matrix)[0] >= SURE if template and pixels else None

    for motif, member in {
        own for own, rival in disputes if own[1] in doubted and shows(*own) is False and shows(*rival)
    }:
        motif.members.remove(member)


def _disputes(motifs: Sequence[Motif]) -> Iterator[tuple[Claim, Claim]]:
    """The members that lie on top of each other, in both orders."""
    claims = defaultdict[View, list[Claim]](list)
    for motif in motifs:
        for member in motif.members:
            claims[member.view].append((motif, member))
    for own, rival in (pair for shared in claims.values() for pair in itertools.permutations(shared, 2)):
        if geometry.overlap(*(motif.polygon(member) for motif, member in (own, rival))) >= SAME_PLACE:
            yield own, rival
