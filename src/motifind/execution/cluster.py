"""The runner's map on a Dask cluster."""

import contextlib
import logging
import math
import pickle
from collections.abc import Callable, Iterator, Sequence
from concurrent import futures
from typing import Any, TypeVar

from motifind.errors import ClusterError
from motifind.execution.runner import SERIAL, TASKS_AHEAD, Cancelled, Progress, Runner
from motifind.execution.settings import SharedSetting, single_threaded

T = TypeVar("T")
R = TypeVar("R")

PATIENCE = 20  # seconds to wait for the scheduler, and for a first worker
MAX_CHUNK = 16  # items in one Dask task: more saves scheduling, and loses more when a worker dies


class ClusterRunner(Runner):
    """Sends items in chunks. Dask runs a chunk again elsewhere if its worker dies.

    They travel as bytes. The scheduler unpickles whatever it is sent, and it need not see the index that a task names.
    """

    def nested(self) -> Runner:
        return SERIAL

    def _results(self, task: Callable[[T], R], items: Sequence[T]) -> Iterator[R]:
        import cloudpickle  # type: ignore[import-untyped]

        size = min(max(math.ceil(len(items) / (TASKS_AHEAD * self.workers)), 1), MAX_CHUNK)
        chunks = (cloudpickle.dumps((task, items[start : start + size])) for start in range(0, len(items), size))
        for results in self._submitted(_run_chunk, chunks):
            yield from results


def _run_chunk(chunk: bytes) -> list[Any]:
    task, items = pickle.loads(chunk)
    with single_threaded:
        return [task(item) for item in items]


@SharedSetting
def _without_tracebacks() -> Iterator[None]:
    """Dask's client logs pages of them when it loses its scheduler, which a `ClusterError` says in a sentence."""

    def is_plain(record: logging.LogRecord) -> bool:
        return not record.exc_info

    logging.getLogger("distributed.client").addFilter(is_plain)
    yield
    logging.getLogger("distributed.client").removeFilter(is_plain)


@contextlib.contextmanager
def connected(address: str, progress: Progress | None, cancelled: Cancelled | None) -> Iterator[Runner]:
    """A runner on the workers of the scheduler at `address`."""
    try:
        from distributed import Client, KilledWorker
        from distributed.client import ClosedClientError
        from distributed.comm import CommClosedError
    except ImportError:
        raise ClusterError(
            'A cluster needs Dask; install it with `pip install ".[cluster]"` in a clone of motifind.'
        ) from None
    with contextlib.ExitStack() as stack:
        stack.enter_context(_without_tracebacks)
        try:
            client = stack.enter_context(Client(address, timeout=PATIENCE, set_as_default=False))
            client.wait_for_workers(1, PATIENCE)
        except (OSError, ValueError) as error:
            raise ClusterError(
                f"No Dask scheduler with a worker answers at {address}; start one, or check the address."
            ) from error
        try:
            yield ClusterRunner(client.get_executor(pure=False), sum(client.nthreads().values()), progress, cancelled)
        except (futures.CancelledError, CommClosedError, ClosedClientError) as error:
            raise ClusterError(f"The Dask scheduler at {address} has stopped; start it, and run again.") from error
        except KilledWorker as error:
            raise ClusterError(
                "One task killed several workers in turn; give them more memory, and run again."
            ) from error
