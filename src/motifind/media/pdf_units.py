"""A PDF page's `UserUnit`: how many points each of its units is. PDFium ignores it, so qpdf reads it."""

import numbers
import os
from decimal import Decimal
from typing import Any, BinaryIO

MAX_UNIT = 75_000  # as in Acrobat
REMEMBERED = 64  # documents, since each page is read by itself

_SIGNS = (b"/UserUnit", b"/ObjStm")  # the key, and the compressed streams in which it can hide
_BLOCK = 1 << 20
_known: dict[tuple[str, int, bytes], dict[int, float]] = {}


def unit_of(stream: BinaryIO, name: str, page: int) -> float:
    """Of a page, from 1. The caller keeps other threads out."""
    size = stream.seek(0, os.SEEK_END)
    stream.seek(max(size - 4096, 0))
    if (key := (name, size, stream.read())) not in _known:  # a PDF ends with its identifier and its table of objects
        if len(_known) >= REMEMBERED:
            _known.clear()
        _known[key] = _units(stream) if _may_have_units(stream) else {}
    return _known[key].get(page, 1)


def _may_have_units(stream: BinaryIO) -> bool:
    stream.seek(0)
    seen = b""
    while block := stream.read(_BLOCK):
        seen = seen[-16:] + block
        if any(sign in seen for sign in _SIGNS):
            return True
    return False


def _units(stream: BinaryIO) -> dict[int, float]:
    import pikepdf

    stream.seek(0)
    try:
        with pikepdf.open(stream, inherit_page_attributes=False) as document:
            stated: list[Any] = [page.obj.get("/UserUnit") for page in document.pages]
    except (pikepdf.PdfError, pikepdf.PasswordError, RuntimeError, ValueError):
        return {}  # PDFium mends more damage than qpdf, and has opened it
    usable = ((page, unit) for page, unit in enumerate(stated, 1) if isinstance(unit, numbers.Real | Decimal))
    return {page: float(unit) for page, unit in usable if 0.01 <= float(unit) <= MAX_UNIT}
