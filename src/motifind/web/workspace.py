"""What one running app holds: its index, the pictures that ids stand for, and what was worked out from them."""

import contextlib
import functools
import secrets
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

from fastapi import Depends, HTTPException, Request

import motifind
from motifind.media.addressed import status_of
from motifind.media.sources import source_of
from motifind.web.jobs import Jobs
from motifind.web.uploads import Uploads

ADDED = "added"  # the folder, inside the index's, for pictures that were added in the app


class Workspace:
    """Safe to use from any thread. `scratch` is a folder that it may fill."""

    def __init__(self, index: motifind.Index, paths: Sequence[str], scratch: Path) -> None:
        self.index, self.paths, self.scratch, self.added = index, paths, scratch, index.path / ADDED
        self.run = secrets.token_hex(4)
        """Tells this app from the one that a page talked to before a restart."""
        self.jobs, self.uploads = Jobs(), Uploads(scratch)
        self._forget_pixels()
        self._review: motifind.Review | None = None
        self._versions: dict[str | None, str] = {}
        self._replaced: dict[int, motifind.Picture] = {}
        self._lock = threading.Lock()

    def review(self) -> motifind.Review:
        """Of the index as it is now, whoever changed it. While it is unchanged, what was worked out is kept."""
        with self._lock:
            current = self.index.review()
            state = current.collection.state  # raises for a damaged index, whose review is therefore never kept
            if self._review is None:
                self._review = current
            elif (earlier := self._review.collection).state != state:
                self._replaced.update((n, earlier[n].picture) for n in set(earlier).difference(current.collection))
                self._review = current
            return self._review

    def picture(self, identity: str) -> motifind.Picture:
        """The only way from a request to a file: a catalogue id, or an upload's."""
        if identity.startswith("u"):
            return self.uploads.get(identity).picture
        return _listed(self.review().collection, identity)

    def successor(self, identity: str) -> str:
        """The id that a picture has now. An update gives it another when its file's content has changed."""
        collection = self.review().collection
        if identity.isdecimal() and (old := self._replaced.get(int(identity))):
            place = old.image, old.page, old.time
            return str(next((n for p, n in collection.ids.items() if (p.image, p.page, p.time) == place), identity))
        return identity

    def on_disk(self, identity: str) -> tuple[motifind.Picture, str]:
        """A picture as its file holds it now, and that file's version. Nothing is kept of an earlier version."""
        if identity.startswith("u"):
            return self.picture(identity), identity
        picture, version = _listed(collection := self.review().collection, identity), None
        if changed := collection.changed(picture):
            version = "missing"
            with contextlib.suppress(OSError, motifind.InputError):
                version = status_of(source_of(picture.image or "")).stamp
        version = version or collection[int(identity)].digest
        if self._versions.setdefault(picture.image, version) != version:
            self._versions[picture.image] = version
            self._forget_pixels()
        if changed:
            with contextlib.suppress(motifind.InputError):  # asking for its pixels gives the reason
                picture = self._reread(picture.image, picture.page, picture.time)
        return picture, version

    def is_added(self, picture: motifind.Picture) -> bool:
        """Whether its file is the index's own copy of an upload."""
        return Path(picture.image or "").parent == self.added

    def warm_up(self) -> None:
        """Load what the first view and the first search need, before anyone waits for them."""
        with contextlib.suppress(motifind.MotifindError):
            review = self.review()
            review.last()
            for picture in list(review.collection.ids)[:1]:
                review.collection.name(picture)
                self.index.search(picture.image or "", page=picture.page, time=picture.time, top=1)

    def _forget_pixels(self) -> None:
        self.viewer = motifind.Viewer()
        self._reread = functools.lru_cache(8)(self.viewer.picture)
        self.lens = functools.lru_cache(2)(motifind.Lens)
        self.references = functools.lru_cache(2)(motifind.Lens.references)
        self.clones = functools.lru_cache(8)(self.viewer.clones)


def _listed(collection: motifind.Collection, identity: str) -> motifind.Picture:
    with contextlib.suppress(KeyError, ValueError):
        return collection[int(identity)].picture
    raise HTTPException(404, "That picture is no longer in the collection; choose another.")


def _of(request: Request) -> Workspace:
    workspace: Workspace = request.app.state.workspace
    return workspace


Space = Annotated[Workspace, Depends(_of)]
