"""The default method, from views to patterns. It is the same for two pictures and for a hundred thousand."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Self

from motifind.discovery.candidates import Candidates, EachAlone, EveryPair
from motifind.discovery.drawing import finish
from motifind.discovery.growth import Growth
from motifind.discovery.membership import appears_in
from motifind.discovery.motifs import Motif
from motifind.discovery.overlays import with_faint_members
from motifind.discovery.patterns import number, patterns_of, voting_maps
from motifind.discovery.reconciling import reconciled
from motifind.discovery.state import Memory
from motifind.discovery.views import View
from motifind.execution.runner import Runner
from motifind.features.selection import DEFAULT
from motifind.options import Scope, require
from motifind.results import Findings

if TYPE_CHECKING:
    from motifind.features.fusion import Blend
    from motifind.retrieval.inverted import InvertedFile

SMALL_SET = 16  # pictures of which every pair is compared
LARGE_SET = 600  # files beyond which pictures keep only the primitives that an index would, for time and memory
WAVE = 128  # pictures that propose partners together. Later waves skip what earlier ones explained
SAVE_EVERY = 15.0  # seconds of work that a kill may lose


@dataclass(frozen=True)
class Rules:
    """What counts as a pattern."""

    scope: Scope | None = None
    min_images: int | None = None
    ignored: Sequence[View] = ()
    """Pictures of known things, which are left out."""

    def __post_init__(self) -> None:
        require(self.min_images is None or self.min_images >= 1, "min_images must be 1 or more.")
        alone = self.scope is Scope.WITHIN
        require(
            not alone or (self.min_images or 1) == 1, "The scope 'within' looks at each picture alone; drop min_images."
        )

    def applied_to(self, views: Sequence[View]) -> Self:
        """With the scope settled: a picture that is alone can only repeat itself."""
        alone = len(views) == 1 and (self.min_images or 1) == 1
        return replace(self, scope=self.scope or (Scope.WITHIN if alone else Scope.PICTURES))

    def admits(self, motif: Motif) -> bool:
        """Whether a motif recurs widely enough, and is not known."""
        pictures = {member.view.picture for member in motif.members}
        places = {(p.image, p.source) if self.scope is Scope.FILES else p.setting for p in pictures}
        wide = len(pictures) >= (self.min_images or 1) and (self.scope is Scope.WITHIN or len(places) > 1)
        return wide and not (motif.rigid and any(appears_in(motif, view) for view in self.ignored))


def find_patterns(
    views: Sequence[View], rules: Rules, runner: Runner, memory: Memory, index: Callable[[], "InvertedFile"]
) -> Findings:
    """Find copies by the primitives that have a pose, and things of one kind by those that have none; then rank them.

    `index` gives the inverted file of the views, which only a large collection needs.
    """
    features = views[0].features if views else DEFAULT
    motifs = _copies(views, rules, runner, memory, index) if features.is_rigid else []
    if features.unposed:
        memory.kinds = motifs = _with_kinds(features.unposed, views, rules, runner, memory)
        memory.last_number = number(motifs, memory.last_number)
    memory.save()
    return Findings(patterns_of(motifs), tuple(view.picture for view in views), votes=voting_maps(motifs))


def _copies(
    views: Sequence[View], rules: Rules, runner: Runner, memory: Memory, index: Callable[[], "InvertedFile"]
) -> list[Motif]:
    """Propose pairs, grow a motif from each link that is new, settle the motifs that overlap, and outline them."""
    candidates, fresh = _candidates(views, rules, runner, index), [view for view in views if view not in memory.done]
    _grow_motifs(fresh, candidates, runner, memory)
    memory.motifs = reconciled(memory.motifs)
    if rules.scope is not Scope.WITHIN:
        memory.motifs = with_faint_members(memory.motifs, fresh, candidates, runner)
    motifs = [motif for motif in memory.motifs if rules.admits(motif)]
    finish(motifs, runner)
    memory.last_number = number(motifs, memory.last_number)
    return motifs


def _with_kinds(extractor: "Blend", views: Sequence[View], rules: Rules, runner: Runner, memory: Memory) -> list[Motif]:
    """Complete the copies, collect what is like them, and start a kind from each likeness that is left."""
    from motifind.discovery import fusing, kinds

    known = [fusing.kind_of(motif) for motif in memory.motifs]
    seen = list(filter(fusing.is_seen, known))
    if extractor.sees_objects:
        fusing.complete(seen, runner)
    sorting = kinds.Sorting(views, known, rules.scope is Scope.WITHIN, runner)
    sorting.collect(seen)
    sorting.found()
    wanted = (kind for kind in sorting.kinds if kind.motif or not any(map(kind.appears_in, rules.ignored)))
    motifs = [motif for kind in wanted if rules.admits(motif := fusing.motif_of(kind, runner))]
    fusing.inherit_numbers(motifs, memory.kinds)
    return motifs


def _candidates(views: Sequence[View], rules: Rules, runner: Runner, index: Callable[[], "InvertedFile"]) -> Candidates:
    if rules.scope is Scope.WITHIN:
        return EachAlone()
    if len(views) <= SMALL_SET:
        return EveryPair(views)
    from motifind.discovery.shortlist import Shortlist

    return Shortlist(views, index(), runner)


def _grow_motifs(waiting: Sequence[View], candidates: Candidates, runner: Runner, memory: Memory) -> None:
    growth, saved = Growth(memory.motifs, candidates, runner), time.monotonic()
    for start in range(0, len(waiting), WAVE):
        runner.report("Comparing", start, len(waiting))
        wave = waiting[start : start + WAVE]
        growth.follow(candidates.pairs({view: growth.explained(view) for view in wave}))
        memory.done.update(wave)
        if time.monotonic() - saved > SAVE_EVERY:
            memory.save()
            saved = time.monotonic()
    runner.report("Comparing", len(waiting), len(waiting))
