"""Reading a batch of files into a new segment. This runs on a worker, and never opens the catalogue."""

import functools
from collections.abc import Container, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
import xxhash

from motifind.arrays import Array
from motifind.errors import InputError
from motifind.execution.runner import Runner
from motifind.media import downloads
from motifind.media.addressed import Addressed, digest_of, status_of
from motifind.media.failures import parsing
from motifind.media.reading import each_source
from motifind.media.sizes import working_size
from motifind.media.sources import Source
from motifind.results import Picture, Skipped
from motifind.retrieval.scheme import Arrays, Scheme
from motifind.storage.arrays import Record
from motifind.storage.known import Sighting
from motifind.storage.segments import row_count, write_segment

Held = tuple[int | None, float | None, str]
"""A picture of a file: its page, its time and the digest of its pixels."""


class Job(NamedTuple):
    """A file to read, and what the index holds of it."""

    source: Path | Addressed
    seen: Sighting | None
    """From before it is read, so that a change meanwhile is noticed next time. None if it was out of reach."""
    digest: str | None = None
    """With this content it need not be decoded."""
    held: frozenset[Held] = frozenset()
    """These pictures need not be extracted."""


class ReadPicture(NamedTuple):
    picture: Picture
    size: tuple[int, int]
    """Of the working copy."""
    pixels: str
    extracted: bool


@dataclass(frozen=True)
class ReadFile:
    """A file as it was when it was read."""

    address: str
    seen: Sighting
    digest: str
    pictures: list[ReadPicture] | None
    """None if it has the content that the index holds."""


@dataclass(frozen=True)
class Batch:
    """The segment holds, in order, those of the files' pictures that were extracted."""

    files: list[ReadFile]
    skipped: list[Skipped]
    segment: Record | None
    rows: int


def ingest(index: Path, scheme: Scheme, runner: Runner, jobs: Sequence[Job]) -> Batch:
    """Extract the files and publish their segment. Running it twice only leaves a file for the next sweep.

    The idle threads of `runner` help with a long file.
    """
    files, skipped, columns = [], [], list[Arrays]()
    downloads.start((job.source for job in jobs), working_size)
    for source, seen, known, held in jobs:
        try:
            with parsing():
                seen, digest = seen or Sighting(*status_of(source), None, None, None), digest_of(source)
        except InputError as error:
            skipped.append(Skipped(str(source), str(error)))
            continue
        if digest == known:
            files.append(ReadFile(str(source), seen, digest, None))
            continue
        [outcome] = each_source(functools.partial(_extracted, scheme, held), [source], runner, None)
        if isinstance(outcome, Skipped):
            skipped.append(outcome)
            continue
        files.append(ReadFile(str(source), seen, digest, [picture for picture, _ in outcome]))
        columns += [own for _, own in outcome if own is not None]
    return Batch(files, skipped, write_segment(index, columns) if columns else None, row_count(columns))


def _extracted(
    scheme: Scheme, held: Container[Held], _: Source, picture: Picture, pixels: Array
) -> tuple[ReadPicture, Arrays | None]:
    digest = xxhash.xxh3_128(f"{picture.width:g} {picture.height:g} {pixels.shape}".encode())
    digest.update(np.ascontiguousarray(pixels).data)
    is_new = (picture.page, picture.time, digest.hexdigest()) not in held
    read = ReadPicture(picture, (pixels.shape[1], pixels.shape[0]), digest.hexdigest(), is_new)
    return read, scheme.columns(pixels) if is_new else None
