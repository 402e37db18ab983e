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
from motifind.features.fusion import Blend
from motifind.grouping.motifs import Motif
from motifind.hypotheses.views import View
from motifind.likeness.field import Field
from motifind.likeness.gist import Gists, gist
from motifind.likeness.objectness import MEMBER, is_object
from motifind.likeness.pairing import shared_objects
from motifind.likeness.spots import FEWEST, Spot, likeness, spots_like
from motifind.options import Kind
from motifind.verification.tokens import Standard

AT_ONCE = 16  # pictures searched together, and the most of which every pair is compared
PAIRS_AT_ONCE = 120  # fixed likewise, so that results do not depend on the number of workers
EXAMPLES = 6  # instances that stand for a family

Job = tuple[View, list[Array]]
"""A view, and the places in it that are taken."""


@dataclass(frozen=True, eq=False)
class Place:
    """One instance."""

    view: View
    polygon: Array
    log_odds: float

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


class Sorting:
    """The families found so far, and where they lie. With `within`, each picture is compared only with itself."""

    def __init__(
        self, views: Sequence[View], families: Sequence[Family], extractor: Blend, within: bool, runner: Runner
    ) -> None:
        self._extractor = extractor
        self.families, self._within, self._runner = list(families), within, runner
        self._views = [view for view in views if len(view.tokens)]
        self._taken: defaultdict[View, list[Array]] = defaultdict(list)
        for family in families:
            for place in () if family.motif and family.motif.kind is not Kind.OBJECT else family.places:
                self._taken[place.view].append(place.polygon)

    def collect(self, families: Sequence[Family]) -> None:
        """Add to `families` what is like them. A place that several claim goes to the surest."""
        claims = [(family, place) for family in families for place in self._claims(family)]
        for family, place in sorted(claims, key=lambda claim: -claim[1].log_odds):
            if self._take([place]):
                family.places.append(place)

    def found(self) -> None:
        """Start a family wherever two pictures share something that none explains yet."""
        pairs, task = self._pairs(), functools.partial(_founders, Standard.of(self._extractor))
        for start in range(0, len(pairs), PAIRS_AT_ONCE):
            self._runner.report("Comparing look-alikes", start, len(pairs))
            jobs = [((a, self._taken[a]), (b, self._taken[b])) for a, b in pairs[start : start + PAIRS_AT_ONCE]]
            for places in sorted(itertools.chain(*self._runner.map(task, jobs)), key=lambda p: -p[0].log_odds):
                if self._take(places):
                    self.families.append(Family(places))
                    self.collect(self.families[-1:])
        self._runner.report("Comparing look-alikes", len(pairs), len(pairs))

    def _take(self, places: Sequence[Place]) -> bool:
        if free := all(geometry.is_free(place.polygon, self._taken[place.view]) for place in places):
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
        standard = Standard.of(self._extractor, examples, copies=family.motif is not None)
        task = functools.partial(_instances, examples, standard)
        for batch in (views[start : start + AT_ONCE] for start in range(0, len(views), AT_ONCE)):
            found = list(itertools.chain(*self._runner.map(task, [(view, self._taken[view]) for view in batch])))
            yield from found
            if (known | {place.view for place in found}).isdisjoint(batch[len(batch) // 2 :]):
                return


def candidates(own: Field, examples: Sequence[Array], taken: Sequence[Array]) -> list[Spot]:
    """The objects in a picture that may belong with `examples`."""
    return [spot for spot in spots_like(own, examples, own.figure, taken) if is_object(own, spot.polygon, MEMBER)]


def _gist(view: View) -> Array:
    return gist(view.token_field())


def _instances(examples: list[Array], standard: Standard, job: Job) -> list[Place]:
    view, taken = job
    alike = (spot for spot in candidates(view.token_field(), examples, taken) if standard.accepts(spot))
    return [Place(view, spot.polygon, standard.log_odds(spot)) for spot in alike]


def _founders(standard: Standard, jobs: tuple[Job, Job]) -> list[list[Place]]:
    (first, first_taken), (second, second_taken) = jobs
    own = first.token_field()
    shared = shared_objects(own, own if first == second else second.token_field(), (first_taken, second_taken))
    return [
        [Place(first, here.polygon, odds := standard.log_odds(here)), Place(second, there.polygon, odds)]
        for here, there in shared
        if standard.accepts(here)
    ]
