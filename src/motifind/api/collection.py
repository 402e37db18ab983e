"""`motifind.Collection`."""

import functools
import os
from collections.abc import Callable, Iterator, Mapping

from motifind.media import addresses
from motifind.media.sources import source_of
from motifind.results import Picture
from motifind.review.anchors import Content
from motifind.storage.damage import DamageError
from motifind.storage.known import is_current
from motifind.storage.listing import Entry, Listing
from motifind.storage.snapshot import Snapshot


class Collection(Mapping[int, Entry]):
    """The pictures of an index at one moment, by their ids, in the order of their paths, pages and times.

    It keeps no file of the index open. That of a damaged catalogue raises its error when anything is asked of it.
    """

    def __init__(self, state: Snapshot | Listing | DamageError) -> None:
        self._state = state.listing if isinstance(state, Snapshot) else state
        self.index = state.index

    @property
    def state(self) -> str:
        """Changes whenever the index's pictures do."""
        return self._listing.state

    @property
    def method(self) -> str:
        return self._listing.method

    @property
    def folders(self) -> tuple[str, ...]:
        """The paths that a refresh looks at."""
        return tuple(self._listing.roots)

    def __getitem__(self, identity: int) -> Entry:
        return self._listing[self._listing.numbers[identity]]

    def __iter__(self) -> Iterator[int]:
        return iter(self._listing.numbers)

    def __len__(self) -> int:
        return len(self._listing)

    @functools.cached_property
    def ids(self) -> Mapping[Picture, int]:
        """From a picture of any result of this index to its id."""
        return {entry.picture: identity for identity, entry in self.items()}

    @functools.cached_property
    def name(self) -> Callable[[Picture], str]:
        """Gives a picture's short name: its path below the common folder, with the page or the time."""
        from motifind.report.page import namer

        inside = f"{self.index}{os.sep}"

        def is_own(picture: Picture) -> bool:
            """Pictures that the index's folder holds are named apart, or they would lengthen every other name."""
            return (picture.image or "").startswith(inside)

        namers = [namer([picture for picture in self.ids if is_own(picture) == own]) for own in (False, True)]
        return functools.cache(lambda picture: namers[is_own(picture)](picture))

    def content_of(self, picture: Picture) -> Content:
        """What a picture is, wherever its file lies and however it is tagged."""
        return self.contents_of(picture)[0]

    def contents_of(self, picture: Picture) -> list[Content]:
        """All that a picture is known by: its pixels, its file, and its file as that was before any tagging."""
        entry = self[self.ids[picture]]
        return [(name, picture.page, picture.time) for name in (entry.pixels, entry.digest, *entry.former) if name]

    @functools.cached_property
    def by_content(self) -> Mapping[Content, Picture]:
        """One picture for each content."""
        return {content: picture for picture in self.ids for content in self.contents_of(picture)}

    def changed(self, picture: Picture) -> bool:
        """Whether its file is missing, or has other content than was indexed. No server is asked."""
        address, number = picture.image or "", self._listing.numbers[self.ids[picture]]
        return not addresses.is_remote(address) and not is_current(source_of(address), *self._listing.version(number))

    @property
    def _listing(self) -> Listing:
        if isinstance(self._state, DamageError):
            raise self._state
        return self._state
