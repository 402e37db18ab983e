"""The SQLite catalogue: its transactions, its format version, and the lock that admits one writer."""

import contextlib
import json
import os
import secrets
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from motifind.errors import StorageError
from motifind.storage import arrays

FORMAT = 1
APPLICATION_ID = int.from_bytes(b"Moti")
CATALOGUE, LOCK = "motifind.sqlite", "motifind.lock"
PATIENCE = 60.0  # seconds that a transaction waits for another
WRITER_PATIENCE = 2.0  # seconds that a second writer waits before it is told

Connection = sqlite3.Connection


def exists(index: Path) -> bool:
    """Whether an index has been created in a folder."""
    with _explained(index):
        if not (index / CATALOGUE).is_file():
            return False
        with contextlib.closing(sqlite3.connect(index / CATALOGUE, timeout=PATIENCE)) as db:
            if db.execute("SELECT count(*) FROM sqlite_master").fetchone()[0]:
                return True
        if any((index / arrays.FOLDER).glob("*.arrays")):
            raise arrays.damaged(index, "its catalogue is empty")
        return False


def create(index: Path, method: str, extractor: str, spelling: Sequence[str]) -> None:
    """Make an empty index, in one transaction. `spelling` names its features as a caller would."""
    schema = Path(__file__).with_name("schema.sql").read_text()
    with (
        _explained(index),
        contextlib.closing(sqlite3.connect(index / CATALOGUE, timeout=PATIENCE, isolation_level=None)) as db,
    ):
        db.executescript(f"BEGIN; {schema} PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {FORMAT};")
        db.execute("INSERT INTO extractors (name) VALUES (?)", [extractor])
        settings = {"method": method, "home": os.fsencode(index), "state": secrets.token_hex(8)}
        db.executemany("INSERT INTO settings VALUES (?, ?)", [*settings.items(), ("features", json.dumps(spelling))])
        db.execute("COMMIT")


@contextlib.contextmanager
def reading(index: Path) -> Iterator[Connection]:
    """One whole state. No writer can commit, and so none can delete an array file, until the block ends."""
    with _transaction(index, "BEGIN") as db:
        yield db


@contextlib.contextmanager
def changing(index: Path) -> Iterator[Connection]:
    """A change to the pictures or their arrays, committed whole or not at all. The caller holds `sole_writer`."""
    with _transaction(index, "BEGIN IMMEDIATE") as db:
        yield db
        if db.total_changes:
            db.execute("UPDATE settings SET value = ? WHERE name = 'state'", [secrets.token_hex(8)])


@contextlib.contextmanager
def sole_writer(index: Path) -> Iterator[None]:
    """Keep other writers out. The lock is SQLite's, on a file of its own, so it ends with a process that is killed.

    A first run that fails before it has catalogued a file leaves nothing behind.
    """
    with _explained(index):
        if exists(index):
            with reading(index):  # refuses a catalogue that is foreign or too new, before anything is put beside it
                pass
        made = [folder for folder in (index, *index.parents) if not folder.exists()]
        index.mkdir(parents=True, exist_ok=True)
        with contextlib.closing(sqlite3.connect(index / LOCK, timeout=WRITER_PATIENCE, isolation_level=None)) as lock:
            lock.execute("PRAGMA journal_mode = OFF")  # so that taking the lock needs no free space
            lock.execute("BEGIN EXCLUSIVE")
            (index / LOCK).stat()  # a first run that failed while this one waited has taken the lock's file with it
            (index / arrays.FOLDER).mkdir(exist_ok=True)
            first = not exists(index)
            try:
                yield
            except BaseException:
                if first:
                    _discard_if_empty(index, made)
                raise


def _discard_if_empty(index: Path, made: list[Path]) -> None:
    """Delete an index that has no files, and those of the folders `made` for it that hold nothing else."""
    with contextlib.suppress(StorageError, OSError):
        if exists(index):
            with reading(index) as db:
                if db.execute("SELECT 1 FROM files").fetchone():
                    return
        arrays.sweep(index, ())
        for name in (CATALOGUE, LOCK):
            (index / name).unlink(missing_ok=True)
        for folder in (index / arrays.FOLDER, *made):
            folder.rmdir()


def setting(db: Connection, name: str) -> Any:
    """One of the values that every index has: method, home or state."""
    return db.execute("SELECT value FROM settings WHERE name = ?", [name]).fetchone()[0]


def spelling(db: Connection) -> list[str]:
    """The features, as `create` took them. An index that records none has those of its method."""
    row = db.execute("SELECT value FROM settings WHERE name = 'features'").fetchone()
    return json.loads(row[0]) if row else ["mser" if setting(db, "method") == "paper" else "sift"]


def add_segment(db: Connection, name: str, rows: int, pictures: Sequence[int | None]) -> None:
    """Catalogue a segment that holds these pictures in order."""
    db.execute("INSERT INTO segments SELECT ?, name, ?, NULL FROM extractors", [name, rows])
    db.executemany("INSERT INTO placements VALUES (?, ?, ?)", [(name, *slot) for slot in enumerate(pictures)])


def document(index: Path, name: str) -> Any:
    """A JSON value that a job keeps with the index, or None."""
    with reading(index) as db:
        return _document(db, name)


def edit_document(index: Path, name: str, edit: Callable[[Any], Any]) -> None:
    """Replace a document by `edit` of it, atomically. This does not wait for an update of the index to end."""
    with _transaction(index, "BEGIN IMMEDIATE") as db:
        db.execute("REPLACE INTO documents VALUES (?, ?)", [name, json.dumps(edit(_document(db, name)))])


def _document(db: Connection, name: str) -> Any:
    row = db.execute("SELECT body FROM documents WHERE name = ?", [name]).fetchone()
    return row and json.loads(row[0])


@contextlib.contextmanager
def _transaction(index: Path, begin: str) -> Iterator[Connection]:
    if not exists(index):
        raise StorageError(f"There is no index in {index}; make one with `motifind index PATH --index {index}`.")
    with (
        _explained(index),
        contextlib.closing(sqlite3.connect(index / CATALOGUE, timeout=PATIENCE, isolation_level=None)) as db,
    ):
        db.execute("PRAGMA foreign_keys = ON")
        db.execute(begin)
        application, version = (
            db.execute(f"PRAGMA {name}").fetchone()[0] for name in ("application_id", "user_version")
        )
        if application != APPLICATION_ID:
            raise StorageError(f"{index / CATALOGUE} is not a motifind index; choose another folder.")
        if version > FORMAT:
            raise StorageError(
                f"The index {index} has format {version}, and this release reads {FORMAT}; upgrade motifind."
            )
        yield db
        db.execute("COMMIT")


@contextlib.contextmanager
def _explained(index: Path) -> Iterator[None]:
    try:
        yield
    except (sqlite3.Error, OSError) as error:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if code == sqlite3.SQLITE_BUSY:
            raise StorageError(
                f"Another process is writing to the index {index}; try again when it has finished."
            ) from None
        if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR):
            raise arrays.damaged(index, str(error)) from error
        cause = getattr(error, "strerror", None) or error
        raise StorageError(
            f"Cannot use the index {index} ({cause}); check its permissions and the free space, then run again."
        ) from error
