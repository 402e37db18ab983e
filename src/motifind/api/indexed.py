"""Discovery over the pictures of an index."""

import tempfile
from dataclasses import replace
from typing import cast

from motifind.api.collection import Collection
from motifind.api.discovery import Discovery
from motifind.api.index import Index, Paths
from motifind.api.review import concluded
from motifind.discovery.pipeline import Rules, find_patterns
from motifind.discovery.stored import StoredMemory, stored_views
from motifind.execution.runner import Cancelled, Progress, Runner, running
from motifind.features.selection import Features
from motifind.media.sources import Inputs
from motifind.options import Method, Scope, require
from motifind.storage import snapshot
from motifind.storage.snapshot import Snapshot


def discover_stored(state: Snapshot, features: Features, rules: Rules, seed: int, runner: Runner) -> Discovery:
    """Carry on from what the index remembers, and keep the result in it."""
    require(state.method == Method.DEFAULT, "Discovery needs an index of the default method; make another index.")
    views = stored_views(state, features, seed)
    rules = rules.applied_to(views)
    memory = StoredMemory(state, views, f"discovery/{'within' if rules.scope is Scope.WITHIN else 'across'}/{seed}")
    found = find_patterns(views, rules, runner, memory, lambda: state.inverted)
    return Discovery(concluded(Collection(state), found.patterns), found.pictures, votes=found.votes)


def discover_through_index(
    inputs: Inputs,
    features: Features,
    rules: Rules,
    seed: int,
    cluster: str,
    progress: Progress | None,
    cancelled: Cancelled | None,
) -> Discovery:
    """Discovery of files on a cluster, whose workers hand over their primitives through a temporary index."""
    with (
        tempfile.TemporaryDirectory(prefix="motifind-") as folder,
        Index(folder, features=features.extractors, cluster=cluster) as index,
    ):
        skipped = index.add(cast("Paths", inputs), progress=progress, cancelled=cancelled).skipped
        with running(None, progress, cancelled, cluster) as runner:
            found = discover_stored(snapshot.load(index.path, None), features, rules, seed, runner)
    return replace(found, skipped=skipped)
