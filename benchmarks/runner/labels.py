"""Input files with their ground truth, which a folder keeps in COCO's format."""

import json
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

LABELS = "coco.json"
QUERIES = 5

Json = dict[str, Any]
Box = tuple[float, float, float, float]


@dataclass(frozen=True)
class Label:
    """A box in a picture, true or reported."""

    picture: tuple[str, int | None, int]
    """The file, the page, and the whole seconds into a video."""
    box: Box
    category: int

    @classmethod
    def of(cls, path: str, picture: Json, box: Box, category: int) -> Self:
        return cls((path, picture.get("page"), int(picture.get("time", 0))), box, category)


@dataclass(frozen=True)
class Material:
    """What a case runs on."""

    files: tuple[str, ...]
    labels: tuple[Label, ...]

    @classmethod
    def read(cls, folder: Path) -> Self:
        """The pictures that the folder's labels list."""
        document = json.loads((folder / LABELS).read_text())
        images = {image["id"]: (str(folder.resolve() / image["file_name"]), image) for image in document["images"]}
        labels = []
        for annotation in document["annotations"]:
            x, y, width, height = annotation["bbox"]
            box = x, y, x + width, y + height
            labels.append(Label.of(*images[annotation["image_id"]], box, annotation["category_id"]))
        return cls(tuple(dict.fromkeys(path for path, _ in images.values())), tuple(labels))

    def first(self, count: int) -> Self:
        """So many of the files, with their labels."""
        kept = set(self.files[:count])
        return type(self)(self.files[:count], tuple(label for label in self.labels if label.picture[0] in kept))

    @property
    def recurring(self) -> list[Label]:
        """The labels that discovery could find: those of a category that is in two pictures."""
        spread = Counter(category for category, _ in {(label.category, label.picture) for label in self.labels})
        return [label for label in self.labels if spread[label.category] > 1]

    @property
    def queries(self) -> list[Label]:
        """Always as many, so that only the collection grows: the first label of each category, in turn."""
        firsts = list({label.category: label for label in reversed(self.labels)}.values())[::-1]
        return (firsts * QUERIES)[:QUERIES]
