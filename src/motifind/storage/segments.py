"""Segments: the columns of a run of pictures. The columns of a group, such as "tokens/", share their `starts`."""

import contextlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from motifind.arrays import Array
from motifind.storage import arrays

Columns = Mapping[str, Array]


@dataclass(frozen=True, eq=False)
class Rows:
    """One picture's place. It pickles as a reference, so a worker reads the primitives from the shared folder."""

    segment: Columns
    slot: int
    file_size: int
    """Of the source, when it was indexed."""

    def columns(self) -> dict[str, Array]:
        return columns_in(self.segment, self.slot)

    def is_current(self, source: Path) -> bool:
        """Whether the source is there and, as far as its size tells, unchanged."""
        with contextlib.suppress(OSError):
            return source.stat().st_size == self.file_size
        return False


def write_segment(index: Path, pictures: Sequence[Columns]) -> str:
    """Store the columns of some pictures, and where each picture's rows start."""
    joined = {name: [columns[name] for columns in pictures] for name in pictures[0]}
    starts = {_starts(name): [np.cumsum([0, *map(len, own)], dtype=np.int64)] for name, own in joined.items()}
    return arrays.write(index, "segment", joined | starts)


def columns_in(segment: Columns, slot: int) -> dict[str, Array]:
    """One picture's rows of each column."""
    spans = {name: slice(*own[slot : slot + 2].tolist()) for name, own in segment.items() if name.endswith("starts")}
    return {name: column[spans[_starts(name)]] for name, column in segment.items() if name not in spans}


def row_count(pictures: Sequence[Columns]) -> int:
    """The primitives of all groups."""
    return sum(len(column) for columns in pictures for name, column in columns.items() if name.endswith("codes"))


def rows_in(segment: Columns, slots: Array) -> int:
    """The primitives of all groups, in some slots."""
    return sum(int(np.diff(own)[slots].sum()) for name, own in segment.items() if name.endswith("starts"))


def _starts(column: str) -> str:
    return f"{column[: column.rfind('/') + 1]}starts"
