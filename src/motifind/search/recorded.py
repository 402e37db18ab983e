"""The constants that an index of Gao et al.'s method was built with, which all its pictures and queries share."""

import dataclasses
from pathlib import Path

from motifind.options import Method, WordConstants, require
from motifind.storage import catalogue

DOCUMENT = "word-constants"


def constants(index: Path) -> WordConstants | None:
    """None if there is no index yet, or if it has another method."""
    stored = catalogue.document(index, DOCUMENT) if catalogue.exists(index) else None
    return WordConstants(**stored) if stored else None


def record(index: Path, given: WordConstants | None) -> None:
    """Fix the constants, unless that has been done. It must come before the first picture."""
    if constants(index) is None:
        catalogue.edit_document(index, DOCUMENT, lambda _: dataclasses.asdict(given or WordConstants()))


def check(index: Path, method: str, given: WordConstants | None) -> None:
    """Raise `UsageError` if constants were given that an index of this method cannot take."""
    if given is None:
        return
    require(method == Method.PAPER, "The paper's constants apply only to an index of the method 'paper'.")
    kept = dataclasses.asdict(constants(index) or given)
    others = ", ".join(f"{name}={value}" for name, value in kept.items() if value != getattr(given, name))
    require(not others, f"The index was built with {others}; drop the option, or make another index.")
