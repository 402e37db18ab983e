"""The one decoder: any source to upright pictures, each with its pixels at the working size.

Every function raises `InputError`, with the reason, for a source that it cannot read. The libraries for PDF and
video are imported when such a file is met.
"""

import contextlib
from collections.abc import Iterator

import numpy as np
from PIL import Image

from motifind.arrays import Array
from motifind.errors import InputError, MotifindError
from motifind.media import images, limits, stills
from motifind.media.formats import PDF, VIDEO, format_of
from motifind.media.sizes import MAX_PIXELS, working_size
from motifind.media.sources import InMemory, Source
from motifind.results import Picture


def read(source: Source, sizing: images.Sizing = working_size) -> Iterator[tuple[Picture, Array]]:
    """Every picture of a source with its RGB pixels, one at a time: an image, pages, or keyframes."""
    with explained():
        if isinstance(source, InMemory):
            yield _in_memory(source, sizing)
        elif (kind := format_of(source)) == VIDEO:
            from motifind.media import video

            yield from video.read(source, sizing)
        elif kind == PDF:
            from motifind.media import pdf

            yield from pdf.read(source, sizing)
        else:
            yield from stills.read(source, kind, sizing)


def read_at(
    source: Source, page: int | None = None, time: float | None = None, sizing: images.Sizing = working_size
) -> tuple[Picture, Array]:
    """One page, or the frame on screen at a time in seconds. By default, the first picture that `read` gives."""
    return next(read(source, sizing)) if page is None and time is None else _at(source, page, time, sizing)


def pixels_of(picture: Picture, source: Source, sizing: images.Sizing = working_size) -> Array:
    """Decode again one picture that `read` or `read_at` gave."""
    return _at(source, picture.page, picture.time, sizing, keyframe=picture.shot is not None)[1]


def _at(
    source: Source, page: int | None, time: float | None, sizing: images.Sizing, keyframe: bool = False
) -> tuple[Picture, Array]:
    with explained():
        kind = "" if isinstance(source, InMemory) else format_of(source)
        if page is not None and (kind == VIDEO or time is not None):
            raise InputError("A video has no pages, and a document no times; give the one that applies.")
        if time is not None and kind in ("", PDF):
            raise InputError(stills.NO_TIMES)
        page = 1 if page is None else page
        if isinstance(source, InMemory):
            limits.check_page(page, 1)
            return _in_memory(source, sizing)
        if kind == VIDEO:
            from motifind.media import video

            return video.read_frame(source, time or 0, sizing, keyframe=keyframe)
        if kind == PDF:
            from motifind.media import pdf

            return pdf.read_page(source, page, sizing)
        if time is not None:
            return stills.read_frame(source, kind, time, sizing)
        return stills.read_page(source, kind, page, sizing)


def _in_memory(source: InMemory, sizing: images.Sizing) -> tuple[Picture, Array]:
    with images.pillow_settings:
        image = images.from_array(source.content) if isinstance(source.content, np.ndarray) else source.content
        size, pixels = images.upright(image, sizing, draft=False)
    return Picture(None, *size, source=source.place), pixels


@contextlib.contextmanager
def explained() -> Iterator[None]:
    """Decoders raise nearly every kind of exception on damaged files; each becomes a reason."""
    try:
        yield
    except MotifindError:
        raise
    except FileNotFoundError:
        raise InputError("No such file, or a link to one that is gone.") from None
    except Image.DecompressionBombError:
        raise InputError(f"It has more than the limit of {MAX_PIXELS:,} pixels.") from None
    except MemoryError:
        raise InputError("There is not enough memory to decode it.") from None
    except Exception as error:
        cause = getattr(error, "strerror", None) or str(error) or type(error).__name__
        raise InputError(f"It cannot be read: {cause.strip().rstrip('.')}.") from error
