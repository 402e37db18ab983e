"""Immutable files of named arrays, written whole and read by memory mapping.

A file is eight bytes that give the length of a JSON header, the header, and each array's raw bytes.
"""

import contextlib
import functools
import json
import math
import mmap
import os
import re
import secrets
import weakref
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import xxhash

from motifind.arrays import Array
from motifind.errors import StorageError
from motifind.execution.files import publish
from motifind.media.addressed import Status
from motifind.storage.damage import REBUILD, DamageError

FOLDER = "motifind-arrays"
ALIGNMENT = 64
ALWAYS_VERIFIED = 64_000_000  # bytes, about 10 ms. A larger file is verified at opening only once it has been touched
_OURS = re.compile(r"\.?[a-z]+-[0-9a-f]{16}\.arrays(\.[0-9a-f]+\.part)?")


class Record(NamedTuple):
    """What the catalogue knows of an array file."""

    name: str
    checksum: str | None
    """Of all its bytes. Format 1 has none."""
    stamp: str | None
    """The file's, when it was last found to have that checksum."""


def write(index: Path, kind: str, arrays: Mapping[str, Sequence[Array]]) -> Record:
    """Store each array, given in pieces that are joined row after row, in a new file."""
    layout, parts, offset = {}, list[bytes | memoryview](), 0
    for key, pieces in arrays.items():
        size = sum(piece.nbytes for piece in pieces)
        layout[key] = [pieces[0].dtype.str, [sum(map(len, pieces)), *pieces[0].shape[1:]], offset]
        parts += [*(np.ascontiguousarray(piece).data for piece in pieces if piece.size), bytes(-size % ALIGNMENT)]
        offset += size + -size % ALIGNMENT
    header = json.dumps({"bytes": offset, "arrays": layout}).encode()
    header += b" " * (-(8 + len(header)) % ALIGNMENT)
    parts[:0] = len(header).to_bytes(8, "little"), header
    name, checksum = f"{kind}-{secrets.token_hex(8)}.arrays", xxhash.xxh3_64()
    for part in parts:
        checksum.update(part)
    publish(index / FOLDER / name, *parts)
    return Record(name, checksum.hexdigest(), stamp(index, name))


def stamp(index: Path, name: str) -> str | None:
    """Changes whenever a program writes to the file, or replaces it. None if it is missing."""
    with contextlib.suppress(FileNotFoundError):
        return Status.of(index / FOLDER / name).stamp
    return None


class ArrayFile(Mapping[str, Array]):
    """The arrays of a file, read-only. They stay valid after the file is deleted. It pickles as its record.

    Kernels check no bounds. So unless the checksum has been verified, an array that points into others is checked
    when it is first asked for.
    """

    def __init__(self, index: Path, record: Record, *, thorough: bool = False) -> None:
        """If `thorough`, the checksum is verified whatever the file's size."""
        self._index, self.record = index, record
        self.stamp = stamp(index, record.name)
        self._memory, self._arrays = _mapped(index, record.name)
        self._sound = set[str]()
        if record.checksum is not None and (
            thorough or self.stamp != record.stamp or len(self._memory) <= ALWAYS_VERIFIED
        ):
            self.verify(record.checksum)

    def verify(self, checksum: str | None) -> None:
        """Raise unless the bytes have this checksum. Without one, only arrays that point into others are checked."""
        if checksum is None:
            dict(self)
        elif self.checksum() != checksum:
            raise self._altered()
        self._sound.update(self._arrays)

    def checksum(self) -> str:
        """Of the bytes as they are."""
        return xxhash.xxh3_64_hexdigest(self._memory)

    def __getitem__(self, key: str) -> Array:
        if key not in self._sound:
            if not _is_sound(self.record.name, key, self._arrays):
                raise self._altered()
            self._sound.add(key)
        return self._arrays[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self._arrays)

    def __len__(self) -> int:
        return len(self._arrays)

    def __reduce__(self) -> tuple[object, tuple[Path, Record]]:
        return _Sent, (self._index, self.record)

    def _altered(self) -> DamageError:
        """A failing disk leaves the stamp as it was. Touching the file makes every later opening see the damage."""
        if self.stamp == self.record.stamp:
            with contextlib.suppress(OSError):
                os.utime(self._index / FOLDER / self.record.name)
        return damaged(self._index, f"bytes of {self.record.name} have been altered")


_open = weakref.WeakValueDictionary[tuple[Path, Record, str | None], ArrayFile]()
_received: dict[tuple[Path, Record], ArrayFile] = {}


def opened(index: Path, record: Record) -> ArrayFile:
    """The file, mapped and verified only once for all who hold it."""
    key = index, record, stamp(index, record.name)
    if (file := _open.get(key)) is None:
        _open[key] = file = ArrayFile(index, record)
    return file


class _Sent(Mapping[str, Array]):
    """A client's file on a worker. It is opened on first use, within a task, whose errors reach the client."""

    def __init__(self, index: Path, record: Record) -> None:
        self._key = index, record

    @functools.cached_property
    def _file(self) -> ArrayFile:
        """The worker keeps it for later tasks, until an update has replaced it."""
        if (file := _received.get(self._key)) is not None:
            return file
        for index, record in list(_received):
            if not stamp(index, record.name):
                _received.pop((index, record), None)
        index, record = self._key
        if not (index / FOLDER).is_dir():
            raise StorageError(f"A worker cannot see the index {index}; share its folder with all, at that path.")
        if not stamp(index, record.name):
            raise StorageError(
                f"The index {index} was updated while the cluster was reading it; run again once the update is over."
            )
        return _received.setdefault(self._key, opened(index, record))

    def __getitem__(self, key: str) -> Array:
        return self._file[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self._file)

    def __len__(self) -> int:
        return len(self._file)

    def __reduce__(self) -> tuple[object, tuple[Path, Record]]:
        return _Sent, self._key


def _mapped(index: Path, name: str) -> tuple[mmap.mmap, dict[str, Array]]:
    """The file and its arrays, which must fill it as `write` laid them out."""
    try:
        with (index / FOLDER / name).open("rb") as file:
            memory = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        start, end, arrays = 8 + int.from_bytes(memory[:8], "little"), 0, {}
        for key, (dtype, shape, offset) in json.loads(memory[8:start])["arrays"].items():
            if not re.fullmatch(r"[<|][buif]\d", dtype) or offset != end:
                raise ValueError
            arrays[key] = array = np.frombuffer(memory, dtype, math.prod(shape), start + offset).reshape(shape)
            end += array.nbytes + -array.nbytes % ALIGNMENT
        if len(memory) != start + end:
            raise ValueError
    except (FileNotFoundError, ValueError, KeyError, TypeError):
        raise damaged(index, f"{name} is missing, cut short or altered") from None
    return memory, arrays


def _is_sound(file: str, key: str, arrays: Mapping[str, Array]) -> bool:
    """Whether an array could have been written as it is. Descriptions of primitives may hold any bytes."""
    array, (group, _, name) = arrays[key], key.rpartition("/")
    if name == "starts":  # they divide the rows of their group's other arrays
        lengths = {len(other) for named, other in arrays.items() if named != key and named.rpartition("/")[0] == group}
        return bool(array[0] == 0 and (array[:-1] <= array[1:]).all() and lengths == {array[-1]})
    if file.startswith("segment"):
        return True
    if name in {"members", "rows"}:  # each row once. The sum wraps, which is three times as quick
        count = len(array)
        return not count or bool(array.max() < count and array.sum(dtype=np.uint32) == math.comb(count, 2) % 2**32)
    return name != "centres" or bool(-1.001 < array.min() <= array.max() < 1.001)


def sweep(index: Path, keep: Collection[str]) -> None:
    """Delete our files that the catalogue does not name: replaced ones, and those of a run that was killed."""
    delete(index, [path.name for path in (index / FOLDER).iterdir() if path.name not in keep])


def delete(index: Path, names: Iterable[str | None]) -> None:
    """Delete those of `names` that are our files. Windows refuses while one is mapped; a later sweep takes it."""
    for name in filter(None, names):
        if _OURS.fullmatch(name):
            with contextlib.suppress(PermissionError):
                (index / FOLDER / name).unlink(missing_ok=True)


def any_in(index: Path) -> bool:
    """Whether the folder holds one of our files."""
    return any(_OURS.fullmatch(path.name) for path in (index / FOLDER).glob("*.arrays"))


def size(index: Path) -> int:
    """The bytes of all array files."""
    total = 0
    for path in (index / FOLDER).glob("*.arrays"):
        with contextlib.suppress(FileNotFoundError):  # a writer has just swept it
            total += path.stat().st_size
    return total


def damaged(index: Path, cause: str) -> DamageError:
    """The error for an array file that cannot be trusted."""
    return DamageError(index, cause, REBUILD)
