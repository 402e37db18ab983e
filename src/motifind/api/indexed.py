"""Discovery over the pictures of an index."""

from motifind.api.collection import Collection
from motifind.api.findings import Discovery
from motifind.api.review import concluded
from motifind.discovery.pipeline import Rules, find_patterns
from motifind.discovery.stored import StoredMemory, stored_views
from motifind.execution.runner import Runner
from motifind.features.selection import Features
from motifind.options import Method, Scope, require
from motifind.storage.snapshot import Snapshot


def discover_stored(state: Snapshot, features: Features, rules: Rules, seed: int, runner: Runner) -> Discovery:
    """Carry on from what the index remembers, and keep the result in it."""
    require(state.method == Method.DEFAULT, "Discovery needs an index of the default method; make another index.")
    views = stored_views(state, features, seed)
    rules = rules.applied_to(views)
    memory = StoredMemory(state, views, f"discovery/{'within' if rules.scope is Scope.WITHIN else 'across'}/{seed}")
    found = find_patterns(views, rules, runner, memory, lambda: state.inverted)
    return Discovery(concluded(Collection(state), found.patterns), found.pictures, votes=found.votes)
