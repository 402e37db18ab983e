"""Image files: one picture each, the pages of a TIFF, or the keyframes of an animation. Of a burst, the main one."""

import contextlib
import itertools
from collections.abc import Iterator
from pathlib import Path

from PIL import ExifTags, Image, UnidentifiedImageError

from motifind.arrays import Array
from motifind.errors import InputError
from motifind.media import images, limits
from motifind.media.formats import format_of
from motifind.results import Picture

NO_TIMES = "It is not a video, so it has no times."

_NOT_A_PAGE = 0b101  # of a TIFF's NewSubfileType: a reduced copy, or a transparency mask
_MOVING = {"GIF", "PNG", "WEBP", "AVIF"}  # in other formats, further frames are pages, layers or views
_COPYABLE = {"JPEG": ".jpg", "PNG": ".png"}


def read(path: Path, kind: str, sizing: images.Sizing) -> Iterator[tuple[Picture, Array]]:
    """Every picture of a file of the format `kind`."""
    with _opened(path, kind) as image:
        if _is_animation(image):
            from motifind.media import animations

            yield from animations.read(path, image, sizing)
            return
        frames = _page_frames(image)
        for page in range(1, len(frames)):
            yield _page(path, image, frames, page, sizing)
        last = _page(path, image, frames, len(frames), sizing)
    yield last  # by now a large scan's full-size pixels are freed


def read_page(path: Path, kind: str, page: int, sizing: images.Sizing) -> tuple[Picture, Array]:
    """One page, without decoding the others."""
    with _opened(path, kind) as image:
        frames = _page_frames(image, enough=page + 1 if page > 0 else None)
        limits.check_page(page, len(frames))
        return _page(path, image, frames, page, sizing)


def read_frame(path: Path, kind: str, time: float, sizing: images.Sizing) -> tuple[Picture, Array]:
    """The frame of an animation that is on screen at `time`."""
    from motifind.media import animations

    with _opened(path, kind) as image:
        if not _is_animation(image):
            raise InputError(NO_TIMES)
        return animations.read_frame(path, image, time, sizing)


def plain_suffix(path: Path, size: tuple[float, float]) -> str | None:
    """The right suffix for a JPEG or PNG file that every program shows as motifind does, at `size`; otherwise None."""
    if (kind := format_of(path)) not in _COPYABLE:
        return None
    with _opened(path, kind) as image:
        plain = image.size == size and image.mode in ("L", "RGB") and not image.has_transparency_data
        upright = image.getexif().get(ExifTags.Base.Orientation, 1) == 1
        return _COPYABLE[kind] if plain and upright and not _is_animation(image) else None


def _is_animation(image: Image.Image) -> bool:
    return image.format in _MOVING and getattr(image, "is_animated", False)


@contextlib.contextmanager
def _opened(path: Path, kind: str) -> Iterator[Image.Image]:
    with images.pillow_settings:
        try:
            image = _heif(path) if kind == "HEIF" else Image.open(path, formats=[kind])
        except (UnidentifiedImageError, SyntaxError):
            example = ", such as floating-point colour" if kind == "TIFF" else ""
            raise InputError(f"This {kind} file is damaged, or of a kind that Pillow cannot open{example}.") from None
        with contextlib.closing(image):
            yield image


def _heif(path: Path) -> Image.Image:
    """Opened directly, since registering the plugin would change what the caller's own Pillow does."""
    from pillow_heif.as_plugin import HeifImageFile

    return HeifImageFile(path)  # type: ignore[no-untyped-call]


def _page_frames(image: Image.Image, enough: int | None = None) -> list[int]:
    """Which of Pillow's frames are pages. Reads only headers, and stops once it has `enough`."""
    if image.format != "TIFF":
        return [image.tell()]
    frames: list[int] = []
    with contextlib.suppress(EOFError):
        for frame in itertools.takewhile(lambda _: len(frames) != enough, itertools.count()):
            image.seek(frame)
            limits.check_pages(frame + 1)
            if not image.getexif().get(ExifTags.Base.NewSubfileType, 0) & _NOT_A_PAGE:
                limits.check_pixels(*image.size)
                frames.append(frame)
    return frames or [0]


def _page(path: Path, image: Image.Image, frames: list[int], page: int, sizing: images.Sizing) -> tuple[Picture, Array]:
    image.seek(frames[page - 1])
    size, pixels = images.upright(image, sizing, draft=True)
    return Picture(str(path), *size, page=page if len(frames) > 1 else None), pixels
