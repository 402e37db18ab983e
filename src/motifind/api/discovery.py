"""`motifind.discover`."""

import functools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from motifind.api.outcome import Outcome, held_inputs
from motifind.discovery.pipeline import LARGE_SET, Rules, find_patterns
from motifind.discovery.state import Memory
from motifind.discovery.views import View, view_of
from motifind.errors import InputError
from motifind.execution.runner import SERIAL, Cancelled, Progress, Runner, running
from motifind.features.selection import DEFAULT, OWN_FEATURES, Features, Wanted
from motifind.media.cache import PixelCache
from motifind.media.reading import each_picture
from motifind.media.sources import Inputs, gather
from motifind.options import Method, PartitionConstants, Scope, choice, require
from motifind.results import Findings, Label, Picture

if TYPE_CHECKING:
    from motifind.report.page import Page
    from motifind.retrieval.inverted import InvertedFile


@dataclass(frozen=True)
class Discovery(Findings, Outcome):
    """The patterns that recur in a collection, best first."""

    def _page(self, page: "Page") -> str:
        from motifind.report.discovery import discovery_page

        return discovery_page(self, page)

    def _labels(self) -> Iterator[Label]:
        for pattern in self.patterns:
            name = pattern.name or f"pattern-{pattern.id}"
            yield from (Label(i.picture, pattern.id, name, i, pattern.kind) for i in pattern.instances)

    def _examined(self) -> Sequence[Picture]:
        return self.pictures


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
        from motifind.api.indexed import discover_through_index

        return discover_through_index(inputs, chosen, rules, seed, cluster, progress, cancelled)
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
            found = find_patterns(views, rules.applied_to(views), runner, Memory(), lambda: _inverted(views, runner))
    return Discovery(found.patterns, found.pictures, unread, found.votes, _held=held_inputs(sources))


def rules_of(scope: str | None, min_images: int | None, ignore: Inputs, features: Features, seed: int) -> Rules:
    """Check the options, and read the pictures to ignore."""
    require(seed >= 0, "The seed must be 0 or more.")
    sources, skipped = gather(ignore)
    ignored: list[View] = []
    if sources or skipped:
        task = functools.partial(view_of, features, PixelCache(), seed)
        ignored, unread = each_picture(task, sources, skipped, SERIAL)
        if unread:
            raise InputError(f"Cannot ignore {unread[0].path}; check it: {unread[0].reason}")
    return Rules(None if scope is None else choice(Scope, scope), min_images, tuple(ignored))


def _inverted(views: list[View], runner: Runner) -> "InvertedFile":
    from motifind.retrieval.inverted import InvertedFile

    return InvertedFile.of([view.listed for view in views], runner)
