"""The patterns of an index's last discovery, before review, kept so that they can be shown without a run."""

import hashlib
import json
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from motifind.results import Instance, Json, Pattern, Picture, Polygon
from motifind.storage import catalogue

PATTERNS, STAMP = "recorded/patterns", "recorded/stamp"


def record(index: Path, patterns: Sequence[Pattern], id_of: Mapping[Picture, int]) -> None:
    """Keep the patterns that were found among the pictures of `id_of`. Nothing is written if nothing has changed."""
    rows = [
        [p.id, p.score, [[id_of[i.picture], i.score, i.mirrored, i.polygon, i.quad] for i in p.instances]]
        for p in patterns
    ]
    new = {"digest": hashlib.sha256(json.dumps(rows).encode()).hexdigest(), "newest": max(id_of.values(), default=0)}
    if new != stamp(index):
        catalogue.edit_document(index, PATTERNS, lambda _: rows)
        catalogue.edit_document(index, STAMP, lambda _: new)


def stamp(index: Path) -> Json | None:
    """A `digest` that changes with the record, and the id of the `newest` picture examined. None before any run."""
    known: Json | None = catalogue.document(index, STAMP)
    return known


def recall(index: Path, picture_of: Callable[[int], Picture | None]) -> list[Pattern]:
    """The recorded patterns, less their instances in pictures that have left the index."""
    patterns = []
    for number, score, rows in catalogue.document(index, PATTERNS) or ():
        instances = tuple(
            Instance(_polygon(polygon), agreement, picture, mirrored, _polygon(quad))
            for identity, agreement, mirrored, polygon, quad in rows
            if (picture := picture_of(identity))
        )
        if len(instances) > 1:
            patterns.append(Pattern(number, score, instances))
    return patterns


def _polygon(points: list[list[float]]) -> Polygon:
    return tuple((x, y) for x, y in points)
