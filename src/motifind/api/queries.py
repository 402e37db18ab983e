"""Queries: as a caller gives them, as a file lists them, and put to an index."""

import contextlib
import difflib
import itertools
import math
import numbers
import os
import re
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, cast

import numpy as np
from PIL import Image

from motifind.api.documents import read_json
from motifind.errors import InputError, UsageError
from motifind.execution.runner import SERIAL, Runner
from motifind.media import decoder
from motifind.media.sources import InMemory, Input, Source, name_of, source_of
from motifind.options import parse_box, require
from motifind.results import Box, Json, Polygon, Region, Skipped
from motifind.search.answering import Ranker, answer
from motifind.search.results import Answer
from motifind.storage.snapshot import Snapshot

QUERIES_FORM = 'a JSON list such as [{"image": "a.jpg", "box": [0, 0, 90, 60]}]'
QUERY_KEYS = frozenset({"image", "box", "page", "time"})
MISSPELT = 0.85  # the likeness from which a key is taken for one of those: "bbox" reaches it, and "image_id" does not

_EDGE_NAME = re.compile(r"\b(min|c)?[xy] ?(\d|min|max|center)?$|\b(left|right|bottom)$")
_CORNERS = re.compile(r"(xywh=)?(-?[\d.]+ ){3}(-?[\d.]+ -?[\d.]+ )*-?[\d.]+")  # two corners, or more

Part = Sequence[float] | Sequence[Sequence[float]] | str
"""A box as x0, y0, x1, y1; or the corners of an outline."""


@dataclass(frozen=True, eq=False)
class Query:
    """An object to search for: a picture, or a box in it."""

    image: Input
    box: Part | None = None
    page: int | None = None
    """Of a PDF or TIFF, from 1."""
    time: float | None = None
    """Of a video, in seconds."""

    def source(self, place: int) -> Source:
        return source_of(self.image) if isinstance(self.image, str | os.PathLike) else InMemory(self.image, place)

    def parsed_box(self) -> Box | None:
        """Raises `UsageError` unless the box is four finite numbers, an outline, or absent."""
        if self.box is None:
            return None
        with contextlib.suppress(OverflowError):
            outline = self.outline()
            box = Region(outline, 0).box if outline else parse_box(cast("Sequence[float]", self.box))
            if all(map(math.isfinite, (*box, *itertools.chain(*outline or ())))):
                return box
        raise UsageError("A box is four finite numbers, such as 40,60,300,280.")

    def outline(self) -> Polygon | None:
        """The corners, if they were given in place of a box."""
        with contextlib.suppress(TypeError, ValueError):
            corners = np.asarray(self.box, float)
            if corners.ndim == 2 and corners.shape[1] == 2 < len(corners):
                return tuple((x, y) for x, y in corners.tolist())
        return None

    def moment(self) -> tuple[int | None, float | None]:
        """The page and the time. Raises `UsageError` if they, or the image, are of the wrong kind."""
        page, time = self.page, self.time
        is_picture = isinstance(self.image, str | os.PathLike | np.ndarray | Image.Image)
        require(is_picture, "A query's image is a path, a NumPy array or a PIL image.")
        require(page is None or (_is_number(page) and page == int(page)), f"A page is a number from 1, not {page!r}.")
        require(time is None or _is_number(time), f"A time is a number of seconds from 0, not {time!r}.")
        return None if page is None else int(page), None if time is None else float(time)


def read_queries(path: str | os.PathLike[str]) -> list[Query]:
    """The queries of a JSON file. A relative image path is looked for in the current folder, then beside the file."""
    items = read_json(path, QUERIES_FORM)
    is_list = isinstance(items, list) and all(isinstance(item, dict) for item in items)
    require(is_list, f"{os.fspath(path)} must be {QUERIES_FORM}.")
    return [_query_of(item, number, Path(path).parent) for number, item in enumerate(items, 1)]


def _query_of(item: Json, number: int, folder: Path) -> Query:
    """Other keys are the user's own, but a box under another must not become a search for the whole picture."""
    for key in item:
        for meant in difflib.get_close_matches(key.strip().lower(), QUERY_KEYS - item.keys(), 1, MISSPELT):
            raise UsageError(f"Query {number} has the key {key!r} and no {meant!r}; rename it.")
    if "box" not in item and (keys := _box_keys(item)):
        raise UsageError(
            f'Query {number} has {", ".join(map(repr, keys))} and no "box"; give "box": [x0, y0, x1, y1], '
            'or "box": null to search for the whole picture.'
        )
    image: Any = item["image"] if isinstance(item.get("image"), str) else None
    if image and os.path.lexists(folder / image) and not os.path.lexists(image):
        image = folder / image
    return Query(image, item.get("box"), item.get("page"), item.get("time"))


def _box_keys(item: Json, depth: int = 3) -> list[str]:
    """The keys that look like a place in a picture, by their names or by what they hold."""

    def is_place(key: str, value: object) -> bool:
        if isinstance(value, dict):
            return depth > 0 and bool(_box_keys(value, depth - 1))
        words = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", key).lower().replace("_", " ")
        if _EDGE_NAME.search(words) and re.fullmatch(r"-?[\d.]+", str(value)):
            return True
        if isinstance(value, list) and any(isinstance(part, dict) for part in value):
            return depth > 0 and any(is_place("", part) for part in value)
        return bool(_CORNERS.fullmatch(re.sub(r"[][()'\s,;]+", " ", str(value)).strip()))

    return [key for key, value in item.items() if key not in QUERY_KEYS or depth < 3 if is_place(key, value)]


def ask(snapshot: Snapshot, ranker: Ranker, top: int | None, runner: Runner, job: tuple[Source, Query]) -> Answer:
    """Answer one query, or raise the reason why it is unusable."""
    source, query = job
    box = query.parsed_box()
    try:
        picture, pixels = decoder.read_at(source, *query.moment())
    except InputError as error:
        raise InputError(f"Cannot use {name_of(source)} as a query. {error}") from None
    return answer(snapshot, ranker, picture, pixels, box, top, runner, query.outline())


def ask_leniently(
    snapshot: Snapshot, ranker: Ranker, top: int | None, job: tuple[Source, Query]
) -> tuple[Answer, Skipped | None]:
    """Answer one of many queries. An unusable one gets no hits, and a reason."""
    try:
        return ask(snapshot, ranker, top, SERIAL, job), None
    except (InputError, UsageError) as error:
        source, box = job[0], None
        with contextlib.suppress(UsageError):
            box = job[1].parsed_box()
        return Answer(None if isinstance(source, InMemory) else str(source), box), Skipped(name_of(source), str(error))


def _is_number(value: object) -> bool:
    """Whether it could count pages or seconds."""
    return isinstance(value, numbers.Real) and not isinstance(value, bool) and not value < 0 and value < sys.maxsize
