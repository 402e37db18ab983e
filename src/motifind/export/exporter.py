"""Writing an export. A picture is decoded at most once, for all the formats that need its pixels."""

import functools
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from motifind.arrays import Array
from motifind.errors import InputError
from motifind.execution.runner import Runner
from motifind.export import annotations, label_studio, pixels, web_annotations
from motifind.export.folder import OutputFolder
from motifind.export.formats import CVAT_IMAGES, FIXED_FILES, FOLDER, IMAGES, Format
from motifind.export.names import file_stem, short_names, slug
from motifind.export.sheets import Sheet
from motifind.media import decoder
from motifind.media.formats import RAW_SUFFIXES
from motifind.media.pyramid import Pyramid
from motifind.media.sizes import size_within
from motifind.media.sources import Source
from motifind.results import Label, Picture

LONGEST_SIDE = 27_000  # of an exported picture: with the decoder's slack, OpenCV can still warp it
_LOSSY = {".jpg", ".jpeg", ".mpo", ".heic", ".heif", ".avif", *RAW_SUFFIXES}


@dataclass(frozen=True)
class Exporter:
    """Writes `formats` into the export folder of `out`."""

    formats: frozenset[Format]
    out: OutputFolder
    source_of: Callable[[Picture], Source]

    def write(self, labels: Sequence[Label], pictures: Sequence[Picture], runner: Runner) -> None:
        """Export `labels`. Any of `pictures` without one is exported as empty."""
        categories = dict(sorted({label.category: label.name for label in labels}.items()))
        classes, top = {category: n for n, category in enumerate(categories)}, max(categories, default=0)
        labels_of: dict[Picture, list[Label]] = {picture: [] for picture in pictures}
        for label in labels:
            labels_of.setdefault(label.picture, []).append(label)
        origins = short_names((picture.image for picture in labels_of), private=True)

        def export(picture: Picture) -> Sheet:
            sheet = Sheet(picture, labels_of[picture], *self._copy(picture, labels_of[picture]), origins[picture.image])
            if Format.YOLO in self.formats:
                self.out.write(f"{FOLDER}/labels/{file_stem(picture)}.txt", annotations.yolo_labels(sheet, classes))
            if Format.MASKS in self.formats:
                self.out.write(f"{FOLDER}/masks/{file_stem(picture)}.png", annotations.mask(sheet, top))
            return sheet

        if Format.CSV in self.formats:
            self.out.write(FIXED_FILES[Format.CSV][0], annotations.table(labels, origins))
        self._write_documents(list(runner.map(export, list(labels_of), "Exporting")), categories)

    def _write_documents(self, sheets: Sequence[Sheet], categories: Mapping[int, str]) -> None:
        """The files that speak of all pictures, in the order of `FIXED_FILES`."""
        documents: dict[Format, Callable[[], list[object]]] = {
            Format.COCO: lambda: [annotations.coco(sheets, categories, f"{IMAGES}/")],
            Format.YOLO: lambda: [annotations.yolo_settings(categories)],
            Format.MASKS: lambda: [annotations.legend(categories)],
            Format.CVAT: lambda: [annotations.cvat(sheets, categories)],
            Format.LABEL_STUDIO: lambda: [label_studio.tasks(sheets), label_studio.configuration(categories)],
            Format.IIIF: lambda: [web_annotations.page(sheets)],
        }
        for kind in sorted(self.formats & documents.keys()):
            for name, content in zip(FIXED_FILES[kind], documents[kind](), strict=True):
                self.out.write(name, content) if isinstance(content, bytes) else self.out.write_json(name, content)

    def _image_folders(self, picture: Picture) -> list[str]:
        """Where a picture's upright copy is wanted."""
        shared = self.formats & {Format.COCO, Format.YOLO, Format.LABEL_STUDIO}
        annotated = Format.IIIF in self.formats and not web_annotations.is_canvas(picture)
        return [IMAGES] * bool(shared or annotated) + [CVAT_IMAGES] * (Format.CVAT in self.formats)

    def _copy(self, picture: Picture, labels: Sequence[Label]) -> tuple[tuple[int, int], str | None]:
        """Write a picture's upright copy and its crops, if they are wanted. Returns the copy's size and name."""
        size, folders = (max(round(picture.width), 1), max(round(picture.height), 1)), self._image_folders(picture)
        cropped = labels if Format.CROPS in self.formats else ()
        own_size = picture.page is None and max(size) <= LONGEST_SIDE  # a PDF page's pixels are known once it is drawn
        try:
            copy = decoder.plain_copy(picture, self.source_of(picture)) if folders and own_size else None
            if cropped or (folders and not copy) or (Format.MASKS in self.formats and not own_size):
                rgb = decoder.pixels_of(picture, self.source_of(picture), functools.partial(size_within, LONGEST_SIDE))
                size = rgb.shape[1], rgb.shape[0]
        except InputError as error:
            raise InputError(f"Cannot export {picture.image}; restore it, or export only csv. {error}") from error
        if cropped:
            self._write_crops(Pyramid(rgb), cropped)
        if not folders:
            return size, None
        suffix, content = copy or _encoded(picture, rgb)
        for folder in folders:
            self.out.write(f"{FOLDER}/{folder}/{file_stem(picture)}{suffix}", content)
        return size, file_stem(picture) + suffix

    def _write_crops(self, pyramid: Pyramid, labels: Sequence[Label]) -> None:
        for number, label in enumerate(labels, 1):
            name = f"{label.category:03}-{slug(label.name)}/{file_stem(label.picture)}-{number}.png"
            crop = pixels.own_crop(pyramid, label.picture, label.region)
            self.out.write(f"{FOLDER}/crops/{name}", pixels.encoded(crop, "PNG"))


def _encoded(picture: Picture, rgb: Array) -> tuple[str, bytes]:
    is_lossy = web_annotations.is_canvas(picture) or Path(picture.image or "").suffix.lower() in _LOSSY
    if is_lossy or picture.time is not None:
        return ".jpg", pixels.encoded(rgb, quality=95)
    return ".png", pixels.encoded(rgb, "PNG")
