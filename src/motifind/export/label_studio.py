"""Tasks for Label Studio, with the regions as predictions, and the labelling configuration that they fit."""

from collections.abc import Mapping, Sequence
from urllib.parse import quote
from xml.etree import ElementTree

import numpy as np

from motifind.export.formats import IMAGES
from motifind.export.sheets import Sheet
from motifind.results import Json, Label

_IMAGE, _CONTROL = "image", "label"
_LOCAL_FILES = "/data/local-files/?d="  # where Label Studio serves the files below its document root


def tasks(sheets: Sequence[Sheet]) -> list[Json]:
    """One for each picture. Points are percentages of its width and height."""
    return [_task(sheet) for sheet in sheets]


def configuration(categories: Mapping[int, str]) -> bytes:
    """A polygon tool with a label for each name. Label Studio refuses a tool that has none."""
    view = ElementTree.Element("View")
    ElementTree.SubElement(view, "Image", name=_IMAGE, value=f"${_IMAGE}", zoom="true", zoomControl="true")
    control = ElementTree.SubElement(view, "PolygonLabels", name=_CONTROL, toName=_IMAGE)
    for name in dict.fromkeys(map(_literal, categories.values())) or ["pattern"]:
        ElementTree.SubElement(control, "Label", value=name)
    ElementTree.indent(view)
    return bytes(ElementTree.tostring(view, "utf-8"))


def _task(sheet: Sheet) -> Json:
    origin = {"origin" if key == "image" else key: value for key, value in sheet.to_dict().items()}
    results = [_result(sheet, number, label) for number, label in enumerate(sheet.labels, 1)]
    score = max((result["score"] for result in results), default=0)
    return {
        "data": {_IMAGE: _LOCAL_FILES + quote(f"{IMAGES}/{sheet.file}")} | origin,
        "predictions": [{"model_version": "motifind", "score": score, "result": results}] if results else [],
    }


def _result(sheet: Sheet, number: int, label: Label) -> Json:
    points = np.clip(100 * sheet.placed(label.region.polygon) / sheet.size, 0, 100).round(3)
    return {
        "id": f"region-{number}",
        "type": "polygonlabels",
        "from_name": _CONTROL,
        "to_name": _IMAGE,
        "original_width": sheet.size[0],
        "original_height": sheet.size[1],
        "image_rotation": 0,
        "score": round(label.region.score, 3),
        "value": {"points": points.tolist(), "closed": True, "polygonlabels": [_literal(label.name)]},
    } | ({"meta": {"text": [label.kind.value]}} if label.kind else {})


def _literal(name: str) -> str:
    """In a configuration `$` starts a variable, and XML has no control characters."""
    return "".join(c if c.isprintable() else " " for c in name).replace("$", "\N{FULLWIDTH DOLLAR SIGN}")
