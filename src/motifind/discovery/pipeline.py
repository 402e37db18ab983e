"""The default method, from views to patterns. It is the same for two pictures and for a hundred thousand."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from motifind.discovery.candidates import Candidates, EachAlone, EveryPair
from motifind.discovery.growth import Growth
from motifind.discovery.motifs import Motif, finish
from motifind.discovery.patterns import patterns_of, voting_maps
from motifind.discovery.reconciling import reconciled
from motifind.discovery.views import View
from motifind.execution.runner import Runner
from motifind.options import Scope, require
from motifind.results import Findings

SMALL_SET = 16  # pictures of which every pair is compared


@dataclass(frozen=True)
class Rules:
    """What counts as a pattern."""

    scope: Scope | None = None
    min_images: int | None = None
    seed: int = 0

    def __post_init__(self) -> None:
        require(self.min_images is None or self.min_images >= 1, "min_images must be 1 or more.")
        require(self.seed >= 0, "The seed must be 0 or more.")
        alone = self.scope is Scope.WITHIN
        require(
            not alone or (self.min_images or 1) == 1, "The scope 'within' looks at each picture alone; drop min_images."
        )

    def admits(self, motif: Motif) -> bool:
        """Whether a motif recurs widely enough."""
        pictures = {member.view.picture for member in motif.members}
        places = {(p.image, p.source) if self.scope is Scope.FILES else p.setting for p in pictures}
        return len(pictures) >= (self.min_images or 1) and (self.scope is Scope.WITHIN or len(places) > 1)


def find_patterns(views: Sequence[View], rules: Rules, runner: Runner) -> Findings:
    """Propose pairs, grow a motif from each link that is new, settle the motifs that overlap, and rank them."""
    rules = replace(
        rules, scope=rules.scope or (Scope.PICTURES if len(views) > 1 or rules.min_images else Scope.WITHIN)
    )
    candidates = _candidates(views, rules, runner)
    growth = Growth(candidates, runner)
    growth.follow(candidates.pairs())
    motifs = [motif for motif in reconciled(growth.motifs) if rules.admits(motif)]
    finish(motifs, runner)
    return Findings(patterns_of(motifs), tuple(view.picture for view in views), votes=voting_maps(motifs))


def _candidates(views: Sequence[View], rules: Rules, runner: Runner) -> Candidates:
    if rules.scope is Scope.WITHIN:
        return EachAlone(views)
    if len(views) <= SMALL_SET:
        return EveryPair(views)
    from motifind.discovery.shortlist import Shortlist
    from motifind.retrieval.inverted import InvertedFile

    return Shortlist(views, InvertedFile.of([view.listed for view in views], runner), runner)
