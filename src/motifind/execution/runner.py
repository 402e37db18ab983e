"""The one ordered, bounded map through which all bulk work runs."""

import contextlib
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from dataclasses import dataclass
from typing import TypeVar

from motifind.errors import CancelledError, UsageError
from motifind.execution.cluster import chunks, connected, run_chunk
from motifind.execution.settings import single_threaded

T = TypeVar("T")
R = TypeVar("R")

Progress = Callable[[str, int, int], None]
"""Called with the stage's name, the steps done and the steps in all."""
Cancelled = Callable[[], bool]
"""Asked between steps; the job raises `CancelledError` once it answers True."""

TASKS_AHEAD = 4  # for each worker: more hides uneven tasks, fewer holds fewer results in memory


@dataclass(frozen=True)
class Runner:
    """Runs tasks on an executor, or in the calling thread if it has none."""

    executor: Executor | None = None
    workers: int = 1
    progress: Progress | None = None
    cancelled: Cancelled | None = None

    def map(self, task: Callable[[T], R], items: Sequence[T], stage: str | None = None) -> Iterator[R]:
        """`task` of each item, in the items' order, with progress reported under the name `stage`."""
        self.report(stage, 0, len(items))
        for done, result in enumerate(self._results(task, items), 1):
            self.report(stage, done, len(items))
            yield result

    def start(self, task: Callable[[], R]) -> Callable[[], R]:
        """Set `task` going beside the caller's own work. Call what this returns, once, for the result."""
        return task if self.executor is None else self.executor.submit(task).result

    def report(self, stage: str | None, done: int, total: int) -> None:
        """Tell the caller how far a stage is, and stop here if the caller wants to."""
        if self.cancelled and self.cancelled():
            raise CancelledError("The job was cancelled.")
        if stage and self.progress:
            self.progress(stage, done, total)

    def nested(self) -> "Runner":
        """What a task may use to share out its own work."""
        return self

    def _results(self, task: Callable[[T], R], items: Sequence[T]) -> Iterator[R]:
        return map(task, items) if len(items) < 2 else self._submitted(task, items)

    def _submitted(self, task: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
        if self.executor is None:
            yield from map(task, items)
            return
        pending: deque[Future[R]] = deque()
        for item in items:
            pending.append(self.executor.submit(task, item))
            if len(pending) >= TASKS_AHEAD * self.workers:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()


SERIAL = Runner()


class ClusterRunner(Runner):
    """Sends items in chunks. Dask runs a chunk again elsewhere if its worker dies."""

    def nested(self) -> Runner:
        return SERIAL

    def _results(self, task: Callable[[T], R], items: Sequence[T]) -> Iterator[R]:
        for results in self._submitted(run_chunk, chunks(task, items, TASKS_AHEAD * self.workers)):
            yield from results


@contextlib.contextmanager
def running(
    workers: int | None = None,
    progress: Progress | None = None,
    cancelled: Cancelled | None = None,
    cluster: str | None = None,
) -> Iterator[Runner]:
    """A runner on `workers` threads, by default one for each core that this process may use; or on a `cluster`."""
    if cluster is not None:
        with single_threaded, connected(cluster) as (remote, threads):
            yield ClusterRunner(remote, threads, progress, cancelled)
        return
    if workers is None:
        workers = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    if workers < 1:
        raise UsageError(f"workers must be 1 or more, not {workers}.")
    with single_threaded:
        executor = ThreadPoolExecutor(workers, "motifind")
        try:
            yield Runner(executor, workers, progress, cancelled)
        finally:
            executor.shutdown(cancel_futures=True)
