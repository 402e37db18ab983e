"""Where the instances of some motifs lie, picture by picture."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from motifind import geometry
from motifind.arrays import Array
from motifind.grouping.motifs import Member, Motif
from motifind.hypotheses.views import View

MARGIN = 1.2  # a point this little outside an outline is still the pattern's
HELD = 0.6  # of some points: an instance that has more holds them


@dataclass(frozen=True, eq=False)
class Claim:
    """Where an instance lies, with a margin."""

    motif: Motif
    member: Member
    zone: Array
    box: list[float]


class Claims:
    """Of the motifs that were added."""

    def __init__(self, motifs: Iterable[Motif] = ()) -> None:
        self._claims = defaultdict[View, list[Claim]](list)
        for motif in motifs:
            self.add(motif, motif.whole_members())

    def add(self, motif: Motif, members: Iterable[Member]) -> None:
        grown = geometry.grown(motif.outline, MARGIN)
        for member in members:
            zone = geometry.transform_points(member.matrix, grown)
            self._claims[member.view].append(Claim(motif, member, zone, [*zone.min(0).tolist(), *zone.max(0).tolist()]))

    def of(self, view: View) -> list[Claim]:
        return self._claims.get(view, [])

    def holding(self, view: View, points: Array) -> list[Claim]:
        """The instances that hold most of `points`."""
        if not (claims := self.of(view)):
            return []
        (x0, y0), (x1, y1) = points.min(0).tolist(), points.max(0).tolist()
        near = (c for c in claims if x1 >= c.box[0] and y1 >= c.box[1] and x0 <= c.box[2] and y0 <= c.box[3])
        return [claim for claim in near if geometry.inside(claim.zone, points).sum() > HELD * len(points)]
