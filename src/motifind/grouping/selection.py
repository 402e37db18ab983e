"""Which of a run's patterns a caller wants to see."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from numbers import Real
from typing import Self

from motifind.options import Kind, choice, require
from motifind.results import Pattern


@dataclass(frozen=True)
class Selection:
    """It changes nothing that an index keeps."""

    kinds: frozenset[Kind] = frozenset(Kind)
    min_score: float = 0
    min_size: float = 0

    @classmethod
    def of(cls, kind: str | Iterable[str] | None, min_score: float | None, min_size: float | None) -> Self:
        """From a caller's options. Raises `UsageError` for one that is out of its range."""
        names = kind.split(",") if isinstance(kind, str) else Kind if kind is None else kind
        require(isinstance(names, Iterable), f"A kind is one of {', '.join(Kind)}.")
        kinds = frozenset(choice(Kind, str(name).strip().lower()) for name in names)
        require(bool(kinds), f"Name at least one of the kinds {', '.join(Kind)}.")
        score, size = min_score or 0, min_size or 0
        require(isinstance(score, Real) and 0 <= score <= 1, "min_score must be from 0 to 1.")
        require(isinstance(size, Real) and size >= 0, "min_size must be 0 pixels or more.")
        return cls(kinds, score, size)

    def applied_to(self, patterns: Sequence[Pattern]) -> tuple[Pattern, ...]:
        """A pattern that loses instances must still recur: twice, in two pictures if it was, and on both sides."""
        kept = []
        for pattern in (own for own in patterns if own.kind in self.kinds):
            sure = replace(pattern, instances=tuple(i for i in pattern.instances if i.score >= self.min_score))
            if _reach(sure) >= _reach(pattern) and sure.size >= self.min_size:
                kept.append(sure)
        return tuple(kept)


def _reach(pattern: Pattern) -> int:
    found = pattern.instances
    return sum(min(len(own), 2) for own in (found, {i.picture for i in found}, {i.side for i in found}))
