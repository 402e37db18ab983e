"""How far an update had come when it stopped. It is kept with the index, so that it outlasts the app."""

import contextlib
from typing import NamedTuple

import motifind
from motifind.storage import catalogue

DOCUMENT = "app/unfinished"


class Unfinished(NamedTuple):
    read: int
    """Files that the collection has."""
    total: int | None
    """Those and the ones that wait. None if the update stopped before it had counted them."""


def files_in(collection: motifind.Collection) -> int:
    return len({picture.image for picture in collection.ids})


def recall(collection: motifind.Collection) -> Unfinished | None:
    """None too if another program has changed the index since, for then the counts are not known."""
    stored = catalogue.document(collection.index, DOCUMENT)
    return Unfinished(*stored["counts"]) if stored and stored["state"] == collection.state else None


def record(collection: motifind.Collection, unfinished: Unfinished | None) -> None:
    with contextlib.suppress(motifind.StorageError):  # a full or read-only index: the job's own failure says so
        if unfinished or catalogue.document(collection.index, DOCUMENT):
            stored = unfinished and {"counts": unfinished, "state": collection.state}
            catalogue.edit_document(collection.index, DOCUMENT, lambda _: stored)
