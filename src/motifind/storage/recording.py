"""Entering a batch in the catalogue. A picture keeps its id for as long as it keeps its pixels."""

import contextlib
import itertools
import os
from pathlib import Path
from typing import NamedTuple

import numpy as np

from motifind.features.encoding import QuantizedFeatures
from motifind.options import Method
from motifind.storage import arrays, catalogue
from motifind.storage.arrays import Record
from motifind.storage.catalogue import Connection
from motifind.storage.damage import DamageError
from motifind.storage.ingesting import Batch, ReadFile, ReadPicture
from motifind.storage.segments import columns_in

RECURRING = 0.3  # of the places of primitives: two releases agree on over half in one picture, and on 2% in two
PLACE = 2  # pixels


class _Old(NamedTuple):
    """A picture as the catalogue has it."""

    id: int
    digest: str
    """Of its file."""
    pixels: str | None
    former: str
    size: tuple[float, float]
    """In full."""
    working: tuple[int, int]
    segment: str
    slot: int


def record(index: Path, batch: Batch) -> None:
    """In one transaction. A file that was known keeps its id."""
    with catalogue.changing(index) as db:
        placed, slots = [], itertools.count()
        for file in batch.files:
            before = _pictures_of(db, file.address)
            number = _enter_file(db, file)
            if file.pictures is None:
                continue
            for new in file.pictures:
                old, slot = before.get((new.picture.page, new.picture.time)), next(slots) if new.extracted else -1
                likeness = _likeness(index, db, old, file, new, batch.segment, slot) if old else 0
                kept = before.pop((new.picture.page, new.picture.time)).id if likeness == 1 else None
                former = _former(old, file, new) if old and likeness >= RECURRING else ""
                identity = _enter_picture(db, kept, number, new, former)
                placed += [identity] * new.extracted
            db.executemany("DELETE FROM pictures WHERE id = ?", [(old.id,) for old in before.values()])
        if batch.segment:
            catalogue.add_segment(db, batch.segment, batch.rows, placed)


def _pictures_of(db: Connection, address: str) -> dict[tuple[int | None, float | None], _Old]:
    rows = db.execute(
        "SELECT page, time, pictures.id, digest, pixels, former, width, height, working_width, working_height,"
        " segment, slot FROM files JOIN pictures ON file = files.id JOIN placements ON picture = pictures.id"
        " WHERE path = ?",
        [os.fsencode(address)],
    )
    return {row[:2]: _Old(row[2], row[3], row[4], row[5], row[6:8], row[8:10], row[10], row[11]) for row in rows}


def _likeness(
    index: Path, db: Connection, old: _Old, file: ReadFile, new: ReadPicture, segment: Record | None, slot: int
) -> float:
    """1 if they are one picture, `RECURRING` if its decisions still hold.

    Format 1 kept no digest of the pixels, so there the primitives tell.
    """
    if old.pixels == new.pixels:
        return 1
    if old.digest == file.digest:  # read again after damage, perhaps by another decoder
        return 1 if old.working == new.size else RECURRING
    if old.pixels or not segment or old.size != (new.picture.width, new.picture.height):
        return 0
    with contextlib.suppress(DamageError):
        places = (catalogue.records(db)[old.segment], old.slot), (segment, slot)
        first, second = (columns_in(arrays.opened(index, record), n) for record, n in places)
        if len(first["codes"]) and np.array_equal(first["codes"], second["codes"]):
            return 1
        if catalogue.setting(db, "method") == Method.DEFAULT:
            then, now = (set(map(bytes, QuantizedFeatures.of(columns).xy // PLACE)) for columns in (first, second))
            return min(len(then & now) / max(len(then), len(now), 1), RECURRING)
    return 0


def _former(old: _Old, file: ReadFile, new: ReadPicture) -> str:
    names = dict.fromkeys([*old.former.split(), old.digest, old.pixels])
    return " ".join(name for name in names if name and name not in (file.digest, new.pixels))


def _enter_file(db: Connection, file: ReadFile) -> int:
    path = os.fsencode(file.address)
    db.execute(
        "INSERT INTO files (path, digest, size, stamp, folder, via, label) VALUES (?, ?, ?, ?, ?, ?, ?)"
        " ON CONFLICT (path) DO UPDATE SET (digest, size, stamp, folder, via, label) = (?, ?, ?, ?, ?, ?)",
        [path, *[file.digest, *file.seen.values()] * 2],
    )
    return int(db.execute("SELECT id FROM files WHERE path = ?", [path]).fetchone()[0])


def _enter_picture(db: Connection, kept: int | None, file: int, new: ReadPicture, former: str) -> int:
    p = new.picture
    cursor = db.execute(
        "INSERT INTO pictures VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (id) DO UPDATE SET"
        " (until, shot, pixels, former) = (excluded.until, excluded.shot, excluded.pixels, excluded.former)",
        [kept, file, p.width, p.height, p.page, p.time, p.until, p.shot, *new.size, new.pixels, former],
    )
    return kept or cursor.lastrowid or 0
