"""Running a task on every picture of many sources, past the files that cannot be read."""

import functools
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from motifind.arrays import Array
from motifind.errors import InputError
from motifind.execution.runner import Runner
from motifind.media import decoder
from motifind.media.images import Sizing
from motifind.media.sizes import working_size
from motifind.media.sources import InMemory, Source
from motifind.results import Picture, Skipped

R = TypeVar("R")
Task = Callable[[Source, Picture, Array], R]


def each_source(
    task: Task[R], sources: Sequence[Source], runner: Runner, stage: str, sizing: Sizing = working_size
) -> Iterator[list[R] | Skipped]:
    """For each source in order, `task` of each of its pictures, or the reason why it was skipped."""
    return runner.map(functools.partial(_read, task, sizing), sources, stage)


def each_picture(
    task: Task[R], sources: Sequence[Source], skipped: Sequence[Skipped], runner: Runner, sizing: Sizing = working_size
) -> tuple[list[R], tuple[Skipped, ...]]:
    """`task` of every picture, and all that was `skipped` before or now. Raises `InputError` if there is no picture."""
    results: list[R] = []
    failures = list(skipped)
    for outcome in each_source(task, sources, runner, "Reading", sizing):
        if isinstance(outcome, Skipped):
            failures.append(outcome)
        else:
            results += outcome
    if not results:
        raise nothing_readable(failures)
    return results, tuple(failures)


def nothing_readable(skipped: Sequence[Skipped]) -> InputError:
    """The error for an input without one readable picture."""
    if not skipped:
        return InputError("No pictures were found; name picture files, or a folder that holds some.")
    others = f" (and {len(skipped) - 1} more)" if len(skipped) > 1 else ""
    return InputError(f"No picture could be read; check {skipped[0].path}{others}: {skipped[0].reason}")


def _read(task: Task[R], sizing: Sizing, source: Source) -> list[R] | Skipped:
    try:
        return [task(source, picture, pixels) for picture, pixels in decoder.read(source, sizing)]
    except InputError as error:
        return Skipped(f"input {source.place}" if isinstance(source, InMemory) else str(source), str(error))
