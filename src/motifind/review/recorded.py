"""The patterns of an index's last discovery, before review, kept so that they can be shown without a run."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from motifind.options import Kind
from motifind.results import Instance, Pattern, Picture, Polygon
from motifind.storage import catalogue

PATTERNS, STAMP = "recorded/patterns", "recorded/stamp"


class Stamp(NamedTuple):
    """Tells one record from another."""

    digest: str
    newest: int
    """The id of the newest picture that was examined."""
    scope: str | None = None
    """The one that the run was asked for."""


def record(index: Path, patterns: Sequence[Pattern], id_of: Mapping[Picture, int], scope: str | None) -> None:
    """Keep the patterns that were found among the pictures of `id_of`. Nothing is written if nothing has changed."""
    rows = [[p.id, p.score, [_row(id_of[i.picture], i) for i in p.instances], p.kind] for p in patterns]
    new = Stamp(hashlib.sha256(json.dumps(rows).encode()).hexdigest(), max(id_of.values(), default=0), scope)
    if new != stamp(index):
        catalogue.edit_document(index, PATTERNS, lambda _: rows)
        catalogue.edit_document(index, STAMP, lambda _: new._asdict())


def stamp(index: Path) -> Stamp | None:
    """That of the record. None before any run."""
    stored = catalogue.document(index, STAMP)
    return Stamp(**stored) if stored else None


def recall(index: Path, pictures: Mapping[int, Picture]) -> list[Pattern]:
    """The recorded patterns, less their instances in pictures that have left the index.

    Rows that release 0.1.0 wrote end before `kind`, `exact` and `side`, which then take their defaults.
    """
    patterns = []
    for number, score, rows, *kind in catalogue.document(index, PATTERNS) or ():
        instances = tuple(
            Instance(_polygon(polygon), agreement, picture, mirrored, _polygon(quad), *marks)
            for identity, agreement, mirrored, polygon, quad, *marks in rows
            if (picture := pictures.get(identity))
        )
        if len(instances) > 1:
            patterns.append(Pattern(number, score, instances, None, *map(Kind, kind)))
    return patterns


def _row(picture: int, instance: Instance) -> list[object]:
    return [picture, instance.score, instance.mirrored, instance.polygon, instance.quad, instance.exact, instance.side]


def _polygon(points: list[list[float]]) -> Polygon:
    return tuple((x, y) for x, y in points)
