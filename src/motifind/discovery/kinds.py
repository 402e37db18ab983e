"""Discovery by tokens: things of one kind, which no rigid map takes onto each other."""

import functools
import itertools
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from motifind.arrays import Array
from motifind.discovery.motifs import Motif
from motifind.discovery.views import View
from motifind.execution.runner import Runner
from motifind.likeness import spots
from motifind.likeness.extent import completed
from motifind.likeness.gist import Gists, gist
from motifind.likeness.objectness import FOUNDER, MEMBER, is_object
from motifind.likeness.spots import Spot, is_free, spots_like
from motifind.likeness.voting import shared_regions

EVERY_PAIR = 16  # pictures of which every pair is compared
AT_ONCE = 16  # pictures searched together. Fixed, so that results do not depend on the number of workers
PAIRS_AT_ONCE = 120
EXAMPLES = 6  # instances that stand for a kind
FOUNDING = 0.15  # on the way from a match to identity: the likeness that starts a kind. Lower admits more chance ones
ENOUGH = 0.2  # likewise: the likeness from which an instance joins a kind, however alike its founders are
JOINING = 1.6  # times the usual unlikeness of a kind's instances, up to which another joins them

Placed = tuple[View, Spot]


@dataclass(eq=False)
class Kind:
    """Instances in the order in which they were found. Those of a `motif` come first, one for each of its members."""

    instances: list[Placed]
    motif: Motif | None = None
    examples: list[Array] = field(default_factory=list)
    """The looks by which further instances are found. Without any, none is sought."""

    @property
    def usual(self) -> float:
        """How like its best fellow an example is."""
        best = [max(spots.likeness(a, b) for b in self.examples if b is not a) for a in self.examples]
        return float(np.median(best))


class Sorting:
    """The kinds found so far, and where they lie."""

    def __init__(self, views: Sequence[View], kinds: list[Kind], within: bool, runner: Runner) -> None:
        self.kinds, self._within, self._runner = kinds, within, runner
        self._views = [view for view in views if len(view.tokens)]
        self._taken: defaultdict[View, list[Array]] = defaultdict(list)
        for kind in kinds:
            if not (kind.motif and kind.motif.is_scene):
                for view, spot in kind.instances:
                    self._taken[view].append(spot.polygon)

    def collect(self, kinds: Sequence[Kind]) -> None:
        """Give the kinds their further instances. A place that several claim goes to the one that it is most like."""
        claims = [(kind, placed) for kind in kinds if kind.examples for placed in self._claims(kind)]
        for kind, (view, spot) in sorted(claims, key=lambda claim: -claim[1][1].likeness):
            if is_free(spot.polygon, self._taken[view]):
                kind.instances.append((view, spot))
                self._taken[view].append(spot.polygon)

    def found(self) -> None:
        """Start a kind wherever two pictures share something that none explains yet."""
        pairs = self._pairs()
        for start in range(0, len(pairs), PAIRS_AT_ONCE):
            self._runner.report("Comparing kinds", start, len(pairs))
            jobs = [[(view, list(self._taken[view])) for view in pair] for pair in pairs[start : start + PAIRS_AT_ONCE]]
            links = itertools.chain(*self._runner.map(_links, jobs))
            for link in sorted(links, key=lambda link: -link[0][1].likeness):
                if all(is_free(spot.polygon, self._taken[view]) for view, spot in link):
                    for view, spot in link:
                        self._taken[view].append(spot.polygon)
                    self.kinds.append(Kind(link, examples=[spot.look for _, spot in link]))
                    self.collect(self.kinds[-1:])
        self._runner.report("Comparing kinds", len(pairs), len(pairs))

    @functools.cached_property
    def _gists(self) -> Gists:
        settings: dict[object, int] = {}
        numbers = [settings.setdefault(view.picture.setting, len(settings)) for view in self._views]
        return Gists(list(self._runner.map(_gist, self._views)), numbers)

    def _likeness(self, margin: float) -> float:
        return self._views[0].token_field().beyond_match(margin)

    def _pairs(self) -> list[tuple[View, View]]:
        views = self._views
        if self._within:
            return [(view, view) for view in views]
        if len(views) <= EVERY_PAIR:
            return [(a, b) for a, b in itertools.combinations(views, 2) if a.picture.setting != b.picture.setting]
        return [(views[a], views[b]) for a, b in self._gists.pairs(self._likeness(0))]

    def _claims(self, kind: Kind) -> Iterator[Placed]:
        """The likeliest pictures first, and on for as long as they keep showing the kind."""
        views, known = self._views, {view for view, _ in kind.instances}
        if self._within:
            views = list(known)
        elif len(views) > AT_ONCE:
            views = [views[number] for number in self._gists.like(np.concatenate(kind.examples))]
        least = 1 - JOINING * (1 - kind.usual)
        task = functools.partial(_spots_in, kind.examples, least if kind.motif else min(least, self._likeness(ENOUGH)))
        for batch in (views[start : start + AT_ONCE] for start in range(0, len(views), AT_ONCE)):
            found = dict(zip(batch, self._runner.map(task, [(v, self._taken[v]) for v in batch]), strict=True))
            yield from ((view, spot) for view, own in found.items() for spot in own)
            if not any(found[view] or view in known for view in batch[len(batch) // 2 :]):
                return


def shows(view: View, kind: Kind) -> bool:
    """Whether a picture from outside the collection shows a kind, as a whole or in a part."""
    if not kind.examples or not len(own := view.token_field()):
        return False
    whole = max(spots.likeness(own.vectors, example) for example in kind.examples)
    return whole >= own.alike or bool(spots_like(own, kind.examples, own.figure))


def _gist(view: View) -> Array:
    return gist(view.token_field())


def _spots_in(examples: list[Array], least: float, job: tuple[View, list[Array]]) -> list[Spot]:
    own = job[0].token_field()
    return [
        s
        for s in spots_like(own, examples, own.figure, job[1])
        if s.likeness >= least and is_object(own, s.polygon, MEMBER)
    ]


def _links(job: list[tuple[View, list[Array]]]) -> list[list[Placed]]:
    """The pairs of like objects in two views, other than at the places taken in each."""
    (first, first_taken), (second, second_taken) = job
    own, other = first.token_field(), second.token_field()
    links = []
    open_tokens = own.figure & own.outside(first_taken), other.figure & other.outside(second_taken)
    for seed in shared_regions(own, other, open_tokens)[: spots.SEEDS]:
        partners = other.vectors[open_tokens[1]]
        support = (own.look(seed) @ partners.T).max(0)
        polygon = completed(own, seed, [partners[support >= min(own.alike, support.max())]])
        itself = [polygon] if first == second else []
        if len(look := own.look(polygon)) < spots.FEWEST:
            continue
        for there in spots_like(other, [look], other.figure, [*second_taken, *itself])[:1]:
            polygon = completed(own, polygon, [there.look])
            likeness = spots.likeness(look := own.look(polygon), there.look)
            if (
                likeness >= own.beyond_match(FOUNDING)
                and is_object(own, polygon, FOUNDER)
                and is_object(other, there.polygon, FOUNDER)
                and (first != second or is_free(polygon, [there.polygon]))
            ):
                links.append(
                    [(first, Spot(polygon, look, likeness)), (second, Spot(there.polygon, there.look, likeness))]
                )
    return links
