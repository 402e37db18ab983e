"""`motifind.Viewer` and `motifind.Lens`: one picture at a time, for an interactive program."""

import functools
import math
import os
import threading
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from motifind.api.discovery import discover
from motifind.api.irregularity import References, examine
from motifind.arrays import Array
from motifind.execution.settings import single_threaded
from motifind.export import pixels
from motifind.irregularity.pipeline import full_detail
from motifind.irregularity.results import Inspection
from motifind.media import decoder
from motifind.media.addressed import Addressed
from motifind.media.cache import PixelCache
from motifind.media.pyramid import Pyramid
from motifind.media.sizes import size_within
from motifind.media.sources import source_of
from motifind.options import Scope, require
from motifind.report.irregularity import HOTTEST
from motifind.results import Instance, Pattern, Picture, Polygon

DETAIL_PIXELS = 48_000_000  # more shows finer print on a huge scan, at four bytes each
DETAIL_SIDE = 26_000  # with a decoder's slack, within what OpenCV can warp


class Viewer:
    """Draws pictures of files as JPEG, upright as every job sees them. Raises `InputError` for an unreadable one."""

    def __init__(self) -> None:
        self._cache = PixelCache()
        self._in_detail, self._decoding = functools.lru_cache(1)(_in_detail), threading.Lock()

    @staticmethod
    def picture(path: str | os.PathLike[str], page: int | None = None, time: float | None = None) -> Picture:
        """The picture that a file holds: its first, or that of a page or a time."""
        return decoder.read_at(source_of(path), page, time)[0]

    def whole(self, picture: Picture, longest: int) -> bytes:
        """No larger than `longest` on either side."""
        sizing = functools.partial(size_within, longest)
        return pixels.encoded(pixels.reduced(decoder.pixels_of(picture, _file(picture), sizing), longest))

    def crop(self, picture: Picture, quad: Polygon, size: tuple[int, int], *, detail: bool = False) -> bytes:
        """A quadrilateral, such as an instance's `quad`, warped to an upright rectangle.

        It is cut from the picture's working copy, or with `detail` from up to 48 megapixels of it.
        """
        working = functools.partial(decoder.pixels_of, picture, _file(picture))
        pyramid = self._detail(picture) if detail else self._cache.get(picture, working)
        return pixels.encoded(pixels.crop(pyramid, Instance(quad, 0, picture, False, quad), size))

    def clones(self, picture: Picture) -> tuple[Pattern, ...]:
        """What repeats within one picture, which may be a page or a frame: `discover` in the scope "within"."""
        pyramid = self._detail(picture)
        zoom = np.divide((picture.width, picture.height), pyramid.size)

        def placed(instance: Instance) -> Instance:
            polygon, quad = (
                tuple(map(tuple, (zoom * ring).round(1).tolist())) for ring in (instance.polygon, instance.quad)
            )
            return replace(instance, picture=picture, polygon=polygon, quad=quad)

        found = discover(pyramid.pixels, scope=Scope.WITHIN).patterns
        return tuple(replace(pattern, instances=tuple(map(placed, pattern.instances))) for pattern in found)

    @staticmethod
    def seconds(picture: Picture) -> float:
        """The length of the video or the animation that a picture is a frame of."""
        return decoder.seconds(_file(picture))

    @staticmethod
    def crop_size(instance: Instance, longest: float) -> tuple[int, int]:
        """A size for `crop` that keeps an instance's proportions."""
        return pixels.crop_size(instance, longest)

    @staticmethod
    def heat(inspection: Inspection) -> bytes:
        """A heat map, in the colours of the reports."""
        return pixels.encoded(pixels.coloured(inspection.heat, HOTTEST))

    def _detail(self, picture: Picture) -> Pyramid:
        with self._decoding:  # one at a time, since each may take hundreds of megabytes
            return self._in_detail(picture)


class Lens:
    """Inspects one picture, or a box in it, as `irregular` does. After the first, other sensitivities cost little."""

    def __init__(
        self, picture: Picture, box: Sequence[float] | str | None = None, reference: References | None = None
    ) -> None:
        with single_threaded:
            self._examined = examine(picture, _inspected(picture), box, reference)

    def at(self, sensitivity: float = 1.0) -> Inspection:
        return self._examined.at(sensitivity)

    @staticmethod
    def references(pictures: Sequence[Picture]) -> References:
        """Good pictures, which may be single pages or frames of their files."""
        whole = [picture.image or "" for picture in pictures if picture.page is None and picture.time is None]
        return References([*whole, *(_inspected(picture) for picture in pictures if picture.image not in whole)])


def _inspected(picture: Picture) -> Array:
    return decoder.pixels_of(picture, _file(picture), full_detail)


def _in_detail(picture: Picture) -> Pyramid:
    def sizing(width: float, height: float) -> tuple[int, int]:
        shrink = min(math.sqrt(DETAIL_PIXELS / (width * height)), 1)
        return size_within(min(math.ceil(max(width, height) * shrink), DETAIL_SIDE), width, height)

    return Pyramid(decoder.pixels_of(picture, _file(picture), sizing))


def _file(picture: Picture) -> Path | Addressed:
    require(picture.image is not None, "This picture came from an array, so there is no file to read.")
    return source_of(picture.image or "")
