"""A JPEG or PNG file cut down to what draws its picture: no tags, previews or trailing data. Nothing is re-encoded."""

import contextlib
import re
import struct
import zlib
from collections.abc import Iterator

from PIL import ExifTags, Image

from motifind.media.failures import DamagedError, parsing

SUFFIXES = {"JPEG": ".jpg", "PNG": ".png"}
"""Of the formats that can be stripped."""
JPEG_END = b"\xff\xd9"

_SEGMENT = re.compile(rb"\xff[^\x00\x01\xd0-\xd8\xff]")  # a marker, other than those that stand inside coded data
_SCAN, _JFIF, _EXIF, _PROFILE, _ADOBE = 0xDA, 0xE0, 0xE1, 0xE2, 0xEE
_TABLES = {0xC4, 0xCC, 0xDB, 0xDC, 0xDD}
_FRAMES = set(range(0xC0, 0xD0)) - {0xC4, 0xC8, 0xCC}
_PROGRESSIVE = {0xC2, 0xC6, 0xCA, 0xCE}
_NOTES = {*range(0xE0, 0xF0), 0xFE}

_PNG_DRAWING = {b"IHDR", b"PLTE", b"tRNS", b"IDAT", b"acTL", b"fcTL", b"fdAT"}
_PNG_COLOUR = {b"iCCP", b"sRGB", b"gAMA", b"cHRM", b"cICP", b"sBIT"}


def stripped(content: bytes, kind: str, *, profile: bool = True) -> bytes:
    """The file with only its pixels, their shape, its orientation and its colour `profile`."""
    return b"".join((_jpeg if kind == "JPEG" else _png)(content, profile))


def untagged(content: bytes, kind: str) -> bytes:
    """A JPEG, PNG or AVIF file without the metadata that may have kept a library from its pixels."""
    if kind == "AVIF":  # an item of an unknown type is passed over, and the orientation is stated elsewhere
        return re.sub(rb"(?s)(infe.{8,10})Exif", rb"\1none", content, count=1)
    return stripped(content, kind, profile=False)


def _jpeg(content: bytes, profile: bool) -> Iterator[bytes]:
    yield content[:2]
    for marker, body, coded in _segments(content):
        if marker == _EXIF and body.startswith(b"Exif\0\0"):
            body = _orientation_alone(body)
        elif marker == _JFIF and body.startswith(b"JFIF\0"):
            body = body[:12].ljust(14, b"\0")  # without its thumbnail
        elif marker == _ADOBE and body.startswith(b"Adobe") and len(body) >= 12:
            body = body[:12]  # says how the colours are coded
        elif marker in _NOTES and not (profile and marker == _PROFILE and body.startswith(b"ICC_PROFILE\0")):
            continue
        if body:
            yield struct.pack(">BBH", 0xFF, marker, len(body) + 2) + body + coded
    yield JPEG_END


def _segments(content: bytes) -> Iterator[tuple[int, bytes, bytes]]:
    """Each marker with its body and the coded data after it, up to the end of the first picture, marked or not."""
    at, scanned, uncoded = 2, False, 0
    while found := _SEGMENT.search(content, at):
        marker = found[0][1]
        if marker not in {_SCAN, *_TABLES, *_NOTES} and (scanned or marker not in _FRAMES):
            return
        at = found.end() + max(int.from_bytes(content[found.end() : found.end() + 2]), 2)
        body, coded = content[found.end() + 2 : at], b""
        if marker in _FRAMES and len(body) > 5:
            uncoded = -1 if marker in _PROGRESSIVE else body[5]  # components, each of which has one scan
        if marker == _SCAN and body:
            end = _SEGMENT.search(content, at)
            coded = content[at : end.start()] if end else content[at:].rstrip(b"\0")
            at, scanned, uncoded = at + len(coded), True, uncoded - body[0]
        yield marker, body, coded
        if scanned and not uncoded:
            return


def _png(content: bytes, profile: bool) -> Iterator[bytes]:
    yield content[:8]
    at = 8
    while (name := content[at + 4 : at + 8]) not in (b"", b"IEND"):
        chunk = content[at : at + int.from_bytes(content[at : at + 4]) + 12]
        at, body = at + len(chunk), chunk[8:-4]
        if name in _PNG_DRAWING:
            yield chunk
        elif name == b"eXIf" and (tags := _orientation_alone(body)):
            yield _chunk(name, tags.removeprefix(b"Exif\0\0"))
        elif ((name == b"pHYs" and len(body) == 9) or (profile and name in _PNG_COLOUR)) and chunk == _chunk(
            name, body
        ):
            yield chunk
    yield _chunk(b"IEND", b"")


def _chunk(name: bytes, body: bytes) -> bytes:
    return len(body).to_bytes(4) + name + body + zlib.crc32(name + body).to_bytes(4)


def _orientation_alone(block: bytes) -> bytes:
    """An EXIF block with only the orientation of another. Empty if that is upright, or cannot be read."""
    found, kept = Image.Exif(), Image.Exif()
    with contextlib.suppress(DamagedError), parsing():
        found.load(block)
        if (orientation := found.get(ExifTags.Base.Orientation)) in range(2, 9):
            kept[ExifTags.Base.Orientation] = orientation
            return kept.tobytes()
    return b""
