"""Regions as W3C Web Annotations, in an annotation page of the IIIF Presentation API 3."""

import math
import uuid
from collections.abc import Sequence
from urllib.parse import quote

import numpy as np

from motifind.export.formats import IMAGES
from motifind.export.sheets import Sheet
from motifind.media.addresses import canvas_of
from motifind.results import Json, Label, Picture


def is_canvas(picture: Picture) -> bool:
    """Whether annotations can name the picture where it is. Any other needs an exported image."""
    return bool(picture.image and canvas_of(picture.image))


def page(sheets: Sequence[Sheet]) -> Json:
    """An annotation for each region. Identifiers follow from the content, so a second import makes no copies."""
    items = [_annotation(sheet, label) for sheet in sheets for label in sheet.labels]
    return {
        "@context": "http://iiif.io/api/presentation/3/context.json",
        "id": _identifier([item["id"] for item in items]),
        "type": "AnnotationPage",
        "items": items,
    }


def _annotation(sheet: Sheet, label: Label) -> Json:
    said = {"tagging": label.name, "classifying": label.kind, "assessing": f"{label.region.score:.3f}"}
    bodies = [
        {"type": "TextualBody", "purpose": purpose, "format": "text/plain", "value": str(value)}
        for purpose, value in said.items()
        if value
    ]
    target = _target(sheet, label)
    return {
        "id": _identifier([label.category, target]),
        "type": "Annotation",
        "motivation": "tagging",
        "body": bodies,
        "target": target,
    }


def _target(sheet: Sheet, label: Label) -> Json:
    """The box and the outline: on a canvas in its own coordinates, or on an exported image in its pixels."""
    source: Json
    if found := sheet.picture.image and canvas_of(sheet.picture.image):
        manifest, canvas = found
        source, polygon = {"id": canvas, "type": "Canvas"}, np.array(label.region.polygon)
        if manifest.startswith(("http://", "https://")):  # and not a path on this computer
            source["partOf"] = [{"id": manifest, "type": "Manifest"}]
    else:
        source, polygon = {"id": quote(f"{IMAGES}/{sheet.file}"), "type": "Image"}, sheet.placed(label.region.polygon)
    (left, top), (right, bottom) = map(math.floor, polygon.min(0)), map(math.ceil, polygon.max(0))
    path = " L".join(f"{x:.1f},{y:.1f}" for x, y in polygon)
    selectors = [
        {
            "type": "FragmentSelector",
            "conformsTo": "http://www.w3.org/TR/media-frags/",
            "value": f"xywh={left},{top},{right - left},{bottom - top}",
        },
        {"type": "SvgSelector", "value": f'<svg xmlns="http://www.w3.org/2000/svg"><path d="M{path} Z"/></svg>'},
    ]
    return {"type": "SpecificResource", "source": source, "selector": selectors}


def _identifier(content: object) -> str:
    return uuid.uuid5(uuid.NAMESPACE_URL, ascii(content)).urn
