"""Discovery over the pictures of an index."""

from motifind.api.collection import Collection
from motifind.api.findings import Discovery
from motifind.api.review import concluded
from motifind.discovery.pipeline import find_patterns
from motifind.discovery.rules import Rules
from motifind.discovery.stored import StoredCheckpoint
from motifind.execution.runner import Runner
from motifind.features.selection import Features
from motifind.hypotheses.views import StoredViews
from motifind.options import Method, Scope, require
from motifind.storage.snapshot import Snapshot


def discover_stored(state: Snapshot, features: Features, rules: Rules, seed: int, runner: Runner) -> Discovery:
    """Carry on from what the index remembers, and keep the result in it."""
    require(state.method == Method.DEFAULT, "Discovery needs an index of the default method; make another index.")
    views = list(StoredViews(state, features, seed))
    asked, rules = rules.scope, rules.applied_to(views)
    checkpoint = StoredCheckpoint(
        state, views, f"discovery/{'within' if rules.scope is Scope.WITHIN else 'across'}/{seed}"
    )
    found = find_patterns(views, rules, runner, checkpoint, lambda: state.inverted)
    return Discovery(
        concluded(Collection(state), found.patterns, asked and asked.value), found.pictures, votes=found.votes
    )
