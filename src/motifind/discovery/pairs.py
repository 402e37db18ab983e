"""Which pairs of pictures are worth comparing, and the verified matches between them that seed patterns."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from motifind import geometry
from motifind.arrays import Array
from motifind.grouping.motifs import Member, Motif
from motifind.hypotheses.keypoints import Ballot, support_of
from motifind.hypotheses.regions import Hypothesis, Region
from motifind.hypotheses.views import View
from motifind.locating.sweeping import CROWD
from motifind.matching.match_sets import RADIUS
from motifind.media.sizes import listed_budget
from motifind.partition.surprise import Voters
from motifind.retrieval.inverted import Effort, InvertedFile
from motifind.retrieval.sightings import sightings
from motifind.verification.model import Model
from motifind.verification.verify import Match, Verifier

# Every picture asks with little effort, since one match is enough to seed a pattern; its exemplar then asks hard.
NEIGHBOURS = 10
ASKING_SHARE = 0.7  # of its listed primitives, with which a picture asks for partners
LEAST_PROPOSAL = (
    0.8  # the strength of a fit in the inverted file: lower finds fainter patterns, and compares more pairs
)
LEAST_SEED = 1.3  # the same between the two pictures: about three fair matches
PARTNERS = 2  # for one part of a picture: enough to span a pattern's instances without comparing all their pairs
MOST_PAIRS, EXAMINED = 8, 30  # that one picture may propose, from so many of its best fits
MISSES, RETRIES = 4, 2  # hypotheses that may fail in one pair, and at one place in it
HINT_REACH = 50  # pixels round the points that suggested a pair, within which it is compared


@dataclass(frozen=True, eq=False)
class Pair:
    """Two views that may share something."""

    first: View
    second: View
    rows: Array
    """The primitives of the first that are compared."""
    hints: tuple[Array, Array] | None = None
    """The points of each that suggest it, if any do."""
    strength: float = 0.0


@dataclass(frozen=True, eq=False)
class Seed:
    """A verified match between two pictures, as a motif of two members whose outline is what the match rests on."""

    motif: Motif
    hypothesis: Hypothesis
    tried: set[tuple[Motif, View]] = field(default_factory=set)
    """The known motifs that have been sought at one of its ends."""

    @property
    def ends(self) -> tuple[tuple[View, Array], tuple[View, Array]]:
        """Each view, with the inliers in it."""
        inliers = self.hypothesis.inliers
        return (self.motif.exemplar, inliers), (
            self.hypothesis.view,
            geometry.transform_points(self.hypothesis.matrix, inliers),
        )


def proposals(
    index: InvertedFile, view: View, rows: Array, kin: Sequence[int]
) -> list[tuple[int, Array, Array, float]]:
    """The best partners for each part of a view's primitives in `rows`, other than its `kin`.

    Each is a picture's number, the points here and there that suggest it, and their strength.
    """
    query = view.primitives[rows[rows < ASKING_SHARE * listed_budget(*view.size)]]
    if len(query) < 2:
        return []
    effort = Effort(NEIGHBOURS + min(len(kin) - 1, 200), probes=3, sign_changes=15, radius=0.9, nearest_stranger=0.15)
    fits = sightings(index, query, effort, LEAST_PROPOSAL, kin).fits
    uses, found = np.zeros(len(query)), list[tuple[int, Array, Array, float]]()
    for fit in map(fits.__getitem__, range(min(len(fits), EXAMINED))):
        if uses[fit.inliers.first].mean() < PARTNERS - 0.5 and len(found) < MOST_PAIRS:
            own, theirs = fit.points
            uses += ((query.xy >= own.min(0)) & (query.xy <= own.max(0))).all(1)
            found.append((fit.group, own.copy(), theirs.copy(), fit.score))
    return found


def seeds_of(pair: Pair, model: Model | None = None) -> list[Seed]:
    """The verified matches of a pair, each judged over its own support."""
    first, found, failed = pair.first, list[Seed](), list[Array]()
    for hypothesis in _hypotheses(pair, found):
        tried = sum(geometry.inside(place, hypothesis.inliers).mean() > 0.5 for place in failed)
        if tried >= RETRIES or any(_repeats(seed, hypothesis) for seed in found):
            continue
        region = Region.within(first.primitives, support_of(hypothesis), first.pixels(), is_support=True)
        if match := Verifier(region, model).verify([hypothesis])[0]:
            for part in _parts(first, match) or [region.polygon]:
                held = hypothesis.inliers[geometry.inside(part, hypothesis.inliers)]
                own = replace(hypothesis, inliers=held if len(held) else geometry.centre(part)[None])
                found.append(Seed(Motif.of(first, part, [Member.of(match)]), own))
        elif len(failed := [*failed, region.polygon]) >= MISSES:
            break
    return found


def _parts(view: View, match: Match) -> list[Array]:
    """The separate things that a match rests on. A block of text is one, whatever gaps its words leave."""
    parts = match.alignment.parts() if match.alignment else []
    is_text = view.page and (view.page.figure_at(match.hypothesis.inliers) < 0).mean() > 0.5
    return [geometry.hull(np.vstack(parts))] if parts and is_text else parts


def _hypotheses(pair: Pair, seeds: Sequence[Seed]) -> Iterator[Hypothesis]:
    """On pages each rests on one figure or block of text: neighbours and chance letters would bend it.

    `seeds` are those that the caller has made of them so far.
    """
    first, second = pair.first, pair.second
    chosen = first.primitives[pair.rows]
    if pair.hints is not None:
        low, high = pair.hints[0].min(0) - HINT_REACH, pair.hints[0].max(0) + HINT_REACH
        chosen = chosen[geometry.inside(geometry.rectangle(*low, *high), chosen.xy)]
    if len(chosen) < 2:
        return
    ballot = Ballot.cast(chosen, Voters.of(first.partitions, chosen.xy), second, RADIUS, first == second)
    found = ballot.hypotheses(LEAST_SEED)
    if found and (first.page or second.page):
        here, there = (
            view.page.part_at(ballot.matches.poses[:, end, :2]) if view.page else 0
            for end, view in enumerate((first, second))
        )
        found = ballot.hypotheses(LEAST_SEED, np.asarray(here * 2**16 + there))
    yield from found
    if len(found) >= CROWD and seeds:  # the copies of one thing have taken all the fits, so look again without it
        ends = [(end, seed.motif.polygon(member)) for seed in seeds for end, member in enumerate(seed.motif.members)]
        held = [geometry.inside(geometry.grown(own, 1.3), ballot.matches.poses[:, end, :2]) for end, own in ends]
        yield from ballot.hypotheses(LEAST_SEED, barred=np.any(held, 0))


def _repeats(seed: Seed, hypothesis: Hypothesis) -> bool:
    """Whether a hypothesis joins a seed's two places, or one of them to a further copy, which `locate` will find."""
    ends = hypothesis.inliers, geometry.transform_points(hypothesis.matrix, hypothesis.inliers)
    places = (geometry.transform_points(member.matrix, seed.motif.outline) for member in seed.motif.members)
    held = [geometry.inside(*end).mean() > 0.5 for end in zip(places, ends, strict=True)]
    return all(held) or (any(held) and 4 * geometry.area(support_of(hypothesis)) > geometry.area(seed.motif.outline))
