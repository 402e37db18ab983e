"""What the results of all jobs can do."""

import contextlib
import html
import os
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from motifind.arrays import Array
from motifind.errors import InputError
from motifind.execution.runner import SERIAL, Progress, running
from motifind.media import decoder
from motifind.media.sources import Source
from motifind.results import Json, Picture

if TYPE_CHECKING:
    from motifind.report.page import Page


@dataclass(frozen=True)
class Outcome(ABC):
    """A result that can be saved, and that shows itself in a notebook."""

    _held: Mapping[int, Source] = field(default_factory=dict, repr=False, compare=False, kw_only=True)
    """The inputs that were not files, by their place."""

    @abstractmethod
    def to_dict(self) -> Json:
        """The document that `--json` prints."""

    def save(
        self,
        folder: str | os.PathLike[str] | None = None,
        *,
        workers: int | None = None,
        progress: Progress | None = None,
    ) -> Path:
        """Write `result.json` and `report.html` into `folder`, by default a new one. Returns the report's path.

        What an earlier run saved there is replaced. Other files are left as they are.
        """
        from motifind.export.folder import OutputFolder
        from motifind.report.page import Page

        out = OutputFolder(folder)
        out.write_json("result.json", self.to_dict())
        with running(workers, progress) as runner:
            return out.write("report.html", self._page(Page(self._pixels, runner, out)).encode())

    def _repr_html_(self) -> str:
        from motifind.report.page import Page

        page = html.escape(self._page(Page(self._pixels, SERIAL)))
        return f'<iframe srcdoc="{page}" sandbox style="width: 100%; height: 560px; border: 0"></iframe>'

    @abstractmethod
    def _page(self, page: "Page") -> str:
        """The report's HTML."""

    def _pixels(self, picture: Picture) -> Array | None:
        with contextlib.suppress(InputError):
            return decoder.pixels_of(picture, Path(picture.image) if picture.image else self._held[picture.source or 0])
        return None


def held_inputs(sources: list[Source]) -> dict[int, Source]:
    """The sources that a result must keep to draw itself."""
    return {source.place: source for source in sources if not isinstance(source, Path)}
