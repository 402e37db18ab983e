"""The pages of a TIFF. tifffile lists them, and decodes those that are deep or that Pillow cannot."""

import contextlib
import functools
import itertools
from collections.abc import Iterator
from typing import Any, BinaryIO

import cv2
import numpy as np
import tifffile
from PIL import Image
from tifffile import PHOTOMETRIC

from motifind.arrays import Array
from motifind.errors import InputError
from motifind.media import depth, images, limits, profiles, stills
from motifind.media.failures import DamagedError, parsing
from motifind.media.sizes import MAX_PIXELS
from motifind.results import Picture

LEVEL_STEP = 1.4  # a picture this many times smaller than its neighbour, and of its shape, may be a copy of it
GLIMPSE = 128  # pixels on the longer side at which the two are compared: enough to tell the words of two forms apart
SAME_LEVELS = 32  # of grey, by which they may differ there
SAME_DETAIL = 0.8  # the least correlation of their fine detail, which tells two faint textures apart

_NOT_A_PAGE = 0b101  # of NewSubfileType: a reduced copy, or a transparency mask
_MODES: dict[int, str] = {
    PHOTOMETRIC.MINISWHITE: "L",
    PHOTOMETRIC.MINISBLACK: "L",
    PHOTOMETRIC.RGB: "RGB",
    PHOTOMETRIC.SEPARATED: "CMYK",
}


def read(stream: BinaryIO, name: str, sizing: images.Sizing) -> Iterator[tuple[Picture, Array]]:
    """Every page that is not a smaller copy of its neighbour. Each keeps the number that a viewer gives it."""
    with images.library_settings:
        file = _Tiff(stream)
        pages = file.pages()
        *others, final = numbers = file.distinct(pages)
        for number in others:
            yield _picture(name, number, file.shown(pages[number - 1], sizing))
        last = _picture(name, None if numbers == [1] else final, file.shown(pages[final - 1], sizing))
    del file, pages  # and with them a large scan's full-size pixels
    yield last


def read_page(stream: BinaryIO, name: str, number: int, sizing: images.Sizing) -> tuple[Picture, Array]:
    """One page, without reading the headers of those far behind it."""
    with images.library_settings:
        file = _Tiff(stream)
        pages = file.pages(enough=number + 1 if number > 0 else None)
        limits.check_page(number, len(pages))
        return _picture(name, number if len(pages) > 1 else None, file.shown(pages[number - 1], sizing))


def _picture(name: str, page: int | None, shown: images.Shown) -> tuple[Picture, Array]:
    return Picture(name, *shown[0], page=page), shown[1]


class _Tiff:
    """An open file. Each of its directories, which tifffile calls pages, holds a page, a copy of one, or a mask."""

    def __init__(self, stream: BinaryIO) -> None:
        self._stream = stream
        with parsing():
            self._file = tifffile.TiffFile(stream, name="TIFF", is_lsm=False, is_ndpi=False, is_scanimage=False)

    def pages(self, enough: int | None = None) -> list[Any]:
        """The directories that no tag marks as something else."""
        unmarked = (page for page in self._directories() if not _tag(page, "NewSubfileType", 0) & _NOT_A_PAGE)
        pages = list(itertools.islice(unmarked, enough)) or [next(self._directories())]
        for page in pages:
            limits.check_pixels(*_size(page))
        return pages

    def distinct(self, pages: list[Any]) -> list[int]:
        """The pages' numbers, from 1. Of neighbours that are one picture at several sizes, only the largest has one."""
        numbers = [1]
        for number, page in enumerate(pages[1:], 2):
            if not self._are_levels(*sorted((before := pages[numbers[-1] - 1], page), key=_size)):
                numbers.append(number)
            elif _size(page) > _size(before):
                numbers[-1] = number
        return numbers

    def shown(self, directory: Any, sizing: images.Sizing) -> images.Shown:
        """A directory's picture."""
        if _is_raw(directory):
            from motifind.media import raw

            return raw.read(self._stream, sizing)
        orientation = _tag(directory, "Orientation", 1)
        full = images.with_square_pixels(_size(directory), (_dots(directory, "X"), _dots(directory, "Y")))
        full = full[::-1] if orientation in images.SIDEWAYS else full
        with images.room_for(*full):
            is_deep_rgb = _is_deep_rgb(directory)
            if directory.bitspersample in (1, 2, 4, 8) or is_deep_rgb or directory.photometric not in _MODES:
                try:
                    with parsing():
                        self._image.seek(directory.index)
                    shown = images.upright(self._image, sizing, full=full)
                    if not is_deep_rgb or depth.bulk(shown[1])[1] >= stills.DARK:
                        return shown
                except DamagedError:
                    if directory.photometric not in _MODES:
                        raise
            vars(self).pop("_image", None)  # and with it the pixels that Pillow holds
            return images.upright(images.turned(_decoded(directory), orientation), sizing, full=full)

    @functools.cached_property
    def _image(self) -> Image.Image:
        return stills.open_as(self._stream, "TIFF")

    def _directories(self) -> Iterator[Any]:
        count = 0
        with parsing():
            for count, directory in enumerate(self._file.pages, 1):
                limits.check_pages(count)
                yield directory
        if not count:
            raise InputError("This TIFF file is damaged: it lists no picture.")

    def _are_levels(self, small: Any, large: Any) -> bool:
        """Whether one is the other reduced. Many pyramids and previews have no tag to say so, so the pixels decide."""
        (width, height), (whole_width, whole_height) = _size(small), _size(large)
        if not 0 < LEVEL_STEP * width <= whole_width or abs(height - whole_height * width / whole_width) > 2:
            return False
        zoom = min(GLIMPSE / max(width, height), 1 / 8)
        size = max(round(width * zoom), 4), max(round(height * zoom), 4)
        glimpses = (self.shown(page, lambda *_: (4 * size[0], 4 * size[1]))[1] for page in (small, large))
        first, second = (cv2.resize(glimpse, size, interpolation=cv2.INTER_AREA) for glimpse in glimpses)
        return bool(cv2.absdiff(first, second).max() <= SAME_LEVELS and _detail(first) @ _detail(second) > SAME_DETAIL)


def _detail(glimpse: Array) -> Array:
    """What a blur takes from a picture, as a vector of length 1."""
    grey = cv2.cvtColor(glimpse.astype(np.float32), cv2.COLOR_RGB2GRAY)
    detail = (grey - cv2.GaussianBlur(grey, (0, 0), 2)).ravel()
    return np.asarray(detail / (np.linalg.norm(detail) + 1e-3))


def _size(directory: Any) -> images.Size:
    return _tag(directory, "ImageWidth", 0), _tag(directory, "ImageLength", 0)


def _tag(directory: Any, name: str, default: int) -> int:
    return int(value) if isinstance(value := directory.tags.valueof(name), int) else default


def _dots(directory: Any, axis: str) -> float | None:
    with contextlib.suppress(TypeError, ValueError, ZeroDivisionError):
        dots, units = directory.tags.valueof(f"{axis}Resolution")
        return float(dots / units)
    return None


def _is_raw(directory: Any) -> bool:
    """A raw file under another name: its first directory is a thumbnail, with the sensor's data below it."""
    is_thumbnail = _tag(directory, "NewSubfileType", 0) & 1 and "SubIFDs" in directory.tags
    return bool(is_thumbnail or "DNGVersion" in directory.tags)


def _is_deep_rgb(directory: Any) -> bool:
    """The usual kind of large scan. Pillow reads its high bytes in half the memory that all of it would take."""
    return bool(directory.photometric == PHOTOMETRIC.RGB and directory.dtype == "u2" and directory.shaped[4] == 3)


def _decoded(directory: Any) -> Image.Image:
    """Grey, RGB or CMYK samples of any depth and layout, with or without alpha."""
    mode = _MODES[directory.photometric]
    with parsing():
        planes, slices, _, _, interleaved = directory.shaped
        limits.check_pixels(*_size(directory), limit=4 * MAX_PIXELS // max(planes * slices * interleaved, 4))
        samples = directory.asarray(squeeze=False, maxworkers=1)
    if samples.ndim != 5 or samples.dtype.kind not in "buif" or planes * interleaved < len(mode):
        raise InputError("This TIFF file is damaged, or its samples are no colours.")
    samples = np.moveaxis(samples[:, 0, ..., 0], 0, 2) if planes > 1 else samples[0, 0]
    colour = depth.levels(samples[..., : len(mode)])
    colour = 255 - colour if _tag(directory, "PhotometricInterpretation", 1) == PHOTOMETRIC.MINISWHITE else colour
    has_alpha = samples.shape[2] > len(mode) and directory.extrasamples[:1] in ((1,), (2,))
    alpha = depth.levels(samples[..., len(mode)]) if has_alpha else None
    del samples
    image = Image.frombytes(mode, _size(directory), np.ascontiguousarray(colour).data)
    image.info["icc_profile"] = directory.iccprofile
    return image if alpha is None else _with_alpha(image, alpha, premultiplied=directory.extrasamples[0] == 1)


def _with_alpha(image: Image.Image, alpha: Array, *, premultiplied: bool) -> Image.Image:
    if image.mode == "CMYK" and premultiplied:  # its inks already fade to bare paper
        return image
    bands = profiles.in_srgb(image, image.info["icc_profile"]).convert("RGB").split()
    return Image.merge("RGBa" if premultiplied else "RGBA", (*bands, Image.fromarray(alpha))).convert("RGBA")
