"""Adding, refreshing and removing files. Every commit leaves a whole index, from which a later run resumes."""

import functools
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from motifind.errors import InputError
from motifind.execution.runner import Runner
from motifind.media.reading import nothing_readable
from motifind.results import Json, Skipped
from motifind.retrieval.scheme import Scheme
from motifind.storage import catalogue, moving, planning, upkeep
from motifind.storage.catalogue import Connection
from motifind.storage.ingesting import Batch, ingest

BATCH_FILES, BATCH_BYTES = 12, 24_000_000  # the work of one task, and the most that a kill can lose of it
UPKEEP_BATCHES = 64  # between merges: search slows with the segments that wait for one


@dataclass(frozen=True)
class Changes:
    """Counts of files. One that was moved counts as updated."""

    added: int = 0
    updated: int = 0
    removed: int = 0
    unchanged: int = 0
    skipped: tuple[Skipped, ...] = ()

    def to_dict(self) -> Json:
        return vars(self) | {"skipped": [file.to_dict() for file in self.skipped]}


def update(index: Path, scheme: Scheme, paths: Sequence[Path], runner: Runner) -> Changes:
    """Bring the index up to date with `paths`, or with all that it knows if there are none."""
    with catalogue.changing(index) as db:
        moving.settle(db, index)
        known, roots = planning.known_files(db), _roots(db)
    upkeep.sweep(index)  # what a killed run left may be what fills the disk
    plan = planning.plan_update(sorted(set(paths or roots)), known)
    with catalogue.changing(index) as db:
        db.executemany("DELETE FROM files WHERE id = ?", zip(plan.vanished))
        restated = [(os.fsencode(path), modified, number) for number, (path, modified) in plan.restated.items()]
        db.executemany("UPDATE files SET path = ?, modified = ? WHERE id = ?", restated)
        if plan.vanished or plan.moved:
            emptied = [root for root, held in planning.under(roots, planning.known_files(db)).items() if not held]
            _forget_roots(db, [root for root in emptied if not os.path.lexists(root)])
        db.executemany("INSERT OR IGNORE INTO roots VALUES (?)", zip(map(os.fsencode, plan.roots)))
    read, skipped = list[Path](), list(plan.skipped)
    runner.report("Indexing", 0, len(plan.to_read))
    for count, batch in enumerate(
        runner.map(functools.partial(ingest, index, scheme, runner.nested()), list(_batches(plan.to_read))), 1
    ):
        _record(index, batch)
        read += [file.path for file in batch.files]
        skipped += batch.skipped
        if count % UPKEEP_BATCHES == 0:
            upkeep.keep_up(index, scheme, runner)
        runner.report("Indexing", len(read) + len(skipped) - len(plan.skipped), len(plan.to_read))
    upkeep.keep_up(index, scheme, runner)
    upkeep.sweep(index)
    if paths and not (read or plan.moved or any(planning.under(paths, known).values())):
        raise nothing_readable(skipped)
    added = sum(path not in known for path in read)
    return Changes(added, len(read) - added + plan.moved, len(plan.vanished), plan.unchanged, tuple(skipped))


def remove(index: Path, scheme: Scheme, paths: Sequence[Path], runner: Runner) -> Changes:
    """Drop the files that `paths` name or hold. The files themselves are not touched."""
    with catalogue.changing(index) as db:
        moving.settle(db, index)
        known = planning.known_files(db)
        held = planning.under(paths, known)
        dropped = {known[file].id for files in held.values() for file in files}
        forgotten = [root for root in _roots(db) if held.keys() & {root, *root.parents}]
        if not dropped and not forgotten:
            raise InputError(
                f"Nothing under {', '.join(map(str, paths[:3]))} is in the index; `motifind info` lists its folders."
            )
        db.executemany("DELETE FROM files WHERE id = ?", zip(dropped))
        _forget_roots(db, forgotten)
    upkeep.keep_up(index, scheme, runner)
    upkeep.sweep(index)
    absent = tuple(Skipped(str(path), "It is not in the index.") for path, files in held.items() if not files)
    return Changes(removed=len(dropped), unchanged=len(known) - len(dropped), skipped=absent)


def _roots(db: Connection) -> list[Path]:
    return [Path(os.fsdecode(path)) for (path,) in db.execute("SELECT path FROM roots")]


def _forget_roots(db: Connection, roots: list[Path]) -> None:
    db.executemany("DELETE FROM roots WHERE path = ?", zip(map(os.fsencode, roots)))


def _batches(paths: Sequence[Path]) -> Iterator[list[Path]]:
    batch, size = list[Path](), 0
    for path in paths:
        batch.append(path)
        size += path.stat().st_size if os.path.isfile(path) else 0  # noqa: PTH113 (Path.is_file raises without permission)
        if len(batch) >= BATCH_FILES or size >= BATCH_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _record(index: Path, batch: Batch) -> None:
    """Catalogue a batch. A file that was known keeps its id, and its old pictures go."""
    with catalogue.changing(index) as db:
        pictures = []
        for file in batch.files:
            db.execute(
                "INSERT INTO files (path, size, modified, digest) VALUES (?, ?, ?, ?) ON CONFLICT (path) DO UPDATE"
                " SET size = excluded.size, modified = excluded.modified, digest = excluded.digest",
                [os.fsencode(file.path), file.size, file.modified, file.digest],
            )
            [(number,)] = db.execute("SELECT id FROM files WHERE path = ?", [os.fsencode(file.path)])
            db.execute("DELETE FROM pictures WHERE file = ?", [number])
            for p, size in file.pictures:
                values = [number, p.width, p.height, p.page, p.time, p.until, p.shot, *size]
                pictures.append(
                    db.execute("INSERT INTO pictures VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)", values).lastrowid
                )
        if batch.segment:
            catalogue.add_segment(db, batch.segment, batch.rows, pictures)
