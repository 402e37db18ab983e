"""Process-wide settings of other libraries, changed only while motifind works and then put back."""

import contextlib
import functools
import threading
from collections.abc import Callable, Iterator
from typing import Any


class SharedSetting:
    """A context that overlapping callers share: the first one in applies it, the last one out undoes it."""

    def __init__(self, change: Callable[[], Iterator[None]]) -> None:
        self._change = contextlib.contextmanager(change)
        self._undo = contextlib.ExitStack()
        self._lock = threading.Lock()
        self._users = 0

    def __enter__(self) -> None:
        with self._lock:
            if not self._users:
                self._undo.enter_context(self._change())
            self._users += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._users -= 1
            if not self._users:
                self._undo.close()


@functools.cache
def _pools() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


@SharedSetting
def single_threaded() -> Iterator[None]:
    """OpenCV and BLAS on one thread, since tasks already fill the cores and results must not depend on their count."""
    import cv2

    before = cv2.getNumThreads()
    cv2.setNumThreads(1)
    with _pools().limit(limits=1, user_api="blas"):
        yield
    cv2.setNumThreads(before)
