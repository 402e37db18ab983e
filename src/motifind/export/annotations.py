"""Labelled regions in the formats of other programs: COCO, YOLO, CSV and label masks."""

import csv
import io
import json
from collections.abc import Mapping, Sequence

import cv2
import numpy as np
from PIL import Image

from motifind import geometry
from motifind.arrays import Array
from motifind.export.sheets import Sheet
from motifind.results import COLUMNS, Json, Label

_FORMULA_STARTS = ("=", "+", "-", "@")
_FRACTION_BITS = 4  # of the corners that a mask is drawn from
_PALETTE = (np.arange(256)[:, None] * (239, 163, 53) % 256).astype(np.uint8)


def coco(sheets: Sequence[Sheet], categories: Mapping[int, str], folder: str) -> Json:
    """An instance segmentation data set whose images lie in `folder`. Each also says where it came from."""
    images: list[Json] = []
    annotations: list[Json] = []
    for number, sheet in enumerate(sheets, 1):
        width, height = sheet.size
        file = {"id": number, "file_name": f"{folder}{sheet.file}", "width": width, "height": height}
        images.append(sheet.to_dict() | file)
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
    kinds = {label.category: label.kind.value for sheet in sheets for label in sheet.labels if label.kind}
    return {
        "info": {"description": "Found by motifind"},
        "licenses": [],
        "images": images,
        "annotations": annotations,
        "categories": [{"id": n, "name": name, "supercategory": kinds.get(n, "")} for n, name in categories.items()],
    }


def cvat(sheets: Sequence[Sheet], categories: Mapping[int, str]) -> Json:
    """COCO as Datumaro takes it, which knows a label by its name. Patterns that were given one name become one."""
    document = coco(sheets, categories, "")
    first = {category["name"]: category for category in reversed(document["categories"])}
    kinds = {category["id"]: category["supercategory"] for category in document["categories"]}
    for annotation in document["annotations"]:
        category = annotation["category_id"]
        annotation["category_id"] = first[categories[category]]["id"]
        annotation["attributes"] = {"kind": kinds[category]} if kinds[category] else {}
    # A supercategory would make each label a part of another, as in a skeleton.
    return document | {
        "categories": [first[name] | {"supercategory": ""} for name in dict.fromkeys(categories.values())]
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


def table(labels: Sequence[Label], origins: Mapping[str | None, str | None]) -> bytes:
    """CSV with a row for each label, and the byte-order mark by which Excel knows UTF-8."""
    file = io.StringIO()
    writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(COLUMNS)
    records = (label.to_record() | {"image": origins[label.picture.image]} for label in labels)
    writer.writerows(map(_inert, record.values()) for record in records)
    return file.getvalue().encode("utf-8-sig", "backslashreplace")


def _inert(cell: object) -> object:
    """Text that a spreadsheet would run as a formula gets an apostrophe first."""
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(_FORMULA_STARTS) else cell


def mask(sheet: Sheet, top_category: int) -> bytes:
    """A PNG of categories, 0 for none, with small regions over large. It has a palette if 8 bits are enough."""
    levels: Array = np.zeros(sheet.size[::-1], np.uint8 if top_category < len(_PALETTE) else np.uint16)
    for label in sorted(sheet.labels, key=lambda label: -geometry.area(np.array(label.region.polygon))):
        corners = np.rint((sheet.placed(label.region.polygon) - 0.5) * 2**_FRACTION_BITS).astype(np.int32)
        cv2.fillPoly(levels, [corners], (label.category,), shift=_FRACTION_BITS)
    image, file = Image.fromarray(levels), io.BytesIO()
    if levels.dtype == np.uint8:
        image.putpalette(_PALETTE.tobytes())
    image.save(file, "PNG")
    return file.getvalue()


def legend(categories: Mapping[int, str]) -> list[Json]:
    """What each value of a mask stands for, and its colour for programs that read a palette image as RGB."""
    has_palette = max(categories, default=0) < len(_PALETTE)
    return [
        {"id": category, "name": name, "color": f"#{_PALETTE[category].tobytes().hex()}" if has_palette else None}
        for category, name in {0: "background", **categories}.items()
    ]
