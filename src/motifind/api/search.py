"""`motifind.Search`."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Self

from motifind.api.outcome import Outcome, held_inputs
from motifind.media.sources import Source
from motifind.results import Json, Label, Skipped
from motifind.search.results import Answer, Hit

if TYPE_CHECKING:
    from motifind.report.page import Page


@dataclass(frozen=True)
class Search(Outcome):
    """The answers to some queries, in their order. For a single query it is also the sequence of its hits."""

    queries: tuple[Answer, ...] = ()
    skipped: tuple[Skipped, ...] = ()

    @classmethod
    def of(cls, outcomes: Sequence[tuple[Answer, Skipped | None]], sources: list[Source]) -> Self:
        """From what `ask_leniently` gave. A reason names its query, since several may share an image."""
        skipped = (replace(s, reason=f"Query {n}: {s.reason}") for n, (_, s) in enumerate(outcomes, 1) if s)
        return cls(tuple(answer for answer, _ in outcomes), tuple(skipped), _held=held_inputs(sources))

    @property
    def hits(self) -> tuple[Hit, ...]:
        """Those of each query in turn."""
        return tuple(hit for query in self.queries for hit in query.hits)

    def __len__(self) -> int:
        return len(self.hits)

    def __getitem__(self, number: int) -> Hit:
        return self.hits[number]

    def __iter__(self) -> Iterator[Hit]:
        return iter(self.hits)

    def to_dict(self) -> Json:
        return {"queries": [q.to_dict() for q in self.queries], "skipped": [s.to_dict() for s in self.skipped]}

    def _labels(self) -> Iterator[Label]:
        for number, query in enumerate(self.queries, 1):
            yield from (Label(i.picture, number, f"query-{number}", i) for hit in query.hits for i in hit.instances)

    def _page(self, page: "Page") -> str:
        from motifind.report.search import search_page

        return search_page(self.queries, self.skipped, page)
