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
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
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


class ArrayFile(Mapping[str, Array]):
    """The arrays of a file, read-only. They stay valid after the file is deleted. It pickles as the file's name.

    Kernels check no bounds, so an array that points into others is checked when it is first asked for.
    """

    def __init__(self, index: Path, name: str, sent: bool = False) -> None:
        """A file that was `sent` is opened on first use, within a task, whose errors reach the client as they are."""
        self._index, self._name, self._checked = index, name, set[str]()
        if not sent:
            self._arrays = _mapped(index, name)

    @functools.cached_property
    def _arrays(self) -> dict[str, Array]:
        """Of a file that a client has mapped. That it is missing here says nothing against the index."""
        try:
            return _mapped(self._index, self._name)
        except StorageError:
            if (self._index / FOLDER / self._name).exists():
                raise
        if not (self._index / FOLDER).is_dir():
            raise StorageError(f"A worker cannot see the index {self._index}; share its folder with all, at that path.")
        raise StorageError(
            f"The index {self._index} was updated while the cluster was reading it; run again once the update is over."
        )

    def __getitem__(self, key: str) -> Array:
        if key not in self._checked:
            if not _is_sound(key, self._arrays):
                raise damaged(self._index, f"bytes of {self._name} have been altered")
            self._checked.add(key)
        return self._arrays[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self._arrays)

    def __len__(self) -> int:
        return len(self._arrays)

    def __reduce__(self) -> tuple[object, tuple[Path, str]]:
        return _received, (self._index, self._name)


@functools.lru_cache(64)
def _received(index: Path, name: str) -> ArrayFile:
    return ArrayFile(index, name, sent=True)


def _mapped(index: Path, name: str) -> dict[str, Array]:
    """The arrays, which must fill the file as `write` laid them out."""
    try:
        with (index / FOLDER / name).open("rb") as file:
            memory = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        start, end, arrays = 8 + int.from_bytes(memory[:8], "little"), 0, {}
        for key, (dtype, shape, offset) in json.loads(memory[8:start])["arrays"].items():
            arrays[key] = array = np.frombuffer(memory, dtype, math.prod(shape), start + offset).reshape(shape)
            if offset != end:
                raise ValueError
            end += array.nbytes + -array.nbytes % ALIGNMENT
        if len(memory) != start + end:
            raise ValueError
    except (FileNotFoundError, ValueError, KeyError, TypeError, SyntaxError):
        raise damaged(index, f"{name} is missing, cut short or altered") from None
    return arrays


def _is_sound(key: str, arrays: Mapping[str, Array]) -> bool:
    """Whether an array could have been written as it is. Descriptions of primitives may hold any bytes."""
    array, (group, _, name) = arrays[key], key.rpartition("/")
    if name == "starts":  # they divide the rows of their group's other arrays
        lengths = {len(other) for named, other in arrays.items() if named != key and named.rpartition("/")[0] == group}
        return bool(array[0] == 0 and (array[:-1] <= array[1:]).all() and lengths == {array[-1]})
    if name in {"members", "rows"}:  # each row once. The sum wraps, which is three times as quick
        count = len(array)
        return not count or bool(array.max() < count and array.sum(dtype=np.uint32) == math.comb(count, 2) % 2**32)
    return name != "centres" or bool(-1.001 < array.min() <= array.max() < 1.001)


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
