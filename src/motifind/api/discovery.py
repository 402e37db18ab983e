"""`motifind.discover`."""

import functools
from collections.abc import Iterable
from dataclasses import replace
from typing import TYPE_CHECKING, cast

from motifind.api.findings import Discovery, rules_of
from motifind.api.outcome import held_inputs
from motifind.discovery.pipeline import SMALL_SET, find_patterns
from motifind.discovery.rules import Rules
from motifind.discovery.state import Checkpoint
from motifind.execution.runner import Cancelled, Progress, Runner, running
from motifind.features.selection import DEFAULT, OWN_FEATURES, Features, Wanted
from motifind.grouping.selection import Selection
from motifind.hypotheses.views import View, view_of
from motifind.media.cache import PixelCache
from motifind.media.reading import each_picture
from motifind.media.sources import InMemory, Inputs, Source, gather, name_of
from motifind.options import Method, PartitionConstants, Scope, choice, require
from motifind.retrieval.inverted import InvertedFile

if TYPE_CHECKING:
    from motifind.api.index import Paths


def discover(
    inputs: Inputs,
    *,
    against: Inputs = (),
    method: str = Method.DEFAULT,
    features: Wanted | None = None,
    scope: str | None = None,
    min_images: int | None = None,
    ignore: Inputs = (),
    kind: str | Iterable[str] | None = None,
    min_score: float | None = None,
    min_size: float | None = None,
    constants: PartitionConstants | None = None,
    seed: int = 0,
    workers: int | None = None,
    cluster: str | None = None,
    progress: Progress | None = None,
    cancelled: Cancelled | None = None,
) -> Discovery:
    """Find every pattern that recurs in `inputs`: files, folders, RGB or grey arrays, or PIL images.

    Args:
        against: a second side, such as a test set. Only the patterns that have an instance on each side are found.
        method: "paper" runs Yuan and Wu's algorithm as published, with `constants`.
        features: any of "sift", "mser", "colour" and "dino", as in "sift,dino", and extractors of your own.
        scope: a pattern must recur in two "pictures", in two "files", or "within" one picture. By default
            "pictures", or "within" if there is only one.
        min_images: the least number of pictures that a pattern must be in.
        ignore: pictures of known things, such as a colour chart, to leave out.
        kind: only these of "object", "text", "scene" and "duplicate", as in "object,text".
        min_score: only the instances that are at least this sure, from 0 to 1.
        min_size: only the patterns whose instances mostly have a side of so many pixels.
        seed: draws other random partitions.
        workers: threads, by default one for each core. The result does not depend on it.
        cluster: the address of a Dask scheduler. Its workers must share the files, and the temporary folder.
    """
    published, chosen = choice(Method, method) is Method.PAPER, Features.of(features)
    require(not published or chosen == DEFAULT, OWN_FEATURES)
    rules = rules_of(scope, min_images, ignore, chosen.loaded(), seed)
    selection, others = Selection.of(kind, min_score, min_size), gather(against)
    two_sided = not isinstance(against, tuple) or bool(against)
    require(published or constants is None, "The paper's constants apply only with the method 'paper'.")
    require(
        not published or (rules == Rules() and selection == Selection() and not cluster and not two_sided),
        "The method 'paper' takes no scope, min_images, ignore, against, kind, min_score, min_size or cluster.",
    )
    require(
        not two_sided or (rules.scope is not Scope.WITHIN and not chosen.unposed and not cluster),
        "Two sides are compared by the features 'sift' and 'mser', on this machine, and not in the scope 'within'.",
    )
    if cluster is not None:
        found = _through_index(inputs, chosen, rules, seed, cluster, progress, cancelled)
        return replace(found, patterns=selection.applied_to(found.patterns))
    sources, skipped = gather(inputs)
    with running(workers, progress, cancelled) as runner:
        if published:
            from motifind.discovery.paper import discover_as_published
            from motifind.partition.pool import partitioned

            constants = constants or PartitionConstants()
            pool, unread = each_picture(functools.partial(partitioned, constants, seed), sources, skipped, runner)
            findings = discover_as_published(pool, constants, seed, runner)
        else:
            sources, second = _two_sides(sources, others[0])
            lean = len(sources) + len(second) > SMALL_SET
            task = functools.partial(view_of, chosen, cache := PixelCache(), seed, lean=lean)
            views, unread = each_picture(task, sources, skipped, runner)
            if two_sided:
                facing, also_unread = each_picture(task, second, others[1], runner)
                rules = replace(rules, against=frozenset(view.picture for view in facing))
                views, unread, sources = views + facing, unread + also_unread, sources + second
            views = [replace(view, number=number) for number, view in enumerate(views)]
            index = functools.partial(_inverted, views, rules, runner)
            findings = find_patterns(views, rules.applied_to(views), runner, Checkpoint(), index)
            cache.clear()
    patterns = selection.applied_to(findings.patterns)
    return Discovery(patterns, findings.pictures, unread, findings.votes, _held=held_inputs(sources))


def _two_sides(first: list[Source], second: list[Source]) -> tuple[list[Source], list[Source]]:
    """A file that both name belongs to the second, whose pictures in memory are numbered after the first's."""
    shift = max((source.place + 1 for source in first if isinstance(source, InMemory)), default=0)
    second = [replace(own, place=own.place + shift) if isinstance(own, InMemory) else own for own in second]
    names = set(map(name_of, second))
    rest = [source for source in first if name_of(source) not in names]
    require(bool(rest) or not first, "Every input is also among those to compare it against; name two different sides.")
    return rest, second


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


def _inverted(views: list[View], rules: Rules, runner: Runner) -> InvertedFile:
    """Of two sides, only the second is listed."""
    return InvertedFile.of([v.listed if rules.is_listed(v) else v.primitives[:0] for v in views], runner)
