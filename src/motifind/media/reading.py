"""Running a task on every picture of many sources, past the files that cannot be read."""

import functools
import itertools
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from motifind.arrays import Array
from motifind.errors import InputError
from motifind.execution.runner import Runner
from motifind.media import decoder, downloads
from motifind.media.images import Sizing
from motifind.media.sharing import shared_map
from motifind.media.sizes import working_size
from motifind.media.sources import Source, name_of
from motifind.results import Picture, Skipped

R = TypeVar("R")
AHEAD = 48  # downloads before their turn
Task = Callable[[Source, Picture, Array], R]


def each_source(
    task: Task[R], sources: Sequence[Source], runner: Runner, stage: str | None, sizing: Sizing = working_size
) -> Iterator[list[R] | Skipped]:
    """For each source in order, `task` of each of its pictures, or the reason why it was skipped.

    Threads that have no file of their own share the pages or frames of another's.
    """
    abandoned = threading.Event()
    threads = runner.executor is None or isinstance(runner.executor, ThreadPoolExecutor)
    share = functools.partial(shared_map, runner, abandoned) if threads else map
    try:
        results = runner.map(functools.partial(_read, task, sizing, share), sources, stage)
        ahead = AHEAD + runner.workers if threads and len(sources) > 1 else 0
        yield from downloads.overlapped(results, [[source] for source in sources], ahead, sizing)
    finally:
        abandoned.set()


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


class NothingReadableError(InputError):
    """The input has not one readable picture."""

    skipped: tuple[Skipped, ...] = ()


def nothing_readable(skipped: Sequence[Skipped]) -> InputError:
    """The error for an input without one readable picture. It names the first reason, and holds them all."""
    if not skipped:
        return NothingReadableError("No pictures were found; name picture files, or a folder that holds some.")
    others = f" (and {len(skipped) - 1} more)" if len(skipped) > 1 else ""
    error = NothingReadableError(f"No picture could be read; check {skipped[0].path}{others}: {skipped[0].reason}")
    error.skipped = tuple(skipped)
    return error


def _read(task: Task[R], sizing: Sizing, share: Callable[..., Iterable[R]], source: Source) -> list[R] | Skipped:
    try:
        pictures = decoder.read(source, sizing)
        first = next(pictures)
        if first[0].page is None and first[0].time is None:
            return [task(source, *first)]
        return list(share(lambda decoded: task(source, *decoded), itertools.chain([first], pictures)))
    except InputError as error:
        return Skipped(name_of(source), str(error))
