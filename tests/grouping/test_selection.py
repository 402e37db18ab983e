"""What is left of a pattern whose weak instances are dropped."""

import pytest

from motifind.grouping.selection import Selection
from motifind.results import Instance, Pattern, Picture


def instance(source, score, side=None, size=50):
    corners = (0, 0), (size, 0), (size, 20), (0, 20)
    return Instance(corners, score, Picture(None, 500, 500, source=source), False, corners, side=side)


@pytest.mark.parametrize(
    ("instances", "left"),
    [
        ([(0, 0.9), (1, 0.8), (2, 0.7)], [2]),
        ([(0, 0.9), (1, 0.7)], []),
        ([(0, 0.9), (0, 0.9), (1, 0.7)], []),
        ([(0, 0.9), (0, 0.9), (0, 0.7)], [2]),
        ([(0, 0.9, "inputs"), (1, 0.9, "inputs"), (2, 0.7, "against")], []),
    ],
    ids=["two pictures", "one instance", "one picture of two", "within", "one side"],
)
def test_a_pattern_must_still_recur(instances, left):
    pattern = Pattern(1, 1, tuple(instance(*own) for own in instances))
    assert [len(kept.instances) for kept in Selection.of(None, 0.8, None).applied_to([pattern])] == left


@pytest.mark.parametrize(("sizes", "kept"), [((30, 100, 110), True), ((30, 90, 400), False)])
def test_min_size_goes_by_most_instances_and_drops_none_of_them(sizes, kept):
    pattern = Pattern(1, 1, tuple(instance(n, 0.9, size=size) for n, size in enumerate(sizes)))
    assert Selection.of(None, None, 100).applied_to([pattern]) == (pattern,) * kept
