"""IIIF Presentation 2 and 3: what a manifest's canvases show, and what a collection lists. It downloads nothing."""

import contextlib
import json
import math
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from motifind.errors import InputError
from motifind.media.addresses import without_credentials
from motifind.results import Json

MAX_BYTES = 64_000_000  # of one document
MAX_CANVASES = 100_000  # of one manifest
MAX_DOCUMENTS = 10_000  # manifests, collections and pages under one collection
MAX_PAINTINGS = 32  # pictures on one canvas
LONGEST_LABEL = 500

Rectangle = tuple[float, float, float, float]
"""x, y, width and height."""


class Painting(NamedTuple):
    """One picture on a canvas."""

    url: str
    service: str | None
    """The address of its Image API."""
    version: int
    level: int
    size: tuple[float, float] | None
    """In pixels, if the manifest tells."""
    crop: Rectangle | None
    """The part of the picture that is shown."""
    target: Rectangle
    """On the canvas."""


class Layout(NamedTuple):
    """A canvas."""

    id: str
    label: str | None
    width: float
    height: float
    paintings: tuple[Painting, ...]


class NotJsonError(InputError):
    """It may be a picture, whose address does not show that."""


def parsed(content: bytes) -> Json:
    """A manifest or a collection."""
    refusal = "It is not a IIIF manifest or collection."
    try:
        document = json.loads(content)
    except (ValueError, RecursionError):
        raise (InputError if content.lstrip().startswith((b"{", b"[")) else NotJsonError)(refusal) from None
    if not isinstance(document, dict) or _type(document) not in ("manifest", "collection"):
        raise InputError(refusal)
    return document


def is_collection(document: Json) -> bool:
    return _type(document) == "collection"


def listed(collection: Json) -> list[str]:
    """The addresses of a collection's manifests, collections and further pages."""
    items = [item for key in ("items", "manifests", "collections", "members") for item in _many(collection.get(key))]
    if max(len(items), _number(collection.get("total"))) > MAX_DOCUMENTS:
        raise too_many_documents()
    pages = _many(collection.get("next") or (None if items else collection.get("first")))
    return list(dict.fromkeys(filter(None, map(_id, [*items, *pages]))))


def too_many_documents() -> InputError:
    return InputError(f"The collection has more than the limit of {MAX_DOCUMENTS:,} manifests; name a part of it.")


def layouts(manifest: Json) -> list[Layout]:
    """The canvases of a manifest. One that shows no still picture has no paintings."""
    canvases = _objects(manifest.get("items")) or _objects(_first(manifest.get("sequences")).get("canvases"))
    if len(canvases) > MAX_CANVASES:
        raise InputError(f"The manifest has more than the limit of {MAX_CANVASES:,} canvases.")
    found: dict[str, Layout] = {}
    for number, canvas in enumerate(canvases, 1):
        identity = without_credentials(_id(canvas)) or str(number)
        identity += f"#{number}" * (identity in found)
        width, height = _size(canvas) or (0, 0)
        paintings = tuple(_paintings(canvas, (0, 0, width, height))) if width else ()
        found[identity] = Layout(identity, _text(canvas.get("label"))[:LONGEST_LABEL] or None, width, height, paintings)
    return list(found.values())


def _paintings(canvas: Json, whole: Rectangle) -> Iterator[Painting]:
    pages = _objects(canvas.get("items"))
    for note in [note for page in pages for note in _objects(page.get("items"))] or _objects(canvas.get("images")):
        if not any(str(motive).endswith("painting") for motive in _many(note.get("motivation") or "painting")):
            continue
        body = _first(note.get("body") or note.get("resource"))
        if _type(body) == "choice":  # a viewer shows the first
            body = _first(body.get("default") or body.get("items") or body.get("item"))
        crop = _selected(body)
        if _type(body) == "specificresource":
            body = _first(body.get("source") or body.get("full"))
        if _type(body) in ("image", "") and body:
            services = [s for s in _objects(body.get("service")) if _id(s) and _is_image_service(s)]
            service, target = (services or [{}])[0], _selected(note.get("target") or note.get("on")) or whole
            url = _id(body).partition("#")[0]
            is_reduced = service and re.search(r"/full/(?!max/|full/)[^/]+/0/", url)
            size = _size(service) or (None if is_reduced else _size(body))
            yield Painting(url, _id(service).rstrip("/") or None, *conformance(service), size, crop, target)


def _is_image_service(service: Json) -> bool:
    told = f"{service.get('profile')} {service.get('@context')} {_type(service)}"
    return bool(re.search(r"imageservice|api/image|image-api|level[012]", told))


def conformance(service: Json) -> tuple[int, int]:
    """The version of an Image API, and its level. At level 0 it gives only the sizes that it lists."""
    told = f"{_type(service)} {service.get('@context')} {service.get('profile')}"
    version = re.search(r"(?:imageservice|api/image/|image-api/)([123])", told)
    level = re.search(r"level([012])", told)
    return int(version[1]) if version else 2, int(level[1]) if level else 1


def _selected(target: Any) -> Rectangle | None:
    """The rectangle that a fragment or a selector names."""
    selector = _first(_first(target).get("selector"))
    told = f"{_id(target)} #{selector.get('value')} #xywh={selector.get('region')}"
    if found := re.search(r"#xywh=(?:pixel:)?" + ",".join([r"(\d{1,9}(?:\.\d+)?)"] * 4), told):
        x, y, width, height = map(float, found.groups())
        return (x, y, width, height) if width and height else None
    return None


def _text(label: Any, depth: int = 0) -> str:
    """A label in any of its forms, in no language, English, or else the first."""
    if isinstance(label, dict) and depth < 3:
        return _text(next((label[key] for key in ("@value", "none", "en", *label) if key in label), ""), depth + 1)
    if isinstance(label, list) and depth < 3:
        return "; ".join(_text(item, depth + 1) for item in (label[:1] if _objects(label) else label))
    return " ".join(str(label).encode(errors="replace").decode().split()) if isinstance(label, str | int) else ""


def _size(item: Json) -> tuple[float, float] | None:
    size = _number(item.get("width")), _number(item.get("height"))
    return size if min(size) > 0 else None


def _number(value: Any) -> float:
    with contextlib.suppress(TypeError, ValueError, OverflowError):
        if math.isfinite(number := float(value)) and number >= 1:
            return int(number) if number.is_integer() else number
    return 0


def _id(item: Any) -> str:
    identity = item.get("id") or item.get("@id") if isinstance(item, dict) else item
    return identity.encode(errors="replace").decode() if isinstance(identity, str) else ""


def _type(item: Json) -> str:
    return str(item.get("type") or item.get("@type") or "").rpartition(":")[2].lower()


def _many(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def _objects(value: Any) -> list[Json]:
    return [item for item in _many(value) if isinstance(item, dict)]


def _first(value: Any) -> Json:
    return (_objects(value) or [{}])[0]
