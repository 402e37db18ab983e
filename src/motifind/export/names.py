"""File names for pictures and categories that any file system accepts."""

import hashlib
import itertools
import os
import re
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from motifind.media.addresses import canvas_of
from motifind.results import Picture

_SEPARATORS = re.compile(f"[/{re.escape(os.sep)}]+")
_TOP = re.compile(r".*:|home|Users")  # a drive, a scheme, or what holds the folders that are named after people


def file_stem(picture: Picture) -> str:
    """Unique for each file, page and time, and the same in every run: the name, a digest of the path, the place."""
    if picture.image is None:
        return f"input-{picture.source}"
    stem = f"{slug(Path(picture.image).stem)}-{hashlib.sha256(os.fsencode(picture.image)).hexdigest()[:12]}"
    if picture.time is not None:
        return f"{stem}-{round(picture.time * 1000):08}ms"
    return stem if picture.page is None else f"{stem}-p{picture.page:04}"


def slug(text: str) -> str:
    """The first letters and digits of any script, with underscores for all else."""
    return re.sub(r"\W+", "_", text)[:40]


def short_names(images: Iterable[str | None], *, private: bool) -> dict[str | None, str | None]:
    """Paths and addresses from the folder that they share. A canvas keeps its id, after its manifest's short name.

    Where they share no folder, the whole path tells of its owner. So a `private` name keeps only as much of it as tells
    it from the others.
    """
    places = {image: canvas_of(image) or (image,) for image in set(images) if image}
    parts = {file: tuple(_SEPARATORS.split(file.strip("/\\"))) for file, *_ in places.values()}
    levels = zip(*(path[:-1] for path in parts.values()), strict=False)
    shared = [names[0] for names in itertools.takewhile(lambda names: len(set(names)) == 1, levels)]
    short = {file: path[len(shared) :] for file, path in parts.items()}
    if not shared or _TOP.fullmatch(shared[-1]):
        short = _unique_tails(parts) if private else {file: (file,) for file in parts}
    return {None: None} | {image: "#".join(["/".join(short[file]), *id_]) for image, (file, *id_) in places.items()}


def _unique_tails(parts: dict[str, tuple[str, ...]]) -> dict[str, tuple[str, ...]]:
    tails = {file: [path[start:] for start in reversed(range(len(path)))] for file, path in parts.items()}
    counts = Counter(tail for own in tails.values() for tail in own)
    return {file: next((tail for tail in own if counts[tail] == 1), own[-1]) for file, own in tails.items()}
