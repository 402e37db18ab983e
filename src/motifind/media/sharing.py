"""Letting idle threads help with one long file."""

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import wait
from typing import TypeVar

from motifind.errors import CancelledError
from motifind.execution.runner import Runner

T = TypeVar("T")
R = TypeVar("R")


def shared_map(runner: Runner, abandoned: threading.Event, task: Callable[[T], R], items: Iterator[T]) -> list[R]:
    """`task` of each item in order, by this thread and any of the runner's that are free. Stops once `abandoned`.

    It may be called from inside one of the runner's tasks: it waits only for threads that have already joined in.
    Threads take turns to draw an item, so no more are held than there are threads.
    """
    results: dict[int, R] = {}
    numbered, turn, failed = enumerate(items), threading.Lock(), threading.Event()

    def drain() -> None:
        try:
            while not failed.is_set():
                if abandoned.is_set():
                    raise CancelledError("The job was cancelled.")
                runner.report(None, 0, 0)
                with turn:
                    drawn = next(numbered, None)
                if drawn is None:
                    return
                results[drawn[0]] = task(drawn[1])
        except BaseException:
            failed.set()
            raise

    offers = [runner.executor.submit(drain) for _ in range(runner.workers - 1)] if runner.executor else []
    try:
        drain()
    finally:
        joined = [offer for offer in offers if not offer.cancel()]
        wait(joined)
    for offer in joined:
        offer.result()
    return [results.pop(number) for number in range(len(results))]
