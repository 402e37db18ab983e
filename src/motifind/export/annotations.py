"""Labelled regions in the formats of other programs: COCO, YOLO, CSV and label masks."""

import csv
import io
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from PIL import Image

from motifind import geometry
from motifind.arrays import Array
from motifind.results import COLUMNS, Json, Label, Picture

_FORMULA_STARTS = ("=", "+", "-", "@")
_FRACTION_BITS = 4  # of the corners that a mask is drawn from


@dataclass(frozen=True)
class Sheet:
    """A picture as it is exported, with its labels."""

    picture: Picture
    labels: Sequence[Label]
    size: tuple[int, int]
    """In pixels, which for a PDF page are not the picture's own units."""
    file: str | None
    """Its upright copy, from the export's folder."""

    def placed(self, points: Sequence[tuple[float, float]]) -> Array:
        """Points of the picture, in the exported pixels."""
        return np.asarray(np.multiply(points, np.divide(self.size, (self.picture.width, self.picture.height))))


def coco(sheets: Sequence[Sheet], categories: Mapping[int, str]) -> Json:
    """An instance segmentation data set. Each image also says where it came from."""
    images: list[Json] = []
    annotations: list[Json] = []
    for number, sheet in enumerate(sheets, 1):
        width, height = sheet.size
        images.append(
            sheet.picture.to_dict() | {"id": number, "file_name": sheet.file, "width": width, "height": height}
        )
        for label in sheet.labels:
            polygon = sheet.placed(label.region.polygon).round(2)
            annotations.append(
                {
                    "id": len(annotations) + 1,
                    "image_id": number,
                    "category_id": label.category,
                    "segmentation": [polygon.ravel().tolist()],
                    "bbox": [*polygon.min(0).tolist(), *np.ptp(polygon, axis=0).round(2).tolist()],
                    "area": round(geometry.area(polygon), 2),
                    "iscrowd": 0,
                    "score": round(label.region.score, 3),
                }
            )
    return {
        "info": {"description": "Found by motifind"},
        "licenses": [],
        "images": images,
        "annotations": annotations,
        "categories": [{"id": category, "name": name} for category, name in categories.items()],
    }


def yolo_labels(sheet: Sheet, classes: Mapping[int, int]) -> bytes:
    """A line for each box: its category's class, then its centre and size as shares of the picture."""
    lines = []
    for label in sheet.labels:
        low, high = np.reshape(label.region.box, (2, 2)) / (sheet.picture.width, sheet.picture.height)
        numbers = " ".join(f"{share:.6f}" for share in np.clip([*(low + high) / 2, *(high - low)], 0, 1))
        lines.append(f"{classes[label.category]} {numbers}\n")
    return "".join(lines).encode()


def yolo_settings(categories: Mapping[int, str]) -> bytes:
    """The `data.yaml` of Ultralytics. A JSON list is also YAML, and quotes whatever a name holds."""
    names = json.dumps(list(categories.values()), ensure_ascii=False)
    return f"train: images\nval: images\nnc: {len(categories)}\nnames: {names}\n".encode("utf-8", "replace")


def table(labels: Sequence[Label]) -> bytes:
    """CSV with a row for each label, and the byte-order mark by which Excel knows UTF-8."""
    file = io.StringIO()
    writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(COLUMNS)
    writer.writerows(map(_inert, label.to_record().values()) for label in labels)
    return file.getvalue().encode("utf-8-sig", "backslashreplace")


def _inert(cell: object) -> object:
    """Text that a spreadsheet would run as a formula gets an apostrophe first."""
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(_FORMULA_STARTS) else cell


def mask(sheet: Sheet, top_category: int) -> bytes:
    """A PNG of categories, 0 for none, with small regions over large. It has a palette if 8 bits are enough."""
    levels: Array = np.zeros(sheet.size[::-1], np.uint8 if top_category < 256 else np.uint16)
    for label in sorted(sheet.labels, key=lambda label: -geometry.area(np.array(label.region.polygon))):
        corners = np.rint((sheet.placed(label.region.polygon) - 0.5) * 2**_FRACTION_BITS).astype(np.int32)
        cv2.fillPoly(levels, [corners], (label.category,), shift=_FRACTION_BITS)
    image, file = Image.fromarray(levels), io.BytesIO()
    if levels.dtype == np.uint8:
        image.putpalette((np.arange(256)[:, None] * (239, 163, 53) % 256).astype(np.uint8).tobytes())
    image.save(file, "PNG")
    return file.getvalue()
