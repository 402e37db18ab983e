"""Finding damage, and clearing the way for an update to make the damaged parts again."""

import contextlib
import logging
import os
from collections.abc import Iterator
from pathlib import Path

from motifind.storage import arrays, catalogue, checksums, listing, mirrors
from motifind.storage.catalogue import Connection
from motifind.storage.damage import REBUILD, DamageError

_log = logging.getLogger(__name__)


def check(index: Path) -> None:
    """Read every stored byte, and raise an error that names all the damage."""
    with catalogue.reading(index) as db:
        if db.execute("PRAGMA integrity_check").fetchone() != ("ok",):
            raise DamageError(index, "its catalogue is malformed")
        causes = []
        if catalogue.format_of(db) > 1:
            checksums.check_seal(index, db)
            listing.check_tables(index, db)
            if not listing.stored(db) and db.execute("SELECT 1 FROM listing").fetchone():
                causes.append("its listing has been altered")
            causes += [f"its document {name} has been altered" for name, _ in _unsound_documents(db)]
            causes += [f"the copy of its {name} is missing or altered" for name, _ in _uncopied(index, db)]
        records, files = catalogue.records(db), []
        for record in records.values():  # only mapped here, so that no writer waits while they are read
            with _noted(causes):
                files.append(arrays.ArrayFile(index, record._replace(checksum=None)))
    for file in files:
        with _noted(causes):
            file.verify(records[file.record.name].checksum)
    if causes:
        raise DamageError(index, "; ".join(causes), REBUILD)


def prepare(index: Path, db: Connection) -> set[str]:
    """Forget what is damaged and derived, so that it is derived again. Returns the damaged segments."""
    listing.check_tables(index, db)
    _mend_documents(index, db)
    damaged = set()
    for name, record in catalogue.records(db).items():
        try:
            if (stamp := arrays.opened(index, record).stamp) != record.stamp:  # as in a copy of the index
                catalogue.add_record(db, record._replace(stamp=stamp))
        except DamageError as error:
            _log.warning("Making a damaged part of the index again: %s.", error.cause)
            damaged.add(name)
    for name in damaged:
        db.execute("UPDATE segments SET postings = NULL WHERE ? IN (postings, name)", [name])
        if db.execute("UPDATE extractors SET vocabulary = NULL, trained_on = 0 WHERE vocabulary = ?", [name]).rowcount:
            db.execute("UPDATE segments SET postings = NULL")
    return damaged & {name for (name,) in db.execute("SELECT name FROM segments")}


def files_in(db: Connection, segments: set[str]) -> set[str]:
    """The files that have a picture in any of these segments."""
    query = "SELECT path FROM placements JOIN pictures ON picture = pictures.id JOIN files ON file = files.id"
    return {os.fsdecode(path) for name in segments for (path,) in db.execute(f"{query} WHERE segment = ?", [name])}


def _mend_documents(index: Path, db: Connection) -> None:
    """A document comes back from its copy. One that has none is the outcome of a job, which starts afresh."""
    for name, row in _unsound_documents(db):
        _log.warning("Making a damaged part of the index again: its document %s has been altered.", name)
        if name not in mirrors.NAMES or mirrors.read(index, name):  # what is left of decisions is never thrown away
            db.execute("DELETE FROM documents WHERE rowid = ?", [row])
    for name, body in _uncopied(index, db):
        mirrors.write(index, name, body)
    for name in mirrors.NAMES:
        is_held = db.execute("SELECT 1 FROM documents WHERE name = ?", [name]).fetchone()
        if not is_held and (copy := mirrors.read(index, name)):
            catalogue.put_document(index, db, name, copy)


def _unsound_documents(db: Connection) -> list[tuple[str, int]]:
    """The name and the row of each."""
    rows = db.execute("SELECT rowid, CAST(name AS BLOB), CAST(body AS BLOB), CAST(checksum AS BLOB) FROM documents")
    named = ((row, (name or b"").decode(errors="replace"), body, checksum) for row, name, body, checksum in rows)
    return [(n, row) for row, n, body, checksum in named if checksum != checksums.of_document(n, body or b"").encode()]


def _uncopied(index: Path, db: Connection) -> Iterator[tuple[str, str]]:
    """The name and the text of each sound document whose copy is not the same."""
    for name in mirrors.NAMES:
        query = "SELECT CAST(body AS BLOB), checksum FROM documents WHERE name = ?"
        for body, checksum in db.execute(query, [name]).fetchall():
            if checksum == checksums.of_document(name, body or b"") and mirrors.read(index, name) != body.decode():
                yield name, body.decode()


@contextlib.contextmanager
def _noted(causes: list[str]) -> Iterator[None]:
    try:
        yield
    except DamageError as error:
        causes.append(error.cause)
