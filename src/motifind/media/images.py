"""Still images through Pillow: upright, 8-bit RGB, at the size that was asked for."""

import contextlib
import threading
import warnings
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, TypeGuard

import cv2
import numpy as np
from PIL import ExifTags, Image

from motifind.arrays import Array
from motifind.errors import InputError
from motifind.execution.settings import SharedSetting
from motifind.media.limits import check_pixels
from motifind.media.pages import is_page
from motifind.media.sizes import MAX_PIXELS, SLACK, oversized, page_size, working_size

if TYPE_CHECKING:
    from PIL.TiffImagePlugin import TiffImageFile

Sizing = Callable[[float, float], tuple[int, int]]
"""The size to decode at, given the full size."""

LARGE_PIXELS = 50_000_000  # Pillow holds a whole image, so those beyond this size are decoded one at a time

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
_large = threading.Lock()


@SharedSetting
def pillow_settings() -> Iterator[None]:
    """Pillow enforces our pixel limit, and its remarks on odd metadata stay out of the caller's warnings.

    It checks where we cannot: before it allocates a WebP's canvas, and when a GIF's frame outgrows the header.
    """
    before, Image.MAX_IMAGE_PIXELS = Image.MAX_IMAGE_PIXELS, MAX_PIXELS // 2  # it refuses at twice its setting
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", module=r"PIL\.")
        yield
    Image.MAX_IMAGE_PIXELS = before


def upright(image: Image.Image, sizing: Sizing, *, draft: bool) -> tuple[tuple[int, int], Array]:
    """The full upright size, and RGB pixels at about the size that `sizing` asks for.

    `draft` lets a JPEG decode at a fraction of its size, which changes `image`.
    """
    check_pixels(*image.size)
    if not image.width or not image.height:
        raise InputError("It has no pixels.")
    with _large if image.width * image.height > LARGE_PIXELS else contextlib.nullcontext():
        full = image.size
        wanted = sizing(*full)
        if draft:
            image.draft(None, (max(int(wanted[0] / SLACK), 1), max(int(wanted[1] / SLACK), 1)))
        image.load()  # a TIFF turns itself upright here, and then drops its orientation tag
        turn = _UPRIGHT.get(image.getexif().get(ExifTags.Base.Orientation, 1))
        image = _eight_bit(image)
        pixels = _fitted(image, wanted, turn)
        if sizing is working_size and oversized(image.size, wanted) and is_page(pixels):
            pixels = _fitted(image, page_size(*full), turn)
    sideways = turn in (_T.TRANSPOSE, _T.TRANSVERSE, _T.ROTATE_90, _T.ROTATE_270)
    return (full[::-1] if sideways else full), pixels


def _fitted(image: Image.Image, wanted: tuple[int, int], turn: Image.Transpose | None) -> Array:
    if oversized(image.size, wanted):
        image = image.resize(wanted, Image.Resampling.BILINEAR, reducing_gap=2)
    return _flattened(image if turn is None else image.transpose(turn))


def from_array(array: Array) -> Image.Image:
    """A grey, RGB or RGBA array of any real type as an image."""
    if array.ndim == 3 and array.shape[2] == 1:
        array = array[..., 0]
    if array.dtype.kind not in "buif" or not (array.ndim == 2 or (array.ndim == 3 and array.shape[2] in (3, 4))):
        raise InputError(f"A {array.dtype} array of shape {array.shape} is not a grey, RGB or RGBA picture.")
    if not array.size:
        raise InputError("It has no pixels.")
    return Image.fromarray(array if array.dtype == np.uint8 else _levels(array))


def _levels(values: Array) -> Array:
    """Bytes from deeper samples. The range is the narrowest usual one that holds them: 0 to 1, or whole bits."""
    if values.dtype != np.uint16:  # the usual type of large scans, which is spared a copy of twice its size
        values = np.nan_to_num(values.astype(np.float32), copy=False, posinf=0, neginf=0)
    low, high = min(float(values.min()), 0), float(values.max())
    white = high if low else 1 if high <= 1 else max(2 ** np.ceil(np.log2(high + 1)) - 1, 255)
    gain = 255 / max(white - low, 1e-30)
    return cv2.convertScaleAbs(values, alpha=gain, beta=-low * gain)


def _eight_bit(image: Image.Image) -> Image.Image:
    if image.mode.startswith(("I", "F")):
        levels = _levels(np.asarray(image))
        white_is_zero = image.format == "TIFF" and image.getexif().get(ExifTags.Base.PhotometricInterpretation) == 0
        return Image.fromarray(255 - levels if white_is_zero else levels)
    if _lost_low_bits(image):
        content, frame = np.fromfile(image.filename, np.uint8), image.tell()
        deep = cv2.imdecodemulti(content, cv2.IMREAD_UNCHANGED, range=(frame, frame + 1))[1][0]
        return Image.fromarray(_levels(deep)[..., 2::-1])
    mode = "RGBA" if image.has_transparency_data else "L" if image.mode in ("1", "L") else "RGB"
    return image if image.mode == mode else image.convert(mode)


def _lost_low_bits(image: Image.Image) -> TypeGuard["TiffImageFile"]:
    """Pillow keeps the high byte of 16-bit colour, which is nearly black if a camera filled only 10 to 14 bits."""
    if image.format != "TIFF" or image.mode != "RGB" or not getattr(image, "filename", None):
        return False
    tags = image.getexif()
    interleaved = tags.get(ExifTags.Base.PlanarConfiguration, 1) == 1  # OpenCV misreads separate planes
    return interleaved and tags.get(ExifTags.Base.BitsPerSample) == (16, 16, 16) and np.max(image.getextrema()) < 64


def _flattened(image: Image.Image) -> Array:
    """RGB pixels. Transparency shows white, or black behind artwork so light that white would hide it."""
    if image.mode == "RGBA":
        grey, alpha = np.moveaxis(np.asarray(image.convert("LA")), 2, 0)
        light = np.multiply(grey, alpha, dtype=np.uint16).sum() > 215 * alpha.sum()
        image = Image.alpha_composite(Image.new("RGBA", image.size, "black" if light else "white"), image)
    return np.asarray(image if image.mode == "RGB" else image.convert("RGB"))
