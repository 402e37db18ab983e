"""The SQLite catalogue: its transactions, its documents, and the lock that admits one writer."""

import contextlib
import json
import os
import secrets
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from motifind.errors import StorageError
from motifind.storage import arrays, checksums, migration, mirrors
from motifind.storage.arrays import Record
from motifind.storage.damage import REBUILD, DamageError

FORMAT = 2
APPLICATION_ID = int.from_bytes(b"Moti")
CATALOGUE, LOCK = "motifind.sqlite", "motifind.lock"
PATIENCE = 60.0  # seconds that a transaction waits for another
WRITER_PATIENCE = 2.0  # seconds that a second writer waits before it is told

Connection = sqlite3.Connection


def exists(index: Path) -> bool:
    """Whether an index has been created in a folder."""
    with _explained(index):
        if (index / CATALOGUE).is_file():
            with contextlib.closing(sqlite3.connect(index / CATALOGUE, timeout=PATIENCE)) as db:
                if db.execute("SELECT count(*) FROM sqlite_master").fetchone()[0]:
                    return True
        if arrays.any_in(index):
            raise DamageError(index, "its catalogue is missing or empty")
        return False


def create(index: Path, method: str, extractor: str, spelling: Sequence[str]) -> None:
    """Make an empty index, in one transaction. `spelling` names its features as a caller would."""
    schema = Path(__file__).with_name("schema.sql").read_text("utf-8")
    with (
        _explained(index),
        contextlib.closing(sqlite3.connect(index / CATALOGUE, timeout=PATIENCE, isolation_level=None)) as db,
    ):
        db.executescript(f"BEGIN; {schema} PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {FORMAT};")
        db.execute("INSERT INTO extractors (name) VALUES (?)", [extractor])
        settings = {"method": method, "home": os.fsencode(index), "state": secrets.token_hex(8)}
        db.executemany("INSERT INTO settings VALUES (?, ?)", [*settings.items(), ("features", json.dumps(spelling))])
        checksums.seal(db)
        db.execute("COMMIT")


@contextlib.contextmanager
def reading(index: Path) -> Iterator[Connection]:
    """One whole state. No writer can commit, and so none can delete an array file, until the block ends."""
    with _transaction(index, writing=False) as db:
        yield db


@contextlib.contextmanager
def changing(index: Path) -> Iterator[Connection]:
    """A change to the pictures or their arrays, committed whole or not at all. The caller holds `sole_writer`."""
    with editing(index) as db:
        checksums.check_seal(index, db)
        before = db.total_changes
        yield db
        if db.total_changes > before:
            db.execute("UPDATE settings SET value = ? WHERE name = 'state'", [secrets.token_hex(8)])
            db.execute("DELETE FROM listing")
            db.execute(f"DELETE FROM arrays WHERE name NOT IN ({migration.NAMED_ARRAYS})")
            checksums.seal(db)


@contextlib.contextmanager
def editing(index: Path) -> Iterator[Connection]:
    """A change that leaves the pictures and their arrays as they are. Like any write, it migrates an older format."""
    with _transaction(index, writing=True) as db:
        yield db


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
                    _discard_if_empty(index, made, lock)
                raise


def _discard_if_empty(index: Path, made: list[Path], lock: Connection) -> None:
    """Delete an index that has no files, and those of the folders `made` for it that hold nothing else."""
    with contextlib.suppress(StorageError, OSError):
        if exists(index):
            with reading(index) as db:
                if db.execute("SELECT 1 FROM files").fetchone():
                    return
        arrays.sweep(index, ())
        mirrors.delete(index)
        (index / CATALOGUE).unlink(missing_ok=True)
        if os.name == "nt":  # it deletes no open file, and so none that another writer has just locked
            lock.close()
        (index / LOCK).unlink()
        for folder in (index / arrays.FOLDER, *made):
            folder.rmdir()


def setting(db: Connection, name: str) -> Any:
    """One of the values that every index has: method, home or state."""
    return db.execute("SELECT value FROM settings WHERE name = ?", [name]).fetchone()[0]


def spelling(db: Connection) -> list[str]:
    """The features, as `create` took them. An index that records none has those of its method."""
    row = db.execute("SELECT value FROM settings WHERE name = 'features'").fetchone()
    return json.loads(row[0]) if row else ["mser" if setting(db, "method") == "paper" else "sift"]


def format_of(db: Connection) -> int:
    """The format that the index has on disk."""
    return int(db.execute("PRAGMA user_version").fetchone()[0])


def records(db: Connection) -> dict[str, Record]:
    """The array files in use, by name."""
    return {row[0]: Record(*row) for row in db.execute("SELECT name, checksum, stamp FROM arrays")}


def add_record(db: Connection, record: Record) -> str:
    """Catalogue an array file, which the same transaction must put to use. Returns its name."""
    db.execute("REPLACE INTO arrays VALUES (?, ?, ?)", record)
    return record.name


def add_segment(db: Connection, record: Record, rows: int, pictures: Sequence[int]) -> None:
    """Catalogue a segment that holds these pictures in order, and take them out of any other."""
    name = add_record(db, record)
    db.execute("INSERT INTO segments SELECT ?, name, ?, NULL FROM extractors", [name, rows])
    db.executemany("DELETE FROM placements WHERE picture = ?", zip(pictures))
    db.executemany("INSERT INTO placements VALUES (?, ?, ?)", [(name, *slot) for slot in enumerate(pictures)])


def document(index: Path, name: str) -> Any:
    """A JSON value that a job keeps with the index, or None. One that has a mirror outlives the catalogue."""
    try:
        with reading(index) as db:
            return _document(index, db, name)
    except DamageError:
        if (body := mirrors.read(index, name)) is None:
            raise
        return json.loads(body)


def edit_document(index: Path, name: str, edit: Callable[[Any], Any]) -> None:
    """Replace a document by `edit` of it, atomically. This does not wait for an update of the index to end."""
    with editing(index) as db:
        put_document(index, db, name, json.dumps(edit(_document(index, db, name))))


def put_document(index: Path, db: Connection, name: str, body: str) -> None:
    """Store JSON text, and its mirror if it has one."""
    db.execute("REPLACE INTO documents VALUES (?, ?, ?)", [name, body, checksums.of_document(name, body.encode())])
    mirrors.write(index, name, body)


def _document(index: Path, db: Connection, name: str) -> Any:
    row = db.execute("SELECT CAST(body AS BLOB), checksum FROM documents WHERE name = ?", [name]).fetchone()
    if row and row[0] and (format_of(db) == 1 or row[1] == checksums.of_document(name, row[0])):
        with contextlib.suppress(ValueError):
            return json.loads(row[0])
    if (body := mirrors.read(index, name)) is not None:
        return json.loads(body)
    if row:
        raise DamageError(index, f"its document {name} has been altered", REBUILD)
    return None


@contextlib.contextmanager
def _transaction(index: Path, writing: bool) -> Iterator[Connection]:
    if not exists(index):
        raise StorageError(f"There is no index in {index}; make one with `motifind index PATH --index {index}`.")
    with (
        _explained(index),
        contextlib.closing(sqlite3.connect(index / CATALOGUE, timeout=PATIENCE, isolation_level=None)) as db,
    ):
        db.execute("PRAGMA foreign_keys = ON")
        db.execute("PRAGMA temp_store = MEMORY")
        db.execute("BEGIN IMMEDIATE" if writing else "BEGIN")
        is_ours, version = db.execute("PRAGMA application_id").fetchone()[0] == APPLICATION_ID, format_of(db)
        if not is_ours and not arrays.any_in(index):
            raise StorageError(f"{index / CATALOGUE} is not a motifind index; choose another folder.")
        if not is_ours or not 0 < version < 256:
            raise DamageError(index, "the header of its catalogue has been altered")
        if version > FORMAT:
            raise StorageError(
                f"The index {index} has format {version}, and this release reads {FORMAT}; upgrade motifind."
            )
        if version == 1 and writing:
            migration.migrate(index, db)
        elif version == 1:
            migration.disguise(db)
        yield db
        db.execute("COMMIT")


@contextlib.contextmanager
def _explained(index: Path) -> Iterator[None]:
    try:
        yield
    except UnicodeDecodeError as error:  # SQLite's complaint quotes the altered bytes
        raise DamageError(index, "its catalogue is malformed") from error
    except (sqlite3.Error, OSError) as error:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if code == sqlite3.SQLITE_BUSY:
            raise StorageError(
                f"Another process is writing to the index {index}; try again when it has finished."
            ) from None
        garbled = isinstance(error, sqlite3.OperationalError) and not code  # text that is not UTF-8
        if garbled or code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR):
            raise DamageError(index, "its catalogue is malformed") from error
        cause = getattr(error, "strerror", None) or error
        raise StorageError(
            f"Cannot use the index {index} ({cause}); check its permissions and the free space, then run again."
        ) from error
