"""From what a caller names (files, folders, arrays, PIL images) to a sorted list of things to read."""

import os
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

import numpy as np
from PIL import Image

from motifind.arrays import Array
from motifind.errors import UsageError
from motifind.media import folders
from motifind.media.addressed import Addressed
from motifind.results import Skipped

Input: TypeAlias = str | os.PathLike[str] | Array | Image.Image
Inputs: TypeAlias = Input | Iterable[Input]


@dataclass(frozen=True, eq=False)
class InMemory:
    """A picture that the caller passed, and its place in the input."""

    content: Array | Image.Image
    place: int


Source: TypeAlias = Path | Addressed | InMemory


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
    seen: set[Hashable] = set()
    files = [file for path in sorted(set(named)) for file in folders.files_under(path, seen, skipped)]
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
