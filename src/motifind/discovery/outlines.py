"""Drawing a motif's outline from its members."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace

from motifind import geometry
from motifind.arrays import Array
from motifind.grouping.motifs import Member, Motif
from motifind.hypotheses.views import View
from motifind.outlining.outline import AlignedView
from motifind.outlining.shared import consensus, shared_outline
from motifind.outlining.strokes import stroke_outline
from motifind.verification.verify import Match

COMPARED = 6  # instances that are compared with the exemplar
BEYOND = 1.5  # times the part on which instances agree, that the outline of a solid thing may reach
STROKE_VOICES = 5, 24  # the fewest instances in which backgrounds cancel, and the most that are averaged

Voice = Callable[[View], Hashable]
"""Equal for pictures that say nothing new about an outline, as copies of one picture do."""


def outlined(motif: Motif, voice: Voice, final: bool = False, bound: Array | None = None) -> Motif:
    """With the outline of what its members share. Where sources are offline, it stays as it is."""
    heard = _heard(motif, voice)
    # Those that agree best may share the exemplar's surroundings too, so the choice spans the better half.
    views = aligned_views(heard[:: max(len(heard) // (2 * COMPARED), 1)][: COMPARED + 1])
    if motif.members[0] not in views or len(views) < 2:
        return motif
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


def _heard(motif: Motif, voice: Voice) -> list[Member]:
    """The exemplar, and then one member for each voice, those that agree best first."""
    heard: dict[Hashable, Member] = {}
    for member in (motif.members[0], *sorted(motif.members[1:], key=lambda member: -member.agreement)):
        if member.view.is_online:
            heard.setdefault(voice(member.view), member)
    return list(heard.values())
