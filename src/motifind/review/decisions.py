"""What a person decided about patterns, and its JSON. A decision names places in pictures, never a pattern's id."""

import hashlib
import json
import math
import unicodedata
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, Self

from motifind.errors import UsageError
from motifind.options import choice, parse_box, require
from motifind.results import Box, Json

FORMAT, VERSION = "motifind-decisions", 1
LONGEST_NAME = 200

Content = tuple[str, int | None, float | None]
"""What a picture is, wherever its file lies: the file's SHA-256, with the page or the time."""


class Action(StrEnum):
    """What a decision does to its pattern."""

    NAME = "name"
    HIDE = "hide"
    MERGE = "merge"
    REJECT = "reject"


@dataclass(frozen=True)
class Anchor:
    """A box in a picture that is known by its content."""

    content: Content
    box: Box

    def to_dict(self) -> Json:
        stated = zip(("sha256", "page", "time"), self.content, strict=True)
        return {key: value for key, value in stated if value is not None} | {"box": list(self.box)}

    @classmethod
    def from_dict(cls, item: Any) -> Self:
        require(isinstance(item, dict) and isinstance(item.get("sha256"), str), "A place needs a sha256 and a box.")
        page, time, box = item.get("page"), item.get("time"), parse_box(item.get("box"))
        require(isinstance(page, int | None) and isinstance(time, int | float | None), "A page or time is a number.")
        sound = all(map(math.isfinite, (*box, time or 0))) and box[0] <= box[2] and box[1] <= box[3]
        require(sound, "A box is left, top, right, bottom, and every number is finite.")
        return cls((item["sha256"], page, time), box)


@dataclass(frozen=True)
class Decision:
    """One act of review."""

    action: Action
    pattern: tuple[Anchor, ...]
    """Some of the pattern's instances."""
    other: tuple[Anchor, ...] = ()
    """Some instances of the pattern that is merged in, or the one that is rejected."""
    name: str = ""
    """An empty one takes a name away."""

    def __post_init__(self) -> None:
        require(bool(self.pattern), "A decision needs at least one place of its pattern.")
        paired = self.action in (Action.MERGE, Action.REJECT)
        require(bool(self.other) == paired, "To merge or to reject, and only then, a decision lists `other` places.")
        require(isinstance(self.name, str), "A name is text.")
        name = " ".join(unicodedata.normalize("NFC", self.name).split())  # so that names that look equal are equal
        plain = not any(character < " " or "\ud800" <= character <= "\udfff" for character in name)
        require(plain and len(name) <= LONGEST_NAME, f"A name is plain text of at most {LONGEST_NAME} characters.")
        object.__setattr__(self, "name", name)

    @property
    def id(self) -> str:
        """Equal for equal decisions, in any index."""
        return hashlib.sha256(json.dumps(self._body()).encode()).hexdigest()[:10]

    def to_dict(self) -> Json:
        return {"id": self.id} | self._body()

    def _body(self) -> Json:
        body: Json = {"action": self.action.value} | ({"name": self.name} if self.action is Action.NAME else {})
        places = {"pattern": self.pattern, "other": self.other}
        return body | {key: [anchor.to_dict() for anchor in anchors] for key, anchors in places.items() if anchors}

    @classmethod
    def from_dict(cls, item: Any) -> Self:
        require(isinstance(item, dict), "A decision is a JSON object.")
        require(item.get("action") != Action.NAME or "name" in item, "To name a pattern, a decision needs a `name`.")
        places = item.get("pattern", []), item.get("other", [])
        require(all(isinstance(anchors, list) for anchors in places), "`pattern` and `other` are lists of places.")
        pattern, other = (tuple(map(Anchor.from_dict, anchors)) for anchors in places)
        return cls(choice(Action, item.get("action")), pattern, other, item.get("name", ""))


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
        version == VERSION,
        f"These decisions have version {version!r}, and this release reads {VERSION}; upgrade motifind.",
    )
    decisions = []
    for number, item in enumerate(document["decisions"], 1):
        try:
            decisions.append(Decision.from_dict(item))
        except (UsageError, OverflowError) as error:
            raise UsageError(f"Decision {number} is faulty, so none was taken. {error}") from None
    return decisions
