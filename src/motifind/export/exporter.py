"""Writing an export. A picture is decoded at most once, for all the formats that need its pixels."""

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from motifind.arrays import Array
from motifind.errors import InputError
from motifind.execution.runner import Runner
from motifind.export import annotations, pixels
from motifind.export.annotations import Sheet
from motifind.export.folder import OutputFolder
from motifind.export.formats import FIXED_FILES, FOLDER, Format
from motifind.export.names import file_stem, slug
from motifind.media import decoder
from motifind.media.images import Sizing
from motifind.media.pyramid import Pyramid
from motifind.media.sizes import size_within
from motifind.results import Label, Picture

LONGEST_SIDE = 27_000  # of an exported picture: with the decoder's slack, OpenCV can still warp it
_LOSSY = {".jpg", ".jpeg", ".mpo", ".heic", ".heif", ".avif"}


@dataclass(frozen=True)
class Exporter:
    """Writes `formats` into the export folder of `out`."""

    formats: frozenset[Format]
    out: OutputFolder
    load: Callable[[Picture, Sizing], Array]

    def write(self, labels: Sequence[Label], pictures: Sequence[Picture], runner: Runner) -> None:
        """Export `labels`. Any of `pictures` without one is exported as empty."""
        categories = dict(sorted({label.category: label.name for label in labels}.items()))
        classes, top = {category: n for n, category in enumerate(categories)}, max(categories, default=0)
        labels_of: dict[Picture, list[Label]] = {picture: [] for picture in pictures}
        for label in labels:
            labels_of.setdefault(label.picture, []).append(label)

        def export(picture: Picture) -> Sheet:
            sheet, stem = self._sheet(picture, labels_of[picture]), file_stem(picture)
            if Format.YOLO in self.formats:
                self.out.write(f"{FOLDER}/labels/{stem}.txt", annotations.yolo_labels(sheet, classes))
            if Format.MASKS in self.formats:
                self.out.write(f"{FOLDER}/masks/{stem}.png", annotations.mask(sheet, top))
            return sheet

        if Format.CSV in self.formats:
            self.out.write(FIXED_FILES[Format.CSV], annotations.table(labels))
        sheets = list(runner.map(export, list(labels_of), "Exporting"))
        if Format.COCO in self.formats:
            self.out.write_json(FIXED_FILES[Format.COCO], annotations.coco(sheets, categories))
        if Format.YOLO in self.formats:
            self.out.write(FIXED_FILES[Format.YOLO], annotations.yolo_settings(categories))

    def _sheet(self, picture: Picture, labels: Sequence[Label]) -> Sheet:
        """Write a picture's upright copy and its crops, if they are wanted."""
        stem, size = file_stem(picture), (round(picture.width), round(picture.height))
        with_image = bool(self.formats & {Format.COCO, Format.YOLO})
        cropped = labels if Format.CROPS in self.formats else ()
        own_size = picture.page is None and max(size) <= LONGEST_SIDE  # a PDF page's pixels are known once it is drawn
        try:
            copy = _plain_copy(picture) if with_image and own_size else None
            if cropped or (with_image and not copy) or (Format.MASKS in self.formats and not own_size):
                rgb = self.load(picture, functools.partial(size_within, LONGEST_SIDE))
                size = rgb.shape[1], rgb.shape[0]
        except InputError as error:
            raise InputError(f"Cannot export {picture.image}; restore it, or export only csv. {error}") from error
        if cropped:
            self._write_crops(Pyramid(rgb), cropped)
        if not with_image:
            return Sheet(picture, labels, size, None)
        suffix, content = copy or _encoded(picture, rgb)
        self.out.write(f"{FOLDER}/images/{stem}{suffix}", content)
        return Sheet(picture, labels, size, f"images/{stem}{suffix}")

    def _write_crops(self, pyramid: Pyramid, labels: Sequence[Label]) -> None:
        for number, label in enumerate(labels, 1):
            name = f"{label.category:03}-{slug(label.name)}/{file_stem(label.picture)}-{number}.png"
            crop = pixels.own_crop(pyramid, label.picture, label.region)
            self.out.write(f"{FOLDER}/crops/{name}", pixels.encoded(crop, "PNG"))


def _plain_copy(picture: Picture) -> tuple[str, bytes] | None:
    """The suffix and bytes of a file that other programs can take as it is."""
    if picture.image is None:
        return None
    return decoder.plain_copy(picture, Path(picture.image))


def _encoded(picture: Picture, rgb: Array) -> tuple[str, bytes]:
    if picture.time is not None or Path(picture.image or "").suffix.lower() in _LOSSY:
        return ".jpg", pixels.encoded(rgb, quality=95)
    return ".png", pixels.encoded(rgb, "PNG")
