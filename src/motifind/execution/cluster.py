"""Reaching a Dask cluster, and packing work for it."""

import contextlib
import logging
import math
import pickle
from collections.abc import Callable, Iterator, Sequence
from concurrent import futures
from typing import Any, TypeVar

from motifind.errors import ClusterError
from motifind.execution.settings import SharedSetting, single_threaded

T = TypeVar("T")

PATIENCE = 20  # seconds to wait for the scheduler, and for a first worker
MAX_CHUNK = 16  # items in one Dask task: more saves scheduling, and loses more when a worker dies


def chunks(task: Callable[[T], object], items: Sequence[T], wanted: int) -> Iterator[bytes]:
    """The work as about `wanted` pieces for `run_chunk`, or more if they would be large.

    They travel as bytes. The scheduler unpickles whatever it is sent, and it need not see the index that a task names.
    """
    import cloudpickle  # type: ignore[import-untyped]

    size = min(max(math.ceil(len(items) / wanted), 1), MAX_CHUNK)
    return (cloudpickle.dumps((task, items[start : start + size])) for start in range(0, len(items), size))


def run_chunk(chunk: bytes) -> list[Any]:
    """What a worker does."""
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
def connected(address: str) -> Iterator[tuple[futures.Executor, int]]:
    """An executor on the workers of the scheduler at `address`, and how many threads they have."""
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
            yield client.get_executor(pure=False), sum(client.nthreads().values())
        except (futures.CancelledError, CommClosedError, ClosedClientError) as error:
            raise ClusterError(f"The Dask scheduler at {address} has stopped; start it, and run again.") from error
        except KilledWorker as error:
            raise ClusterError(
                "One task killed several workers in turn; give them more memory, and run again."
            ) from error
