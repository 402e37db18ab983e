"""From a cluster of seeds to a whole motif: outline what they share, and locate that in the collection."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from motifind import geometry
from motifind.discovery.outlines import outlined, settled, stroked
from motifind.execution.runner import SERIAL, Runner
from motifind.grouping.duplicates import Copies
from motifind.grouping.kinds import kind_of
from motifind.grouping.motifs import FLAT, Member, Motif
from motifind.hypotheses.regions import Hypothesis, Region
from motifind.hypotheses.views import View
from motifind.locating.locate import Located, locate
from motifind.locating.retrievers import Retriever
from motifind.locating.sweeping import sweep, sweep_crowds, template_of
from motifind.options import Kind

SAME_OUTLINE = 0.7  # intersection over union: an outline that changes more is located again
ROUNDS = 2  # of expansion. Seeds that are left unexplained carry it on
GAINED = 1.3  # times as many instances give a better template, which is swept again
ALIKE = 0.35  # intersection over union, from which a new outline is another view of a known one
LARGEST_MARK = 0.2  # of its pictures
OPAQUE = 0.75  # the agreement from which a motif hides its ground, and primitives find all its instances
RIGID = 0.02  # how far the maps of a graphic that was laid over its pictures stray from a similarity
BUDGET = 500  # primitives of an exemplar


@dataclass(frozen=True, eq=False)
class Growth:
    """Grows motifs in the collection of a retriever."""

    retriever: Retriever
    copies: Copies
    within: bool
    """Whether each picture is a collection of its own."""
    two_sided: bool = False
    """Whether exemplars come from one side, and the retriever lists only the other."""
    runner: Runner = SERIAL

    def __call__(self, job: tuple[Motif, Sequence[Motif]]) -> Motif | None:
        """None if the outline of what the seed's members share is found nowhere, or is no pattern of any kind.

        The job is a seed, and the known motifs that hold one of its ends.
        """
        seed, touched = job
        motif, pictures = outlined(seed, self._voice), 1 if self.within else len(self.retriever.views)
        if not (kind := kind_of(motif, is_seed=True)):
            return None
        motif.kind = kind
        if not (located := self._located(motif, touched, ROUNDS if kind is Kind.OBJECT else 0)).is_sure(pictures):
            return None
        motif = settled(self._motif(motif, located), located.matches, self._voice)
        if geometry.iou(motif.outline, located.region.polygon) < SAME_OUTLINE:
            located = self._located(motif, touched, 0)
        sweep_crowds(located)
        if not located.is_sure(pictures):
            return None
        motif = self._motif(motif, located)
        if not self.within and is_overlay(motif) and kind_of(motif) is Kind.OBJECT:
            motif = self._swept(motif, located)
        return replace(motif, kind=kind) if (kind := kind_of(motif)) else None

    def _voice(self, view: View) -> Hashable:
        return object() if self.within else self.copies.group(view)

    def _located(self, motif: Motif, touched: Sequence[Motif], rounds: int) -> Located:
        """The known members are hypotheses like any others."""
        exemplar, located = motif.exemplar, located_at(motif)
        located.known = next((known.places() for known in touched if _is_as_large(motif, known)), {})
        retriever = Retriever([exemplar]) if self.within else self.retriever
        locate(located, retriever, 0 if self.two_sided else rounds, self.runner)
        located.verify(Hypothesis(member.view, member.matrix) for member in motif.members[1:])
        return located

    def _motif(self, motif: Motif, located: Located) -> Motif:
        """A copy of the exemplar's picture shares its background, so there only a full likeness is an instance."""
        members = list(map(Member.of, located.matches))
        own = self._voice(motif.exemplar)
        kept = [
            m for m in members if not 0 < m.agreement < FLAT or m.view == motif.exemplar or self._voice(m.view) != own
        ]
        return Motif.of(motif.exemplar, motif.outline, kept or members)

    def _swept(self, motif: Motif, located: Located) -> Motif:
        """With the faint instances that its template finds, and without those that lack its strokes."""
        views, region, matches = self.retriever.views, located.region, located.matches
        order = np.argsort(-np.broadcast_to(located.ranks, len(views)), kind="stable").tolist()
        for _ in range(2):
            if not (template := template_of(region, matches)):
                break
            again = Located(replace(region, template=template, negative=None), runner=self.runner)
            again.places[motif.exemplar].append(motif.outline)
            again.verify(replace(match.hypothesis, matrix=match.matrix) for match in matches)
            if not motif.exemplar.page:  # a page's figures have had a close look, and pages are large
                sweep(again, [views[n] for n in order], self.runner)
            if not again.matches:
                break
            motif = stroked(self._motif(motif, again), self._voice)
            if geometry.iou(motif.outline, region.polygon) < SAME_OUTLINE:
                region = located_at(motif).region
            elif len(again.matches) < GAINED * len(matches):
                break
            matches = again.matches
        return motif


def _is_as_large(motif: Motif, known: Motif) -> bool:
    """Whether a known motif has an instance in a like place to one of a new motif's."""
    own = motif.places()
    theirs = ((member.view, known.polygon(member)) for member in known.members if member.view in own)
    return any(geometry.iou(polygon, place) > ALIKE for view, polygon in theirs for place in own[view])


def located_at(motif: Motif, runner: Runner = SERIAL) -> Located:
    """A search for a motif's outline, which knows the exemplar's own place. An object is described more densely."""
    exemplar, pixels = motif.exemplar, motif.exemplar.pixels()
    region = Region.within(exemplar.primitives, motif.outline, pixels)
    if pixels and (
        len(region.primitives) < BUDGET / 2 or (motif.kind is Kind.OBJECT and len(region.primitives) < BUDGET)
    ):
        region = Region.described(pixels, motif.outline, exemplar.features.posed(), BUDGET)
    located = Located(region, runner=runner)
    located.places[exemplar].append(motif.outline)
    return located


def is_overlay(motif: Motif) -> bool:
    """Whether a motif is a graphic whose ground shows through: its instances vary, yet are never seen at a slant."""
    aligned = [member for member in motif.members[1:] if member.agreement > 0]
    if motif.agreement >= OPAQUE or not aligned or motif.fill > LARGEST_MARK:
        return False
    middle = geometry.centre(motif.outline)
    (a, b), (c, d) = np.array([geometry.jacobian(m.matrix, middle) for m in aligned]).transpose(1, 2, 0)
    return bool(np.quantile(np.hypot(a - d, b + c) / np.hypot(a + d, c - b).clip(1e-9), 0.6) < RIGID)
