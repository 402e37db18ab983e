"""The members of ZIP and TAR archives as sources, read where they lie."""

import contextlib
import functools
import io
import os
import re
import shutil
import struct
import threading
import zipfile
from collections.abc import Collection
from pathlib import Path
from typing import IO, BinaryIO

from motifind.errors import InputError
from motifind.media import addresses, downloads
from motifind.media.addressed import Addressed, Sizing, Status, status_of
from motifind.media.directories import Directory, Entry, damage_explained, directory_of
from motifind.media.parts import ReadAt, part
from motifind.media.remote import Remote

_SUFFIX = r"\.(zip|cbz|tar|cbt|tgz|tbz2|txz|tar\.(gz|bz2|xz))"
HEADER = 30  # bytes of a ZIP member's header, before its name and its extra field
IN_MEMORY = 32_000_000  # bytes of a member. A larger one is read in place, or unpacked to the temporary folder
REMOTE_BLOCK = 4 << 20  # bytes of one request for an archive on a server

Archive = Path | Remote
_last = threading.local()  # the member that a thread inflated last: it is hashed, and then decoded


class Member(Addressed):
    """A picture in an archive. `name` has slashes."""

    def __init__(self, archive: Archive, name: str, entry: tuple[Entry, Status] | None = None) -> None:
        """`entry` spares a worker listing an archive on a server."""
        self.archive, self.name, self._listed = archive, name, entry
        self.address = (
            f"{archive}{os.sep}{name.replace('/', os.sep)}" if isinstance(archive, Path) else f"{archive}/{name}"
        )

    @property
    def suffix(self) -> str:
        return addresses.suffix(self.name)

    def status(self) -> Status:
        return self._place()[1]

    def open(self, mode: str = "rb") -> BinaryIO:
        entry, status, read_at = self._place()
        key, is_local = (self.address, status), isinstance(self.archive, Path)
        if not entry.zipped:
            if is_local:
                return part(read_at, entry.offset, entry.size)
            return downloads.downloaded(key, functools.partial(_copy, read_at, entry))
        if is_local and entry.size <= IN_MEMORY:
            if getattr(_last, "key", None) != key:
                _unzip(read_at, entry.zipped, sink := io.BytesIO())
                _last.key, _last.content = key, sink.getvalue()
            return io.BytesIO(_last.content)
        if is_local and entry.zipped.compress_type == zipfile.ZIP_STORED:
            header = _header_length(entry.zipped, read_at(entry.offset, HEADER))
            return part(read_at, entry.offset + header, entry.size)
        return downloads.downloaded(key, functools.partial(_unzip, read_at, entry.zipped))

    def fetch(self, sizing: Sizing) -> None:
        if not isinstance(self.archive, Path):
            self.open().close()

    def _place(self) -> tuple[Entry, Status, ReadAt]:
        if self._listed:
            return *self._listed, _reader(self.archive)
        whole = status_of(self.archive)
        directory = _directory(self.archive, whole)
        if not (entry := directory.entries.get(self.name)):
            raise InputError("The archive holds no picture of that name.")
        read_at = directory.unpacked.read_at if directory.unpacked else _reader(self.archive)
        return entry, _status(entry, directory, whole), read_at


def endings(address: str) -> list[int]:
    """Where the name of an archive may end within an address."""
    query = r"(\?[^/]*)?" if addresses.is_web(address) else ""
    after_host = len("/".join(address.split("/")[:3])) if addresses.is_remote(address) else 0
    pattern = re.compile(rf"{_SUFFIX}{query}(?=$|/|{re.escape(os.sep)})", re.IGNORECASE)
    return [found.end() for found in pattern.finditer(address, after_host)]


def is_archive(address: str) -> bool:
    """Whether its name is that of one."""
    return len(address) in endings(address)


def members(archive: Archive, below: str = "") -> list[Member]:
    """The pictures of an archive, or those that a name in it stands for."""
    directory = _directory(archive, whole := status_of(archive))
    in_place = isinstance(archive, Remote) and not directory.unpacked
    return [
        Member(archive, name, (entry, _status(entry, directory, whole)) if in_place else None)
        for name, entry in directory.entries.items()
        if not below or f"{name}/".startswith(f"{below}/")
    ]


def is_held_whole(archive: Path | Addressed, stamps: Collection[str]) -> bool:
    """Whether these are the stamps of all the pictures of a TAR as it is now. Listing one takes reading it."""
    with contextlib.suppress(OSError, InputError):
        if stamps:
            ending = f":{len(stamps)}:{status_of(archive).stamp}"
            return all(stamp.endswith(ending) for stamp in stamps)
    return False


def _status(entry: Entry, directory: Directory, whole: Status) -> Status:
    """A TAR has no checksums, so its members change with it."""
    if entry.zipped:
        return Status(entry.size, f"{entry.size}:{entry.zipped.CRC:08x}:{entry.zipped.compress_size}")
    return Status(entry.size, f"{entry.size}:{entry.offset}:{len(directory.entries)}:{whole.stamp}")


_listing = threading.Lock()
_directories: dict[str, tuple[Status, Directory]] = {}
KEPT_DIRECTORIES = 64


def _directory(archive: Archive, whole: Status) -> Directory:
    with _listing:
        known, directory = _directories.pop(str(archive), (None, None))
        if directory is None or known != whole:
            ahead = (
                1 << 13
                if isinstance(archive, Path)
                else 1 << 16
                if archive.suffix in (".zip", ".cbz")
                else REMOTE_BLOCK
            )
            directory = directory_of(part(_reader(archive), 0, whole.size, ahead), whole.size)
        _directories[str(archive)] = whole, directory
        if len(_directories) > KEPT_DIRECTORIES:
            del _directories[next(iter(_directories))]
        return directory


def _reader(archive: Archive) -> ReadAt:
    """It keeps no file open, so that Windows lets the archive be moved."""
    if isinstance(archive, Remote):
        return archive.read_at

    def read_at(offset: int, count: int) -> bytes:
        with archive.open("rb") as file:
            file.seek(offset)
            return file.read(count)

    return read_at


def _copy(read_at: ReadAt, entry: Entry, sink: IO[bytes]) -> None:
    shutil.copyfileobj(part(read_at, entry.offset, entry.size, REMOTE_BLOCK), sink)


def _unzip(read_at: ReadAt, info: zipfile.ZipInfo, sink: IO[bytes]) -> None:
    """One read takes a small member with its header. `zipfile` checks its CRC, and stops at its stated size."""
    if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise InputError("It is compressed by another method than deflate; unpack the archive.")
    longest_header = HEADER + 2 * 0xFFFF
    file = part(
        read_at, info.header_offset, longest_header + info.compress_size, min(info.compress_size + 1024, REMOTE_BLOCK)
    )
    file.seek(_header_length(info, file.read(HEADER)))
    with damage_explained(), zipfile.ZipExtFile(file, "r", info) as member:
        shutil.copyfileobj(member, sink, 1 << 20)


def _header_length(info: zipfile.ZipInfo, header: bytes) -> int:
    if info.flag_bits & 1:
        raise InputError("It is encrypted; unpack the archive with its password.")
    if len(header) < HEADER or not header.startswith(b"PK\x03\x04"):
        raise InputError("The archive is damaged, or has changed meanwhile.")
    return HEADER + int(sum(struct.unpack_from("<HH", header, 26)))
