"""What a ZIP or TAR archive holds, and where. An archive past the limits is refused before anything is unpacked."""

import bz2
import contextlib
import gzip
import lzma
import struct
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from typing import Any, BinaryIO, NamedTuple, cast

from motifind.errors import InputError
from motifind.media import addresses
from motifind.media.folders import is_passed_over
from motifind.media.formats import PICTURE_SUFFIXES
from motifind.media.parts import Spool, blocks_of

MAX_MEMBERS = 1_000_000
MAX_DIRECTORY = 256_000_000  # bytes of a ZIP's list of members
MAX_UNPACKED = 64_000_000_000  # bytes of a compressed TAR, whose pictures go to the temporary folder
MAX_EXPANSION, ANY_EXPANSION = 100, 500_000_000  # times its size that an archive may unpack to, beyond so many bytes
MAX_READ = 4 << 20  # bytes of a TAR's record of one member's long name and attributes

_COMPRESSIONS: dict[bytes, Callable[[BinaryIO], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ": lzma.open,
}


class Entry(NamedTuple):
    """A picture in an archive."""

    size: int
    offset: int
    """In a ZIP, of its header; in a TAR, of its bytes."""
    zipped: zipfile.ZipInfo | None = None


class Directory(NamedTuple):
    """The pictures by their names, which have slashes."""

    entries: dict[str, Entry]
    unpacked: Spool | None = None
    """Holds those of a compressed TAR, which can only be read from its start."""


def directory_of(file: BinaryIO, size: int) -> Directory:
    """The first bytes tell the kind of archive."""
    head = file.read(512)
    file.seek(0)
    with damage_explained():
        if head[257:262] != b"ustar":
            if head.startswith(b"PK"):
                return _of_zip(file, size)
            for signature, opened in _COMPRESSIONS.items():
                if head.startswith(signature):
                    with opened(file) as stream:
                        return _of_tar(stream, size, Spool())
        return _of_tar(file, size, None)


@contextlib.contextmanager
def damage_explained() -> Iterator[None]:
    """What the standard library raises on a damaged archive becomes a reason."""
    kinds = zipfile.BadZipFile, tarfile.TarError, zlib.error, lzma.LZMAError, struct.error, EOFError, UnicodeError
    try:
        yield
    except (*kinds, NotImplementedError, RecursionError) as error:
        raise InputError(f"The archive is damaged or cut short ({error}).") from None


def _of_zip(file: BinaryIO, size: int) -> Directory:
    file.seek(max(size - 66_000, 0))  # the end record, and the longest comment
    tail = file.read()
    wide, narrow = tail.rfind(b"PK\x06\x06"), tail.rfind(b"PK\x05\x06")
    if wide >= 0 and tail[narrow - 20 : narrow - 16] == b"PK\x06\x07":
        _check_count(*struct.unpack_from("<QQ", tail, wide + 32))
    elif narrow >= 0:
        _check_count(*struct.unpack_from("<HI", tail, narrow + 10))
    with zipfile.ZipFile(file) as archive:
        infos = archive.infolist()
    entries = {name: Entry(i.file_size, i.header_offset, i) for i in infos if (name := _picture(_name_of(i)))}
    _check_expansion(sum(entry.size for entry in entries.values()), size)
    return Directory(entries)


def _name_of(info: zipfile.ZipInfo) -> str:
    """Many programs write UTF-8 without saying so."""
    if not info.flag_bits & 0x800:
        with contextlib.suppress(UnicodeError):
            return info.filename.encode("cp437").decode()
    return info.filename


class _Header(tarfile.TarInfo):
    @classmethod
    def fromtarfile(cls, archive: tarfile.TarFile) -> "_Header":
        """`tarfile` takes a damaged header for the archive's end."""
        try:
            return super().fromtarfile(archive)
        except tarfile.HeaderError as error:
            if type(error).__name__ in ("EOFHeaderError", "EmptyHeaderError"):
                raise
            raise tarfile.ReadError(error) from None


class _Bounded:
    """`tarfile` reads an extended header whole, however long it claims to be."""

    def __init__(self, file: Any) -> None:
        self._file, self.seek, self.tell, self.seekable = file, file.seek, file.tell, file.seekable

    def read(self, size: int) -> Any:
        if not 0 <= size <= MAX_READ:
            raise tarfile.ReadError("a header is too long")
        return self._file.read(size)


def _of_tar(file: Any, size: int, spool: Spool | None) -> Directory:
    entries = {}
    with tarfile.TarFile(fileobj=cast("BinaryIO", _Bounded(file)), tarinfo=_Header) as archive:
        for count, info in enumerate(archive, 1):
            _check_count(count, 0)
            if info.size < 0:
                raise tarfile.ReadError("a size is negative")
            if spool:
                _check_expansion(info.offset_data + info.size, size, MAX_UNPACKED)
            if info.isreg() and not info.issparse() and (name := _picture(info.name)):
                offset = spool.append(blocks_of(archive.extractfile(info))) if spool else info.offset_data
                entries[name] = Entry(info.size, offset)
    return Directory(entries, spool)


def _picture(stored: str) -> str | None:
    """A member's name, if it is that of a picture. One that leads upwards is passed over with the hidden ones."""
    name = "/".join(part for part in stored.replace("\\", "/").split("/") if part not in ("", "."))
    is_picture = addresses.suffix(name) in PICTURE_SUFFIXES and not stored.endswith("/")
    return name if is_picture and not is_passed_over(name) else None


def _check_count(members: int, directory_bytes: int) -> None:
    if members > MAX_MEMBERS or directory_bytes > MAX_DIRECTORY:
        raise InputError(f"The archive has more than the limit of {MAX_MEMBERS:,} members; split it.")


def _check_expansion(unpacked: int, size: int, most: float = float("inf")) -> None:
    if unpacked > (limit := min(max(MAX_EXPANSION * size, ANY_EXPANSION), most)):
        raise InputError(f"The archive unpacks to more than its limit of {limit:,} bytes; unpack it yourself.")
