"""`motifind.Review`."""

import contextlib
import functools
import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from motifind.api.collection import Collection
from motifind.api.discovery import Discovery
from motifind.api.documents import read_json
from motifind.errors import StorageError
from motifind.options import require
from motifind.results import Instance, Json, Pattern
from motifind.review import recorded
from motifind.review.decisions import Action, Anchor, Decision, decisions_in, document_of
from motifind.review.reviewing import anchors_of, reviewed
from motifind.storage import catalogue

DOCUMENT = "decisions"


@dataclass(frozen=True)
class Reviewed:
    """The last discovery of an index, as the decisions leave it."""

    discovery: Discovery
    applied: Mapping[Decision, int]
    """The id of the pattern that each decision found. One that found none waits for a later run."""
    unexamined: int
    """Pictures that were added since."""


class Review:
    """The decisions that are kept with an index, and that shape every `Index.discover`. Get one from `Index.review`."""

    def __init__(self, collection: Collection) -> None:
        self.collection = collection
        # The app asks at every request, and the answer changes only with a run or a decision.
        self._recalled = functools.lru_cache(1)(self._recall)
        self._reviewed = functools.lru_cache(1)(self._review)

    def decisions(self) -> list[Decision]:
        """Oldest first."""
        return _stored(catalogue.document(self.collection.index, DOCUMENT))

    def last(self) -> Reviewed | None:
        """What the last discovery found, without running one. None if there has been none."""
        if (stamp := recorded.stamp(self.collection.index)) is None:
            return None
        return self._reviewed(stamp, tuple(self.decisions()))

    def name(self, pattern: Pattern, name: str) -> Decision:
        """Name a pattern. An empty name takes its name away."""
        return self._take(Decision(Action.NAME, self._anchors(pattern.instances), name=name))

    def hide(self, pattern: Pattern) -> Decision:
        """Leave a pattern out."""
        return self._take(Decision(Action.HIDE, self._anchors(pattern.instances)))

    def merge(self, pattern: Pattern, other: Pattern) -> Decision:
        """Make `other` a part of `pattern`, which keeps its id and its exemplar."""
        require(pattern.id != other.id, "A pattern cannot be merged with itself; choose another.")
        return self._take(Decision(Action.MERGE, self._anchors(pattern.instances), self._anchors(other.instances)))

    def reject(self, pattern: Pattern, instance: Instance) -> Decision:
        """Take an instance out of a pattern. A pattern that is left with one instance is left out."""
        require(instance in pattern.instances, "That is not an instance of this pattern.")
        rest = [other for other in pattern.instances if other != instance]
        return self._take(Decision(Action.REJECT, self._anchors(rest), self._anchors([instance])))

    def undo(self, identity: str) -> None:
        """Withdraw the decision with this id."""

        def without(known: list[Decision]) -> list[Decision]:
            require(any(d.id == identity for d in known), f"There is no decision {identity!r}; list them again.")
            return [decision for decision in known if decision.id != identity]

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
            held = set(known)
            new.extend(decision for decision in dict.fromkeys(offered) if decision not in held)
            return known + new

        self._edit(extended)
        return len(new)

    def _recall(self, _: recorded.Stamp) -> list[Pattern]:
        return recorded.recall(self.collection.index, {n: entry.picture for n, entry in self.collection.items()})

    def _review(self, stamp: recorded.Stamp, decisions: tuple[Decision, ...]) -> Reviewed:
        pictures = self.collection
        kept, applied = reviewed(self._recalled(stamp), decisions, pictures.content_of)
        return Reviewed(Discovery(kept, tuple(pictures.ids)), applied, sum(n > stamp.newest for n in pictures))

    def _take(self, decision: Decision) -> Decision:
        self._edit(lambda known: [*(other for other in known if other != decision), decision])
        return decision

    def _edit(self, edit: Callable[[list[Decision]], list[Decision]]) -> None:
        catalogue.edit_document(self.collection.index, DOCUMENT, lambda stored: document_of(edit(_stored(stored))))

    def _anchors(self, instances: Sequence[Instance]) -> tuple[Anchor, ...]:
        held = [instance for instance in instances if instance.picture in self.collection.ids]
        require(bool(held), "Those pictures are not in this index; take the pattern from its own discovery.")
        return anchors_of(held, self.collection.content_of)


def concluded(collection: Collection, patterns: Sequence[Pattern]) -> tuple[Pattern, ...]:
    """Record what a run found, and return it as the decisions leave it."""
    with contextlib.suppress(StorageError):  # a read-only index still gives its patterns
        recorded.record(collection.index, patterns, collection.ids)
    return reviewed(patterns, Review(collection).decisions(), collection.content_of)[0]


def _stored(document: Json | None) -> list[Decision]:
    return [] if document is None else decisions_in(document)
