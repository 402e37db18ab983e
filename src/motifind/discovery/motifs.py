"""A pattern while it is being found: one outline on an exemplar, and a map from there to each instance."""

import functools
import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from motifind import geometry
from motifind.arrays import Array
from motifind.discovery import links
from motifind.discovery.views import View
from motifind.execution.runner import Runner
from motifind.features.encoding import Encoded
from motifind.matching import outline as outlining
from motifind.matching.alignment import Alignment, align
from motifind.matching.distinctness import is_distinct
from motifind.matching.verification import Fit

WITNESSES = 7  # instances that are compared with the exemplar to draw the outline
GROWTH_ROUNDS = 5
WIDE_REACH, FINE_REACH = 2.0, 1.35  # how far out an edge is sought, first roughly and then exactly
OWN_REACH = 1.8
SCENE_SHARE = 0.6  # of its picture: a motif this large is a scene, and what lies in it stays a pattern of its own
SCENE_SAMPLE = 12
SETTLED = 1.25  # an outline whose area grows by less is not grown again
MIN_EXTENT = 0.5  # of a pattern that an instance must show: lower admits more occlusion, and look-alike parts
MIN_LIKENESS = 0.2  # of the agreement that is usual for the pattern: lower admits things that share only a frame
SAME_PLACE = 0.5  # of the smaller outline: two that overlap by more are one instance
MIN_MEMBER_FIT = 0.7  # lower than for a lead, since the whole pattern's pixels will judge it
MEMBER_RADIUS = 0.8
KEPT_INLIERS = 16
MISSES = 2  # fits in one picture that may fail before the weaker ones are dropped


@dataclass(frozen=True, eq=False)
class Member:
    """One instance."""

    view: View
    matrix: Array
    """From the exemplar's view to this one."""
    score: float
    """The share of the pattern that agrees with the exemplar."""
    inliers: Array
    """Where in this view the matches lie that found it."""
    outline: Array | None = None
    """In this view, where that differs from the motif's."""


@dataclass(eq=False)
class Motif:
    """The first member is the exemplar, and `outline` is in its pixels."""

    outline: Array
    members: list[Member] = field(default_factory=list)
    number: int | None = None
    """The pattern's id, once one has been given."""

    @property
    def exemplar(self) -> View:
        return self.members[0].view

    @property
    def agreement(self) -> float:
        """The share of the pattern on which its members usually agree with the exemplar."""
        return float(np.median([member.score for member in self.members[1:]]))

    def polygon(self, member: Member) -> Array:
        """A member's outline in its own view."""
        return geometry.intersection(geometry.moved(member.matrix, self.outline), geometry.border(member.view.size))

    @property
    def fill(self) -> float:
        """The share of their pictures that most members fill, at least."""
        shares = sorted(geometry.area(self.polygon(m)) / math.prod(m.view.size) for m in self.members[:SCENE_SAMPLE])
        return shares[len(shares) // 3]

    @property
    def is_scene(self) -> bool:
        return self.fill > SCENE_SHARE

    def primitives(self) -> Encoded:
        """The exemplar's primitives within the outline."""
        return self.exemplar.within(self.outline)

    def places(self) -> defaultdict[View, list[Array]]:
        """The outlines of the members in each view."""
        places = defaultdict[View, list[Array]](list)
        for member in self.members:
            places[member.view].append(self.polygon(member))
        return places

    def places_in(self, view: View) -> list[Array]:
        """The outlines of the members in a view."""
        return [self.polygon(member) for member in self.members if member.view == view]


def few(points: Array) -> Array:
    """As many of a member's inliers as its voting map needs."""
    return np.array(points[:: len(points) // KEPT_INLIERS + 1], float).round(1)


def rebased(motif: Motif) -> Motif:
    """The motif in the pixels of its first member, which has taken the place of an exemplar that is gone."""
    first = motif.members[0].matrix
    members = [replace(member, matrix=member.matrix @ np.linalg.inv(first)) for member in motif.members]
    return Motif(geometry.moved(first, motif.outline), members, motif.number)


def appears_in(motif: Motif, view: View) -> bool:
    """Whether a picture from outside the collection shows the motif."""
    return bool(members_in(motif.exemplar, motif.outline, motif.agreement, (view, [])))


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
    best = sorted(range(1, len(motif.members)), key=lambda n: -motif.members[n].score)[:WITNESSES]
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
        usable = geometry.area(outline) > 0.3 * geometry.area(motif.outline)
        usable = usable and all(geometry.plausible(member.matrix, outline) for member in motif.members)
        witness = motif.members[best[0]]
        if usable := usable and is_distinct(
            motif.exemplar.primitives, witness.view.primitives, witness.matrix, outline
        ):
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
    """Give each instance of a solid thing an outline of its own. A quadrilateral is flat, and complete as it is."""
    open_ones = [
        (m, n) for m in motifs if len(m.outline) > 4 for n, member in enumerate(m.members) if member.outline is None
    ]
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


def members_in(exemplar: View, outline: Array, usual: float, job: tuple[View, list[Array]]) -> list[Member]:
    """The instances of an exemplar in a view, other than at the places already taken."""
    view, taken = job[0], list(job[1])
    primitives, comparison = exemplar.within(outline), functools.cache(lambda: links.Comparison(exemplar, view))
    found, misses = [], 0
    for fit in links.voted_fits(exemplar, primitives, view, MIN_MEMBER_FIT, MEMBER_RADIUS):
        if any(geometry.inside(place, fit.points[1]).mean() > 0.5 for place in taken):
            continue
        if not is_free(fit.matrix, outline, taken):
            continue
        alignment = is_distinct(exemplar.primitives, view.primitives, fit.matrix, outline) and _aligned(
            comparison(), fit, outline
        )
        if (
            alignment
            and links.convincing(fit, alignment, usual)
            and is_whole(alignment, usual)
            and is_free(alignment.matrix, outline, taken)
        ):
            found.append(Member(view, alignment.matrix, alignment.share, few(fit.points[1])))
            taken.append(geometry.moved(alignment.matrix, outline))
        elif (misses := misses + 1) >= MISSES:
            break
    return found


def _aligned(comparison: links.Comparison, fit: Fit, outline: Array) -> Alignment:
    """Over the whole outline. A fit from one corner of it is first made exact there."""
    matrix, region = fit.matrix, links.surroundings(fit)
    if geometry.area(region) < 0.4 * geometry.area(outline):
        if not (near := comparison.align(matrix, region, fit.points[0], links.MIN_WINDOWS / 3)).score:
            return near
        matrix = near.matrix
    return comparison.align(matrix, outline, fit.points[0], links.needed(fit) / 3)


def is_whole(alignment: Alignment, usual: float) -> bool:
    """Whether an alignment over a pattern's outline shows the pattern, and not just one part of it.

    `usual` is the share on which the known members agree.
    """
    return (
        alignment.extent >= MIN_EXTENT
        and alignment.share >= MIN_LIKENESS * usual
        and alignment.score >= links.MIN_WINDOWS
    )


def is_free(matrix: Array, outline: Array, taken: list[Array]) -> bool:
    """Whether a map puts the outline somewhere that is not `taken`."""
    if not geometry.plausible(matrix, outline):
        return False
    polygon = geometry.moved(matrix, outline)
    return all(geometry.overlap(polygon, other) < SAME_PLACE for other in taken)
