"""Drawing a motif's outline from its members."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace

import numpy as np

from motifind import geometry
from motifind.arrays import Array
from motifind.grouping.motifs import Member, Motif
from motifind.hypotheses.keypoints import CONTEXT
from motifind.hypotheses.regions import Region
from motifind.hypotheses.views import View
from motifind.outlining.outline import AlignedView
from motifind.outlining.shared import consensus, shared_outline
from motifind.outlining.strokes import stroke_outline
from motifind.verification.guided import GuidedMatcher
from motifind.verification.verify import Match

COMPARED = 6  # instances that are compared with the exemplar
BEYOND = 1.5  # times the part on which instances agree, that the outline of a solid thing may reach
CLOSE = 0.6  # the likeness that a chance partner seldom has
STROKE_VOICES = 5, 24  # the fewest instances in which backgrounds cancel, and the most that are averaged

Voice = Callable[[View], Hashable]
"""Equal for pictures that say nothing new about an outline, as copies of one picture do."""


def outlined(motif: Motif, voice: Voice, final: bool = False, bound: Array | None = None) -> Motif:
    """With the outline of what its members share. Where the exemplar is offline, their primitives draw it."""
    heard = _heard(motif, voice)
    # Those that agree best may share the exemplar's surroundings too, so the choice spans the better half.
    views = aligned_views(heard[:: max(len(heard) // (2 * COMPARED), 1)][: COMPARED + 1])
    if motif.members[0] not in views or len(views) < 2:
        return motif if motif.exemplar.is_online else replace(motif, outline=_by_partners(motif))
    outline, maps = shared_outline(list(views.values()), motif.outline, final, bound)
    refined = dict(zip(views, maps, strict=True))
    return Motif(outline, [replace(member, matrix=refined.get(member, member.matrix)) for member in motif.members])


def settled(motif: Motif, matches: Sequence[Match], voice: Voice) -> Motif:
    """With its final outline. That of a solid thing keeps near what most of its `matches` agree on."""
    supports = {voice(m.hypothesis.view): m.alignment.support for m in matches if m.alignment and m.alignment.score}
    if len(supports) > 2 and not motif.is_flat and len(agreed := consensus(list(supports.values()), motif.outline)) > 2:
        return outlined(replace(motif, outline=agreed), voice, True, geometry.grown(agreed, BEYOND))
    return outlined(motif, voice, final=True)


def stroked(motif: Motif, voice: Voice) -> Motif:
    """With the outline of a see-through mark. On a page it only narrows that of the figure."""
    views = list(aligned_views(_heard(motif, voice)[: STROKE_VOICES[1]]).values())
    if len(views) < STROKE_VOICES[0]:
        return motif
    outline = stroke_outline(views, motif.outline)
    outline = geometry.intersection(outline, motif.outline) if motif.exemplar.page else outline
    return replace(motif, outline=outline) if len(outline) else motif


def aligned_views(members: Sequence[Member]) -> dict[Member, AlignedView]:
    """Of the members whose pixels can be read."""
    shown = ((member, member.view.pixels()) for member in members)
    return {m: AlignedView(pixels, m.view.primitives, m.matrix, pixels.page) for m, pixels in shown if pixels}


def _by_partners(motif: Motif) -> Array:
    """The hull of the exemplar's primitives that have close partners in another member, as far as they keep on."""
    outline, others = motif.outline, motif.members[1 : COMPARED + 1]
    for _ in range(3):
        middle, around = (
            geometry.centre(outline),
            Region.within(motif.exemplar.primitives, geometry.grown(outline, 1.7), None),
        )
        matcher, maps = (
            GuidedMatcher(around.primitives, around.polygon),
            [geometry.affine_near(m.matrix, middle) for m in others],
        )
        sizes, hits = np.array([m.view.size for m in others]), [m.view.primitives for m in others]
        likeness = matcher.partners(np.array(maps), np.tile(middle, (len(others), 1)), sizes, hits).likeness.max(0)
        partnered = around.primitives.xy[matcher.order[likeness > CLOSE]]
        outline = geometry.hull(np.vstack([outline, geometry.padded(partnered, CONTEXT / 2)]))
    return outline


def _heard(motif: Motif, voice: Voice) -> list[Member]:
    """The exemplar, and then one member for each voice, those that agree best first."""
    heard: dict[Hashable, Member] = {}
    for member in (motif.members[0], *sorted(motif.members[1:], key=lambda member: -member.agreement)):
        if member.view.is_online:
            heard.setdefault(voice(member.view), member)
    return list(heard.values())
