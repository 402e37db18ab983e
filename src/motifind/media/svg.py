"""SVG through resvg, which runs no script and opens no address. Other files that a drawing names are left out."""

import io
import math
import re
from typing import BinaryIO
from xml.etree import ElementTree

import resvg_py

from motifind.arrays import Array
from motifind.errors import InputError
from motifind.media import images, limits, stills
from motifind.media.failures import parsing
from motifind.media.formats import content_of

DRAWN_SIDE = (1024, 4096)  # a drawing counts as a picture whose longer side lies between these, whatever it states
UNSTATED = (300.0, 150.0)  # the size that a browser gives a drawing without one

_NAMESPACE = "http://www.w3.org/2000/svg"
_PIXELS = {"": 1, "px": 1, "pt": 96 / 72, "pc": 16, "mm": 96 / 25.4, "cm": 96 / 2.54, "in": 96, "em": 16, "ex": 8}
_NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"


def read(stream: BinaryIO, sizing: images.Sizing) -> tuple[tuple[float, float], Array]:
    """The size in CSS pixels, and the drawing."""
    content = content_of(stream, limits.MAX_SVG_BYTES + 1)
    limits.check_svg(len(content))
    with parsing(ElementTree.ParseError, LookupError, ValueError):
        root = ElementTree.fromstring(content)
    if root.tag == "svg":
        root.set("xmlns", _NAMESPACE)
    elif root.tag != f"{{{_NAMESPACE}}}svg":
        raise InputError("It is not an SVG drawing.")
    _drop_links(root)
    width, height = _size(root)
    zoom = min(max(width, height, DRAWN_SIDE[0]), DRAWN_SIDE[1]) / max(width, height)
    drawn = sizing(max(width * zoom, 1), max(height * zoom, 1))
    root.attrib = {"viewBox": f"0 0 {width} {height}"} | root.attrib | {"width": str(drawn[0]), "height": str(drawn[1])}
    with parsing(ValueError, RecursionError):
        png = resvg_py.svg_to_bytes(ElementTree.tostring(root, "unicode"), dpi=96)
    return (round(width, 2), round(height, 2)), stills.read_still(io.BytesIO(png), "PNG", lambda *_: drawn)[1]


def _drop_links(root: ElementTree.Element) -> None:
    """resvg would draw any picture on this computer that a stranger's file names."""
    for element in root.iter():
        # For an <image>, even "#name" is a path.
        inner = ("data:",) if element.tag.rpartition("}")[2] == "image" else ("data:", "#")
        for name, target in element.items():
            if name.rpartition("}")[2] == "href" and not _is_inside(target.strip(), inner):
                del element.attrib[name]


def _is_inside(target: str, starts: tuple[str, ...]) -> bool:
    """What resvg cannot take for an element or for data, it takes for a path. So neither may lead anywhere as one."""
    return target.startswith(starts) and (
        "," in target if target.startswith("data:") else not re.search(r"[/\\]", target)
    )


def _size(root: ElementTree.Element) -> tuple[float, float]:
    """From the width and the height, with the view box's shape where either is missing or relative."""
    width, height = (_length(root.get(side, "")) for side in ("width", "height"))
    box = [float(number) for number in re.findall(_NUMBER, root.get("viewBox", ""))[2:]]
    if len(box) != 2 or not all(map(_is_sound, box)):
        root.attrib.pop("viewBox", None)
        return width or UNSTATED[0], height or UNSTATED[1]
    if width and height:
        return width, height
    zoom = width / box[0] if width else height / box[1] if height else 1
    return max(box[0] * zoom, 0.01), max(box[1] * zoom, 0.01)


def _length(text: str) -> float | None:
    found = re.fullmatch(rf"({_NUMBER})([a-z]*)", text.strip()[:40])
    length = float(found[1]) * _PIXELS.get(found[2], math.nan) if found else math.nan
    return length if _is_sound(length) else None


def _is_sound(length: float) -> bool:
    return 0.01 <= length <= 1e9
