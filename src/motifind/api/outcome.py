"""What the results of all jobs can do."""

import contextlib
import html
import os
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from motifind.arrays import Array
from motifind.errors import InputError
from motifind.execution.runner import SERIAL, Progress, running
from motifind.export.formats import FOLDER, Formats, fixed_files, formats_of
from motifind.media import decoder
from motifind.media.sources import InMemory, Source, source_of
from motifind.options import require
from motifind.results import Json, Label, Picture

if TYPE_CHECKING:
    from motifind.export.folder import OutputFolder
    from motifind.report.page import Page


@dataclass(frozen=True)
class Outcome(ABC):
    """A result that can be saved and exported, and that shows itself in a notebook."""

    _held: Mapping[int, Source] = field(default_factory=dict, repr=False, compare=False, kw_only=True)
    """The inputs that were not files, by their place."""

    @abstractmethod
    def to_dict(self) -> Json:
        """The document that `--json` prints."""

    def save(
        self,
        folder: str | os.PathLike[str] | None = None,
        *,
        export: Formats = (),
        workers: int | None = None,
        progress: Progress | None = None,
    ) -> Path:
        """Write `result.json` and `report.html` into `folder`, by default a new one. Returns the report's path.

        `export` names formats to write too, as the method of that name does. What an earlier run saved there is
        replaced, unless it was edited or is an input of this result. Other files are left as they are.
        """
        from motifind.export.exporter import Exporter
        from motifind.export.folder import MAIN_FILES, OutputFolder
        from motifind.report.page import Page

        formats = formats_of(export)
        out = OutputFolder(folder, [*MAIN_FILES, *fixed_files(formats)], inputs=self._inputs())
        self._write_extras(out)
        out.write_json("result.json", self.to_dict())
        with running(workers, progress) as runner:
            report = out.write("report.html", self._page(Page(self._pixels, runner, out)).encode())
            if formats:
                Exporter(formats, out, self._source).write(list(self._labels()), self._examined(), runner)
        return report

    def export(
        self,
        formats: Formats,
        folder: str | os.PathLike[str] | None = None,
        *,
        workers: int | None = None,
        progress: Progress | None = None,
    ) -> Path:
        """Write `formats` into `folder`/export, and return that path.

        They are any of "coco", "yolo", "csv", "masks", "crops", "cvat", "label-studio" and "iiif". An earlier export
        there is replaced, unless it was edited. A report, and other files, are left as they are.
        """
        from motifind.export.exporter import Exporter
        from motifind.export.folder import OutputFolder

        chosen = formats_of(formats)
        require(bool(chosen), "Name at least one format to export.")
        out = OutputFolder(folder, fixed_files(chosen), only=FOLDER, inputs=self._inputs())
        with running(workers, progress) as runner:
            Exporter(chosen, out, self._source).write(list(self._labels()), self._examined(), runner)
        return out.path / FOLDER

    def records(self) -> list[Json]:
        """A flat dictionary for each region, as `pandas.DataFrame` takes them."""
        return [label.to_record() for label in self._labels()]

    def _repr_html_(self) -> str:
        from motifind.report.page import Page

        page = html.escape(self._page(Page(self._pixels, SERIAL)))
        return f'<iframe srcdoc="{page}" sandbox style="width: 100%; height: 560px; border: 0"></iframe>'

    @abstractmethod
    def _page(self, page: "Page") -> str:
        """The report's HTML."""

    @abstractmethod
    def _labels(self) -> Iterator[Label]:
        """Every region that was found, with its picture and category."""

    def _write_extras(self, out: "OutputFolder") -> None:  # noqa: B027
        """Save the files that `result.json` refers to."""

    def _examined(self) -> Sequence[Picture]:
        """Pictures that are exported even if nothing was found in them."""
        return ()

    def _pixels(self, picture: Picture) -> Array | None:
        with contextlib.suppress(InputError):
            return decoder.pixels_of(picture, self._source(picture))
        return None

    def _source(self, picture: Picture) -> Source:
        return source_of(picture.image) if picture.image else self._held[picture.source or 0]

    def _inputs(self) -> Iterator[str]:
        """The files that the result was made from, which saving it must not delete."""
        yield from (picture.image for picture in self._examined() if picture.image)
        yield from _paths_in(self.to_dict())


def _paths_in(document: object) -> Iterator[str]:
    """Every picture's file that a result names: queries, hits and skipped files alike."""
    if isinstance(document, dict):
        yield from (document[key] for key in ("image", "path") if isinstance(document.get(key), str))
        document = list(document.values())
    if isinstance(document, list):
        for part in document:
            yield from _paths_in(part)


def held_inputs(sources: list[Source]) -> dict[int, Source]:
    """The sources that a result must keep to draw itself."""
    return {source.place: source for source in sources if isinstance(source, InMemory)}
