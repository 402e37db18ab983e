"""Asking servers politely: on few connections, and again after a pause when they are busy or the line breaks."""

import functools
import threading
import time
from collections.abc import Callable
from typing import TypeVar

from motifind.errors import InputError
from motifind.media.addresses import without_credentials

R = TypeVar("R")

PAUSES = (0.25, 0.5, 1.0, 2.0, 4.0)  # seconds before each further attempt
LONGEST_PAUSE = 60.0  # that a server may ask for: beyond it, the file is left for the next run
GIVE_UP_AFTER, GIVE_UP_FOR = 8, 30.0  # so many failures in a row, and the server is left alone for so many seconds


class DownloadError(InputError):
    """Its message holds no credentials."""

    def __init__(self, cause: str) -> None:
        super().__init__(without_credentials(cause))


class BusyError(DownloadError):
    """Another attempt may succeed."""

    pause = 0.0
    """The seconds that the server asked for."""


class Server:
    """One host, as all the threads of this process share it."""

    def __init__(self, connections: int) -> None:
        self._turns = threading.BoundedSemaphore(connections)
        self._resume_at = self._given_up_until = 0.0
        self._failures, self._last = 0, ""

    def ask(self, attempt: Callable[[], R], progress: Callable[[], int] = int, *, once: bool = False) -> R:
        """The result of the first attempt that succeeds. One that breaks off after some `progress` does not count.

        While one thread pauses, so do the others. `once` is for an attempt that has tried again by itself.
        """
        with self._turns:
            pauses, reached = iter(() if once else PAUSES), progress()
            while time.monotonic() >= self._given_up_until:
                time.sleep(max(self._resume_at - time.monotonic(), 0))
                try:
                    result = attempt()
                except BusyError as error:
                    if progress() > reached:
                        pauses, reached = iter(PAUSES), progress()
                    if (pause := next(pauses, None)) is None or error.pause > LONGEST_PAUSE:
                        self._failed(error)
                        raise
                    self._resume_at = max(self._resume_at, time.monotonic() + max(pause, error.pause))
                else:
                    self._failures = 0
                    return result
        raise DownloadError(f"It was not asked for, since its server keeps failing. {self._last}")

    def _failed(self, error: BusyError) -> None:
        self._failures, self._last = self._failures + 1, str(error)
        if self._failures >= GIVE_UP_AFTER or error.pause > LONGEST_PAUSE:
            self._given_up_until = time.monotonic() + max(GIVE_UP_FOR, min(error.pause, 10 * LONGEST_PAUSE))


_lock = threading.Lock()


def server(url: str, connections: int) -> Server:
    """That of an address."""
    with _lock:
        return _server(tuple(without_credentials(url).split("/")[:3]), connections)


@functools.cache
def _server(_: tuple[str, ...], connections: int) -> Server:
    return Server(connections)
