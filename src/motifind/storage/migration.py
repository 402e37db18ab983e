"""Format 1: reading it as it lies, and turning it into format 2. The array files are the same in both."""

import contextlib
import json
from pathlib import Path
from sqlite3 import Connection

from motifind.storage import arrays, checksums, mirrors
from motifind.storage.arrays import Record
from motifind.storage.damage import DamageError

NAMED_ARRAYS = (
    "SELECT name FROM segments UNION SELECT postings FROM segments WHERE postings NOT NULL"
    " UNION SELECT vocabulary FROM extractors WHERE vocabulary NOT NULL"
)
_VIEWS = {
    "files": "SELECT id, path, size, '' stamp, digest, NULL folder, NULL via, NULL label FROM main.files",
    "pictures": "SELECT *, NULL pixels, '' former FROM main.pictures",
    "documents": "SELECT *, NULL checksum FROM main.documents",
    "arrays": f"SELECT name, NULL checksum, NULL stamp FROM ({NAMED_ARRAYS})",
    "listing": "SELECT NULL checksum, NULL content WHERE 0",
}
_STEPS = (
    "ALTER TABLE files RENAME COLUMN modified TO stamp",
    "UPDATE files SET stamp = ''",  # so that the next refresh compares each file's digest, once
    "ALTER TABLE files ADD folder TEXT",
    "ALTER TABLE files ADD via BLOB",
    "ALTER TABLE files ADD label TEXT",
    "ALTER TABLE pictures ADD pixels TEXT",
    "ALTER TABLE pictures ADD former TEXT NOT NULL DEFAULT ''",
    "ALTER TABLE documents ADD checksum TEXT",
    "CREATE TABLE arrays (name TEXT PRIMARY KEY, checksum TEXT NOT NULL, stamp TEXT)",
    "CREATE TABLE listing (checksum TEXT NOT NULL, content BLOB NOT NULL)",
    "PRAGMA user_version = 2",
)


def disguise(db: Connection) -> None:
    """Give this connection the tables of format 2, as views that live in memory and hide those on disk."""
    for name, query in _VIEWS.items():
        db.execute(f"CREATE TEMP VIEW {name} AS {query}")


def migrate(index: Path, db: Connection) -> None:
    """Within the caller's transaction, so the index has one format or the other. Every id and document stays."""
    for step in _STEPS:
        db.execute(step)
    for name, body in db.execute("SELECT name, body FROM documents").fetchall():
        with contextlib.suppress(ValueError):  # one that is damaged gets no checksum
            json.loads(body)
            checksum = checksums.of_document(name, body.encode())
            db.execute("UPDATE documents SET checksum = ? WHERE name = ?", [checksum, name])
            mirrors.write(index, name, body)
    for (name,) in db.execute(NAMED_ARRAYS).fetchall():
        db.execute("INSERT INTO arrays VALUES (?, ?, ?)", _record_of(index, name))
    checksums.seal(db)


def _record_of(index: Path, name: str) -> Record:
    """A file that is plainly damaged gets a checksum that nothing matches."""
    with contextlib.suppress(DamageError):
        file = arrays.ArrayFile(index, Record(name, None, None))
        file.verify(None)
        return Record(name, file.checksum(), file.stamp)
    return Record(name, "", None)
