"""A Pillow image as motifind sees it: upright, with square pixels, 8-bit sRGB, at the size that was asked for."""

import contextlib
import logging
import math
import numbers
import threading
import warnings
from collections.abc import Callable, Iterator

import numpy as np
from PIL import ExifTags, Image

from motifind.arrays import Array
from motifind.errors import InputError
from motifind.execution.settings import SharedSetting
from motifind.media import depth, profiles
from motifind.media.failures import DamagedError, parsing
from motifind.media.limits import check_pixels
from motifind.media.pages import is_page
from motifind.media.sizes import MAX_PIXELS, SLACK, oversized, page_size, working_size

Size = tuple[int, int]
Sizing = Callable[[float, float], Size]
"""The size to decode at, given the full size."""
Shown = tuple[Size, Array]
"""A picture's full upright size, and its RGB pixels at about the size that a `Sizing` asked for."""

LARGE_PIXELS = 50_000_000  # a library holds a whole image, so those beyond this size are decoded one at a time
SQUARE, MOST_OBLONG = 1.01, 4.2  # ratios of a pixel's sides: the first is rounding, and past the second a tag is wrong

_T = Image.Transpose
_UPRIGHT = {
    2: _T.FLIP_LEFT_RIGHT,
    3: _T.ROTATE_180,
    4: _T.FLIP_TOP_BOTTOM,
    5: _T.TRANSPOSE,
    6: _T.ROTATE_270,
    7: _T.TRANSVERSE,
    8: _T.ROTATE_90,
}
SIDEWAYS = (5, 6, 7, 8)
"""The orientations that exchange width and height."""
_large = threading.RLock()


@SharedSetting
def library_settings() -> Iterator[None]:
    """Pillow enforces our pixel limit, and the libraries' remarks on odd metadata stay out of the caller's output.

    It checks where we cannot: before it allocates a WebP's canvas, and when a GIF's frame outgrows the header.
    """
    before, Image.MAX_IMAGE_PIXELS = Image.MAX_IMAGE_PIXELS, MAX_PIXELS // 2  # it refuses at twice its setting
    levels = {log: log.level for log in map(logging.getLogger, ("PIL", "tifffile"))}
    for log in levels:
        log.setLevel(logging.CRITICAL)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", module=r"(PIL|tifffile)\.")
        yield
    for log, level in levels.items():
        log.setLevel(level)
    Image.MAX_IMAGE_PIXELS = before


def room_for(width: int, height: int) -> contextlib.AbstractContextManager[object]:
    """Goes round the decoding of a picture. It refuses one that is too large, and lets large ones take turns."""
    check_pixels(width, height)
    if width < 1 or height < 1:
        raise InputError("It has no pixels.")
    return _large if width * height > LARGE_PIXELS else contextlib.nullcontext()


def upright(image: Image.Image, sizing: Sizing, *, draft: bool = False, full: Size | None = None) -> Shown:
    """An image as it is shown.

    `draft` lets a JPEG decode at a fraction of its size, which changes `image`. `full` is the size that `image` stands
    for before it is turned, where that is not its own.
    """
    full = full or image.size
    stretched = not 1 / SQUARE < full[0] * image.height / max(full[1] * image.width, 1) < SQUARE
    with room_for(*full):
        wanted = sizing(*full)
        with parsing():
            if draft:
                image.draft(None, (max(int(wanted[0] / SLACK), 1), max(int(wanted[1] / SLACK), 1)))
            image.load()  # a TIFF turns itself upright here, and then drops its orientation tag
        orientation, profile = orientation_of(image), image.info.get("icc_profile")
        image = _eight_bit(image)
        own = full if stretched else image.size

        def fitted(size: Size) -> Array:
            size = size if oversized(own, size) else own
            reduced = image if size == image.size else image.resize(size, Image.Resampling.BILINEAR, reducing_gap=2)
            return _flattened(profiles.in_srgb(turned(reduced, orientation), profile))

        pixels = fitted(wanted)
        if sizing is working_size and oversized(own, wanted) and is_page(pixels):
            pixels = fitted(page_size(*full))
    return (full[::-1] if orientation in SIDEWAYS else full), pixels


def orientation_of(image: Image.Image) -> int:
    """EXIF's number for the way that an image lies. Tags that make no sense leave it as it is stored."""
    with contextlib.suppress(DamagedError), parsing():
        orientation = image.getexif().get(ExifTags.Base.Orientation)
        return orientation if isinstance(orientation, int) and orientation in _UPRIGHT else 1
    return 1


def turned(image: Image.Image, orientation: int) -> Image.Image:
    """Upright, from the way that it lies."""
    return image.transpose(_UPRIGHT[orientation]) if orientation in _UPRIGHT else image


def with_square_pixels(size: Size, resolution: tuple[object, object]) -> Size:
    """The size of a scan whose resolutions across and down may differ, as a fax's do. The coarser side is stretched."""
    across, down = (float(dots) if isinstance(dots, numbers.Real) else math.nan for dots in resolution)
    if not (across > 0 and down > 0 and SQUARE < max(across / down, down / across) < MOST_OBLONG):
        return size
    return round(size[0] * max(down / across, 1)), round(size[1] * max(across / down, 1))


def _eight_bit(image: Image.Image) -> Image.Image:
    if image.mode.startswith(("I", "F")):
        return Image.fromarray(depth.levels(np.asarray(image)))
    with parsing():
        mode = "RGBA" if image.has_transparency_data else {"1": "L", "L": "L", "CMYK": "CMYK"}.get(image.mode, "RGB")
        return image if image.mode == mode else image.convert(mode)


def _flattened(image: Image.Image) -> Array:
    """RGB pixels. Transparency shows white, or black behind artwork so light that white would hide it."""
    if image.mode == "RGBA":
        grey, alpha = np.moveaxis(np.asarray(image.convert("LA")), 2, 0)
        light = np.multiply(grey, alpha, dtype=np.uint16).sum() > 215 * alpha.sum()
        image = Image.alpha_composite(Image.new("RGBA", image.size, "black" if light else "white"), image)
    return np.asarray(image if image.mode == "RGB" else image.convert("RGB"))
