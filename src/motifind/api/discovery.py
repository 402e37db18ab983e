"""`motifind.discover`."""

import functools
from dataclasses import replace
from typing import TYPE_CHECKING, cast

from motifind.api.findings import Discovery, rules_of
from motifind.api.outcome import held_inputs
from motifind.discovery.pipeline import find_patterns
from motifind.discovery.rules import Rules
from motifind.discovery.state import Checkpoint
from motifind.execution.runner import Cancelled, Progress, Runner, running
from motifind.features.selection import DEFAULT, OWN_FEATURES, Features, Wanted
from motifind.hypotheses.views import View, view_of
from motifind.media.cache import PixelCache
from motifind.media.reading import each_picture
from motifind.media.sources import Inputs, gather
from motifind.options import Method, PartitionConstants, choice, require

if TYPE_CHECKING:
    from motifind.api.index import Paths
    from motifind.retrieval.inverted import InvertedFile

LARGE_SET = 600  # files beyond which pictures keep only the primitives that an index would, for time and memory


def discover(
    inputs: Inputs,
    *,
    method: str = Method.DEFAULT,
    features: Wanted | None = None,
    scope: str | None = None,
    min_images: int | None = None,
    ignore: Inputs = (),
    constants: PartitionConstants | None = None,
    seed: int = 0,
    workers: int | None = None,
    cluster: str | None = None,
    progress: Progress | None = None,
    cancelled: Cancelled | None = None,
) -> Discovery:
    """Find every pattern that recurs in `inputs`: files, folders, RGB or grey arrays, or PIL images.

    Args:
        method: "paper" runs Yuan and Wu's algorithm as published, with `constants`.
        features: any of "sift", "mser", "colour" and "dino", as in "sift,dino", and extractors of your own.
        scope: a pattern must recur in two "pictures", in two "files", or "within" one picture. By default
            "pictures", or "within" if there is only one.
        min_images: the least number of pictures that a pattern must be in.
        ignore: pictures of known things, such as a colour chart, to leave out.
        seed: draws other random partitions.
        workers: threads, by default one for each core. The result does not depend on it.
        cluster: the address of a Dask scheduler. Its workers must share the files, and the temporary folder.
    """
    published, chosen = choice(Method, method) is Method.PAPER, Features.of(features)
    require(not published or chosen == DEFAULT, OWN_FEATURES)
    rules = rules_of(scope, min_images, ignore, chosen.loaded(), seed)
    require(published or constants is None, "The paper's constants apply only with the method 'paper'.")
    require(
        not published or (rules == Rules() and not cluster),
        "The method 'paper' takes no scope, min_images, ignore or cluster.",
    )
    if cluster is not None:
        return _through_index(inputs, chosen, rules, seed, cluster, progress, cancelled)
    sources, skipped = gather(inputs)
    with running(workers, progress, cancelled) as runner:
        if published:
            from motifind.discovery.paper import discover_as_published
            from motifind.partition.pool import partitioned

            constants = constants or PartitionConstants()
            pool, unread = each_picture(functools.partial(partitioned, constants, seed), sources, skipped, runner)
            found = discover_as_published(pool, constants, seed, runner)
        else:
            task = functools.partial(view_of, chosen, PixelCache(), seed, lean=len(sources) > LARGE_SET)
            views, unread = each_picture(task, sources, skipped, runner)
            views = [replace(view, number=number) for number, view in enumerate(views)]
            found = find_patterns(views, rules.applied_to(views), runner, Checkpoint(), lambda: _inverted(views, runner))
    return Discovery(found.patterns, found.pictures, unread, found.votes, _held=held_inputs(sources))


def _through_index(
    inputs: Inputs,
    features: Features,
    rules: Rules,
    seed: int,
    cluster: str,
    progress: Progress | None,
    cancelled: Cancelled | None,
) -> Discovery:
    """Discovery of files on a cluster, whose workers hand over their primitives through a temporary index."""
    import tempfile

    from motifind.api.index import Index
    from motifind.api.indexed import discover_stored
    from motifind.storage import snapshot

    with (
        tempfile.TemporaryDirectory(prefix="motifind-") as folder,
        Index(folder, features=features.extractors, cluster=cluster) as index,
    ):
        skipped = index.add(cast("Paths", inputs), progress=progress, cancelled=cancelled).skipped
        with running(None, progress, cancelled, cluster) as runner:
            found = discover_stored(snapshot.load(index.path, None), features, rules, seed, runner)
    return replace(found, skipped=skipped)


def _inverted(views: list[View], runner: Runner) -> "InvertedFile":
    from motifind.retrieval.inverted import InvertedFile

    return InvertedFile.of([view.listed for view in views], runner)
