"""The pictures of an index at one moment. A listing holds no file open, and decodes only the rows that are asked for.

Each update ends by storing the catalogue's large tables as one packed value with a checksum. Readers load that, which
is quick at any size; writers compare it with the tables, and so notice an altered row.
"""

import functools
import json
import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import xxhash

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


class Listing:
    """Pictures are numbered from 0 in the order of their paths, pages and times."""

    def __init__(self, index: Path, db: Connection) -> None:
        self.index, self.format = index, catalogue.format_of(db)
        if self.format > 1:
            checksums.check_seal(index, db)
        self.state: str = catalogue.setting(db, "state")
        self.method: str = catalogue.setting(db, "method")
        self.spelling = catalogue.spelling(db)
        self.extractor: str = db.execute("SELECT name FROM extractors").fetchone()[0]
        content = stored(db) or packed(index, db)
        start = content.index(b"\n") + 1
        self.files, count, roots = json.loads(content[:start])
        table = np.frombuffer(content, "<i8", 4 * count, start).reshape(4, count)
        self.ids, self.segments, self.slots, self._ends = table
        """For each picture: its id, which segment in the order of the catalogue holds it, and in which slot."""
        self._text = memoryview(content)[start + table.nbytes :]
        self._relocated = moving.relocator(db, index)
        self.roots = sorted(map(self._relocated, roots))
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

    def _row(self, number: int) -> Any:
        return json.loads(str(self._text[self._ends[number - 1] if number else 0 : self._ends[number]], "ascii"))


def load(index: Path, known: Listing | None = None) -> Listing:
    """Of the index's last complete state, which is `known` if nothing has changed since."""
    with catalogue.reading(index) as db:
        return known if known is not None and is_current(known, db) else Listing(index, db)


def is_current(known: Listing, db: Connection) -> bool:
    """Whether the catalogue is still in the state that was listed."""
    state = db.execute("SELECT value FROM settings WHERE name = 'state'").fetchone()
    return bool(state == (known.state,) and known.format == catalogue.format_of(db))


def stored(db: Connection) -> bytes | None:
    """What the last update packed. None while another is under way, or if it is damaged."""
    row: tuple[bytes, bytes] | None
    row = db.execute("SELECT CAST(checksum AS BLOB), CAST(content AS BLOB) FROM listing").fetchone()
    return row[1] if row and row[1] and row[0] == xxhash.xxh3_64_hexdigest(row[1]).encode() else None


def packed(index: Path, db: Connection) -> bytes:
    """A line of JSON, four integers for each picture, and the JSON of each picture's other facts."""
    order = {name: n for n, (name,) in enumerate(db.execute("SELECT name FROM segments ORDER BY rowid"))}
    rows = db.execute(_PICTURES).fetchall()
    try:
        texts = [json.dumps([os.fsdecode(row[3]), *row[4:]]) for row in rows]
        places = [(row[0], order[row[1]], row[2]) for row in rows]
        table = np.c_[np.array(places, "<i8").reshape(-1, 3), np.cumsum(list(map(len, texts)), dtype="<i8")].T
        roots = [os.fsdecode(path) for (path,) in db.execute("SELECT path FROM roots ORDER BY 1")]
    except (KeyError, TypeError, ValueError):
        raise DamageError(index, "rows of its catalogue have been altered") from None
    head = json.dumps([db.execute("SELECT count(*) FROM files").fetchone()[0], len(rows), roots])
    return b"".join([f"{head}{' ' * (-(len(head) + 1) % 8)}\n".encode(), table.tobytes(), "".join(texts).encode()])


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
