"""Files that Pillow opens: one picture each, or the keyframes of an animation. Of a burst, the main picture."""

import contextlib
import io
from collections.abc import Iterator
from typing import BinaryIO

import cv2
import numpy as np
from PIL import ExifTags, Image, UnidentifiedImageError

from motifind.arrays import Array
from motifind.errors import InputError
from motifind.media import depth, images, stripping
from motifind.media.failures import DamagedError, parsing
from motifind.media.formats import content_of
from motifind.results import Picture

NO_TIMES = "It is not a video, so it has no times."
MOVING = {"GIF", "PNG", "WEBP", "AVIF"}
"""The formats that can be animations. In others, further frames are pages, layers or views."""
DARK = 64  # Pillow keeps the high byte of 16-bit colour, which stays below this if a camera filled only 10 to 14 bits
LAST_ROWS = 16  # a JPEG that lacks its end marker may also lack some of its last row of blocks

_PADDING = bytes(range(37, 229, 3))  # any bytes that hold no marker


def read(stream: BinaryIO, name: str, kind: str, sizing: images.Sizing) -> Iterator[tuple[Picture, Array]]:
    """Every picture of a file of the format `kind`."""
    with _opened(stream, kind) as image:
        if _is_animation(image):
            from motifind.media import animations

            yield from animations.read(name, image, sizing)
            return
        size, pixels = _still(image, stream, kind, sizing)
    del image  # and with it a large scan's full-size pixels
    yield Picture(name, *size), pixels


def read_still(stream: BinaryIO, kind: str, sizing: images.Sizing) -> images.Shown:
    """The one picture of a file, or the first frame of an animation."""
    with _opened(stream, kind) as image:
        return _still(image, stream, kind, sizing)


def read_frame(stream: BinaryIO, name: str, kind: str, time: float, sizing: images.Sizing) -> tuple[Picture, Array]:
    """The frame of an animation that is on screen at `time`."""
    from motifind.media import animations

    with _opened(stream, kind) as image:
        if not _is_animation(image):
            raise InputError(NO_TIMES)
        return animations.read_frame(name, image, time, sizing)


def seconds(stream: BinaryIO, name: str, kind: str) -> float:
    """How long an animation lasts."""
    from motifind.media import animations

    with _opened(stream, kind) as image:
        if not _is_animation(image):
            raise InputError(NO_TIMES)
        return animations.seconds(name, image)


def is_plain(stream: BinaryIO, kind: str, size: tuple[float, float]) -> bool:
    """Whether it is a JPEG or PNG file that every program shows as motifind does, at `size`."""
    if kind not in stripping.SUFFIXES or (kind == "PNG" and _may_be_deep(stream, kind)):
        return False
    with _opened(stream, kind) as image:
        plain = image.size == size and image.mode in ("L", "RGB") and not image.has_transparency_data
        return plain and not _is_animation(image) and images.orientation_of(image) == 1


def open_as(stream: BinaryIO, kind: str) -> Image.Image:
    """Pillow's image, with only its header read. Closing it would close `stream`."""
    with parsing():
        try:
            return _heif(stream) if kind == "HEIF" else Image.open(stream, formats=[kind])
        except (UnidentifiedImageError, SyntaxError):
            raise DamagedError(f"This {kind} file is damaged, or of a kind that cannot be read.") from None


@contextlib.contextmanager
def _opened(stream: BinaryIO, kind: str) -> Iterator[Image.Image]:
    with images.library_settings:
        try:
            image = open_as(stream, kind)
        except DamagedError:
            if kind not in (*stripping.SUFFIXES, "AVIF"):
                raise
            image = open_as(io.BytesIO(stripping.untagged(content_of(stream), kind)), kind)
        yield image


def _heif(stream: BinaryIO) -> Image.Image:
    """Opened directly, since registering the plugin would change what the caller's own Pillow does."""
    from pillow_heif.as_plugin import HeifImageFile

    stream.seek(0)
    return HeifImageFile(stream)  # type: ignore[no-untyped-call]


def _is_animation(image: Image.Image) -> bool:
    with parsing():
        return image.format in MOVING and getattr(image, "is_animated", False)


def _still(image: Image.Image, stream: BinaryIO, kind: str, sizing: images.Sizing) -> images.Shown:
    # A JPEG's or a BMP's density is too often wrong, and no viewer heeds it.
    full = images.with_square_pixels(image.size, image.info.get("dpi", (1, 1)) if kind == "PNG" else (1, 1))
    try:
        size, pixels = images.upright(image, sizing, draft=True, full=full)
    except DamagedError as error:
        if kind not in stripping.SUFFIXES:
            raise
        return _mended(stripping.untagged(content_of(stream), kind), kind, sizing, full, error)
    if image.mode in ("RGB", "RGBA") and _may_be_deep(stream, kind) and depth.bulk(_colour(image, pixels))[1] < DARK:
        with images.room_for(*full):
            if deep := _with_low_bits(image, content_of(stream)):
                return images.upright(deep, sizing, full=full)
    return size, pixels


def _mended(content: bytes, kind: str, sizing: images.Sizing, full: images.Size, error: DamagedError) -> images.Shown:
    """The picture of a file that was stripped and given its end. Raises `error` if the pixels are at fault too."""

    def shown(content: bytes) -> images.Shown:
        return images.upright(open_as(io.BytesIO(content), kind), sizing, draft=True, full=full)

    size, pixels = shown(content)
    if kind == "JPEG":
        # libjpeg paints what is missing grey, and Pillow does not tell. Whole pixels are those that no padding changes.
        padded = shown(content.removesuffix(stripping.JPEG_END) + _PADDING + stripping.JPEG_END)[1]
        if padded.shape != pixels.shape or _reach(padded != pixels) > LAST_ROWS:
            raise error
    return size, pixels


def _reach(changed: Array) -> int:
    """How far changes reach into a picture from the edge that they lie along, whichever way it was turned."""
    x, y, width, height = cv2.boundingRect(np.asarray(changed.any(2), np.uint8))
    return min(x + width, y + height, changed.shape[1] - x, changed.shape[0] - y)


def _may_be_deep(stream: BinaryIO, kind: str) -> bool:
    return content_of(stream, 25)[24:] == b"\x10" if kind == "PNG" else kind in ("PPM", "JPEG2000")


def _colour(image: Image.Image, pixels: Array) -> Array:
    """Pixels without the background that shows through transparency."""
    return pixels if image.mode == "RGB" else np.asarray(image.resize((256, 256), Image.Resampling.NEAREST))[..., :3]


def _with_low_bits(image: Image.Image, content: bytes) -> Image.Image | None:
    """The image again, through OpenCV, if it has 16 bits of colour."""
    with parsing(cv2.error):
        samples = cv2.imdecode(np.frombuffer(content, np.uint8), cv2.IMREAD_UNCHANGED)
    if samples is None or samples.dtype != np.uint16 or samples.ndim != 3:
        return None
    deep = depth.image_of(cv2.cvtColor(samples, cv2.COLOR_BGR2RGB if samples.shape[2] == 3 else cv2.COLOR_BGRA2RGBA))
    deep.info["icc_profile"] = image.info.get("icc_profile")
    deep.getexif()[ExifTags.Base.Orientation] = images.orientation_of(image)
    return deep
