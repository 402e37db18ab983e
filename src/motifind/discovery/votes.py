"""The voting maps of a report: the partitions' votes as they are cast, before anything is verified."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from motifind.arrays import Array
from motifind.grouping.motifs import Motif
from motifind.hypotheses.keypoints import Ballot
from motifind.hypotheses.views import View
from motifind.matching.match_sets import RADIUS
from motifind.options import Kind
from motifind.partition import voting
from motifind.results import Picture

PARTNERS = 4  # pictures against which one is voted on


class VotingMaps(Mapping[Picture, Array]):
    """For each picture with an instance, the votes of all its subimages against pictures that share a pattern with it.

    Votes depend on the two pictures alone, so they are cast again when a map is asked for, and not kept.
    """

    def __init__(self, motifs: Sequence[Motif]) -> None:
        self._views = {member.view.picture: member.view for motif in motifs for member in motif.members}
        self._partners = defaultdict[Picture, dict[View, None]](dict)
        for motif in sorted(motifs, key=lambda motif: motif.kind is Kind.DUPLICATE):
            for n, member in enumerate(motif.members):
                if motif.kind is not Kind.DUPLICATE or member.view.picture not in self._partners:
                    self._partners[member.view.picture][motif.members[0 if n else 1].view] = None

    def __getitem__(self, picture: Picture) -> Array:
        view, partners = self._views[picture], list(self._partners[picture])[:PARTNERS]
        ballots = (Ballot.cast(view.primitives, view.voters, other, RADIUS, view == other) for other in partners)
        popularity = sum(ballot.votes.popular for ballot in ballots)
        return voting.preview(view.partitions, popularity * voting.area_weights(view.partitions))

    def __contains__(self, picture: object) -> bool:
        return picture in self._views

    def __iter__(self) -> Iterator[Picture]:
        return iter(self._views)

    def __len__(self) -> int:
        return len(self._views)
