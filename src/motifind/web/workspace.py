"""What one running app holds: its index, the pictures that ids stand for, and the work that it can start."""

import contextlib
import functools
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

from fastapi import Depends, HTTPException, Request

import motifind
from motifind.web.jobs import Job, Jobs
from motifind.web.uploads import Uploads

ADDED = "added"  # the folder, inside the index's, for pictures that were added in the app
DISCOVER_UNASKED = 500  # pictures: with more that are new, discovery takes minutes, so it waits to be asked


class Workspace:
    """Safe to use from any thread. `scratch` is a folder that it may fill."""

    def __init__(self, index: motifind.Index, paths: Sequence[Path], scratch: Path) -> None:
        self.index, self.paths, self.scratch = index, paths, scratch
        self.jobs, self.uploads, self.viewer = Jobs(), Uploads(scratch), motifind.Viewer()
        self.lens = functools.lru_cache(2)(motifind.Lens)
        self._review: motifind.Review | None = None
        self._lock = threading.Lock()

    def review(self) -> motifind.Review:
        """Of the index as it is now, whoever changed it. While it is unchanged, what was worked out is kept."""
        with self._lock:
            current = self.index.review()
            if self._review is None or self._review.collection.state != current.collection.state:
                if self._review is not None:  # a path may hold other pixels now
                    self.viewer = motifind.Viewer()
                    self.lens.cache_clear()
                self._review = current
            return self._review

    def picture(self, identity: str) -> motifind.Picture:
        """The only way from a request to a file: a catalogue id, or an upload's."""
        if identity.startswith("u"):
            return self.uploads.get(identity).picture
        with contextlib.suppress(KeyError, ValueError):
            return self.review().collection[int(identity)].picture
        raise HTTPException(404, "That picture is not in the collection, or it has changed; choose it again.")

    def update(self, paths: Sequence[Path], job: Job) -> None:
        """Index `paths`, then look for patterns if that will be quick."""
        changes = self.index.add(paths, progress=job.progress, cancelled=job.stop.is_set)
        counts = {"added": changes.added, "updated": changes.updated, "removed": changes.removed}
        told = ", ".join(f"{count:,} {what}" for what, count in counts.items() if count)
        job.message, job.skipped = f"Files: {told}." if told else "The collection is up to date.", changes.skipped
        review = self.review()
        new = last.unexamined if (last := review.last()) else len(review.collection)
        if review.collection.method == "default" and 0 < new <= DISCOVER_UNASKED:
            self.index.discover(progress=job.progress, cancelled=job.stop.is_set)

    def refresh(self, job: Job) -> None:
        """Update from every path that the app or the index knows."""
        self.update([*self.paths, *map(Path, self.review().collection.folders)], job)

    def keep(self, identity: str) -> Job:
        """Start adding an upload to the collection."""
        upload = self.uploads.get(identity)
        return self.jobs.start(
            "update", lambda job: self.update([self.uploads.copy(upload, self.index.path / ADDED)], job)
        )

    def discover(self, job: Job) -> None:
        found = self.index.discover(progress=job.progress, cancelled=job.stop.is_set)
        job.message = f"Patterns found: {len(found.patterns):,}."

    def warm_up(self) -> None:
        """Load what the first view and the first search need, before anyone waits for them."""
        with contextlib.suppress(motifind.MotifindError):
            review = self.review()
            review.last()
            for picture in list(review.collection.ids)[:1]:
                review.collection.name(picture)
                self.index.search(picture.image or "", page=picture.page, time=picture.time, top=1)


def _of(request: Request) -> Workspace:
    workspace: Workspace = request.app.state.workspace
    return workspace


Space = Annotated[Workspace, Depends(_of)]
