"""From what a caller names (files, folders, arrays, PIL images) to a sorted list of things to read."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

import numpy as np
from PIL import Image

from motifind.arrays import Array
from motifind.errors import UsageError
from motifind.media.formats import PICTURE_SUFFIXES
from motifind.media.written import manifest_paths
from motifind.results import Skipped

Input: TypeAlias = str | os.PathLike[str] | Array | Image.Image
Inputs: TypeAlias = Input | Iterable[Input]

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


@dataclass(frozen=True, eq=False)
class InMemory:
    """A picture that the caller passed, and its place in the input."""

    content: Array | Image.Image
    place: int


Source: TypeAlias = Path | InMemory


def gather(inputs: Inputs) -> tuple[list[Source], list[Skipped]]:
    """Each file once, sorted by path, then the pictures in memory as given; and what could not be listed."""
    single = isinstance(inputs, str | os.PathLike | np.ndarray | Image.Image) or not isinstance(inputs, Iterable)
    named: list[Path] = []
    held: list[Source] = []
    for place, item in enumerate([inputs] if single else inputs):  # type: ignore[arg-type]
        if isinstance(item, str | os.PathLike):
            named.append(absolute(item))
        elif isinstance(item, np.ndarray | Image.Image):
            held.append(InMemory(item, place))
        else:
            raise UsageError(f"Cannot read a {type(item).__name__}: give paths, NumPy arrays or PIL images.")
    skipped: list[Skipped] = []
    seen: set[str] = set()
    files = [file for path in sorted(set(named)) for file in _files(path, seen, skipped)]
    return [*sorted(files), *held], skipped


def name_of(source: Source) -> str:
    """What a message calls a source."""
    return f"input {source.place}" if isinstance(source, InMemory) else str(source)


def source_of(image: str | os.PathLike[str]) -> Path:
    """The source that a caller's path, or a result's `image`, stands for. Its `str` is what results call it."""
    return absolute(image)


def absolute(path: str | os.PathLike[str]) -> Path:
    """The path from the root, with links left as the caller named them."""
    if not os.fspath(path):  # as from an unset variable of the shell
        raise UsageError("A path is empty; name a file or a folder, or `.` for the current one.")
    return Path(os.path.abspath(path))  # noqa: PTH100


def _files(path: Path, seen: set[str], skipped: list[Skipped]) -> Iterator[Path]:
    real = os.path.realpath(path)
    if real in seen:
        return
    seen.add(real)
    if not os.path.isdir(path):  # noqa: PTH112 (Path.is_dir raises where permission is lacking)
        yield path
        return
    try:
        with os.scandir(path) as listing:
            entries = sorted(listing, key=lambda entry: (entry.is_symlink(), entry.name))
        seen.update(map(str, manifest_paths(Path(real))))
    except OSError as error:
        skipped.append(Skipped(str(path), f"The folder cannot be listed: {error.strerror}."))
        return
    for entry in entries:
        child = path / entry.name
        if entry.name.startswith(".") or entry.name.casefold() in HOUSEKEEPING:
            continue
        if child.suffix.lower() in PICTURE_SUFFIXES or os.path.isdir(child):  # noqa: PTH112
            yield from _files(child, seen, skipped)
