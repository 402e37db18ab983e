"""What kind of file something is. Its first bytes decide, since names are often wrong."""

import re
import stat
from pathlib import Path

from motifind.errors import InputError

VIDEO = "video"
PDF = "PDF"

# Stills go by Pillow's names. The first match wins: AVIF is a kind of HEIF, and both look like MP4.
_SIGNATURES = {
    "JPEG": rb"\xff\xd8\xff",
    "PNG": rb"\x89PNG",
    "TIFF": rb"II[*+]\0|MM\0[*+]",
    "WEBP": rb"RIFF....WEBP",
    "GIF": rb"GIF8[79]a",
    "BMP": rb"BM",
    "JPEG2000": rb"\xff\x4f\xff\x51|\0\0\0\x0cjP  ",
    "JPEG XL": rb"\xff\x0a|\0\0\0\x0cJXL ",
    "PPM": rb"P[1-6f]\s",
    "PSD": rb"8BPS",
    "AVIF": rb"....ftyp(m[is]f1(....){1,8})?avi[fs]",
    "HEIF": rb"....ftyp(hei[cxms]|hev[cxms]|m[is]f1)",
    VIDEO: rb"....(ftyp|moov|mdat|wide|free|skip)|\x1aE\xdf\xa3|RIFF....AVI |FLV\x01|OggS|0&\xb2u|\0\0\x01[\xba\xb3]"
    rb"|\x06\x0e\x2b\x34|G.{187}G.{187}G|....G.{191}G.{191}G",
    PDF: rb".*%PDF-",
}
_HEAD = 1024  # bytes: a PDF's signature may lie anywhere in these

# Raw files look like TIFF or MP4, and would give only their thumbnails.
_RAW_SUFFIXES = frozenset(f".{suffix}" for suffix in "arw cr2 cr3 dng nef orf raf rw2".split())  # noqa: SIM905
_STILLS = "apng avif avifs bmp gif heic heif hif j2c j2k jfif jp2 jpe jpeg jpf jpg jpx mpo pbm pgm png pnm ppm psd tga"
_OTHERS = "tif tiff webp pdf 3gp avi flv m2ts m4v mkv mov mp4 mpeg mpg mts mxf ogv ts vob webm wmv jxl svg"
PICTURE_SUFFIXES = _RAW_SUFFIXES | {f".{suffix}" for suffix in f"{_STILLS} {_OTHERS}".split()}
"""Files in a folder that a person takes for pictures: each is read, or listed with the reason why not."""


def format_of(path: Path) -> str:
    """`VIDEO`, `PDF` or the name of a still format. Raises `InputError` for any other file."""
    status, suffix = path.stat(), path.suffix.lower()
    if not stat.S_ISREG(status.st_mode):
        raise InputError("It is not a regular file.")
    if not status.st_size:
        raise InputError("The file is empty.")
    with path.open("rb") as file:
        head = file.read(_HEAD)
    found = next((name for name, signature in _SIGNATURES.items() if re.match(signature, head, re.DOTALL)), None)
    if suffix in _RAW_SUFFIXES and found != "JPEG":
        raise _unsupported("a camera raw")
    if found == "JPEG XL":
        raise _unsupported("a JPEG XL")
    if found:
        return found
    if suffix == ".tga":  # has no signature
        return "TGA"
    if suffix == ".svg":
        raise _unsupported("an SVG")
    raise InputError("It is not a picture in a format that motifind reads.")


def _unsupported(kind: str) -> InputError:
    return InputError(f"It is {kind} file, which motifind does not read; convert it to JPEG or PNG.")
