"""From what a caller names (paths, addresses, arrays, PIL images) to a sorted list of things to read."""

import os
import re
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

import numpy as np
from PIL import Image

from motifind.arrays import Array
from motifind.errors import InputError, UsageError
from motifind.media import addresses, archives, folders
from motifind.media.addressed import Addressed
from motifind.media.archives import Member
from motifind.media.failures import parsing
from motifind.media.formats import PICTURE_SUFFIXES
from motifind.media.remote import Remote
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
    """Each file once, sorted by address, then the pictures in memory as given; and what could not be listed."""
    single = isinstance(inputs, str | os.PathLike | np.ndarray | Image.Image) or not isinstance(inputs, Iterable)
    named: list[Path | Addressed] = []
    held: list[Source] = []
    for place, item in enumerate([inputs] if single else inputs):  # type: ignore[arg-type]
        if isinstance(item, str | os.PathLike):
            named.append(source_of(item))
        elif isinstance(item, np.ndarray | Image.Image):
            held.append(InMemory(item, place))
        else:
            raise UsageError(f"Cannot read a {type(item).__name__}: give paths, NumPy arrays or PIL images.")
    skipped: list[Skipped] = []
    seen: set[Hashable] = set()
    files: dict[str, Path | Addressed] = {}
    for root in sorted({str(root): root for root in named}.values(), key=_order):
        try:
            with parsing():
                found = _listed(root, seen, skipped)
        except InputError as error:
            skipped.append(Skipped(str(root), str(error)))
            continue
        for file in found:
            files.setdefault(str(file), file)
            if isinstance(file, Addressed):
                file.via = str(root)
    return [*sorted(files.values(), key=_order), *held], skipped


def name_of(source: Source) -> str:
    """What a message calls a source."""
    return f"input {source.place}" if isinstance(source, InMemory) else str(source)


def source_of(image: str | os.PathLike[str]) -> Path | Addressed:
    """The source that a caller's path or address, or a result's `image`, stands for. No server is asked.

    Its `str` is what results call it: absolute, and without credentials.
    """
    address = os.fspath(image)
    if address.startswith("file://"):
        from urllib.request import url2pathname

        address = url2pathname(address.removeprefix("file://"))
    if (canvas := addresses.canvas_of(address)) and not os.path.lexists(address):
        from motifind.media import manifests

        return manifests.canvas(str(_whole(canvas[0])), canvas[1])
    whole = _whole(address)
    for end in archives.endings(address := str(whole)):
        archive = Remote(address[:end]) if isinstance(whole, Remote) else Path(address[:end])
        if end < len(address) and (isinstance(archive, Remote) or os.path.isfile(archive)):  # noqa: PTH113
            return Member(archive, address[end + 1 :].replace(os.sep, "/"))
    return whole


def absolute(path: str | os.PathLike[str]) -> Path:
    """The path from the root, with links left as the caller named them."""
    if not os.fspath(path):  # as from an unset variable of the shell
        raise UsageError("A path is empty; name a file or a folder, or `.` for the current one.")
    return Path(os.path.abspath(path))  # noqa: PTH100


def _whole(address: str) -> Path | Remote:
    if not addresses.is_remote(address):
        return absolute(address)
    return Remote(addresses.public(address if addresses.is_web(address) else re.sub(r"(?<=[^:/])/+$", "", address)))


def _listed(root: Path | Addressed, seen: set[Hashable], skipped: list[Skipped]) -> Sequence[Path | Addressed]:
    """What one path or address stands for. An archive or a manifest is opened only if it is named itself."""
    if isinstance(root, Member):
        return archives.members(root.archive, root.name) or [root]
    if not isinstance(root, Path | Remote):
        return [root]
    is_file = isinstance(root, Remote) or os.path.isfile(root)  # noqa: PTH113 (Path.is_file raises without permission)
    may_be_manifest = addresses.is_web(str(root)) and root.suffix not in PICTURE_SUFFIXES
    if is_file and archives.is_archive(str(root)):
        own = folders.identity(root) if isinstance(root, Path) else str(root)
        is_new = own not in seen
        seen.add(own)
        return archives.members(root) if is_new else []
    if may_be_manifest or (is_file and root.suffix.lower() == ".json"):
        from motifind.media import manifests, presentation

        try:
            return manifests.canvases(str(root), skipped)
        except presentation.NotJsonError:
            if root.suffix.lower() == ".json":
                raise
    if isinstance(root, Path):
        return list(folders.files_under(root, seen, skipped))
    return [root] if addresses.is_web(root.address) else _objects(root.address)


def _objects(address: str) -> list[Remote]:
    from motifind.media import buckets

    if not (found := buckets.listing(address)):
        raise InputError("Nothing lies at that address.")
    return [
        Remote(f"{address}/{name}" if name else address, status)
        for name, status in found.items()
        if not name or (addresses.suffix(name) in PICTURE_SUFFIXES and not folders.is_passed_over(name))
    ]


def _order(source: Path | Addressed) -> list[str]:
    """Folder by folder, so that pictures come in one order wherever they lie."""
    return str(source).replace(os.sep, "/").split("/")
