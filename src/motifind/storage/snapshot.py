"""One whole state of an index, which stays usable whatever writers do afterwards."""

import functools
import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from motifind.arrays import Array
from motifind.features.encoding import Encoded
from motifind.features.tokens import GROUP, Tokens
from motifind.results import Picture
from motifind.retrieval.inverted import InvertedFile, Shelf
from motifind.retrieval.vocabulary import Vocabulary
from motifind.storage import arrays, catalogue, moving
from motifind.storage.catalogue import Connection
from motifind.storage.segments import Rows

if TYPE_CHECKING:
    from motifind.likeness.scanning import Usual


@dataclass(frozen=True)
class Entry:
    """A catalogued picture."""

    id: int
    """Never reused. A file whose content changes gets new ones."""
    picture: Picture
    size: tuple[int, int]
    """Of the working copy, in whose pixels its primitives lie."""
    digest: str
    """The SHA-256 of its file."""


class Snapshot:
    """Pictures are numbered from 0 in the order of their paths, pages and times."""

    def __init__(self, index: Path, db: Connection) -> None:
        self.index = index
        self.state: str = catalogue.setting(db, "state")
        self.method: str = catalogue.setting(db, "method")
        self.spelling = catalogue.spelling(db)
        self._relocated = moving.relocator(db, index)
        self.roots = [os.fsdecode(self._relocated(path)) for (path,) in db.execute("SELECT path FROM roots ORDER BY 1")]
        self.files: int = db.execute("SELECT count(*) FROM files").fetchone()[0]
        self._rows: list[Any] = db.execute(
            "SELECT pictures.id, path, size, digest, working_width, working_height,"
            " width, height, page, time, until, shot"
            " FROM files JOIN pictures ON file = files.id ORDER BY path, page, time"
        ).fetchall()
        self._entries: dict[int, Entry] = {}
        self.numbers: Mapping[int, int] = {row[0]: number for number, row in enumerate(self._rows)}
        """From a picture's id to its number."""
        self.extractor, vocabulary = db.execute("SELECT name, vocabulary FROM extractors").fetchone()
        self.vocabulary = arrays.ArrayFile(index, vocabulary) if vocabulary else None
        self.shelves: list[Shelf] = []
        self._places = np.zeros((len(self._rows), 2), int)
        for name, postings in db.execute("SELECT name, postings FROM segments ORDER BY rowid").fetchall():
            columns = arrays.ArrayFile(index, name)
            starts = columns["starts"]
            pictures = np.full(len(starts) - 1, -1)
            for slot, picture in db.execute("SELECT slot, picture FROM placements WHERE segment = ?", [name]):
                pictures[slot] = self.numbers[picture]
            slots = np.flatnonzero(pictures >= 0)
            self._places[pictures[slots]] = np.c_[np.full(len(slots), len(self.shelves)), slots]
            self.shelves.append(
                Shelf(columns, starts, pictures, arrays.ArrayFile(index, postings) if postings else None)
            )

    def __len__(self) -> int:
        return len(self._rows)

    def __getitem__(self, number: int) -> Entry:
        if number not in self._entries:
            identity, path, _, digest, width, height, *facts = self._rows[number]
            picture = Picture(os.fsdecode(self._relocated(path)), *facts)
            self._entries[number] = Entry(identity, picture, (width, height), digest)
        return self._entries[number]

    def rows(self, number: int) -> Rows:
        """Where a picture's primitives are."""
        shelf, slot = self._places[number].tolist()
        return Rows(self.shelves[shelf].columns, slot, self._rows[number][2])

    def columns(self, number: int) -> dict[str, Array]:
        """A picture's rows of each column."""
        return self.rows(number).columns()

    def primitives(self, number: int) -> Encoded:
        """A picture's primitives, in an index of the default method."""
        return Encoded.of(self.columns(number))

    def tokens(self, number: int) -> Tokens:
        """A picture's tokens, in an index whose features have any."""
        return Tokens.of(self.columns(number))

    @functools.cached_property
    def usual(self) -> "Usual | None":
        """What its tokens are usually like. None if it has none."""
        from motifind.likeness.scanning import Usual

        codes = [shelf.columns[f"{GROUP}codes"] for shelf in self.shelves]
        return Usual(codes) if any(map(len, codes)) else None

    @functools.cached_property
    def inverted(self) -> InvertedFile:
        """The inverted file of an index of the default method."""
        vocabulary = Vocabulary(self.vocabulary) if self.vocabulary else None
        return InvertedFile(vocabulary, self.shelves, len(self))


def load(index: Path, known: Snapshot | None = None) -> Snapshot:
    """The index's last complete state, which is `known` if nothing has changed since."""
    with catalogue.reading(index) as db:
        return known if known is not None and known.state == catalogue.setting(db, "state") else Snapshot(index, db)
