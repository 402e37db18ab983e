"""Turning an act of review into a decision, whose anchors keep their meaning when other decisions are undone."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from motifind.options import require
from motifind.results import Instance, Pattern, Picture
from motifind.review.anchors import Anchor, Outline
from motifind.review.decisions import Action, Decision
from motifind.review.reviewing import Group, Place, Reviewing

ANCHORS = 8  # kept of a part: more outlive more removed pictures, and make each decision larger


@dataclass(frozen=True)
class Drafter:
    """Drafts decisions about the patterns of `now`, or of any other run over the same pictures."""

    now: Reviewing
    digests_of: Callable[[Picture], tuple[str, str]]
    """Of a picture's file, and of its pixels."""

    def name(self, pattern: Pattern, name: str) -> Decision:
        return Decision(Action.NAME, self._identity(pattern), name=name)

    def hide(self, pattern: Pattern) -> Decision:
        return Decision(Action.HIDE, self._identity(pattern))

    def merge(self, pattern: Pattern, other: Pattern) -> Decision:
        require(pattern.id != other.id, "A pattern cannot be merged with itself; choose another.")
        return Decision(Action.MERGE, self._identity(pattern), self._identity(other))

    def reject(self, pattern: Pattern, instances: Sequence[Instance]) -> Decision:
        return Decision(Action.REJECT, *self._choice(pattern, instances))

    def split(self, pattern: Pattern, instances: Sequence[Instance]) -> Decision:
        instances = _several(instances)
        require(len(instances) < len(pattern.instances), "Those are all of its instances; choose only some.")
        rest, chosen = self._choice(pattern, instances)
        outlined = tuple(replace(a, outline=Outline.of(i)) for a, i in zip(chosen, instances, strict=True))
        return Decision(Action.SPLIT, rest, outlined, number=self.now.free_id(), kind=pattern.kind)

    def create(self, instances: Sequence[Instance]) -> Decision:
        return Decision(Action.CREATE, (), self._outlined(_several(instances)), number=self.now.free_id())

    def add(self, pattern: Pattern, instances: Sequence[Instance]) -> Decision:
        require(bool(instances), "Choose at least one instance.")
        return Decision(Action.ADD, self._identity(pattern), self._outlined(instances))

    def _identity(self, pattern: Pattern) -> tuple[Anchor, ...]:
        """Places of its first part alone, and only as that part has them, so that they lead to no other pattern."""
        places = self._places(pattern)
        own = [place for place in places if place.part == pattern.id] or places
        kept = [place for place in own if not place.rejected] or own
        return tuple(self._anchor(place.instance, place.origins[-1]) for place in _spaced(kept))

    def _choice(self, pattern: Pattern, instances: Sequence[Instance]) -> tuple[tuple[Anchor, ...], tuple[Anchor, ...]]:
        """Anchors on the parts that `instances` come from, and on each of them. Both hold across merges and splits."""
        require(bool(instances), "Choose at least one instance.")
        require(set(instances) <= set(pattern.instances), "That is not an instance of this pattern.")
        places, wanted = self._places(pattern), set(instances)
        chosen = {place.instance: place for place in reversed(places) if place.instance in wanted}
        rest: list[Place] = []
        for part in dict.fromkeys([pattern.id, *(chosen[instance].part for instance in instances)]):
            own = [place for place in places if place.part == part]
            rest += _spaced([place for place in own if place.instance not in wanted] or own)
        return self._sources(rest), self._sources([chosen[instance] for instance in instances])

    def _places(self, pattern: Pattern) -> list[Place]:
        """A pattern of another run is taken as discovery found it."""
        places = self.now.places.get(pattern.id, [])
        if set(pattern.instances) <= {place.instance for place in places}:
            return places
        return [Place(instance, Group(pattern, pattern.score), pattern.id) for instance in pattern.instances]

    def _sources(self, places: Sequence[Place]) -> tuple[Anchor, ...]:
        return tuple(self._anchor(place.instance, place.origins[0]) for place in places)

    def _outlined(self, instances: Sequence[Instance]) -> tuple[Anchor, ...]:
        return tuple(replace(self._anchor(instance), outline=Outline.of(instance)) for instance in instances)

    def _anchor(self, instance: Instance, origin: str = "") -> Anchor:
        x0, y0, x1, y1 = map(float, instance.box)
        picture = instance.picture
        file, pixels = self.digests_of(picture)
        return Anchor((file, picture.page, picture.time), (x0, y0, x1, y1), pixels, origin)


def _several(instances: Sequence[Instance]) -> list[Instance]:
    distinct = list(dict.fromkeys(instances))
    require(len(distinct) > 1, "One instance alone is no pattern; choose two or more.")
    return distinct


def _spaced(places: Sequence[Place]) -> list[Place]:
    count = min(len(places), ANCHORS)
    return [places[n * len(places) // count] for n in range(count)]
