"""The files that the catalogue knows, and which of them a path stands for, whatever name it goes by."""

import contextlib
import functools
import os
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from motifind.errors import InputError
from motifind.media import addresses
from motifind.media.addressed import digest_of, status_of
from motifind.media.sources import InMemory, Source, source_of
from motifind.storage.catalogue import Connection


class Sighting(NamedTuple):
    """What an update sees of a file without reading it."""

    size: int
    stamp: str
    folder: str | None
    """Of a file on this machine: the device and inode of its folder."""
    via: str | None
    """Of any other source: the address under which it was listed."""
    label: str | None

    def values(self) -> tuple[object, ...]:
        """As the catalogue stores them."""
        return self.size, self.stamp, self.folder, self.via and os.fsencode(self.via), self.label


class Known(NamedTuple):
    """A row of the catalogue's files."""

    id: int
    digest: str
    seen: Sighting


def known_files(db: Connection) -> dict[str, Known]:
    """Every catalogued file by its address."""
    rows = db.execute("SELECT path, id, digest, size, stamp, folder, via, label FROM files")
    return {
        os.fsdecode(path): Known(number, digest, Sighting(size, stamp, folder, via and os.fsdecode(via), label))
        for path, number, digest, size, stamp, folder, via, label in rows
    }


def known_roots(db: Connection) -> list[str]:
    """The addresses that a refresh looks at."""
    return [os.fsdecode(path) for (path,) in db.execute("SELECT path FROM roots")]


def is_current(source: Source, stamp: str, digest: str) -> bool:
    """Whether the source is there, with the content that it had under this stamp and digest."""
    with contextlib.suppress(OSError, InputError):
        if not isinstance(source, InMemory):
            return (now := status_of(source).stamp) == stamp or _digest(str(source), now) == digest
    return False


@functools.lru_cache(100_000)
def _digest(address: str, stamp: str) -> str:
    """Read once for each stamp, since all the pages or frames of a file ask."""
    return digest_of(source_of(address))


class Names:
    """Compares addresses as the file system does: through links to folders, and on Windows in either case."""

    def __init__(self) -> None:
        self._real = functools.cache(_resolved)

    def key(self, file: str) -> str:
        """Equal for two names of one entry in a folder."""
        return self._key(file, addresses.parent(file))

    def _key(self, file: str, above: str) -> str:
        return file if addresses.is_remote(file) else self._real(above) + os.path.normcase(file[len(above) :])

    def within(self, paths: Sequence[str], folders: Sequence[str]) -> list[str]:
        """Those of the folders that lie under any of `paths`, or are links that lead there."""
        names = {folder: {folder, self._real(folder)} for folder in folders}
        held = self.under(paths, {name: None for own in names.values() for name in own})
        inside = {name for own in held.values() for name in own}
        return [folder for folder, own in names.items() if own & inside]

    def under(self, paths: Sequence[str], files: Mapping[str, str | None]) -> dict[str, list[str]]:
        """For each of `paths`, the files that it names, holds or lists. `files` gives what each was listed under."""
        found: dict[str, list[str]] = {path: [] for path in paths}
        named: dict[str, set[str]] = {}
        for path in paths:
            for name in (path, self.key(path), self._real(path)):
                named.setdefault(name, set()).add(path)

        def naming(names: Iterable[str | None]) -> set[str]:
            return {path for name in names if name in named for path in named[name]}

        @functools.cache
        def holding(folder: str) -> set[str]:
            return naming([*addresses.ancestry(folder), *addresses.ancestry(self._real(folder))])

        for file, via in files.items():
            folder = addresses.parent(file)
            for path in holding(folder) | naming((file, via, self._key(file, folder))):
                found[path].append(file)
        return found


def listed_via(known: Mapping[str, Known]) -> dict[str, str | None]:
    """Known files as `Names.under` takes them."""
    return {file: row.seen.via for file, row in known.items()}


def _resolved(address: str) -> str:
    return address if addresses.is_remote(address) else os.path.normcase(os.path.realpath(address))
