"""The extractors that a caller chose, by name or as objects."""

import pkgutil
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from numbers import Real
from typing import TYPE_CHECKING, Self, cast

from motifind.features.primitives import Extractor, UnposedExtractor
from motifind.features.sift import LEAN_ZOOM, Sift
from motifind.options import require

if TYPE_CHECKING:
    from motifind.features.dino import Dino
    from motifind.features.fusion import Blend

Wanted = str | Extractor | Iterable[str | Extractor]
"""Names with commas between them, such as "sift,dino"; an extractor; or a list of either."""

BUILT_IN = {
    "sift": "motifind.features.sift:Sift",
    "mser": "motifind.features.mser:Mser",
    "colour": "motifind.features.superpixels:Superpixels",
    "dino": "motifind.features.dino:Dino",
}
"""Their classes, which are imported only when they are chosen."""
OWN_FEATURES = "The method 'paper' has its own features; drop the option."
SPELLINGS = {"color": "colour"}


@dataclass(frozen=True)
class Features:
    """Extractors in an order of their own, so that the order in which they were named changes nothing."""

    extractors: tuple[Extractor, ...] = (Sift(),)

    @classmethod
    def of(cls, wanted: Wanted | None) -> Self:
        """Raises `UsageError` for an unknown name, or an object that is no extractor."""
        if wanted is None:
            return cls()
        items = wanted.split(",") if isinstance(wanted, str) else wanted if isinstance(wanted, Iterable) else [wanted]
        chosen = {_spelled(extractor): extractor for extractor in map(_extractor, items)}
        require(bool(chosen), f"Name at least one of the features {', '.join(BUILT_IN)}.")
        order = sorted(chosen, key=lambda name: ([*BUILT_IN, family(name)].index(family(name)), name))
        return cls(tuple(chosen[name] for name in order))

    @property
    def spelling(self) -> list[str]:
        """What `of` takes to give these again, but for a user's own extractors, which only have their names here."""
        return [_spelled(extractor) for extractor in self.extractors]

    @property
    def name(self) -> str:
        """Equal for features whose descriptors compare. This loads any model, and so raises if it cannot."""
        return "+".join(extractor.name for extractor in self.extractors)

    def loaded(self) -> Self:
        """Load any model now, so that one that is missing stops a job before it starts."""
        _ = self.name
        return self

    @property
    def is_rigid(self) -> bool:
        """Whether any primitives have a pose, so that geometry can verify their matches."""
        return not all(hasattr(extractor, "radius") for extractor in self.extractors)

    def posed(self, lean: bool = False) -> Extractor:
        """The extractor of all primitives that have a pose; if `lean`, as an index or a large collection wants it."""
        own = [
            replace(extractor, max_zoom=LEAN_ZOOM) if lean and isinstance(extractor, Sift) else extractor
            for extractor in self.extractors
            if not hasattr(extractor, "radius")
        ]
        if len(own) == 1 and isinstance(own[0], Sift):
            return own[0]
        from motifind.features.fusion import Pool

        return Pool(tuple(own))

    @property
    def unposed(self) -> "Blend | None":
        """The extractor of the tokens, if there are any."""
        if not (own := tuple(cast("UnposedExtractor", e) for e in self.extractors if hasattr(e, "radius"))):
            return None
        from motifind.features.fusion import Blend

        return Blend(own)


DEFAULT = Features()


def family(spelled: str) -> str:
    """A name without its model."""
    return spelled.partition("=")[0]


def _built_in_name(extractor: Extractor) -> str | None:
    path = f"{type(extractor).__module__}:{type(extractor).__name__}"
    return next((name for name, known in BUILT_IN.items() if known == path), None)


def _spelled(extractor: Extractor) -> str:
    if (name := _built_in_name(extractor)) == "dino" and extractor != type(extractor)():
        return f"dino={cast('Dino', extractor).location}"
    return name or extractor.name


def _extractor(item: str | Extractor) -> Extractor:
    if isinstance(item, str):
        word, _, model = (part.strip() for part in item.partition("="))
        word = SPELLINGS.get(word.lower(), word.lower())
        known = word in BUILT_IN and (word == "dino" or not model)
        require(known, f"The features must be among {', '.join(BUILT_IN)} and dino=MODEL, not {item!r}.")
        return cast("Extractor", pkgutil.resolve_name(BUILT_IN[word])(*filter(None, [model])))
    if not _built_in_name(item):
        name, radius = getattr(item, "name", None), getattr(item, "radius", 1)
        require(callable(item) and not isinstance(item, type), f"An extractor is an object to call, not {item!r}.")
        require(
            isinstance(name, str) and bool(re.fullmatch(r"[\w./-]+", name)) and name.split("/")[0] not in BUILT_IN,
            f"An extractor needs a `name` of its own, of letters, digits and ./-, such as 'mine/1', not {name!r}.",
        )
        require(isinstance(radius, Real) and 0 < float(radius) < 2**0.5, "A `radius` lies between 0 and 1.41.")
    return item
