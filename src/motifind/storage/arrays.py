"""Immutable files of named arrays, written whole and read by memory mapping.

A file is eight bytes that give the length of a JSON header, the header, and each array's raw bytes.
"""

import contextlib
import functools
import json
import math
import mmap
import re
import secrets
from collections import UserDict
from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path

import numpy as np

from motifind.arrays import Array
from motifind.errors import StorageError
from motifind.execution.files import publish

FOLDER = "motifind-arrays"
ALIGNMENT = 64
_OURS = re.compile(r"\.?[a-z]+-[0-9a-f]{16}\.arrays(\.[0-9a-f]+\.part)?")


def write(index: Path, kind: str, arrays: Mapping[str, Sequence[Array]]) -> str:
    """Store each array, given in pieces that are joined row after row. Returns the new file's name."""
    layout, parts, offset = {}, list[bytes | memoryview](), 0
    for key, pieces in arrays.items():
        size = sum(piece.nbytes for piece in pieces)
        layout[key] = [pieces[0].dtype.str, [sum(map(len, pieces)), *pieces[0].shape[1:]], offset]
        parts += [*(np.ascontiguousarray(piece).data for piece in pieces if piece.size), bytes(-size % ALIGNMENT)]
        offset += size + -size % ALIGNMENT
    header = json.dumps({"bytes": offset, "arrays": layout}).encode()
    header += b" " * (-(8 + len(header)) % ALIGNMENT)
    name = f"{kind}-{secrets.token_hex(8)}.arrays"
    publish(index / FOLDER / name, len(header).to_bytes(8, "little"), header, *parts)
    return name


class ArrayFile(UserDict[str, Array]):
    """The arrays of a file, read-only. They stay valid after the file is deleted. It pickles as the file's name."""

    def __init__(self, index: Path, name: str) -> None:
        super().__init__()
        self._place = index, name
        try:
            with (index / FOLDER / name).open("rb") as file:
                memory = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
            start = 8 + int.from_bytes(memory[:8], "little")
            header = json.loads(memory[8:start])
            if len(memory) != start + header["bytes"]:
                raise ValueError
            for key, (dtype, shape, offset) in header["arrays"].items():
                self[key] = np.frombuffer(memory, dtype, math.prod(shape), start + offset).reshape(shape)
        except (FileNotFoundError, ValueError, KeyError, TypeError):
            raise damaged(index, f"{name} is missing or cut short") from None

    def __reduce__(self) -> tuple[object, tuple[Path, str]]:
        return _reopened, self._place


@functools.lru_cache(64)
def _reopened(index: Path, name: str) -> ArrayFile:
    return ArrayFile(index, name)


def sweep(index: Path, keep: Collection[str]) -> None:
    """Delete our files that the catalogue does not name: replaced ones, and those of a run that was killed."""
    delete(index, [path.name for path in (index / FOLDER).iterdir() if path.name not in keep])


def delete(index: Path, names: Iterable[str | None]) -> None:
    """Delete those of `names` that are our files."""
    for name in filter(None, names):
        if _OURS.fullmatch(name):
            (index / FOLDER / name).unlink(missing_ok=True)


def size(index: Path) -> int:
    """The bytes of all array files."""
    total = 0
    for path in (index / FOLDER).glob("*.arrays"):
        with contextlib.suppress(FileNotFoundError):  # a writer has just swept it
            total += path.stat().st_size
    return total


def damaged(index: Path, cause: str) -> StorageError:
    """The error for an index that cannot be trusted."""
    return StorageError(
        f"The index {index} is damaged ({cause}); restore it from a backup, or index into a new folder."
    )
