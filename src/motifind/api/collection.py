"""`motifind.Collection`."""

import functools
import os
from collections.abc import Callable, Iterator, Mapping

from motifind.results import Picture
from motifind.review.decisions import Content
from motifind.storage.snapshot import Entry, Snapshot


class Collection(Mapping[int, Entry]):
    """The pictures of an index at one moment, by their ids, in the order of their paths, pages and times."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self.index = snapshot.index
        self.state = snapshot.state
        """Changes whenever the index's pictures do."""
        self.method = snapshot.method
        self.folders = tuple(snapshot.roots)
        """The paths that a refresh looks at."""

    def __getitem__(self, identity: int) -> Entry:
        return self._entries[identity]

    def __iter__(self) -> Iterator[int]:
        return iter(self._snapshot.numbers)

    def __len__(self) -> int:
        return len(self._snapshot)

    @functools.cached_property
    def ids(self) -> Mapping[Picture, int]:
        """From a picture of any result of this index to its id."""
        return {entry.picture: identity for identity, entry in self._entries.items()}

    @functools.cached_property
    def name(self) -> Callable[[Picture], str]:
        """Gives a picture's short name: its path below the common folder, with the page or the time."""
        from motifind.report.page import namer

        def is_own(picture: Picture) -> bool:
            """Pictures that the index's folder holds are named apart, or they would lengthen every other name."""
            return (picture.image or "").startswith(f"{self.index}{os.sep}")

        namers = [namer([picture for picture in self.ids if is_own(picture) == own]) for own in (False, True)]
        return functools.cache(lambda picture: namers[is_own(picture)](picture))

    def content_of(self, picture: Picture) -> Content:
        """What a picture is, wherever its file lies."""
        return self[self.ids[picture]].digest, picture.page, picture.time

    @functools.cached_property
    def by_content(self) -> Mapping[Content, Picture]:
        """One picture for each content."""
        return {self.content_of(picture): picture for picture in self.ids}

    @functools.cached_property
    def _entries(self) -> dict[int, Entry]:
        return {identity: self._snapshot[number] for identity, number in self._snapshot.numbers.items()}
