"""Turning leads into motifs, strongest first, without verifying what a known motif already explains."""

import functools
import itertools
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from motifind import geometry
from motifind.arrays import Array
from motifind.discovery import drawing, links, membership, motifs
from motifind.discovery.candidates import Candidates, Pair
from motifind.discovery.links import Lead, Link
from motifind.discovery.motifs import Member, Motif
from motifind.discovery.views import View
from motifind.execution.runner import Runner

PAIRS_AT_ONCE = 120  # fixed, like every batch size, so that results do not depend on the number of workers
LEADS_AT_ONCE = 6
VIEWS_AT_ONCE = 16
SCOUTS = 2  # members that search too, for a pattern that varies
MISSES = 3  # leads of one pair that may fail before its weaker ones are dropped
MARGIN = 1.25  # a match this little outside an outline is still the pattern's
HELD = 0.6  # of a lead's matches: an instance that holds more explains that end


@dataclass(frozen=True, eq=False)
class Claim:
    """Where an instance lies, with a margin."""

    motif: Motif
    member: Member
    zone: Array

    @functools.cached_property
    def _box(self) -> list[float]:
        return [*self.zone.min(0).tolist(), *self.zone.max(0).tolist()]

    def misses(self, x0: float, y0: float, x1: float, y1: float) -> bool:
        """Whether a box is certainly elsewhere, which is quicker to tell than what the zone holds."""
        left, top, right, bottom = self._box
        return x1 < left or y1 < top or x0 > right or y0 > bottom


class Growth:
    """The motifs found so far, and where they lie."""

    def __init__(self, motifs: list[Motif], candidates: Candidates, runner: Runner) -> None:
        self._motifs, self._candidates, self._runner = motifs, candidates, runner
        self._claims: defaultdict[View, list[Claim]] = defaultdict(list)
        for motif in motifs:
            for member in motif.members:
                self._claim(motif, member)

    def explained(self, view: View) -> list[Array]:
        """The outlines of the objects found in a view. A scene explains nothing, since objects may lie in it."""
        return [claim.motif.polygon(claim.member) for claim in self._claims[view] if claim.motif.is_object]

    def follow(self, pairs: Sequence[Pair]) -> None:
        """Add the motifs that link `pairs`, which come best first."""
        waiting = (pair for pair in pairs if pair.hints is None or not self._explains(pair.views, pair.hints))
        while batch := list(itertools.islice(waiting, PAIRS_AT_ONCE)):
            leads = list(itertools.chain(*self._runner.map(links.leads_between, batch)))
            self._pursue(leads)
            self._pursue(
                [rest for lead in leads if lead.fit.score > links.STRONG_FIT for rest in self._remainder(lead)]
            )

    def _pursue(self, leads: list[Lead]) -> None:
        for link in self._confirmed(sorted(leads, key=lambda lead: -lead.fit.score)):
            if not self._joins_known(link) and not self._is_shared_detail(link.lead):
                self._found(link)

    def _remainder(self, lead: Lead) -> list[Lead]:
        held = [geometry.inside(claim.zone, lead.fit.points[0]) for claim in self._claims[lead.first]]
        return links.remainder(lead, np.any(held, 0)) if np.any(held) else []

    def _confirmed(self, leads: list[Lead]) -> Iterator[Link]:
        """The links among `leads` that are still unexplained when their turn comes."""
        misses: defaultdict[tuple[View, View], int] = defaultdict(int)

        def is_open(lead: Lead) -> bool:
            views = lead.first, lead.second
            return misses[views] < MISSES and not self._explains(views, lead.fit.points)

        waiting = filter(is_open, leads)
        while batch := list(itertools.islice(waiting, LEADS_AT_ONCE)):
            for lead, link in zip(batch, list(self._runner.map(links.confirm, batch)), strict=True):
                if link is None:
                    misses[lead.first, lead.second] += 1
                elif is_open(lead):
                    yield link

    def _holders(self, view: View, points: Array) -> list[tuple[Motif, Member]]:
        """The instances that hold most of `points`."""
        box = *points.min(0).tolist(), *points.max(0).tolist()
        near = (claim for claim in self._claims[view] if not claim.misses(*box))
        return [(claim.motif, claim.member) for claim in near if geometry.inside(claim.zone, points).mean() > HELD]

    def _explains(self, views: tuple[View, View], points: tuple[Array, Array]) -> bool:
        first = {motif for motif, _ in self._holders(views[0], points[0])}
        return bool(first) and any(motif in first for motif, _ in self._holders(views[1], points[1]))

    def _joins_known(self, link: Link) -> bool:
        """If one end of a link is a known instance, try the other end as one more of that motif."""
        lead, forward = link.lead, link.alignment.matrix
        ends = (lead.first, lead.fit.points[0]), (lead.second, lead.fit.points[1])
        for known, (view, points), onward in ((*ends, forward), (*ends[::-1], np.linalg.inv(forward))):
            for motif, member in self._holders(*known):
                taken = [motif.polygon(claim.member) for claim in self._claims[view] if claim.motif is motif]
                if not motifs.is_free(onward @ member.matrix, motif.outline, taken):
                    continue
                found = links.Comparison.of(member.view, view).align(onward, motif.polygon(member), known[1])
                matrix = found.matrix @ member.matrix
                if (
                    membership.is_whole(found, motif.agreement)
                    and links.convincing(lead.fit, found)
                    and geometry.plausible(matrix, motif.outline)
                ):
                    motif.members.append(Member(view, matrix, found.share, motifs.few(points)))
                    self._claim(motif, motif.members[-1])
                    return True
        return False

    def _is_shared_detail(self, lead: Lead) -> bool:
        """Whether both ends lie in known objects. Since those are not alike as wholes, they only share a part."""
        ends = zip((lead.first, lead.second), lead.fit.points, strict=True)
        return all(any(motif.is_object for motif, _ in self._holders(*end)) for end in ends)

    def _found(self, link: Link) -> None:
        """Start a motif, and let its exemplar search for the other instances."""
        motif = drawing.found_on(link)
        before = geometry.area(motif.outline)
        gained = self._search(motif, motif.members[0])
        inverted = self._inverting(motif)
        if gained:
            drawing.redraw(motif)
            if not 1 / drawing.SETTLED < geometry.area(motif.outline) / before < drawing.SETTLED:
                self._search(motif, motif.members[0])
        if motif.agreement < membership.CLEAN and len(motif.members) > 2:
            for scout in sorted(motif.members[1:], key=lambda member: -member.score)[:SCOUTS]:
                self._search(motif, scout)
        if not motif.is_scene and (negative := inverted()):
            self._search(motif, replace(motif.members[0], view=negative))
        self._motifs.append(motif)
        for member in motif.members:
            self._claim(motif, member)

    def _inverting(self, motif: Motif) -> Callable[[], View | None]:
        """The exemplar's negative, which an idle worker makes meanwhile unless the motif looks like a scene."""
        task = functools.partial(motif.exemplar.negative, motif.outline)
        return task if motif.is_scene else self._runner.nested().start(task)

    def _search(self, motif: Motif, scout: Member) -> bool:
        """Add members that look like `scout`, while the likeliest views keep giving them. Returns whether any did."""
        sought = membership.Sought(scout.view, geometry.moved(scout.matrix, motif.outline), motif.agreement)
        task, before = functools.partial(membership.members_in, sought), len(motif.members)
        likely, places = self._candidates.views_like(scout.view, sought.part.primitives), motif.places()
        while views := list(itertools.islice(likely, VIEWS_AT_ONCE)):
            # The exemplar has already looked for further copies in the views that have one.
            jobs = [(view, places[view]) for view in views]
            found = list(self._runner.map(task, [job for job in jobs if scout is motif.members[0] or not job[1]]))
            motif.members += [
                replace(member, matrix=member.matrix @ scout.matrix) for member in itertools.chain(*found)
            ]
            hit = {members[0].view for members in found if members}
            if not any(view in hit or places[view] for view in views[len(views) // 2 :]):
                break
        return len(motif.members) > before

    def _claim(self, motif: Motif, member: Member) -> None:
        zone = geometry.grown(geometry.moved(member.matrix, motif.outline), MARGIN)
        self._claims[member.view].append(Claim(motif, member, zone))
