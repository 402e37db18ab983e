"""Adding, refreshing and removing files. Every commit leaves a whole index, from which a later run resumes."""

import contextlib
import functools
import os
from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from motifind.errors import InputError, StorageError
from motifind.execution.runner import Runner
from motifind.media import addresses, downloads
from motifind.media.reading import nothing_readable
from motifind.media.sizes import working_size
from motifind.results import Json, Skipped
from motifind.retrieval.scheme import Scheme
from motifind.storage import catalogue, listing, moving, planning, recording, repair, upkeep
from motifind.storage.catalogue import Connection
from motifind.storage.damage import DamageError
from motifind.storage.ingesting import Job, ReadFile, ingest
from motifind.storage.known import Known, Names, known_files, known_roots, listed_via
from motifind.storage.planning import Plan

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
    absent: tuple[str, ...] = ()
    """Those of the skipped paths that are missing, empty or out of reach, and whose files stay in the index."""

    def to_dict(self) -> Json:
        return vars(self) | {"skipped": [file.to_dict() for file in self.skipped], "absent": list(self.absent)}


def update(index: Path, scheme: Scheme, paths: Sequence[str], runner: Runner) -> Changes:
    """Bring the index up to date with `paths`, or with all that it knows if there are none."""
    with _session(index) as damaged:
        with catalogue.reading(index) as db:
            known, roots, lost = known_files(db), known_roots(db), repair.files_in(db, damaged)
        plan = planning.plan_update(sorted(set(paths or roots)), known, lost)
        with catalogue.changing(index) as db:
            _apply(db, plan)
            jobs = _jobs(db, plan, known, lost)
        read, skipped = _read(index, scheme, jobs, damaged, runner)
        upkeep.keep_up(index, scheme, damaged, runner)
    with catalogue.reading(index) as db:
        if lost := repair.files_in(db, damaged):
            cause = f"{len(lost):,} of its files are to be read again, and {min(lost)} cannot be"
            raise DamageError(index, cause, "bring them back and run again, or drop them with `motifind remove`")
    skipped = [*plan.skipped, *skipped]
    if paths and not (read or plan.moved or plan.unchanged or any(Names().under(paths, listed_via(known)).values())):
        raise nothing_readable(skipped)
    moved = {address for address, _ in plan.moved.values()}
    changed = {file.address for file in read if file.pictures is not None} | moved
    added, confirmed = len(changed - moved - known.keys()), sum(file.pictures is None for file in read)
    counts = added, len(changed) - added, len(plan.vanished), plan.unchanged + confirmed
    return Changes(*counts, tuple(skipped), tuple(plan.absent))


def remove(index: Path, scheme: Scheme, paths: Sequence[str], runner: Runner) -> Changes:
    """Drop the files that `paths` name or hold. The files themselves are not touched."""
    with _session(index) as damaged:
        with catalogue.changing(index) as db:
            known, names = known_files(db), Names()
            held = names.under(paths, listed_via(known))
            dropped = {known[file].id for files in held.values() for file in files}
            forgotten = names.within(paths, known_roots(db))
            if not dropped and not forgotten:
                raise InputError(
                    f"Nothing under {', '.join(paths[:3])} is in the index; `motifind info` lists its folders."
                )
            db.executemany("DELETE FROM files WHERE id = ?", zip(dropped))
            _forget_roots(db, forgotten)
        upkeep.keep_up(index, scheme, damaged, runner)
    strangers = tuple(Skipped(path, "It is not in the index.") for path, files in held.items() if not files)
    return Changes(removed=len(dropped), unchanged=len(known) - len(dropped), skipped=strangers)


@contextlib.contextmanager
def _session(index: Path) -> Iterator[set[str]]:
    """What comes before and after every change. It gives the segments that are damaged."""
    with catalogue.changing(index) as db:
        damaged = repair.prepare(index, db)
        moving.settle(db, index)
    upkeep.sweep(index)  # what a killed run left may be what fills the disk
    try:
        yield damaged
    finally:
        with contextlib.suppress(StorageError):  # as on a full disk: the index is whole without it
            listing.store(index)
    upkeep.sweep(index)


def _apply(db: Connection, plan: Plan) -> None:
    """Enter all that takes no reading."""
    db.executemany("DELETE FROM files WHERE id = ?", zip(plan.vanished))
    db.executemany(
        "UPDATE files SET (path, size, stamp, folder, via, label) = (?, ?, ?, ?, ?, ?) WHERE id = ?",
        [(os.fsencode(path), *seen.values(), n) for n, (path, seen) in (plan.moved | plan.restated).items()],
    )
    if plan.vanished or plan.moved:
        left = [root for root in known_roots(db) if not addresses.is_remote(root) and not os.path.lexists(root)]
        held = Names().under(left, listed_via(known_files(db))) if left else {}
        _forget_roots(db, [root for root, files in held.items() if not files])
    db.executemany("INSERT OR IGNORE INTO roots VALUES (?)", zip(map(os.fsencode, plan.roots)))


def _forget_roots(db: Connection, roots: Sequence[str]) -> None:
    db.executemany("DELETE FROM roots WHERE path = ?", zip(map(os.fsencode, roots)))


def _jobs(db: Connection, plan: Plan, known: Mapping[str, Known], lost: Container[str]) -> list[Job]:
    jobs = []
    for source, seen in plan.to_read:
        if (row := known.get(str(source))) and str(source) not in lost:
            held = frozenset(db.execute("SELECT page, time, pixels FROM pictures WHERE file = ?", [row.id]))
            jobs.append(Job(source, seen, row.digest, held))
        else:
            jobs.append(Job(source, seen))
    return jobs


def _read(
    index: Path, scheme: Scheme, jobs: Sequence[Job], damaged: set[str], runner: Runner
) -> tuple[list[ReadFile], list[Skipped]]:
    read, skipped = list[ReadFile](), list[Skipped]()
    runner.report("Indexing", 0, len(jobs))
    task = functools.partial(ingest, index, scheme, runner.nested())
    batches = list(_batches(jobs))
    ahead = 2 * runner.workers + 1 if runner.nested() is runner else 0  # a cluster's workers download for themselves
    sources = [[job.source for job in batch] for batch in batches]
    for count, batch in enumerate(downloads.overlapped(runner.map(task, batches), sources, ahead, working_size), 1):
        recording.record(index, batch)
        read += batch.files
        skipped += batch.skipped
        if count % UPKEEP_BATCHES == 0:
            upkeep.keep_up(index, scheme, damaged, runner)
        runner.report("Indexing", len(read) + len(skipped), len(jobs))
    return read, skipped


def _batches(jobs: Sequence[Job]) -> Iterator[list[Job]]:
    batch, size = list[Job](), 0
    for job in jobs:
        batch.append(job)
        size += job.seen.size if job.seen else 0
        if len(batch) >= BATCH_FILES or size >= BATCH_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
