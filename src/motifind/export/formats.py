"""The formats that results can be exported in."""

from collections.abc import Iterable
from enum import StrEnum

from motifind.options import choice

FOLDER = "export"
"""Where exports go, inside an output folder."""


class Format(StrEnum):
    """A way to hand results to other programs."""

    COCO = "coco"
    YOLO = "yolo"
    CSV = "csv"
    MASKS = "masks"
    CROPS = "crops"


FIXED_FILES = {
    Format.COCO: f"{FOLDER}/coco.json",
    Format.YOLO: f"{FOLDER}/data.yaml",
    Format.CSV: f"{FOLDER}/regions.csv",
}

Formats = str | Iterable[str]
"""Names of formats, listed or joined by commas."""


def formats_of(named: Formats) -> frozenset[Format]:
    """The formats that a caller named, in any case and with any spaces. Raises `UsageError` for an unknown one."""
    words = (named if isinstance(named, str) else ",".join(named)).replace(",", " ").lower().split()
    return frozenset(choice(Format, word) for word in words)


def fixed_files(formats: frozenset[Format]) -> list[str]:
    """The files of `formats` whose names a user's own files could have."""
    return [name for kind, name in FIXED_FILES.items() if kind in formats]
