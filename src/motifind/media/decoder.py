"""The one decoder: any source to upright pictures, each with its pixels at the working size."""

import contextlib
import stat
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from PIL import Image, UnidentifiedImageError

from motifind.arrays import Array
from motifind.errors import InputError
from motifind.media import images
from motifind.media.sizes import working_size
from motifind.media.sources import InMemory, Source
from motifind.results import Picture


def read(source: Source, sizing: images.Sizing = working_size) -> Iterator[tuple[Picture, Array]]:
    """Every picture of a source with its RGB pixels. Raises `InputError`, with the reason, if it is unreadable."""
    with _explained(), images.pillow_settings:
        if isinstance(source, InMemory):
            image = images.from_array(source.content) if isinstance(source.content, np.ndarray) else source.content
            size, pixels = images.upright(image, sizing, draft=False)
            yield Picture(None, *size, source=source.place), pixels
            return
        _check_file(source)
        with Image.open(source, formats=images.FORMATS) as image:
            size, pixels = images.upright(image, sizing, draft=True)
            yield Picture(str(source), *size), pixels


def pixels_of(picture: Picture, source: Source, sizing: images.Sizing = working_size) -> Array:
    """Decode again one picture that `read` gave."""
    return next(pixels for found, pixels in read(source, sizing))


def _check_file(path: Path) -> None:
    status = path.stat()
    if not stat.S_ISREG(status.st_mode):
        raise InputError("It is not a regular file.")
    if not status.st_size:
        raise InputError("The file is empty.")


@contextlib.contextmanager
def _explained() -> Iterator[None]:
    """Decoders raise nearly every kind of exception on damaged files; each becomes a reason."""
    try:
        yield
    except InputError:
        raise
    except FileNotFoundError:
        raise InputError("No such file, or a link to one that is gone.") from None
    except UnidentifiedImageError:
        raise InputError("It is not a picture in a format that motifind reads.") from None
    except MemoryError:
        raise InputError("There is not enough memory to decode it.") from None
    except Exception as error:
        cause = getattr(error, "strerror", None) or str(error) or type(error).__name__
        raise InputError(f"It cannot be read: {cause.rstrip('.')}.") from error


def read_at(source: Source, page: int | None = None, time: float | None = None) -> tuple[Picture, Array]:
    """The picture that a query names."""
    return next(read(source))
