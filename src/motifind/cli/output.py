"""What commands print: progress and warnings on standard error, tables or JSON on standard output."""

import contextlib
import json
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from motifind.export.formats import FOLDER, fixed_files, formats_of
from motifind.options import require

if TYPE_CHECKING:
    from motifind.api.outcome import Outcome
    from motifind.execution.runner import Progress
    from motifind.results import Skipped

ROWS = 20


@contextlib.contextmanager
def progress_bar() -> Iterator["Progress | None"]:
    """A progress callback that draws a bar with the time left, on a terminal only."""
    if not sys.stderr.isatty():
        yield None
        return
    from rich import progress
    from rich.console import Console

    columns = "{task.description}", progress.BarColumn(), progress.MofNCompleteColumn(), progress.TimeRemainingColumn()
    with progress.Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task("Starting", total=None)

        def update(stage: str, done: int, total: int) -> None:
            if stage != bar.tasks[0].description:
                bar.reset(task, description=stage)
            bar.update(task, completed=done, total=total)

        yield update


def check_out(out: Path | None, as_json: bool = False, export: Sequence[str] | None = None) -> None:
    """Fail before the work if its result could not be saved."""
    formats = formats_of(export or ())
    require(not (formats and as_json and out is None), "With --json, --export needs a folder; add --out.")
    if out is not None:
        from motifind.export.folder import MAIN_FILES, check

        check(out, [*MAIN_FILES, *fixed_files(formats)])


def deliver(
    outcome: "Outcome",
    summarise: Callable[[], None],
    out: Path | None,
    as_json: bool,
    workers: int | None,
    export: Sequence[str] | None = None,
) -> None:
    """Print the JSON or the summary, and save the report and any exports unless only JSON was asked for."""
    if not as_json:
        summarise()
    if out is not None or not as_json:
        with progress_bar() as progress:
            report = outcome.save(out, export=export or (), workers=workers, progress=progress)
        print(f"Report: {plain(report)}", file=sys.stderr if as_json else sys.stdout)
        if (exported := report.with_name(FOLDER)).is_dir() and export:
            print(f"Export: {plain(exported)}", file=sys.stderr if as_json else sys.stdout)
    if as_json:
        print(json.dumps(outcome.to_dict()))


def warn_skipped(skipped: Sequence["Skipped"]) -> None:
    for file in skipped[:ROWS]:
        print(plain(f"Skipped {file.path}: {file.reason}"), file=sys.stderr)
    if len(skipped) > ROWS:
        print(f"Skipped {len(skipped) - ROWS} more files; the JSON lists them all.", file=sys.stderr)


def table(headings: Sequence[str], rows: Iterable[Sequence[object]], total: int) -> None:
    """Print the first rows of `total`."""
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    grid = Table(*(Column(heading, overflow="fold") for heading in headings), box=None, pad_edge=False)
    for _, row in zip(range(ROWS), rows, strict=False):
        grid.add_row(*(Text(plain(cell)) for cell in row))
    Console().print(grid)
    if total > ROWS:
        print(f"... and {total - ROWS} more")


def plain(value: object) -> str:
    """Text that a terminal shows and does not obey."""
    text = "".join(c if c.isprintable() else "?" for c in str(value))
    return text.encode(sys.stdout.encoding, "replace").decode(sys.stdout.encoding)
