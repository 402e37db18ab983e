"""What a person decided about patterns, and its JSON. A decision names places in pictures, never a pattern's id."""

import functools
import hashlib
import json
import unicodedata
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, Self

from motifind.errors import UsageError
from motifind.options import Kind, choice, require
from motifind.results import Json
from motifind.review.anchors import Anchor

FORMAT, VERSION = "motifind-decisions", 2
READABLE = (1, 2)  # version 2 adds actions and keys, and changes none
LONGEST_NAME = 200
MADE_IDS = range(10_001, 60_001)  # of patterns that decisions make: clear of discovery's, and within a 16-bit mask


class Action(StrEnum):
    """What a decision does."""

    NAME = "name"
    HIDE = "hide"
    MERGE = "merge"
    REJECT = "reject"
    SPLIT = "split"
    CREATE = "create"
    ADD = "add"

    @property
    def makes_pattern(self) -> bool:
        return self in (Action.SPLIT, Action.CREATE)

    @property
    def brings_instances(self) -> bool:
        return self.makes_pattern or self is Action.ADD


@dataclass(frozen=True)
class Decision:
    """One act of review."""

    action: Action
    pattern: tuple[Anchor, ...]
    """Some of the pattern's instances. A decision that creates a pattern has none."""
    other: tuple[Anchor, ...] = ()
    """Some instances of the pattern that is merged in; or all that are rejected, split off, created or added."""
    name: str = ""
    """An empty one takes a name away."""
    number: int = 0
    """The id of the pattern that it makes."""
    kind: Kind = Kind.OBJECT
    """Of the pattern that it makes."""
    repeat: int = 0
    """Tells it from earlier decisions that say the same, so that each is undone by itself."""

    def __post_init__(self) -> None:
        action = self.action
        require(bool(self.pattern) != (action is Action.CREATE), "Every decision but `create` lists `pattern` places.")
        alone = action in (Action.NAME, Action.HIDE)
        require(bool(self.other) != alone, "Every decision but `name` and `hide` lists `other` places.")
        outlined = not action.brings_instances or all(anchor.outline for anchor in self.other)
        require(outlined, "To split, create or add, each `other` place needs a polygon and a quad.")
        numbered = type(self.number) is int and (self.number in MADE_IDS if action.makes_pattern else not self.number)
        require(numbered, f"To split or create, and only then, `number` is from {MADE_IDS[0]} to {MADE_IDS[-1]}.")
        require(type(self.repeat) is int and self.repeat >= 0, "`repeat` is a count.")
        require(isinstance(self.name, str), "A name is text.")
        name = " ".join(unicodedata.normalize("NFC", self.name).split())  # so that names that look equal are equal
        plain = not any(character < " " or "\ud800" <= character <= "\udfff" for character in name)
        require(plain and len(name) <= LONGEST_NAME, f"A name is plain text of at most {LONGEST_NAME} characters.")
        object.__setattr__(self, "name", name)

    @functools.cached_property
    def id(self) -> str:
        """Equal for equal decisions, in any index."""
        return hashlib.sha256(json.dumps(self._body()).encode()).hexdigest()[:10]

    def to_dict(self) -> Json:
        return {"id": self.id} | self._body()

    def _body(self) -> Json:
        body: Json = {"action": self.action.value} | ({"name": self.name} if self.action is Action.NAME else {})
        body |= {"number": self.number, "kind": self.kind.value} if self.action.makes_pattern else {}
        body |= {"repeat": self.repeat} if self.repeat else {}
        places = {"pattern": self.pattern, "other": self.other}
        return body | {key: [anchor.to_dict() for anchor in anchors] for key, anchors in places.items() if anchors}

    @classmethod
    def from_dict(cls, item: Any) -> Self:
        require(isinstance(item, dict), "A decision is a JSON object.")
        require(item.get("action") != Action.NAME or "name" in item, "To name a pattern, a decision needs a `name`.")
        places = item.get("pattern", []), item.get("other", [])
        require(all(isinstance(anchors, list) for anchors in places), "`pattern` and `other` are lists of places.")
        pattern, other = (tuple(map(Anchor.from_dict, anchors)) for anchors in places)
        action, kind = choice(Action, item.get("action")), choice(Kind, item.get("kind", Kind.OBJECT))
        return cls(action, pattern, other, item.get("name", ""), item.get("number", 0), kind, item.get("repeat", 0))


def document_of(decisions: list[Decision]) -> Json:
    """The form in which decisions are stored and exchanged, oldest first."""
    return {"format": FORMAT, "version": VERSION, "decisions": [decision.to_dict() for decision in decisions]}


def decisions_in(document: Any) -> list[Decision]:
    """All the decisions of a document, or a `UsageError` that says what is wrong with it."""
    ours = isinstance(document, dict) and document.get("format") == FORMAT
    require(
        ours and isinstance(document.get("decisions"), list),
        "These are not motifind's review decisions; choose a file that it exported.",
    )
    version = document.get("version")
    require(
        version in READABLE,
        f"These decisions have version {version!r}, and this release reads up to {VERSION}; upgrade motifind.",
    )
    decisions = []
    for number, item in enumerate(document["decisions"], 1):
        try:
            decisions.append(Decision.from_dict(item))
        except (UsageError, OverflowError) as error:
            raise UsageError(f"Decision {number} is faulty, so none was taken. {error}") from None
    return decisions
