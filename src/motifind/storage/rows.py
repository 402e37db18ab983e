"""One picture's place in a segment."""

import contextlib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from motifind.arrays import Array


@dataclass(frozen=True, eq=False)
class Rows:
    """It pickles as a reference, so a worker reads the primitives from the shared folder."""

    segment: Mapping[str, Array]
    start: int
    stop: int
    file_size: int
    """Of the source, when it was indexed."""

    def columns(self) -> dict[str, Array]:
        """The picture's rows of each column."""
        return {name: column[self.start : self.stop] for name, column in self.segment.items() if name != "starts"}

    def is_current(self, source: Path) -> bool:
        """Whether the source is there and, as far as its size tells, unchanged."""
        with contextlib.suppress(OSError):
            return source.stat().st_size == self.file_size
        return False
