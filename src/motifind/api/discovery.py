"""`motifind.discover`."""

import functools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from motifind.api.outcome import Outcome, held_inputs
from motifind.discovery.pipeline import Rules, find_patterns
from motifind.discovery.views import view_of
from motifind.execution.runner import Cancelled, Progress, running
from motifind.features.sift import Sift
from motifind.media.cache import PixelCache
from motifind.media.reading import each_picture
from motifind.media.sources import Inputs, gather
from motifind.options import Method, PartitionConstants, Scope, choice, require
from motifind.results import Findings, Label, Picture

if TYPE_CHECKING:
    from motifind.report.page import Page


@dataclass(frozen=True)
class Discovery(Findings, Outcome):
    """The patterns that recur in a collection, best first."""

    def _page(self, page: "Page") -> str:
        from motifind.report.discovery import discovery_page

        return discovery_page(self, page)

    def _labels(self) -> Iterator[Label]:
        return (Label(i.picture, p.id, f"pattern-{p.id}", i) for p in self.patterns for i in p.instances)

    def _examined(self) -> Sequence[Picture]:
        return self.pictures


def discover(
    inputs: Inputs,
    *,
    method: str = Method.DEFAULT,
    scope: str | None = None,
    min_images: int | None = None,
    constants: PartitionConstants | None = None,
    seed: int = 0,
    workers: int | None = None,
    progress: Progress | None = None,
    cancelled: Cancelled | None = None,
) -> Discovery:
    """Find every pattern that recurs in `inputs`: files, folders, RGB or grey arrays, or PIL images.

    Args:
        method: "paper" runs Yuan and Wu's algorithm as published, with `constants`.
        scope: a pattern must recur in two "pictures", in two "files", or "within" one picture. By default
            "pictures", or "within" if there is only one.
        min_images: the least number of pictures that a pattern must be in.
        seed: draws other random partitions.
        workers: threads, by default one for each core. The result does not depend on it.
    """
    published = choice(Method, method) is Method.PAPER
    rules = Rules(None if scope is None else choice(Scope, scope), min_images, seed)
    require(published or constants is None, "The paper's constants apply only with the method 'paper'.")
    require(not published or rules == Rules(seed=seed), "The method 'paper' takes no scope and no min_images.")
    sources, skipped = gather(inputs)
    with running(workers, progress, cancelled) as runner:
        if published:
            from motifind.discovery.paper import discover_as_published
            from motifind.partition.pool import partitioned

            constants = constants or PartitionConstants()
            pool, unread = each_picture(functools.partial(partitioned, constants, seed), sources, skipped, runner)
            found = discover_as_published(pool, constants, seed, runner)
        else:
            views, unread = each_picture(
                functools.partial(view_of, Sift(), PixelCache(), seed), sources, skipped, runner
            )
            found = find_patterns(views, rules, runner)
    return Discovery(found.patterns, found.pictures, unread, found.votes, _held=held_inputs(sources))
