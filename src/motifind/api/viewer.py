"""`motifind.Viewer` and `motifind.Lens`: one picture at a time, for an interactive program."""

import functools
import os
from collections.abc import Sequence
from pathlib import Path

from motifind.arrays import Array
from motifind.execution.settings import single_threaded
from motifind.export import pixels
from motifind.irregularity.inspection import Inspector
from motifind.irregularity.pipeline import full_detail, oddness
from motifind.irregularity.results import Inspection
from motifind.media import decoder
from motifind.media.cache import PixelCache
from motifind.media.sizes import size_within
from motifind.media.sources import absolute
from motifind.options import parse_box, require
from motifind.report.irregularity import HOTTEST
from motifind.results import Instance, Picture, Polygon


class Viewer:
    """Draws pictures of files as JPEG, upright as every job sees them. Raises `InputError` for an unreadable one."""

    def __init__(self) -> None:
        self._cache = PixelCache()

    @staticmethod
    def picture(path: str | os.PathLike[str], page: int | None = None, time: float | None = None) -> Picture:
        """The picture that a file holds: its first, or that of a page or a time."""
        return decoder.read_at(absolute(path), page, time)[0]

    def whole(self, picture: Picture, longest: int) -> bytes:
        """No larger than `longest` on either side."""
        sizing = functools.partial(size_within, longest)
        return pixels.encoded(pixels.reduced(decoder.pixels_of(picture, _file(picture), sizing), longest))

    def crop(self, picture: Picture, quad: Polygon, size: tuple[int, int]) -> bytes:
        """A quadrilateral, such as an instance's `quad`, warped to an upright rectangle."""
        pyramid = self._cache.get(picture, lambda: decoder.pixels_of(picture, _file(picture)))
        return pixels.encoded(pixels.crop(pyramid, Instance(quad, 0, picture, False, quad), size))

    @staticmethod
    def crop_size(instance: Instance, longest: float) -> tuple[int, int]:
        """A size for `crop` that keeps an instance's proportions."""
        return pixels.crop_size(instance, longest)

    @staticmethod
    def heat(inspection: Inspection) -> bytes:
        """A heat map, in the colours of the reports."""
        return pixels.encoded(pixels.coloured(inspection.heat, HOTTEST))


class Lens:
    """Inspects one picture, or a box in it, as `irregular` does. After the first, other sensitivities cost little."""

    def __init__(self, picture: Picture, box: Sequence[float] | str | None = None) -> None:
        self._picture, self._box = picture, None if box is None else parse_box(box)
        self._pixels = decoder.pixels_of(picture, _file(picture), full_detail)
        self._heat: Array | None = None

    def at(self, sensitivity: float = 1.0) -> Inspection:
        with single_threaded:
            return Inspector(self._oddness, sensitivity, self._box)(_file(self._picture), self._picture, self._pixels)

    def _oddness(self, rgb: Array) -> Array:
        if self._heat is None:
            self._heat = oddness(rgb)
        return self._heat


def _file(picture: Picture) -> Path:
    require(picture.image is not None, "This picture came from an array, so there is no file to read.")
    return Path(picture.image or "")
