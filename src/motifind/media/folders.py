"""Finding the picture files under folders on this machine, each once however many names it has."""

import os
from collections.abc import Hashable, Iterator
from pathlib import Path

from motifind.media.formats import PICTURE_SUFFIXES
from motifind.media.written import manifest_paths
from motifind.results import Skipped

HOUSEKEEPING = frozenset(
    name.casefold()
    for names in (
        ("@eaDir", "#recycle", "#snapshot", "@sharesnap", "@SynoResource", "@tmp"),  # Synology
        ("@Recycle", "@Recently-Snapshot", "@__thumb", "@Transcode"),  # QNAP
        ("~snapshot", "~snapsht", "lost+found"),  # NetApp, Linux
        ("$RECYCLE.BIN", "RECYCLER", "System Volume Information"),  # Windows
        ("__MACOSX", "Network Trash Folder"),  # macOS
    )
    for name in names
)
"""Folders in which a system keeps bins, snapshots and thumbnails."""


def files_under(path: Path, seen: set[Hashable], skipped: list[Skipped]) -> Iterator[Path]:
    """The file itself, or the pictures at any depth of a folder. `seen` gains the identity of all that is met."""
    if (own := identity(path)) in seen:
        return
    seen.add(own)
    if not os.path.isdir(path):  # noqa: PTH112 (Path.is_dir raises where permission is lacking)
        yield path
        return
    try:
        with os.scandir(path) as listing:
            entries = sorted(listing, key=lambda entry: (entry.is_symlink(), entry.name))
        seen.update(map(identity, manifest_paths(path)))
    except OSError as error:
        skipped.append(Skipped(str(path), f"The folder cannot be listed: {error.strerror}."))
        return
    for entry in entries:
        child = path / entry.name
        if not is_passed_over(entry.name) and (child.suffix.lower() in PICTURE_SUFFIXES or os.path.isdir(child)):  # noqa: PTH112
            yield from files_under(child, seen, skipped)


def is_passed_over(relative: str) -> bool:
    """Whether a name, or any part of a path with slashes, is hidden or is a system's own."""
    return any(name.startswith(".") or name.casefold() in HOUSEKEEPING for name in relative.split("/"))


def is_housekeeping(path: str) -> bool:
    """Whether a path leads through a system's own folder."""
    return any(name.casefold() in HOUSEKEEPING for name in Path(path).parts)


def identity(path: str | Path) -> Hashable:
    """Equal for the names of one file: through a link of either kind, a second mount, or in another letter case.

    The size and the times tell files apart on the network drives that give many the same inode.
    """
    try:
        status = os.stat(path)  # noqa: PTH116
    except OSError:
        return os.path.realpath(path)
    times = status.st_mtime_ns, status.st_ctime_ns
    return (status.st_dev, status.st_ino, status.st_size, times) if status.st_ino else os.path.realpath(path)


def folder_identity(folder: Path) -> str:
    """Tells a folder from another that is later put, or mounted, in its place."""
    status = folder.stat()
    return f"{status.st_dev}:{status.st_ino}"
