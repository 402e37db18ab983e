"""Applying decisions, oldest first, to the patterns of any run, by finding their anchors among its instances."""

import itertools
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from motifind.results import Box, Instance, Pattern, Picture
from motifind.review.anchors import Anchor, ByContent
from motifind.review.decisions import MADE_IDS, Action, Decision

SAME_REGION = 0.5  # intersection over union: lower follows an outline that changes more, and confuses nested patterns


@dataclass(eq=False)
class Place:
    """An instance under review."""

    instance: Instance
    group: "Group"
    part: int | str
    """What it joined its group with: a pattern, by its id, or a decision that added it."""
    origins: tuple[str, ...] = ("",)
    """The decision that brought it, or "" if discovery did; then each that split it off."""
    rejected: bool = False


@dataclass(eq=False)
class Group:
    """A pattern under review. It keeps the id and the kind of its first part, the `lead`."""

    lead: Pattern
    score: float
    namings: list[Decision] = field(default_factory=list)
    """The last gives the name."""
    hidden: bool = False
    merged_into: "Group | None" = None

    @property
    def id(self) -> int:
        """Of the pattern that it is a part of now."""
        return self.merged_into.id if self.merged_into else self.lead.id


class Reviewing:
    """The outcome of `decisions` for `patterns`. Each decision sees only what the earlier ones left."""

    def __init__(self, patterns: Sequence[Pattern], decisions: Sequence[Decision], pictures: ByContent) -> None:
        self._pictures = pictures
        self._in_picture: defaultdict[Picture, list[Place]] = defaultdict(list)
        self._members: dict[Group, list[Place]] = {}
        self._top_score = max((pattern.score for pattern in patterns), default=1.0)
        self._ids = {pattern.id for pattern in patterns}
        self._promised = {decision.number for decision in decisions}
        for pattern in patterns:
            self._bring(Group(pattern, pattern.score), pattern.instances, pattern.id, ("",))
        found = {decision.id: group for decision in decisions if (group := self._take(decision))}
        self.applied = {decision: found[decision.id].id for decision in decisions if decision.id in found}
        """The id of the pattern that each decision found or made."""
        self.places = {group.id: places for group, places in self._members.items()}
        """Of each pattern, by its id. Rejected ones are among them."""
        self.patterns = tuple(sorted(self._kept(), key=lambda pattern: pattern.rank))
        """Those that are not hidden and still recur."""

    def free_id(self) -> int:
        """For a pattern that a further decision makes."""
        return next(number for number in itertools.count(MADE_IDS[0]) if number not in self._ids | self._promised)

    def _take(self, decision: Decision) -> Group | None:
        """Apply a decision. Returns the group that it found or made, if its places are here."""
        match decision.action:
            case Action.REJECT:
                return self._reject(decision)
            case Action.SPLIT | Action.CREATE:
                return self._make(decision)
        if (group := self._best(decision.pattern)) is None:
            return None
        match decision.action:
            case Action.NAME:
                group.namings = [*group.namings, decision] if decision.name else []
            case Action.HIDE:
                group.hidden = True
            case Action.ADD:
                self._bring(group, self._instances(decision.other), decision.id, (decision.id,))
            case Action.MERGE:
                return self._merge(group, decision)
        return group

    def _merge(self, group: Group, decision: Decision) -> Group | None:
        if (other := self._best(decision.other)) is None:
            return None
        if other is group:  # a later run found them as one, and the names of both have come to it
            merged_in = {(anchor.content, anchor.box) for anchor in decision.other}
            group.namings.sort(key=lambda naming: merged_in.isdisjoint((a.content, a.box) for a in naming.pattern))
            return group
        for place in self._members.pop(other):
            place.group = group
            self._members[group].append(place)
        group.namings, group.hidden = other.namings + group.namings, group.hidden or other.hidden
        group.score, other.merged_into = max(group.score, other.score), group
        return group

    def _reject(self, decision: Decision) -> Group | None:
        places = self._chosen(decision)
        for place in places:
            place.rejected = True
        return places[0].group if places else None

    def _make(self, decision: Decision) -> Group | None:
        """A new pattern has the outlines that its decision holds, whatever later runs find."""
        if not (instances := self._instances(decision.other)):
            return None
        moved = self._chosen(decision) if decision.action is Action.SPLIT else []
        origins: defaultdict[Picture, tuple[str, ...]] = defaultdict(tuple)
        for place in moved:
            self._members[place.group].remove(place)
            self._in_picture[place.instance.picture].remove(place)
            origins[place.instance.picture] += place.origins
        number = self.free_id() if decision.number in self._ids else decision.number
        self._ids.add(number)
        group = Group(Pattern(number, self._top_score, instances, kind=decision.kind), self._top_score)
        for instance in instances:
            self._bring(group, [instance], number, (*origins[instance.picture], decision.id))
        return group

    def _bring(self, group: Group, instances: Iterable[Instance], part: int | str, origins: tuple[str, ...]) -> None:
        members = self._members.setdefault(group, [])
        for instance in instances:
            members.append(place := Place(instance, group, part, origins))
            self._in_picture[instance.picture].append(place)

    def _instances(self, anchors: Sequence[Anchor]) -> tuple[Instance, ...]:
        """Those that a decision brings, in every picture that has their content."""
        placed = (a.outline.on(picture) for a in anchors if a.outline for picture in a.pictures(self._pictures))
        return tuple(dict.fromkeys(placed))

    def _on(self, anchor: Anchor) -> Iterator[tuple[Place, float]]:
        """Each place that lies on an anchor, and how well it fits."""
        for picture in anchor.pictures(self._pictures):
            for place in self._in_picture.get(picture, ()):
                if (fit := _overlap(anchor.box, place.instance.box)) >= SAME_REGION:
                    yield place, fit

    def _best(self, anchors: Sequence[Anchor]) -> Group | None:
        """The group that the anchors lie on best, counting only places that have their origin."""
        votes: defaultdict[Group, float] = defaultdict(float)
        for anchor in anchors:
            for place, fit in self._on(anchor):
                if anchor.origin in place.origins:
                    votes[place.group] += fit
        return max(votes, key=votes.__getitem__, default=None)

    def _chosen(self, decision: Decision) -> list[Place]:
        """The places on `other`, in whichever groups hold the parts that they were chosen from."""
        groups = {self._best([anchor]) for anchor in decision.pattern} - {None}
        groups = groups or {self._best([anchor]) for anchor in decision.other}
        return list(
            {place: None for anchor in decision.other for place, _ in self._on(anchor) if place.group in groups}
        )

    def _kept(self) -> Iterator[Pattern]:
        for group, places in self._members.items():
            instances = _united(place for place in places if not place.rejected)
            if not group.hidden and len(instances) > 1:
                name = group.namings[-1].name if group.namings else None
                yield replace(group.lead, score=group.score, instances=instances, name=name)


def _united(places: Iterable[Place]) -> tuple[Instance, ...]:
    """Their instances, less those that lie where another part has an earlier one."""
    united, taken = [], defaultdict[Picture, list[Place]](list)
    for place in places:
        rivals = (other for other in taken[place.instance.picture] if other.part != place.part)
        if all(_overlap(place.instance.box, rival.instance.box) < SAME_REGION for rival in rivals):
            united.append(place.instance)
            taken[place.instance.picture].append(place)
    return tuple(united)


def _overlap(first: Box, second: Box) -> float:
    """Intersection over union."""
    width = max(min(first[2], second[2]) - max(first[0], second[0]), 0)
    height = max(min(first[3], second[3]) - max(first[1], second[1]), 0)
    both = sum((x1 - x0) * (y1 - y0) for x0, y0, x1, y1 in (first, second))
    return width * height / max(both - width * height, 1e-9)
