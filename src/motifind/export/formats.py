"""The formats that results can be exported in."""

from collections.abc import Iterable
from enum import StrEnum

from motifind.options import choice

FOLDER = "export"
"""Where exports go, inside an output folder."""
IMAGES, CVAT_IMAGES = "images", "cvat/images/default"
"""Where the pictures go, inside that."""


class Format(StrEnum):
    """A way to hand results to other programs."""

    COCO = "coco"
    YOLO = "yolo"
    CSV = "csv"
    MASKS = "masks"
    CROPS = "crops"
    CVAT = "cvat"
    LABEL_STUDIO = "label-studio"
    IIIF = "iiif"


FIXED_FILES = {
    Format.COCO: [f"{FOLDER}/coco.json"],
    Format.YOLO: [f"{FOLDER}/data.yaml"],
    Format.CSV: [f"{FOLDER}/regions.csv"],
    Format.MASKS: [f"{FOLDER}/legend.json"],
    Format.CVAT: [f"{FOLDER}/cvat/annotations/instances_default.json"],
    Format.LABEL_STUDIO: [f"{FOLDER}/label-studio/tasks.json", f"{FOLDER}/label-studio/config.xml"],
    Format.IIIF: [f"{FOLDER}/annotations.json"],
}

Formats = str | Iterable[str]
"""Names of formats, listed or joined by commas."""


def formats_of(named: Formats) -> frozenset[Format]:
    """The formats that a caller named, in any case and with any spaces. Raises `UsageError` for an unknown one."""
    words = (named if isinstance(named, str) else ",".join(named)).replace(",", " ").lower().split()
    return frozenset(choice(Format, word) for word in words)


def fixed_files(formats: frozenset[Format]) -> list[str]:
    """What an export of `formats` claims: its folder, and the files whose names a user's own could have."""
    return [FOLDER, *(name for kind in sorted(formats) for name in FIXED_FILES.get(kind, ()))] if formats else []
