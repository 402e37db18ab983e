"""What every report shares: the templates, and the place where its pictures go."""

import base64
import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import jinja2

from motifind.arrays import Array
from motifind.execution.runner import Runner
from motifind.export import pixels
from motifind.export.folder import OutputFolder
from motifind.export.names import short_names
from motifind.results import Picture

PICTURE_SIDE = 720
STATIC = Path(__file__).with_name("static")


@dataclass(frozen=True)
class Page:
    """A report in the making. Without a folder it is a short one with its pictures inline, for a notebook."""

    load: pixels.Loader
    runner: Runner
    folder: OutputFolder | None = None

    def limit(self, saved: int, inline: int) -> int:
        """How many items to show."""
        return saved if self.folder else inline

    def picture(self, name: str, rgb: Array | None, longest: int = PICTURE_SIDE) -> str | None:
        """Store a picture and return its address."""
        if rgb is None:
            return None
        content = pixels.encoded(pixels.reduced(rgb, longest))
        if self.folder is None:
            return f"data:image/jpeg;base64,{base64.b64encode(content).decode()}"
        self.folder.write(address := f"report-files/{name}.jpg", content)
        return address

    def render(self, template: str, pictures: Sequence[Picture], **values: Any) -> str:
        """The HTML, in which `pictures` are named from the folder that they share."""
        html = _templates().get_template(template).render(name=namer(pictures), **values)
        return html.encode("utf-8", "replace").decode()  # a file's name need not be valid Unicode


def namer(pictures: Sequence[Picture]) -> Callable[[Picture], str]:
    """Short names for people: the path below the pictures' common folder, with the label, the page or the time."""
    names = short_names((picture.image for picture in pictures), private=False)

    def name(picture: Picture) -> str:
        path = f"input {picture.source}" if picture.image is None else names.get(picture.image) or picture.image
        if picture.label:
            return f"{path.partition('#')[0]}, {picture.label}"
        if picture.time is not None:
            return f"{path} at {clock(picture.time)}"
        return path if picture.page is None else f"{path}, page {picture.page}"

    return name


def clock(seconds: float) -> str:
    """Minutes and seconds."""
    minutes, rest = divmod(round(seconds, 1), 60)
    return f"{minutes:.0f}:{rest:04.1f}"


def counted(count: int, noun: str) -> str:
    """A count with its noun in the singular or the plural."""
    return f"{count:,} {noun}{'' if count == 1 else 'es' if noun.endswith('s') else 's'}"


@functools.cache
def _templates() -> jinja2.Environment:
    loader = jinja2.FileSystemLoader([Path(__file__).with_name("templates"), STATIC])
    templates = jinja2.Environment(
        loader=loader, autoescape=True, trim_blocks=True, lstrip_blocks=True, undefined=jinja2.StrictUndefined
    )
    templates.filters |= {"counted": counted, "clock": clock}
    return templates
