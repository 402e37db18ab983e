"""Applying decisions to the patterns of any run, by finding their anchors among its instances."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from motifind.results import Box, Instance, Pattern, Picture
from motifind.review.decisions import Action, Anchor, Content, Decision

ANCHORS = 8  # kept of a pattern: more outlive more removed pictures, and make each decision larger
SAME_REGION = 0.5  # intersection over union: lower follows an outline that changes more, and confuses nested patterns

ContentOf = Callable[[Picture], Content]


def anchors_of(instances: Sequence[Instance], content_of: ContentOf) -> tuple[Anchor, ...]:
    """Evenly spaced ones, so that each part of a merged pattern has its share."""
    count = min(len(instances), ANCHORS)
    chosen = (instances[n * len(instances) // count] for n in range(count))
    return tuple(Anchor(content_of(instance.picture), instance.box) for instance in chosen)


def reviewed(
    patterns: Sequence[Pattern], decisions: Sequence[Decision], content_of: ContentOf
) -> tuple[tuple[Pattern, ...], dict[Decision, int]]:
    """The patterns as decided, best first, and the id of the pattern that each decision found, if it found one."""
    if not decisions:
        return tuple(patterns), {}
    groups, found = _Groups(patterns, content_of), dict[Decision, int]()
    for decision in sorted(decisions, key=lambda decision: decision.action is not Action.MERGE):
        if (leader := groups.take(decision)) is not None:
            found[decision] = leader
    ranked = tuple(sorted(groups.patterns(), key=lambda pattern: -pattern.score))
    return ranked, {decision: groups.leaders[leader] for decision, leader in found.items()}


class _Groups:
    """Patterns under the decisions taken so far. A group of merged ones goes by its first part's id, its leader."""

    def __init__(self, patterns: Sequence[Pattern], content_of: ContentOf) -> None:
        self.leaders = {pattern.id: pattern.id for pattern in patterns}
        self._parts = {pattern.id: [pattern] for pattern in patterns}
        self._names, self._hidden, self._rejected = dict[int, str](), set[int](), set[tuple[int, Instance]]()
        self._places: defaultdict[Content, list[tuple[int, Instance]]] = defaultdict(list)
        for pattern in patterns:
            for instance in pattern.instances:
                self._places[content_of(instance.picture)].append((pattern.id, instance))

    def take(self, decision: Decision) -> int | None:
        """Apply a decision, merges before all others. Returns the leader that it applied to, if its places are here."""
        leader = self._best(decision.pattern)
        if leader is None and decision.action is Action.REJECT:
            leader = self._best(decision.other)
        if leader is None:
            return None
        match decision.action:
            case Action.MERGE:
                if (other := self._best(decision.other)) is None:
                    return None
                self._join(leader, other)
            case Action.REJECT:
                if not (own := {(at, instance) for at, instance, _ in self._matches(decision.other) if at == leader}):
                    return None
                self._rejected |= own
            case Action.NAME:
                self._names[leader] = decision.name
            case Action.HIDE:
                self._hidden.add(leader)
        return leader

    def patterns(self) -> Iterator[Pattern]:
        """Each group that is not hidden and still recurs."""
        for leader, parts in self._parts.items():
            instances = tuple(instance for instance in _united(parts) if (leader, instance) not in self._rejected)
            if leader not in self._hidden and len(instances) > 1:
                score = max(part.score for part in parts)
                yield replace(parts[0], score=score, instances=instances, name=self._names.get(leader) or None)

    def _matches(self, anchors: Sequence[Anchor]) -> Iterator[tuple[int, Instance, float]]:
        """Each instance that lies on an anchor, with its leader and how well it fits."""
        for anchor in anchors:
            for pattern, instance in self._places.get(anchor.content, ()):
                if (fit := _overlap(anchor.box, instance.box)) >= SAME_REGION:
                    yield self.leaders[pattern], instance, fit

    def _best(self, anchors: Sequence[Anchor]) -> int | None:
        """The leader of the group that most of the anchors lie on."""
        votes: defaultdict[int, float] = defaultdict(float)
        for leader, _, fit in self._matches(anchors):
            votes[leader] += fit
        return max(votes, key=votes.__getitem__, default=None)

    def _join(self, leader: int, other: int) -> None:
        if leader != other:
            self._parts[leader] += self._parts.pop(other)
            self.leaders.update((part.id, leader) for part in self._parts[leader])


def _united(parts: Sequence[Pattern]) -> list[Instance]:
    """The instances of merged patterns, less those in a place that an earlier part has."""
    united = list(parts[0].instances)
    for part in parts[1:]:
        taken = defaultdict(list)
        for instance in united:
            taken[instance.picture].append(instance.box)
        united += [i for i in part.instances if all(_overlap(i.box, box) < SAME_REGION for box in taken[i.picture])]
    return united


def _overlap(first: Box, second: Box) -> float:
    """Intersection over union."""
    width = max(min(first[2], second[2]) - max(first[0], second[0]), 0)
    height = max(min(first[3], second[3]) - max(first[1], second[1]), 0)
    both = sum((x1 - x0) * (y1 - y0) for x0, y0, x1, y1 in (first, second))
    return width * height / max(both - width * height, 1e-9)
