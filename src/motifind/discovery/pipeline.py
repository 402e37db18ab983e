"""The default method, from views to patterns. It is the same for two pictures and for a hundred thousand."""

import time
from collections.abc import Callable, Sequence

from motifind.discovery.clones import clones_within, reused_panels, with_clones
from motifind.discovery.finishing import finish
from motifind.discovery.growth import Growth
from motifind.discovery.rules import Rules
from motifind.discovery.seeding import Seeding
from motifind.discovery.state import Checkpoint
from motifind.discovery.votes import VotingMaps
from motifind.execution.runner import Runner
from motifind.features.selection import DEFAULT
from motifind.grouping.duplicates import Copies, collapsed
from motifind.grouping.merging import merged
from motifind.grouping.motifs import Motif
from motifind.grouping.patterns import number, patterns_of
from motifind.hypotheses.views import View
from motifind.locating.retrievers import Retriever
from motifind.options import Scope
from motifind.results import Findings
from motifind.retrieval.inverted import InvertedFile

SMALL_SET = 16  # pictures of which every pair is compared
WAVE = 128  # pictures that propose partners together. Later waves skip what earlier ones explained
SAVE_EVERY = 15.0  # seconds of work that a kill may lose


def find_patterns(
    views: Sequence[View], rules: Rules, runner: Runner, state: Checkpoint, index: Callable[[], InvertedFile]
) -> Findings:
    """Collapse duplicates, grow motifs from the pairs that match, merge those that overlap, add clones, and rank all.

    `index` gives the inverted file of the views, which is not needed where they have all had their turn.
    """
    features, within = views[0].features if views else DEFAULT, rules.scope is Scope.WITHIN
    copies, fresh = (
        Copies(state.duplicates),
        [view for view in views if view not in state.done and view.picture not in rules.against],
    )
    if fresh and features.is_rigid:
        inverted = None if within else index()
        copies = collapsed(copies, fresh, views, inverted, runner) if inverted else copies
        state.duplicates = copies.motifs
        retriever = Retriever(views, inverted if len(views) > SMALL_SET or rules.against else None)
        if not within and any(view.panels for view in fresh):
            state.earlier += state.clones
            state.clones = reused_panels(views, rules, copies, runner)
        _grow_motifs(fresh, Growth(retriever, copies, within, bool(rules.against)), runner, state)
        state.motifs = merged(state.motifs, copies)
    motifs: list[Motif] = [*state.motifs, *state.duplicates]
    finish([motif for motif in motifs if rules.admits(motif, copies)], runner)
    if features.unposed:
        from motifind.discovery.fusing import with_lookalikes

        motifs = [*with_lookalikes(state.motifs, features.unposed, views, rules, runner), *state.duplicates]
    motifs = with_clones(motifs, state.clones, within)
    motifs = [motif for motif in motifs if rules.admits(motif, copies) and not rules.ignores(motif)]
    state.last_number = number(motifs, state.earlier, state.last_number, copies)
    state.earlier = motifs if features.unposed else []
    state.save()
    patterns = patterns_of(motifs, copies, rules.against, within)
    return Findings(patterns, tuple(view.picture for view in views), votes=VotingMaps(motifs))


def _grow_motifs(waiting: Sequence[View], growth: Growth, runner: Runner, state: Checkpoint) -> None:
    seeding, saved = Seeding(state.motifs, growth, runner), time.monotonic()
    for start in range(0, len(waiting), WAVE):
        runner.report("Comparing", start, len(waiting))
        seeding.follow(wave := waiting[start : start + WAVE])
        if growth.within:
            state.clones += clones_within(wave, state.motifs, runner)
        state.done.update(wave)
        if time.monotonic() - saved > SAVE_EVERY:
            state.save()
            saved = time.monotonic()
    runner.report("Comparing", len(waiting), len(waiting))
