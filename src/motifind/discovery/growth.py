"""From a cluster of seeds to a whole motif: outline what they share, and locate that in the collection."""

import math
from collections.abc import Hashable
from dataclasses import dataclass, replace

import numpy as np

from motifind import geometry
from motifind.arrays import Array
from motifind.execution.runner import SERIAL, Runner
from motifind.grouping.duplicates import Copies
from motifind.grouping.kinds import kind_of
from motifind.grouping.motifs import Member, Motif
from motifind.hypotheses.regions import Hypothesis, Region
from motifind.hypotheses.views import View
from motifind.locating.locate import Located, locate
from motifind.locating.retrievers import Retriever
from motifind.locating.sweeping import MODELS, sweep, sweep_crowds, template_of
from motifind.options import Kind
from motifind.outlining.outline import AlignedView
from motifind.outlining.shared import consensus, shared_outline
from motifind.outlining.strokes import stroke_outline
from motifind.verification.model import fitted

COMPARED = 7  # instances that are compared with the exemplar to draw the outline
SAME_OUTLINE = 0.7  # intersection over union: an outline that changes more is located again
ROUNDS = 2  # of expansion. Seeds that are left unexplained carry it on
GAINED = 1.3  # times as many instances give a better template, which is swept again
RIGID = 0.04  # how far the maps of a graphic that was laid over its pictures stray from a similarity
FOUNDING = 0.5  # log odds beyond the threshold, for each factor of e in the number of pictures beyond eight
BEYOND = 1.5  # times the part on which instances agree, that the outline of a solid thing may reach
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

    def __call__(self, seed: Motif) -> Motif | None:
        """None if the outline of what the seed's members share is found nowhere, or is no pattern of any kind."""
        motif = self._outlined(seed, final=len(seed.members) > 2)
        if (kind := kind_of(motif)) is None or not self._is_founded(located := self._located(motif, kind)):
            return None
        motif = self._motif(motif, located)
        supports = {
            self._voice(m.hypothesis.view): m.alignment.support
            for m in located.matches
            if m.alignment and m.alignment.score
        }
        if (
            len(supports) > 2
            and not motif.is_flat
            and len(agreed := consensus(list(supports.values()), motif.outline)) > 2
        ):
            motif = self._outlined(replace(motif, outline=agreed), True, geometry.grown(agreed, BEYOND))
        else:
            motif = self._outlined(motif, final=True)
        if geometry.iou(motif.outline, located.region.polygon) < SAME_OUTLINE:
            located = self._located(motif, kind)
        sweep_crowds(located)
        if not self._is_founded(located):
            return None
        motif = self._motif(motif, located)
        if kind is Kind.OBJECT and not self.within and is_overlay(motif):
            motif = self._swept(motif, located)
        return replace(motif, kind=kind) if (kind := kind_of(motif)) else None

    def _outlined(self, motif: Motif, final: bool, bound: Array | None = None) -> Motif:
        """Copies of one picture are heard once. Where sources are offline, the outline stays as it is."""
        heard: dict[Hashable, int] = {}
        for n in sorted(range(len(motif.members)), key=lambda n: -motif.members[n].agreement if n else -2):
            if (view := motif.members[n].view).is_online:
                heard.setdefault(self._voice(view), n)
        # Those that agree best may share the exemplar's surroundings too, so the choice spans the better half.
        chosen = list(heard.values())[:: max(len(heard) // (2 * COMPARED), 1)][: COMPARED + 1]
        views = {n: aligned for n in chosen if (aligned := _aligned(motif.members[n]))}
        if 0 not in views or len(views) < 2:
            return motif
        outline, maps = shared_outline(list(views.values()), motif.outline, final, bound)
        refined = dict(zip(views, maps, strict=True))
        members = [replace(m, matrix=refined.get(n, m.matrix)) for n, m in enumerate(motif.members)]
        return Motif(outline, members)

    def _voice(self, view: View) -> Hashable:
        """Equal for pictures that say nothing new about an outline."""
        return object() if self.within else self.copies.group(view)

    def _located(self, motif: Motif, kind: Kind) -> Located:
        """The known members are hypotheses like any others."""
        exemplar, located = motif.exemplar, located_at(motif)
        retriever = Retriever([exemplar]) if self.within else self.retriever
        locate(located, retriever, ROUNDS if kind is Kind.OBJECT and not self.two_sided else 0, self.runner)
        located.verify(Hypothesis(member.view, member.matrix) for member in motif.members[1:])
        return located

    def _is_founded(self, located: Located) -> bool:
        """Among all the regions of a large collection some will pass by chance, so a pattern needs one surer match."""
        sure = fitted().threshold + FOUNDING * math.log(max(len(self.retriever.views) / 8, 1))
        return any(match.log_odds >= sure for match in located.matches)

    def _motif(self, motif: Motif, located: Located) -> Motif:
        return Motif.of(motif.exemplar, motif.outline, map(Member.of, located.matches))

    def _swept(self, motif: Motif, located: Located) -> Motif:
        """With the faint instances that its template finds, and without those that lack its strokes."""
        for _ in range(2):
            if not (template := template_of(located.region, located.matches)):
                break
            region = replace(located.region, template=template, negative=None)
            again = Located(region, runner=self.runner)
            again.places[motif.exemplar].append(motif.outline)
            again.verify(replace(match.hypothesis, matrix=match.matrix) for match in located.matches)
            order = np.argsort(-np.broadcast_to(located.ranks, len(self.retriever.views)), kind="stable")
            sweep(again, [self.retriever.views[n] for n in order.tolist()], self.runner)
            if not again.matches:
                break
            motif = self._motif(motif, again)
            shown = filter(None, map(_aligned, sorted(motif.members, key=lambda member: -member.log_odds)[:MODELS]))
            strokes = stroke_outline(list(shown), motif.outline)
            motif.outline = geometry.intersection(strokes, motif.outline) if motif.exemplar.page else strokes
            is_same = geometry.iou(motif.outline, region.polygon) > SAME_OUTLINE
            if is_same and len(again.matches) < GAINED * len(located.matches):
                break
            again.ranks, again.region, located = located.ranks, region if is_same else located_at(motif).region, again
        return motif


def located_at(motif: Motif, runner: Runner = SERIAL) -> Located:
    """A search for a motif's outline, which knows the exemplar's own place."""
    exemplar = motif.exemplar
    if pixels := exemplar.pixels():
        region = Region.described(pixels, motif.outline, exemplar.features.posed(), BUDGET)
    else:
        region = Region.within(exemplar.primitives, motif.outline, None)
    located = Located(region, runner=runner)
    located.places[exemplar].append(motif.outline)
    return located


def is_overlay(motif: Motif) -> bool:
    """Whether a motif is a graphic whose ground shows through: its instances vary, yet are never seen at a slant."""
    if motif.is_flat or len(motif.members) < 3:
        return False
    middle = geometry.centre(motif.outline)
    (a, b), (c, d) = np.array([geometry.jacobian(m.matrix, middle) for m in motif.members[1:]]).transpose(1, 2, 0)
    return bool(np.quantile(np.hypot(a - d, b + c) / np.hypot(a + d, c - b).clip(1e-9), 0.6) < RIGID / 2)


def _aligned(member: Member) -> AlignedView | None:
    pixels = member.view.pixels()
    return AlignedView(pixels, member.view.primitives, member.matrix, pixels.page) if pixels else None
