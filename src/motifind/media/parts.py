"""A stretch of bytes, wherever they lie, as a file of its own."""

import io
import os
import tempfile
import threading
import weakref
from collections.abc import Callable, Iterable
from typing import Any, BinaryIO

ReadAt = Callable[[int, int], bytes]
"""Gives so many bytes (the second argument) from an offset (the first)."""


class _Part(io.RawIOBase):
    def __init__(self, read_at: ReadAt, start: int, size: int) -> None:
        self._read_at, self._start, self._size, self._position = read_at, start, size, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        position = offset + (0, self._position, self._size)[whence]
        if position < 0:
            raise OSError("A seek leads before the start")
        self._position = position
        return position

    def readinto(self, buffer: Any) -> int:
        content = self._read(len(buffer))
        buffer[: len(content)] = content
        return len(content)

    def readall(self) -> bytes:
        return self._read(self._size)

    def _read(self, most: int) -> bytes:
        count = min(most, self._size - self._position)
        content = self._read_at(self._start + self._position, count) if count > 0 else b""
        self._position += len(content)
        return content


def part(read_at: ReadAt, start: int, size: int, ahead: int = 1 << 16) -> BinaryIO:
    """The `size` bytes from `start`, of which each read takes at least `ahead`."""
    return io.BufferedReader(_Part(read_at, start, size), max(min(ahead, size), 1))


class Spool:
    """A temporary file that threads append to and read from. It has no name, so not even a kill leaves it behind."""

    def __init__(self) -> None:
        self._file, self._lock = tempfile.TemporaryFile(), threading.Lock()  # noqa: SIM115
        self.size = 0
        weakref.finalize(self, self._file.close)

    def append(self, blocks: Iterable[bytes]) -> int:
        """Returns the offset of the first block."""
        with self._lock:
            start = self._file.seek(self.size)
            self._file.writelines(blocks)
            self.size = self._file.tell()
        return start

    def read_at(self, offset: int, count: int) -> bytes:
        with self._lock:
            self._file.seek(offset)
            return self._file.read(count)


def blocks_of(file: Any) -> Iterable[bytes]:
    """The rest of an open file, a megabyte at a time."""
    return iter(lambda: file.read(1 << 20), b"")
