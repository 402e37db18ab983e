"""The pictures of an index at one moment. A listing holds no file open, and decodes only the rows that are asked for.

Each update ends by storing the catalogue's large tables as one packed value with a checksum. Readers load that, which
is quick at any size; writers compare it with the tables, and so notice an altered row.
"""

import contextlib
import functools
import json
import os
import threading
import weakref
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import xxhash

from motifind.arrays import Array
from motifind.results import Picture
from motifind.storage import catalogue, checksums, moving
from motifind.storage.catalogue import Connection
from motifind.storage.damage import DamageError

_PICTURES = """
SELECT pictures.id, segment, slot, path, stamp, digest, pixels, former, label, working_width, working_height,
    width, height, page, time, until, shot
FROM files JOIN pictures ON file = files.id LEFT JOIN placements ON picture = pictures.id ORDER BY path, page, time
"""


@dataclass(frozen=True)
class Entry:
    """A catalogued picture."""

    id: int
    """Never reused. A picture whose pixels change gets a new one."""
    picture: Picture
    size: tuple[int, int]
    """Of the working copy, in whose pixels its primitives lie."""
    digest: str
    """The SHA-256 of its file."""
    pixels: str | None = None
    """A digest of its working copy and its full size. None for a picture that was indexed in format 1."""
    former: tuple[str, ...] = ()
    """Digests that it went by earlier, as before its file was tagged."""


class _Tables(NamedTuple):
    files: int
    roots: list[str]
    places: Array
    row: Callable[[int], Any]
    """Gives the other facts of the picture with a number."""


class Listing:
    """Pictures are numbered from 0 in the order of their paths, pages and times."""

    def __init__(self, index: Path, db: Connection) -> None:
        self.index, self.format = index, catalogue.format_of(db)
        self.state: str = catalogue.setting(db, "state")
        self.method: str = catalogue.setting(db, "method")
        self.spelling = catalogue.spelling(db)
        self.extractor: str = db.execute("SELECT name FROM extractors").fetchone()[0]
        tables = _unpacked(content) if (content := stored(db)) else _read(index, db)
        self.files, self._row = tables.files, tables.row
        self.ids, self.segments, self.slots = tables.places
        """For each picture: its id, which segment in the order of the catalogue holds it, and in which slot."""
        self._relocated = moving.relocator(db, index)
        self.roots = sorted(map(self._relocated, tables.roots))
        self._entries: dict[int, Entry] = {}

    def __len__(self) -> int:
        return len(self.ids)

    def __getitem__(self, number: int) -> Entry:
        if number not in self._entries:
            path, _, digest, pixels, former, label, width, height, *full, page, time, until, shot = self._row(number)
            picture = Picture(self._relocated(path), full[0], full[1], page, time, until, shot, label=label)
            entry = Entry(int(self.ids[number]), picture, (width, height), digest, pixels, tuple(former.split()))
            self._entries[number] = entry
        return self._entries[number]

    @functools.cached_property
    def numbers(self) -> Mapping[int, int]:
        """From a picture's id to its number."""
        return dict(zip(self.ids.tolist(), range(len(self)), strict=True))

    def version(self, number: int) -> tuple[str, str]:
        """The stamp and the digest that a picture's source had when it was last looked at."""
        _, stamp, digest, *_ = self._row(number)
        return stamp, digest


_loading = threading.Lock()
_in_use = weakref.WeakValueDictionary[tuple[object, ...], Listing]()


def load(index: Path) -> Listing:
    """Of the index's last complete state."""
    with catalogue.reading(index) as db:
        return current(index, db)


def current(index: Path, db: Connection) -> Listing:
    """Of the state that a transaction sees. All who hold one of that state share it, however many ask at once."""
    if catalogue.format_of(db) > 1:
        checksums.check_seal(index, db)
    key = index, catalogue.format_of(db), *db.execute("SELECT value FROM settings WHERE name = 'state'")
    with _loading:
        if (listing := _in_use.get(key)) is None:
            _in_use[key] = listing = Listing(index, db)
    return listing


def stored(db: Connection) -> bytes | None:
    """What the last update packed. None while another is under way, or if it is damaged."""
    row: tuple[bytes, bytes] | None
    row = db.execute("SELECT CAST(checksum AS BLOB), CAST(content AS BLOB) FROM listing").fetchone()
    return row[1] if row and row[1] and row[0] == xxhash.xxh3_64_hexdigest(row[1]).encode() else None


def packed(index: Path, db: Connection) -> bytes:
    """A line of JSON, four integers for each picture, and the JSON of each picture's other facts."""
    files, roots, places, row = _read(index, db)
    with _legible(index):
        texts = list(map(json.JSONEncoder().encode, map(row, range(places.shape[1]))))
    head, ends = json.dumps([files, len(texts), roots]), np.cumsum(list(map(len, texts)), dtype="<i8")
    head += " " * (-(len(head) + 1) % 8)
    return b"".join([f"{head}\n".encode(), places.tobytes(), ends.tobytes(), "".join(texts).encode()])


def _unpacked(content: bytes) -> _Tables:
    start = content.index(b"\n") + 1
    files, count, roots = json.loads(content[:start])
    table = np.frombuffer(content, "<i8", 4 * count, start).reshape(4, count)
    text, ends = memoryview(content)[start + table.nbytes :], table[3]
    return _Tables(files, roots, table[:3], lambda n: json.loads(str(text[ends[n - 1] if n else 0 : ends[n]], "ascii")))


def _read(index: Path, db: Connection) -> _Tables:
    order = {name: n for n, (name,) in enumerate(db.execute("SELECT name FROM segments ORDER BY rowid"))}
    rows, files = db.execute(_PICTURES).fetchall(), db.execute("SELECT count(*) FROM files").fetchone()[0]
    with _legible(index):
        places = np.array([(row[0], order[row[1]], row[2]) for row in rows], "<i8").reshape(-1, 3).T
        roots = [os.fsdecode(path) for (path,) in db.execute("SELECT path FROM roots ORDER BY 1")]
    return _Tables(files, roots, places, lambda n: (os.fsdecode(rows[n][3]), *rows[n][4:]))


@contextlib.contextmanager
def _legible(index: Path) -> Iterator[None]:
    try:
        yield
    except (KeyError, TypeError, ValueError):
        raise DamageError(index, "rows of its catalogue have been altered") from None


def check_tables(index: Path, db: Connection) -> None:
    """Raise if the tables no longer say what was packed from them."""
    if (content := stored(db)) and content != packed(index, db):
        raise DamageError(index, "rows of its catalogue have been altered")


def store(index: Path) -> None:
    """Pack the tables, unless that has been done for this state."""
    with catalogue.editing(index) as db:
        if not stored(db):
            content = packed(index, db)
            db.execute("DELETE FROM listing")
            db.execute("INSERT INTO listing VALUES (?, ?)", [xxhash.xxh3_64_hexdigest(content), content])
