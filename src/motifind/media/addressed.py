"""The seam between motifind and the places where pictures lie: opening a source, and telling whether it changed."""

import hashlib
import io
from abc import ABC, abstractmethod
from collections.abc import Callable
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple, Self, cast

from motifind.arrays import Array
from motifind.media import addresses
from motifind.media.change_time import change_time
from motifind.media.formats import File
from motifind.results import Picture

Sizing = Callable[[float, float], tuple[int, int]]
Decode = Callable[[File, Sizing], tuple[Picture, Array]]


class Status(NamedTuple):
    """What can be known of a source without reading it."""

    size: int
    stamp: str
    """While it stays the same, so does the content. Another stamp may still have the same content."""

    @classmethod
    def of(cls, path: Path) -> Self:
        """Of a file on this machine. Another file in its place has another inode."""
        status = path.stat()
        return cls(status.st_size, f"{status.st_size}:{status.st_mtime_ns}:{change_time(path, status)}:{status.st_ino}")


class Addressed(ABC):
    """A source that is no file of its own on this machine. It pickles, so that a worker can open it for itself."""

    address: str
    label: str | None = None
    """What its manifest calls it."""
    via: str | None = None
    """The address, as a caller gave it, under which it was listed."""

    def __str__(self) -> str:
        return self.address

    def __getstate__(self) -> tuple[dict[str, Any], str]:
        """Credentials that were given in the address go along to a worker."""
        return vars(self), addresses.with_credentials((addresses.canvas_of(self.address) or [self.address])[0])

    def __setstate__(self, state: tuple[dict[str, Any], str]) -> None:
        vars(self).update(state[0])
        if addresses.is_remote(state[1]):
            addresses.public(state[1])

    @property
    def suffix(self) -> str:
        return addresses.suffix(self.address)

    @abstractmethod
    def status(self) -> Status:
        """As it was listed, if it was; otherwise as it is now."""

    @abstractmethod
    def open(self, mode: str = "rb") -> BinaryIO:
        """Its bytes, as a new file that can seek."""

    def digest(self) -> str:
        """What recognises its content under another name."""
        return _sha256(self)

    def fetch(self, sizing: Sizing) -> None:  # noqa: B027
        """Download now whatever reading it at this size will need."""


class Composed(Addressed):
    """A source that is one picture, and no file: it is put together from files at the size that is wanted."""

    @abstractmethod
    def shown(self, sizing: Sizing, decode: Decode) -> tuple[Picture, Array]:
        """The picture with its RGB pixels."""


def status_of(source: Path | Addressed) -> Status:
    """Raises `OSError` or `InputError` if the source is out of reach."""
    return Status.of(source) if isinstance(source, Path) else source.status()


def digest_of(source: Path | Addressed) -> str:
    """The SHA-256 of its bytes. Empty for a pipe or a device, which might never end."""
    if isinstance(source, Path):
        return _sha256(source) if source.is_file() else ""
    return source.digest()


def _sha256(source: Path | Addressed) -> str:
    with source.open("rb") as file:
        return hashlib.file_digest(cast("io.BufferedIOBase", file), "sha256").hexdigest()
