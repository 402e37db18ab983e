"""Reading a batch of files into a new segment. This runs on a worker, and never opens the catalogue."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from motifind.arrays import Array
from motifind.errors import InputError
from motifind.execution.runner import Runner
from motifind.media.decoder import explained
from motifind.media.reading import each_source
from motifind.media.sources import Source
from motifind.results import Picture, Skipped
from motifind.retrieval.scheme import Arrays, Scheme
from motifind.storage.planning import digest_of
from motifind.storage.segments import row_count, write_segment


@dataclass(frozen=True)
class ReadFile:
    """A file as it was when it was read, and each of its pictures with its working size."""

    path: Path
    size: int
    modified: int
    digest: str
    pictures: list[tuple[Picture, tuple[int, int]]]


@dataclass(frozen=True)
class Batch:
    """The segment holds the files' pictures in order."""

    files: list[ReadFile]
    skipped: list[Skipped]
    segment: str | None
    rows: int


def ingest(index: Path, scheme: Scheme, runner: Runner, paths: Sequence[Path]) -> Batch:
    """Extract the files and publish their segment. Running it twice only leaves a file for the next sweep.

    The idle threads of `runner` help with a long file.
    """
    files, skipped, columns = [], [], list[Arrays]()
    for path in paths:
        try:
            with explained():  # before decoding, so that a change meanwhile is noticed next time
                status, digest = path.stat(), digest_of(path)
        except InputError as error:
            skipped.append(Skipped(str(path), str(error)))
            continue
        [outcome] = each_source(functools.partial(_extracted, scheme), [path], runner, None)
        if isinstance(outcome, Skipped):
            skipped.append(outcome)
            continue
        pictures = [(picture, size) for picture, size, _ in outcome]
        files.append(ReadFile(path, status.st_size, status.st_mtime_ns, digest, pictures))
        columns += [own for _, _, own in outcome]
    return Batch(files, skipped, write_segment(index, columns) if columns else None, row_count(columns))


def _extracted(scheme: Scheme, _: Source, picture: Picture, pixels: Array) -> tuple[Picture, tuple[int, int], Arrays]:
    return picture, (pixels.shape[1], pixels.shape[0]), scheme.columns(pixels)
