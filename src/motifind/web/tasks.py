"""The work that changes the index. Each function is the body of a job."""

import contextlib
from collections.abc import Iterator, Sequence
from pathlib import Path

import motifind
from motifind.media import addresses
from motifind.media.reading import NothingReadableError
from motifind.report.page import counted
from motifind.web import unfinished
from motifind.web.jobs import Job
from motifind.web.unfinished import Unfinished, files_in
from motifind.web.uploads import Upload
from motifind.web.workspace import Workspace

READING = "Indexing"  # the stage of an update that counts files
DISCOVER_UNASKED = 500  # pictures: with more that are new, discovery takes minutes, so it waits to be asked


def refresh(space: Workspace, job: Job) -> None:
    """Update from every path that the app or the index knows."""
    update(space, [*space.paths, *space.review().collection.folders], job)


def update(space: Workspace, paths: Sequence[str], job: Job) -> None:
    """Index `paths`, then look for patterns if that will be quick."""
    with _resumable(space, job):
        try:
            changes = space.index.add(paths, progress=job.progress, cancelled=job.stop.is_set)
        except NothingReadableError as error:
            job.skipped = error.skipped
            raise motifind.InputError("No picture could be read." if error.skipped else str(error)) from None
    job.skipped, job.lost = changes.skipped, _still_listed(changes.skipped, space.review().collection)
    job.message = _told(changes, bool(job.lost))
    _discover_if_quick(space, job)


def keep(space: Workspace, upload: Upload, job: Job) -> None:
    """Add an upload to the collection. If that fails, no copy of it is left."""
    with _aside(space):
        file = space.uploads.copy(upload, space.added)
        try:
            space.index.add(file, progress=job.progress)
        finally:
            if all(picture.image != str(file) for picture in space.review().collection.ids):
                file.unlink()
    job.message = f"{file.name} is in the collection."
    _discover_if_quick(space, job)


def discard(space: Workspace, file: Path, job: Job) -> None:
    """Take a file that was added in the app out of the collection, and delete the index's copy of it."""
    with _aside(space):
        space.index.remove(file)
    file.unlink(missing_ok=True)
    job.message = f"{file.name} has left the collection."


def drop(space: Workspace, lost: Sequence[str], job: Job) -> None:
    """Take out the files that an update could not find or read. No file is touched."""
    with _aside(space):
        job.message = f"{counted(space.index.remove(lost).removed, 'file')} removed from the collection."


def discover(space: Workspace, scope: str | None, job: Job) -> None:
    found = space.index.discover(scope=scope, progress=job.progress, cancelled=job.stop.is_set)
    job.message = f"{counted(len(found.patterns), 'pattern')} found in {counted(len(found.pictures), 'picture')}."


def _discover_if_quick(space: Workspace, job: Job) -> None:
    review = space.review()
    new = last.unexamined if (last := review.last()) else len(review.collection)
    if review.collection.method == "default" and 0 < new <= DISCOVER_UNASKED:
        space.index.discover(scope=last.scope if last else None, progress=job.progress, cancelled=job.stop.is_set)


@contextlib.contextmanager
def _resumable(space: Workspace, job: Job) -> Iterator[None]:
    """Record how far the update in the block came, if it is cancelled or the index fails it."""
    earlier, before = unfinished.recall(space.review().collection), files_in(space.review().collection)
    left = None
    try:
        yield
    except (motifind.CancelledError, motifind.StorageError):
        read = files_in(space.review().collection)
        if READING in job.counts:
            done, total = job.counts[READING]
            waiting = total - max(done, read - before)  # a batch is stored before it is reported
            left = Unfinished(read, read + waiting) if waiting > 0 else None
        else:
            left = Unfinished(read, earlier.total if earlier else None)
        raise
    finally:
        unfinished.record(space.review().collection, left)


@contextlib.contextmanager
def _aside(space: Workspace) -> Iterator[None]:
    """A change that leaves the files of an unfinished update waiting."""
    earlier = unfinished.recall(space.review().collection)
    try:
        yield
    finally:
        if earlier:
            read = files_in(collection := space.review().collection)
            unfinished.record(collection, Unfinished(read, earlier.total and earlier.total + read - earlier.read))


def _still_listed(skipped: Sequence[motifind.Skipped], collection: motifind.Collection) -> tuple[str, ...]:
    """The files of the collection that were skipped, or that lie in a folder that was."""
    paths = {file.path for file in skipped}
    files = {picture.image or "" for picture in collection.ids} if paths else set()
    return tuple(sorted(file for file in files if not paths.isdisjoint(addresses.ancestry(file))))


def _told(changes: motifind.Changes, lost: bool) -> str:
    counts = {"added": changes.added, "updated": changes.updated, "removed": changes.removed}
    if told := ", ".join(f"{count:,} {what}" for what, count in counts.items() if count):
        return f"Files: {told}."
    if changes.skipped:
        return "" if lost else "Nothing new could be read."
    return "The collection is up to date."
