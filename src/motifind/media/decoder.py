"""The one decoder: any source to upright pictures, each with its pixels at the working size.

Every function raises `InputError`, with the reason, for a source that it cannot read. Any other exception is a fault
in motifind. A library other than Pillow is imported when a file that needs it is met.
"""

import importlib
from collections.abc import Iterator
from types import ModuleType
from typing import BinaryIO

import numpy as np

from motifind.arrays import Array
from motifind.errors import InputError
from motifind.media import depth, images, limits, stills, stripping
from motifind.media.addressed import Composed
from motifind.media.failures import decoding
from motifind.media.formats import JPEG_XL, PDF, RAW, SVG, VIDEO, File, content_of, opened
from motifind.media.sizes import working_size
from motifind.media.sources import InMemory
from motifind.results import Picture

_PAGED = {PDF: "pdf", "TIFF": "tiff"}  # formats whose modules have `read` and `read_page`
_SINGLE = {RAW: "raw", SVG: "svg", JPEG_XL: "jpeg_xl", "PSD": "psd"}  # and those whose `read` gives one picture


def read(source: File | InMemory, sizing: images.Sizing = working_size) -> Iterator[tuple[Picture, Array]]:
    """Every picture of a source with its RGB pixels, one at a time: an image, pages, or keyframes."""
    if isinstance(source, InMemory):
        yield _in_memory(source, sizing)
        return
    if isinstance(source, Composed):
        yield source.shown(sizing, _first)
        return
    with decoding(name := str(source)), opened(source) as (stream, kind):
        if kind in _SINGLE:
            yield _single(stream, name, kind, sizing)
        elif kind in _PAGED or kind == VIDEO:
            yield from _module(_PAGED.get(kind, "video")).read(stream, name, sizing)
        else:
            yield from stills.read(stream, name, kind, sizing)


def read_at(
    source: File | InMemory, page: int | None = None, time: float | None = None, sizing: images.Sizing = working_size
) -> tuple[Picture, Array]:
    """One page, or the frame on screen at a time in seconds. By default, the first picture that `read` gives."""
    return _first(source, sizing) if page is None and time is None else _at(source, page, time, sizing)


def pixels_of(picture: Picture, source: File | InMemory, sizing: images.Sizing = working_size) -> Array:
    """Decode again one picture that `read` or `read_at` gave."""
    return _at(source, picture.page, picture.time, sizing, keyframe=picture.shot is not None)[1]


def seconds(source: File) -> float:
    """How long a video or an animation lasts."""
    with decoding(name := str(source)), opened(source) as (stream, kind):
        _check_place(kind, None, 0)
        return float(_module("video").seconds(stream, name) if kind == VIDEO else stills.seconds(stream, name, kind))


def plain_copy(picture: Picture, source: File | InMemory) -> tuple[str, bytes] | None:
    """The suffix and the bytes, less all tags, of a file that other programs can take as it is; otherwise None."""
    if isinstance(source, InMemory | Composed):
        return None
    with decoding(source), opened(source) as (stream, kind), images.library_settings:
        if not stills.is_plain(stream, kind, (picture.width, picture.height)):
            return None
        return stripping.SUFFIXES[kind], stripping.stripped(content_of(stream), kind)


def _first(source: File | InMemory, sizing: images.Sizing) -> tuple[Picture, Array]:
    return next(read(source, sizing))


def _at(
    source: File | InMemory, page: int | None, time: float | None, sizing: images.Sizing, keyframe: bool = False
) -> tuple[Picture, Array]:
    if isinstance(source, InMemory | Composed):
        _check_place("", page, time)
        return _first(source, sizing)
    with decoding(name := str(source)), opened(source) as (stream, kind):
        _check_place(kind, page, time)
        found: tuple[Picture, Array]
        if kind == VIDEO:
            found = _module("video").read_frame(stream, name, time or 0, sizing, keyframe=keyframe)
        elif kind in _PAGED:
            found = _module(_PAGED[kind]).read_page(stream, name, 1 if page is None else page, sizing)
        elif time is not None:
            found = stills.read_frame(stream, name, kind, time, sizing)
        else:
            found = _single(stream, name, kind, sizing)
        return found


def _check_place(kind: str, page: int | None, time: float | None) -> None:
    if page is not None and (kind == VIDEO or time is not None):
        raise InputError("A video has no pages, and a document no times; give the one that applies.")
    if time is not None and kind not in (VIDEO, *stills.MOVING):
        raise InputError(stills.NO_TIMES)
    if page is not None and kind not in _PAGED:
        limits.check_page(page, 1)


def _single(stream: BinaryIO, name: str, kind: str, sizing: images.Sizing) -> tuple[Picture, Array]:
    if kind in _SINGLE:
        size, pixels = _module(_SINGLE[kind]).read(stream, sizing)
    else:
        size, pixels = stills.read_still(stream, kind, sizing)
    return Picture(name, *size), pixels


def _module(name: str) -> ModuleType:
    return importlib.import_module(f"motifind.media.{name}")


def _in_memory(source: InMemory, sizing: images.Sizing) -> tuple[Picture, Array]:
    with decoding(f"input {source.place}"), images.library_settings:
        image = depth.from_array(source.content) if isinstance(source.content, np.ndarray) else source.content
        size, pixels = images.upright(image, sizing)
    return Picture(None, *size, source=source.place), pixels
