"""Discovery by tokens: families of look-alikes, which no rigid map takes onto each other."""

import functools
import itertools
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from motifind import geometry
from motifind.arrays import Array
from motifind.execution.runner import Runner
from motifind.grouping.motifs import Motif
from motifind.hypotheses.views import View
from motifind.likeness.gist import Gists, gist
from motifind.likeness.objectness import MEMBER, is_object
from motifind.likeness.pairing import shared_objects
from motifind.likeness.spots import FEWEST, is_free, likeness, spots_like
from motifind.options import Kind

AT_ONCE = 16  # pictures searched together, and the most of which every pair is compared
PAIRS_AT_ONCE = 120  # fixed likewise, so that results do not depend on the number of workers
EXAMPLES = 6  # instances that stand for a family
JOINING = 1.5  # times the usual unlikeness of a family's examples, up to which another instance joins them
ENOUGH = 0.2  # on the way from a match to identity: the likeness that joins a family, however alike its founders are

Job = tuple[View, list[Array]]
"""A view, and the places in it that are taken."""


@dataclass(frozen=True, eq=False)
class Place:
    """One instance."""

    view: View
    polygon: Array
    likeness: float = 1.0

    def look(self) -> Array:
        """The vectors of its tokens."""
        own = self.view.token_field()
        return np.asarray(own.vectors[geometry.inside(self.polygon, own.xy)])


@dataclass(eq=False)
class Family:
    """Instances in the order in which they were found. Those of a `motif` come first, one for each of its members."""

    places: list[Place]
    motif: Motif | None = None

    def examples(self) -> list[Array]:
        """The looks of its largest instances, by which others are found."""
        largest = sorted(self.places, key=lambda p: -geometry.area(p.polygon) / np.prod(p.view.size))[:EXAMPLES]
        return [look for place in largest if len(look := place.look()) >= FEWEST]

    def appears_in(self, view: View) -> bool:
        """Whether a picture from outside the collection shows the family, as a whole or in a part."""
        if not (examples := self.examples()) or not len(own := view.token_field()):
            return False
        whole = max(likeness(own.vectors, example) for example in examples)
        return whole >= own.alike or bool(spots_like(own, examples, own.figure))


def usual_likeness(examples: Sequence[Array]) -> float:
    """How like its best fellow an example is; 0 for one that has none."""
    best = [max((likeness(own, other) for other in examples if other is not own), default=0) for own in examples]
    return float(np.median(best or [0]))


class Sorting:
    """The families found so far, and where they lie. With `within`, each picture is compared only with itself."""

    def __init__(self, views: Sequence[View], families: Sequence[Family], within: bool, runner: Runner) -> None:
        self.families, self._within, self._runner = list(families), within, runner
        self._views = [view for view in views if len(view.tokens)]
        self._taken: defaultdict[View, list[Array]] = defaultdict(list)
        for family in families:
            for place in () if family.motif and family.motif.kind is not Kind.OBJECT else family.places:
                self._taken[place.view].append(place.polygon)

    def collect(self, families: Sequence[Family]) -> None:
        """The families found so far, and where they lie. With `within`, a picture is compared only with itself."""
        claims = [(family, place) for family in families for place in self._claims(family)]
        for family, place in sorted(claims, key=lambda claim: -claim[1].likeness):
            if self._take([place]):
                family.places.append(place)

    def found(self) -> None:
        """Start a family wherever two pictures share something that none explains yet."""
        pairs = self._pairs()
        for start in range(0, len(pairs), PAIRS_AT_ONCE):
            self._runner.report("Comparing look-alikes", start, len(pairs))
            jobs = [((a, self._taken[a]), (b, self._taken[b])) for a, b in pairs[start : start + PAIRS_AT_ONCE]]
            for places in sorted(itertools.chain(*self._runner.map(_founders, jobs)), key=lambda p: -p[0].likeness):
                if self._take(places):
                    self.families.append(Family(places))
                    self.collect(self.families[-1:])
        self._runner.report("Comparing look-alikes", len(pairs), len(pairs))

    def _take(self, places: Sequence[Place]) -> bool:
        if free := all(is_free(place.polygon, self._taken[place.view]) for place in places):
            for place in places:
                self._taken[place.view].append(place.polygon)
        return free

    @functools.cached_property
    def _gists(self) -> Gists:
        settings: dict[object, int] = {}
        numbers = [settings.setdefault(view.picture.setting, len(settings)) for view in self._views]
        return Gists(list(self._runner.map(_gist, self._views)), numbers)

    def _pairs(self) -> list[tuple[View, View]]:
        views = self._views
        if self._within:
            return [(view, view) for view in views]
        if len(views) <= AT_ONCE:
            return [(a, b) for a, b in itertools.combinations(views, 2) if a.picture.setting != b.picture.setting]
        return [(views[a], views[b]) for a, b in self._gists.pairs(views[0].token_field().alike)]

    def _claims(self, family: Family) -> Iterator[Place]:
        """The likeliest pictures first, and on for as long as they keep showing the family."""
        if not (examples := family.examples()):
            return
        views, known = self._views, {place.view for place in family.places}
        if self._within:
            views = [family.places[0].view]
        elif len(views) > AT_ONCE:
            views = [views[number] for number in self._gists.like(np.concatenate(examples))]
        bounds = 1 - JOINING * (1 - usual_likeness(examples)), views[0].token_field().beyond_match(ENOUGH)
        least = max(bounds) if family.motif else min(bounds)  # a mere likeness must not spoil a set of copies
        task = functools.partial(_instances, examples, least)
        for batch in (views[start : start + AT_ONCE] for start in range(0, len(views), AT_ONCE)):
            found = list(itertools.chain(*self._runner.map(task, [(view, self._taken[view]) for view in batch])))
            yield from found
            if (known | {place.view for place in found}).isdisjoint(batch[len(batch) // 2 :]):
                return


def _gist(view: View) -> Array:
    return gist(view.token_field())


def _instances(examples: list[Array], least: float, job: Job) -> list[Place]:
    view, own = job[0], job[0].token_field()
    alike = (spot for spot in spots_like(own, examples, own.figure, job[1]) if spot.likeness >= least)
    return [Place(view, spot.polygon, spot.likeness) for spot in alike if is_object(own, spot.polygon, MEMBER)]


def _founders(jobs: tuple[Job, Job]) -> list[list[Place]]:
    (first, first_taken), (second, second_taken) = jobs
    own = first.token_field()
    return [
        [Place(first, here.polygon, here.likeness), Place(second, there.polygon, here.likeness)]
        for here, there in shared_objects(
            own, own if first == second else second.token_field(), (first_taken, second_taken)
        )
    ]
