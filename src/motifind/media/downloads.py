"""What has been downloaded, kept in temporary files within a budget; and downloading ahead of the work."""

import collections
import contextlib
import functools
import tempfile
import threading
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import IO, BinaryIO, TypeVar

from motifind.media.addressed import Addressed, Sizing
from motifind.media.parts import Spool, blocks_of, part

R = TypeVar("R")

SPOOL_BYTES, SPOOLS = 250_000_000, 8  # the oldest goes first. More spares a long job a second download
AHEAD_BYTES = 32_000_000  # a larger file is left to its task, or it could push others out before their turn
THREADS = 16

_Place = tuple[Spool, int, int]
_lock = threading.Lock()
_held: dict[Hashable, Future[_Place]] = {}
_spools = collections.deque[tuple[Spool, list[Hashable]]]()
_early = threading.local()


def downloaded(key: Hashable, download: Callable[[IO[bytes]], object]) -> BinaryIO:
    """The bytes that `download` writes into an empty file. Calls with one key, from any threads, share one download."""
    with _lock:
        future = _held.setdefault(key, own := Future[_Place]())
    if future is own:
        try:
            own.set_result(_kept(key, download))
        except BaseException as error:
            own.set_exception(error)
    if future.exception() and not getattr(_early, "is_ahead", False):  # a failure waits for the task that is to tell
        _held.pop(key, None)
    spool, start, size = future.result()
    return part(spool.read_at, start, size)


def _kept(key: Hashable, download: Callable[[IO[bytes]], object]) -> _Place:
    with tempfile.SpooledTemporaryFile(AHEAD_BYTES) as sink:
        download(sink)
        size = sink.tell()
        with _lock:
            if not _spools or _spools[-1][0].size > SPOOL_BYTES:
                _spools.append((Spool(), []))
            while sum(spool.size for spool, _ in _spools) > SPOOLS * SPOOL_BYTES:
                for old in _spools.popleft()[1]:
                    _held.pop(old, None)
            spool, keys = _spools[-1]
            keys.append(key)
        sink.seek(0)
        return spool, spool.append(blocks_of(sink)), size


def start(sources: Iterable[object], sizing: Sizing) -> list[Future[None]]:
    """Set the downloads of these sources going, if they have any."""
    return [_pool().submit(_fetch, source, sizing) for source in sources if isinstance(source, Addressed)]


def overlapped(results: Iterator[R], groups: Sequence[Iterable[object]], ahead: int, sizing: Sizing) -> Iterator[R]:
    """The result of each group of sources in turn, while those of the next `ahead` groups are being downloaded."""
    if not ahead:
        yield from results
        return
    started = collections.deque(start(group, sizing) for group in groups[:ahead])
    try:
        for number, result in enumerate(results, ahead):
            started.popleft()
            started.extend(start(group, sizing) for group in groups[number : number + 1])
            yield result
    finally:
        if unwanted := [future for group in started for future in group]:
            for future in unwanted:
                future.cancel()
            with _lock:
                for key in [key for key, future in _held.items() if future.done() and future.exception()]:
                    _held.pop(key, None)


def _fetch(source: Addressed, sizing: Sizing) -> None:
    _early.is_ahead = True
    with contextlib.suppress(Exception):  # the task that reads the source meets it again
        if source.status().size <= AHEAD_BYTES:
            source.fetch(sizing)


@functools.cache
def _pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(THREADS, "motifind-download")
