"""Checksums within the catalogue. SQLite notices a broken structure, but not an altered value."""

from pathlib import Path
from sqlite3 import Connection

import xxhash

from motifind.storage.damage import DamageError

_SEALED = (
    "SELECT name, value FROM settings WHERE name != 'seal' ORDER BY name",
    "SELECT name, vocabulary, trained_on FROM extractors",
    "SELECT name, extractor, rows, postings FROM segments ORDER BY rowid",
    "SELECT name, checksum, stamp FROM arrays ORDER BY name",
)


def of_document(name: str, body: bytes) -> str:
    """It covers the name too, so that no document is taken for another."""
    return xxhash.xxh3_64_hexdigest(name.encode() + b"\0" + body)


def seal(db: Connection) -> None:
    """Record the checksum of the small tables. The listing vouches for the large ones."""
    db.execute("REPLACE INTO settings VALUES ('seal', ?)", [_of_tables(db)])


def check_seal(index: Path, db: Connection) -> None:
    """Raise unless the small tables are as they were sealed."""
    if db.execute("SELECT value FROM settings WHERE name = 'seal'").fetchone() != (_of_tables(db),):
        raise DamageError(index, "values in its catalogue have been altered")


def _of_tables(db: Connection) -> str:
    return xxhash.xxh3_64_hexdigest(ascii([db.execute(query).fetchall() for query in _SEALED]).encode())
