"""Narrowing and ordering the lists of pictures and patterns."""

import functools
import re
import statistics
import unicodedata
from collections.abc import Callable, Iterable
from typing import Literal

import motifind

Order = Literal["best", "weakest", "most", "largest"]


@functools.lru_cache(200_000)
def folded(text: str) -> str:
    """Without case and accents, and with spaces for the marks that stand for them in names of files."""
    letters = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", text).casefold())
    return re.sub(r"[\u0300-\u036f]", "", letters).replace("_", " ").replace("-", " ").replace("\\", "/")


def matcher(text: str) -> Callable[[str], bool]:
    """Says whether a name holds every word of `text`, as people type them."""
    words = folded(text).split()
    return lambda name: all(word in folded(name) for word in words)


def sureness(pattern: motifind.Pattern) -> float:
    """The median score of its instances."""
    return statistics.median(instance.score for instance in pattern.instances)


def straddles(pattern: motifind.Pattern, folder: str, collection: motifind.Collection) -> bool:
    """Whether it has an instance in a folder, as names give it, and another outside."""
    return len({folder in folders_of(collection.name(instance.picture)) for instance in pattern.instances}) == 2


def folders_of(name: str) -> list[str]:
    """Each folder that a picture's name passes through, outermost first."""
    return [name[: separator.start()] for separator in re.finditer(r"(?<=[^/\\:])[/\\]", name)]


def ordered(patterns: Iterable[motifind.Pattern], order: Order) -> list[motifind.Pattern]:
    """`patterns` come best first, and those that tie stay so."""
    keys: dict[Order, Callable[[motifind.Pattern], float]] = {
        "best": lambda _: 0,
        "weakest": sureness,
        "most": lambda pattern: -len(pattern.instances),
        "largest": lambda pattern: -pattern.size,
    }
    return sorted(patterns, key=keys[order])
