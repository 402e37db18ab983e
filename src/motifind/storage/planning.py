"""Comparing the files on disk with the catalogue, to find the least work that brings it up to date."""

import contextlib
import hashlib
import os
from collections import defaultdict
from collections.abc import Container, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from motifind.media.sources import gather
from motifind.results import Skipped
from motifind.storage.catalogue import Connection


class Known(NamedTuple):
    """A row of the catalogue's files."""

    id: int
    size: int
    modified: int
    digest: str


@dataclass(frozen=True)
class Plan:
    """What an update has to do."""

    to_read: list[Path]
    restated: dict[int, tuple[Path, int]]
    """Files whose content is known, with their path and time of change as they are now."""
    vanished: list[int]
    moved: int
    unchanged: int
    roots: list[Path]
    """The paths given that hold files."""
    skipped: list[Skipped]


def known_files(db: Connection) -> dict[Path, Known]:
    """Every catalogued file by its path."""
    rows = db.execute("SELECT path, id, size, modified, digest FROM files")
    return {Path(os.fsdecode(path)): Known(*rest) for path, *rest in rows}


def digest_of(path: Path) -> str:
    """What recognises a file under another name. Empty for a pipe or a device, which might never end."""
    if not path.is_file():
        return ""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def under(paths: Sequence[Path], known: dict[Path, Known]) -> dict[Path, list[Path]]:
    """For each of `paths`, the known files that it names or holds."""
    found: dict[Path, list[Path]] = {path: [] for path in paths}
    for file in known:
        for above in found.keys() & {file, *file.parents}:
            found[above].append(file)
    return found


def plan_update(roots: Sequence[Path], known: dict[Path, Known]) -> Plan:
    """Files are read only if they are new or changed, and dropped only if they have vanished from under `roots`."""
    sources, skipped = gather(roots)
    listed = {source: _status(source) for source in sources if isinstance(source, Path)}
    found = {file: status for file, status in listed.items() if status}
    occupied = {above for file in found for above in (file, *file.parents)}
    gone, offline = _missing(under(roots, known), found, occupied)
    origins = _origins(found, known)
    moved = {origin for file, origin in origins.items() if file != origin}
    skipped += [
        Skipped(str(root), "It is missing or empty, so its files stay in the index; `remove` drops them.")
        for root, held in offline.items()
        if not moved.issuperset(held)
    ]
    return Plan(
        to_read=[file for file in listed if file not in origins and file not in gone and file not in offline],
        restated={
            known[origin].id: (file, found[file].st_mtime_ns)
            for file, origin in origins.items()
            if (origin, known[origin].modified) != (file, found[file].st_mtime_ns)
        },
        vanished=sorted(known[file].id for file in gone - moved),
        moved=len(moved),
        unchanged=len(origins) - len(moved),
        roots=[root for root in roots if root in occupied],
        skipped=skipped,
    )


def _missing(
    held: dict[Path, list[Path]], found: Container[Path], occupied: Container[Path]
) -> tuple[set[Path], dict[Path, list[Path]]]:
    """Of the files `held` under each root: those that are gone, and those of each root that may only be unmounted."""
    gone, offline = set[Path](), dict[Path, list[Path]]()
    for root, files in held.items():
        if root in occupied or (root in files and _has_contents(root.parent)):
            gone.update(file for file in files if file not in found and _is_gone(file))
        elif files:
            offline[root] = files
    return gone.difference(*offline.values()), offline


def _origins(found: dict[Path, os.stat_result], known: dict[Path, Known]) -> dict[Path, Path]:
    """For each file whose content the catalogue has, the path under which it has it."""
    departed, origins = _Departed({file: row for file, row in known.items() if file not in found}), {}
    for file, status in found.items():
        with contextlib.suppress(OSError):  # reading it will give the reason
            if file not in known:
                if origin := departed.claim(file, status.st_size):
                    origins[file] = origin
            elif _is_unchanged(file, status, known[file]):
                origins[file] = file
    return origins


class _Departed:
    """Known files that may have moved. Each is looked for at most once, since scans often all have one size."""

    def __init__(self, unseen: dict[Path, Known]) -> None:
        self._unchecked: defaultdict[int, list[tuple[Path, str]]] = defaultdict(list)
        self._gone: defaultdict[int, dict[str, list[Path]]] = defaultdict(dict)
        for file, row in unseen.items():
            self._unchecked[row.size].append((file, row.digest))

    def claim(self, file: Path, size: int) -> Path | None:
        """Where a new file was before, if one with its content has gone."""
        for other, digest in self._unchecked.pop(size, ()):
            if _is_gone(other):
                self._gone[size].setdefault(digest, []).append(other)
        origins = self._gone[size].get(digest_of(file)) if self._gone[size] else None
        return origins.pop(0) if origins else None


def _is_unchanged(file: Path, status: os.stat_result, row: Known) -> bool:
    return row.size == status.st_size and (row.modified == status.st_mtime_ns or row.digest == digest_of(file))


def _status(path: Path) -> os.stat_result | None:
    with contextlib.suppress(OSError):
        return path.stat()
    return None


def _is_gone(path: Path) -> bool:
    """Whether nothing is there. A file behind a closed folder or a dangling link may come back."""
    try:
        path.lstat()
    except (FileNotFoundError, NotADirectoryError):
        return not any(above.is_symlink() and not above.exists() for above in path.parents)
    except OSError:
        pass
    return False


def _has_contents(folder: Path) -> bool:
    with contextlib.suppress(OSError):
        return any(folder.iterdir())
    return False
