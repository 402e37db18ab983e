"""Drawing a motif's outline, and those of its members."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from motifind import geometry
from motifind.arrays import Array
from motifind.discovery import links
from motifind.discovery.motifs import Member, Motif, few
from motifind.discovery.views import View
from motifind.execution.runner import Runner
from motifind.matching import outline as outlining
from motifind.matching.alignment import align
from motifind.matching.distinctness import is_distinct

WITNESSES = 7  # instances that are compared with the exemplar to draw the outline
GROWTH_ROUNDS = 5
WIDE_REACH, FINE_REACH = 2.0, 1.35  # how far out an edge is sought, first roughly and then exactly
OWN_REACH = 1.8  # the same, for one instance of a solid thing
COLLAPSED = 0.3  # of its area: an outline that shrinks to less has lost the pattern, and the old one stands
SETTLED = 1.25  # an outline whose area grows by less is not grown again


def found_on(link: links.Link) -> Motif:
    """A motif of two members, outlined. The exemplar is the one that shows the pattern larger."""
    lead, matrix, support = link.lead, link.alignment.matrix, link.alignment.support
    ends = list(zip((lead.first, lead.second), lead.fit.points, strict=True))
    if geometry.magnification(matrix, geometry.centre(support)) > 1:
        ends, matrix, support = ends[::-1], np.linalg.inv(matrix), geometry.moved(matrix, support)
    exemplar = Member(ends[0][0], np.eye(3), 1, few(ends[0][1]))
    motif = Motif(support, [exemplar, Member(ends[1][0], matrix, link.alignment.share, few(ends[1][1]))])
    redraw(motif)
    return motif


def redraw(motif: Motif) -> None:
    """Grow the outline over what the best members have in common, aligning them anew as it spreads."""
    # The founding partner is always heard: those that agree best may be frames or copies that share everything.
    best = [1, *sorted(range(2, len(motif.members)), key=lambda n: -motif.members[n].score)[: WITNESSES - 1]]
    reference = motif.exemplar.pyramid()
    pyramids = {n: pixels for n in best if (pixels := motif.members[n].view.pyramid())}
    if not reference or not pyramids:
        seen = [geometry.moved(np.linalg.inv(member.matrix), member.inliers) for member in motif.members]
        motif.outline = geometry.hull(np.vstack([motif.outline, *seen]))
        return

    def witnesses() -> list[outlining.Witness]:
        shown = [(reference, motif.members[0]), *((pixels, motif.members[n]) for n, pixels in pyramids.items())]
        return [outlining.Witness(pixels, member.view.primitives, member.matrix) for pixels, member in shown]

    def adopt(outline: Array) -> bool:
        partner = motif.members[1]
        usable = (
            geometry.area(outline) > COLLAPSED * geometry.area(motif.outline)
            and all(geometry.plausible(member.matrix, outline) for member in motif.members)
            and is_distinct(motif.exemplar.primitives, partner.view.primitives, partner.matrix, outline)
        )
        if usable:
            motif.outline = outline
        return usable

    for _ in range(GROWTH_ROUNDS):
        before = geometry.area(motif.outline)
        if not adopt(outlining.grow(witnesses(), motif.outline, WIDE_REACH)):
            break
        if geometry.area(motif.outline) < SETTLED * before:
            break
        for n in pyramids:
            member = motif.members[n]
            better = align(reference, pyramids[n], member.matrix, motif.outline)
            if better.score > links.MIN_EVIDENCE / 2:
                motif.members[n] = Member(member.view, better.matrix, better.share, member.inliers)
    first, *others = witnesses()
    frames = [outlining.common_frame(first, other) for other in others]
    if all(frame is not None for frame in frames):
        adopt(max((frame for frame in frames if frame is not None), key=geometry.area))
    else:
        adopt(outlining.grow(witnesses(), motif.outline, FINE_REACH, final=True))


def finish(motifs: Sequence[Motif], runner: Runner) -> None:
    """Give each instance of a solid object an outline of its own. A flat one, as a quadrilateral is, is complete.

    A setting has the colours of its surroundings, and would only spread over them.
    """
    solid = (motif for motif in motifs if len(motif.outline) > 4 and not motif.is_flat and motif.is_object)
    open_ones = [(motif, n) for motif in solid for n, member in enumerate(motif.members) if member.outline is None]
    jobs = [(motif.members[n].view, motif.polygon(motif.members[n])) for motif, n in open_ones]
    for (motif, n), outline in zip(open_ones, runner.map(_own_outline, jobs, "Outlining"), strict=True):
        motif.members[n] = replace(motif.members[n], outline=outline)


def _own_outline(job: tuple[View, Array]) -> Array:
    """Spread an outline over what has its colours: the sides of the thing that other pictures do not show."""
    view, polygon = job
    pixels = view.pyramid() if geometry.area(polygon) > 1 else None
    return (
        outlining.grow([outlining.Witness(pixels, view.primitives, np.eye(3))], polygon, OWN_REACH)
        if pixels
        else polygon
    )
