"""`motifind.Review`."""

import contextlib
import functools
import hashlib
import os
import threading
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

from motifind.api.collection import Collection
from motifind.api.documents import read_json
from motifind.api.findings import Discovery
from motifind.errors import StorageError
from motifind.options import require
from motifind.results import Instance, Json, Pattern, Picture
from motifind.review import recorded
from motifind.review.anchors import Anchor, ByContent, Content
from motifind.review.decisions import Decision, decisions_in, document_of
from motifind.review.drafting import Drafter
from motifind.review.reviewing import Reviewing
from motifind.storage import catalogue

DOCUMENT = "decisions"
FOREIGN = "Those pictures are not in this index; take them from its own discovery or search."


@dataclass(frozen=True)
class Reviewed:
    """The last discovery of an index, as the decisions leave it."""

    discovery: Discovery
    applied: Mapping[Decision, int]
    """The id of the pattern that each decision found or made. One that found none waits for a later run."""
    unexamined: int
    """Pictures that were added since."""
    scope: str | None = None
    """The one that the run was asked for."""


class Review:
    """The decisions that are kept with an index, and that shape every `Index.discover`. Get one from `Index.review`."""

    def __init__(self, collection: Collection) -> None:
        self.collection = collection
        # The app asks at every request, and the answers change only with a run or a decision.
        self._lock = threading.Lock()
        self._recalled: tuple[recorded.Stamp | None, list[Pattern]] = None, []
        self._worked_out: tuple[str, Reviewing, Reviewed | None] | None = None

    @property
    def state(self) -> str:
        """Changes whenever the last discovery or the decisions do."""
        return self._state(recorded.stamp(self.collection.index), self._document())

    def decisions(self) -> list[Decision]:
        """Oldest first."""
        return _stored(self._document())

    def last(self) -> Reviewed | None:
        """What the last discovery found, without running one. None if there has been none, and no pattern was made."""
        return self._current()[1]

    def pictures_of(self, anchor: Anchor) -> list[Picture]:
        """Those of the collection in which a decision's place lies."""
        return anchor.pictures(self._by_content)

    def name(self, pattern: Pattern, name: str) -> Decision:
        """Name a pattern. An empty name takes its name away."""
        return self._take(self._drafter().name(self._held(pattern), name))[0]

    def hide(self, pattern: Pattern) -> Decision:
        """Leave a pattern out."""
        return self.hide_all([pattern])[0]

    def hide_all(self, patterns: Sequence[Pattern]) -> list[Decision]:
        """A decision for each, all or none."""
        return self._take(*map(self._drafter().hide, map(self._held, patterns)))

    def merge(self, pattern: Pattern, other: Pattern) -> Decision:
        """Make `other` a part of `pattern`, which keeps its id, its kind, its exemplar and any name that it has."""
        return self.merge_all(pattern, [other])[0]

    def merge_all(self, pattern: Pattern, others: Sequence[Pattern]) -> list[Decision]:
        """A decision for each of `others`, all or none."""
        drafter, pattern = self._drafter(), self._held(pattern)
        return self._take(*(drafter.merge(pattern, self._held(other)) for other in others))

    def reject(self, pattern: Pattern, instance: Instance, *more: Instance) -> Decision:
        """Take instances out of a pattern. A pattern that is left with one instance is left out."""
        return self._take(self._drafter().reject(self._held(pattern), self._own([instance, *more])))[0]

    def split(self, pattern: Pattern, instances: Sequence[Instance]) -> Decision:
        """Move two or more of a pattern's instances into a new pattern, whose id is the decision's `number`."""
        return self._take(self._drafter().split(self._held(pattern), self._own(instances)))[0]

    def create(self, instances: Sequence[Instance]) -> Decision:
        """Make a pattern of two or more instances, such as those of a search. Its id is the decision's `number`."""
        return self._take(self._drafter().create(self._own(instances)))[0]

    def add(self, pattern: Pattern, instances: Sequence[Instance]) -> Decision:
        """Give a pattern more instances, such as those of a search. A place that it has already counts once."""
        return self._take(self._drafter().add(self._held(pattern), self._own(instances)))[0]

    def undo(self, identity: str, *more: str) -> None:
        """Withdraw the decisions with these ids, all or none."""
        withdrawn = {identity, *more}

        def without(known: list[Decision]) -> list[Decision]:
            unknown = withdrawn - {decision.id for decision in known}
            require(not unknown, f"There is no decision {min(unknown, default='')!r}; list them again.")
            return [decision for decision in known if decision.id not in withdrawn]

        self._edit(without)

    def to_dict(self) -> Json:
        """The decisions as a document that `load` takes, in this index or another."""
        return document_of(self.decisions())

    def load(self, document: Json | str | os.PathLike[str]) -> int:
        """Add the decisions of a document or a JSON file, all or none. Returns how many were new."""
        if isinstance(document, str | os.PathLike):
            document = read_json(document, "a file that motifind exported")
        offered, new = decisions_in(document), list[Decision]()

        def extended(known: list[Decision]) -> list[Decision]:
            held = {decision.id for decision in known}
            new.extend({decision.id: decision for decision in offered if decision.id not in held}.values())
            return known + new

        self._edit(extended)
        return len(new)

    @functools.cached_property
    def _by_content(self) -> ByContent:
        return _pictures_by_content(self.collection)

    def _document(self) -> Json | None:
        document: Json | None = catalogue.document(self.collection.index, DOCUMENT)
        return document

    @staticmethod
    def _state(stamp: recorded.Stamp | None, document: Json | None) -> str:
        ids = [item["id"] for item in document["decisions"]] if document else []
        return hashlib.sha256(repr((stamp, ids)).encode()).hexdigest()[:16]

    def _current(self) -> tuple[Reviewing, Reviewed | None]:
        with self._lock:
            stamp, document = recorded.stamp(self.collection.index), self._document()
            if (state := self._state(stamp, document)) != (self._worked_out and self._worked_out[0]):
                self._worked_out = state, *self._work_out(stamp, _stored(document))
            assert self._worked_out
            return self._worked_out[1:]

    def _work_out(self, stamp: recorded.Stamp | None, decisions: list[Decision]) -> tuple[Reviewing, Reviewed | None]:
        pictures = self.collection
        if stamp != self._recalled[0]:
            self._recalled = stamp, recorded.recall(pictures.index, {n: e.picture for n, e in pictures.items()})
        now = Reviewing(self._recalled[1], decisions, self._by_content if decisions else {})
        if stamp is None and not now.applied:
            return now, None
        unexamined, scope = (sum(n > stamp.newest for n in pictures), stamp.scope) if stamp else (len(pictures), None)
        return now, Reviewed(Discovery(now.patterns, tuple(pictures.ids)), now.applied, unexamined, scope)

    def _drafter(self) -> Drafter:
        return Drafter(self._current()[0], self._digests)

    def _digests(self, picture: Picture) -> tuple[str, str]:
        return self.collection[self.collection.ids[picture]].digest, self.collection.content_of(picture)[0]

    def _held(self, pattern: Pattern) -> Pattern:
        """Less its instances in pictures that have left the index."""
        instances = tuple(instance for instance in pattern.instances if instance.picture in self.collection.ids)
        require(bool(instances), FOREIGN)
        return replace(pattern, instances=instances)

    def _own(self, instances: Sequence[Instance]) -> Sequence[Instance]:
        require(all(instance.picture in self.collection.ids for instance in instances), FOREIGN)
        return instances

    def _take(self, *drafts: Decision) -> list[Decision]:
        taken: list[Decision] = []

        def extended(known: list[Decision]) -> list[Decision]:
            repeats = {replace(d, repeat=0): d.repeat + 1 for d in sorted(known, key=lambda d: d.repeat)}
            taken.extend(replace(draft, repeat=repeats.get(draft, 0)) for draft in drafts)
            return known + list(dict.fromkeys(taken))

        self._edit(extended)
        return taken

    def _edit(self, edit: Callable[[list[Decision]], list[Decision]]) -> None:
        catalogue.edit_document(self.collection.index, DOCUMENT, lambda stored: document_of(edit(_stored(stored))))


def concluded(collection: Collection, patterns: Sequence[Pattern], scope: str | None = None) -> tuple[Pattern, ...]:
    """Record what a run found, and return it as the decisions leave it."""
    with contextlib.suppress(StorageError):  # a read-only index still gives its patterns
        recorded.record(collection.index, patterns, collection.ids, scope)
    decisions = Review(collection).decisions()
    return Reviewing(patterns, decisions, _pictures_by_content(collection)).patterns if decisions else tuple(patterns)


def _pictures_by_content(collection: Collection) -> ByContent:
    pictures: defaultdict[Content, list[Picture]] = defaultdict(list)
    for picture in collection.ids:
        for content in collection.contents_of(picture):
            pictures[content].append(picture)
    return dict(pictures)


def _stored(document: Json | None) -> list[Decision]:
    return [] if document is None else decisions_in(document)
