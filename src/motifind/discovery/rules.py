"""What a caller wants counted as a pattern."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

from motifind.discovery.growth import located_at
from motifind.grouping.duplicates import Copies
from motifind.grouping.motifs import Motif
from motifind.hypotheses.views import View
from motifind.locating.locate import locate
from motifind.locating.retrievers import Retriever
from motifind.options import Kind, Scope, require
from motifind.results import Picture


@dataclass(frozen=True)
class Rules:
    """Only two sides, and the scope "within", change what is compared. The rest choose among what is found."""

    scope: Scope | None = None
    min_images: int | None = None
    ignored: Sequence[View] = ()
    """Pictures of known things, which are left out."""
    against: frozenset[Picture] = frozenset()
    """The second side, if two are compared."""

    def __post_init__(self) -> None:
        require(self.min_images is None or self.min_images >= 1, "min_images must be 1 or more.")
        alone = self.scope is Scope.WITHIN
        require(
            not alone or (self.min_images or 1) == 1, "The scope 'within' looks at each picture alone; drop min_images."
        )

    def applied_to(self, views: Sequence[View]) -> Self:
        """With the scope settled: a picture that is alone can only repeat itself."""
        alone = len(views) == 1 and (self.min_images or 1) == 1
        return replace(self, scope=self.scope or (Scope.WITHIN if alone else Scope.PICTURES))

    def is_listed(self, view: View) -> bool:
        """Whether a picture is among those in which others are sought."""
        return not self.against or view.picture in self.against

    def admits(self, motif: Motif, copies: Copies) -> bool:
        """Whether a motif recurs widely enough. Copies of a picture alone do not make a thing in it recur."""
        views = {member.view for member in motif.members}
        if self.scope is Scope.WITHIN:
            return True
        if self.against and len({view.picture in self.against for view in views}) < 2:
            return False
        files = {(view.picture.image, view.picture.source) for view in views}
        recurs = motif.kind is Kind.DUPLICATE or len(set(map(copies.group, views))) > 1
        return recurs and len(views) >= (self.min_images or 1) and (self.scope is not Scope.FILES or len(files) > 1)

    def ignores(self, motif: Motif) -> bool:
        """Whether a picture to ignore shows the motif."""
        if not (self.ignored and motif.rigid):
            return False
        located = located_at(motif)
        located.places.clear()
        return bool(locate(located, Retriever(self.ignored), rounds=0).matches)
