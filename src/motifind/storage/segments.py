"""Segments: the columns of a run of pictures. The columns of a group, such as "tokens/", share their `starts`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from motifind.arrays import Array
from motifind.media.sources import Source
from motifind.storage import arrays
from motifind.storage.known import is_current

Columns = Mapping[str, Array]


@dataclass(frozen=True, eq=False)
class Rows:
    """One picture's place. It pickles as a reference, so a worker reads the primitives from the shared folder."""

    segment: Columns
    slot: int
    stamp: str
    """With the digest, that of the source when it was indexed."""
    digest: str

    def columns(self) -> dict[str, Array]:
        return columns_in(self.segment, self.slot)

    def is_current(self, source: Source) -> bool:
        """Whether the source is there, with the content that was indexed."""
        return is_current(source, self.stamp, self.digest)


def write_segment(index: Path, pictures: Sequence[Columns]) -> arrays.Record:
    """Store the columns of some pictures, and where each picture's rows start. A picture may lack whole groups."""
    empty = {name: column[:0] for columns in pictures for name, column in columns.items()}
    joined = {name: [columns.get(name, none) for columns in pictures] for name, none in empty.items()}
    starts: dict[str, list[Array]] = {}
    for name, own in joined.items():
        bounds = np.cumsum([0, *map(len, own)], dtype=np.int64)
        if not np.array_equal(bounds, starts.setdefault(_starts(name), [bounds])[0]):
            raise ValueError(f"The column {name} differs in length from the others of its group.")
    return arrays.write(index, "segment", joined | starts)


def layout(segment: Columns) -> frozenset[tuple[str, str, tuple[int, ...]]]:
    """Equal for segments that can be merged."""
    return frozenset((name, column.dtype.str, column.shape[1:]) for name, column in segment.items())


def columns_in(segment: Columns, slot: int) -> dict[str, Array]:
    """One picture's rows of each column."""
    spans = {name: slice(*own[slot : slot + 2].tolist()) for name, own in segment.items() if name.endswith("starts")}
    return {name: column[spans[_starts(name)]] for name, column in segment.items() if name not in spans}


def row_count(pictures: Sequence[Columns]) -> int:
    """The primitives of all groups."""
    return sum(len(column) for columns in pictures for name, column in columns.items() if name.endswith("codes"))


def rows_in(segment: Columns, slots: Array) -> int:
    """The primitives of all groups, in some slots."""
    return sum(int(np.diff(segment[_starts(name)])[slots].sum()) for name in segment if name.endswith("codes"))


def _starts(column: str) -> str:
    return f"{column[: column.rfind('/') + 1]}starts"
