"""Telling a damaged file from a fault in motifind. Only what a library raises while it parses is the file's."""

import contextlib
import traceback
from collections.abc import Iterator

from PIL import Image

from motifind.errors import InputError, MotifindError
from motifind.media.sizes import MAX_PIXELS

# Parsers in Python, which raise nearly every kind of exception on damaged files. Compiled ones have their own kinds.
_PARSERS = ("PIL.", "pillow_heif.", "tifffile.")


class DamagedError(InputError):
    """A library could not parse a file. Another library may."""


@contextlib.contextmanager
def parsing(*kinds: type[Exception]) -> Iterator[None]:
    """Goes round a library's calls on a file's bytes. `kinds` are the exceptions by which it reports damage."""
    try:
        yield
    except (MotifindError, MemoryError, ImportError, Warning):
        raise
    except FileNotFoundError:
        raise InputError("No such file, or a link to one that is gone.") from None
    except Image.DecompressionBombError:
        raise InputError(f"It has more than the limit of {MAX_PIXELS:,} pixels.") from None
    except Exception as error:
        modules = (frame.f_globals.get("__name__", "") for frame, _ in traceback.walk_tb(error.__traceback__))
        if not isinstance(error, (OSError, *kinds)) and not any(name.startswith(_PARSERS) for name in modules):
            raise
        cause = getattr(error, "strerror", None) or str(error) or type(error).__name__
        raise DamagedError(f"It cannot be read: {cause.strip().rstrip('.')}.") from error


@contextlib.contextmanager
def decoding(name: object) -> Iterator[None]:
    """Goes round all the work on the file of that name. An unexpected exception passes, and says whose fault it is."""
    try:
        yield
    except MotifindError:
        raise
    except MemoryError:
        raise InputError("There is not enough memory to decode it.") from None
    except Exception as error:
        error.add_note(f"This is a fault in motifind or in its installation. It arose while reading {name}.")
        raise
