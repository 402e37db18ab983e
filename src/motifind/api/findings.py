"""`motifind.Discovery`, and the checked options that lead to one."""

import functools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from motifind.api.outcome import Outcome
from motifind.discovery.rules import Rules
from motifind.errors import InputError
from motifind.execution.runner import SERIAL
from motifind.features.selection import Features
from motifind.hypotheses.views import View, view_of
from motifind.media.cache import PixelCache
from motifind.media.reading import each_picture
from motifind.media.sources import Inputs, gather
from motifind.options import Scope, choice, require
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
        for pattern in self.patterns:
            name = pattern.name or f"pattern-{pattern.id}"
            yield from (Label(i.picture, pattern.id, name, i, pattern.kind) for i in pattern.instances)

    def _examined(self) -> Sequence[Picture]:
        return self.pictures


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
