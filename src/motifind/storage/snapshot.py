"""One whole state of an index, which stays usable whatever writers do afterwards."""

import functools
import logging
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from motifind.arrays import Array
from motifind.features.encoding import QuantizedFeatures
from motifind.features.tokens import GROUP, Tokens
from motifind.retrieval.inverted import InvertedFile, Shard
from motifind.retrieval.vocabulary import Vocabulary
from motifind.storage import arrays, catalogue, listing
from motifind.storage.arrays import ArrayFile, Record
from motifind.storage.catalogue import Connection
from motifind.storage.damage import DamageError
from motifind.storage.listing import Entry as Entry
from motifind.storage.listing import Listing
from motifind.storage.segments import Rows, columns_in

if TYPE_CHECKING:
    from motifind.likeness.scanning import Whitener

_log = logging.getLogger(__name__)


class Snapshot:
    """A listing with its arrays. Pictures are numbered from 0 in the order of their paths, pages and times."""

    def __init__(self, listed: Listing, db: Connection) -> None:
        self.listing, self.index, self.state = listed, listed.index, listed.state
        self.method, self.spelling, self.extractor = listed.method, listed.spelling, listed.extractor
        self.roots, self.files = listed.roots, listed.files
        records = catalogue.records(db)
        self._stamps = {name: arrays.stamp(self.index, name) for name in records}
        self.vocabulary = self._derived(records.get(db.execute("SELECT vocabulary FROM extractors").fetchone()[0]))
        self.shards: list[Shard] = []
        for n, (name, postings) in enumerate(db.execute("SELECT name, postings FROM segments ORDER BY rowid")):
            columns = arrays.opened(self.index, records[name])
            starts, own = columns["starts"], np.flatnonzero(listed.segments == n)
            pictures = np.full(len(starts) - 1, -1)
            pictures[listed.slots[own]] = own
            lists = self._derived(records.get(postings)) if self.vocabulary else None
            self.shards.append(Shard(columns, starts, pictures, lists))

    def _derived(self, record: Record | None) -> ArrayFile | None:
        """Answers are whole without such a file, as they are before it has been written."""
        try:
            return arrays.opened(self.index, record) if record else None
        except DamageError as error:
            _log.warning("%s Until then it is slower.", error)
            return None

    def is_untouched(self) -> bool:
        """Whether its files are as they were when it opened them."""
        return all(arrays.stamp(self.index, name) == stamp for name, stamp in self._stamps.items())

    @property
    def numbers(self) -> Mapping[int, int]:
        """From a picture's id to its number."""
        return self.listing.numbers

    def __len__(self) -> int:
        return len(self.listing)

    def __getitem__(self, number: int) -> Entry:
        return self.listing[number]

    def rows(self, number: int) -> Rows:
        """Where a picture's primitives are."""
        return Rows(*self._place(number), *self.listing.version(number))

    def _place(self, number: int) -> tuple[Mapping[str, Array], int]:
        return self.shards[self.listing.segments[number]].columns, int(self.listing.slots[number])

    def columns(self, number: int) -> dict[str, Array]:
        """A picture's rows of each column."""
        return columns_in(*self._place(number))

    def primitives(self, number: int) -> QuantizedFeatures:
        """A picture's primitives, in an index of the default method."""
        return QuantizedFeatures.of(self.columns(number))

    def tokens(self, number: int) -> Tokens:
        """A picture's tokens, in an index whose features have any."""
        return Tokens.of(self.columns(number))

    @functools.cached_property
    def whitener(self) -> "Whitener | None":
        """What its tokens are usually like. None if it has none."""
        from motifind.likeness.scanning import Whitener

        codes = [shard.columns[f"{GROUP}codes"] for shard in self.shards]
        return Whitener(codes) if any(map(len, codes)) else None

    @functools.cached_property
    def inverted(self) -> InvertedFile:
        """The inverted file of an index of the default method."""
        vocabulary = Vocabulary(self.vocabulary) if self.vocabulary else None
        return InvertedFile(vocabulary, self.shards, len(self))


def load(index: Path, known: Snapshot | None = None) -> Snapshot:
    """The index's last complete state, which is `known` if nothing has changed since."""
    with catalogue.reading(index) as db:
        listed = listing.current(index, db)
        return known if known is not None and known.listing is listed and known.is_untouched() else Snapshot(listed, db)
