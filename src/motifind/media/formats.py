"""Opening a file, and telling its format. The first bytes decide, since names are often wrong."""

import contextlib
import re
import stat
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO, Literal, Protocol

from motifind.errors import InputError
from motifind.media.failures import parsing

VIDEO = "video"
PDF = "PDF"
RAW = "camera raw"
SVG = "SVG"
JPEG_XL = "JPEG XL"

# Stills go by Pillow's names. The first match wins: AVIF is a kind of HEIF, and both look like MP4.
_SIGNATURES = {
    "JPEG": rb"\xff\xd8\xff",
    "PNG": rb"\x89PNG",
    RAW: rb"II\*\0....CR\x02|II\x1a\0\0\0HEAP|....ftypcrx |FUJIFILMCCD|IIR[OS]|MMOR|IIU\0|\0MRM",
    "TIFF": rb"II[*+]\0|MM\0[*+]",
    "WEBP": rb"RIFF....WEBP",
    "GIF": rb"GIF8[79]a",
    "BMP": rb"BM",
    "JPEG2000": rb"\xff\x4f\xff\x51|\0\0\0\x0cjP  ",
    JPEG_XL: rb"\xff\x0a|\0\0\0\x0cJXL ",
    "PPM": rb"P[1-6f]\s",
    "PSD": rb"8BPS",
    "AVIF": rb"....ftyp(m[is]f1(....){1,8})?avi[fs]",
    "HEIF": rb"....ftyp(hei[cxms]|hev[cxms]|m[is]f1)",
    SVG: rb"(\xef\xbb\xbf)?\s*(<[?!][^>]*>\s*)*<svg\b",
    VIDEO: rb"....(ftyp|moov|mdat|wide|free|skip)|\x1aE\xdf\xa3|RIFF....AVI |FLV\x01|OggS|0&\xb2u|\0\0\x01[\xba\xb3]"
    rb"|\x06\x0e\x2b\x34|G.{187}G.{187}G|....G.{191}G.{191}G",
    PDF: rb".*%PDF-",
}
_HEAD = 1024  # bytes: a PDF's signature may lie anywhere in these
_UNSIGNED = {".tga": "TGA", ".svg": SVG}  # one has no signature, and the other's may lie behind long comments

# Most raw files are TIFF by their first bytes, and would give only their thumbnails.
_RAWS = "3fr arw cr2 cr3 crw dcr dng erf fff iiq kdc mef mos mrw nef nrw orf pef raf rw2 rwl sr2 srf srw x3f"
_STILLS = "apng avif avifs bmp gif heic heif hif j2c j2k jfif jp2 jpe jpeg jpf jpg jpx mpo pbm pgm png pnm ppm psd tga"
_OTHERS = "tif tiff webp pdf 3gp avi flv m2ts m4v mkv mov mp4 mpeg mpg mts mxf ogv ts vob webm wmv jxl svg"
RAW_SUFFIXES = frozenset(f".{suffix}" for suffix in _RAWS.split())
PICTURE_SUFFIXES = RAW_SUFFIXES | {f".{suffix}" for suffix in f"{_STILLS} {_OTHERS}".split()}
"""Files in a folder that a person takes for pictures: each is read, or listed with the reason why not."""


class File(Protocol):
    """What the decoders read: a `Path`, or anything that opens like one. `str` of it names its pictures."""

    @property
    def suffix(self) -> str: ...

    def open(self, mode: Literal["rb"], /) -> contextlib.AbstractContextManager[BinaryIO]:
        """The bytes from their start, seekable."""


@contextlib.contextmanager
def opened(file: File) -> Iterator[tuple[BinaryIO, str]]:
    """A file's bytes, and its format. Raises `InputError` if it cannot be opened, or is in no known format."""
    with contextlib.ExitStack() as stack:
        if isinstance(file, Path):
            with parsing(ValueError):  # for a name that no file can have
                if not stat.S_ISREG(file.stat().st_mode):  # opening a pipe would never return
                    raise InputError("It is not a regular file.")
        with parsing():
            stream = stack.enter_context(file.open("rb"))
            head = stream.read(_HEAD)
            stream.seek(0)
        yield stream, _format_of(head, file.suffix.lower())


def content_of(stream: BinaryIO, limit: int = -1) -> bytes:
    """The bytes of an open file from its start: all of them, or the first `limit`."""
    with parsing():
        stream.seek(0)
        return stream.read(limit)


def _format_of(head: bytes, suffix: str) -> str:
    if not head:
        raise InputError("The file is empty.")
    found = next((name for name, signature in _SIGNATURES.items() if re.match(signature, head, re.DOTALL)), None)
    if suffix in RAW_SUFFIXES and found in ("TIFF", None):
        return RAW
    if not (found := found or _UNSIGNED.get(suffix)):
        raise InputError("It is not a picture in a format that motifind reads.")
    return found
