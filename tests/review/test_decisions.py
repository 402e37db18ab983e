"""Decisions against planted patterns, with no pictures involved."""

import pytest

from motifind import Action, Anchor, Decision, Instance, Pattern, Picture, UsageError
from motifind.review.decisions import decisions_in, document_of
from motifind.review.reviewing import anchors_of, reviewed


def content_of(picture):
    return picture.image, picture.page, picture.time


def pattern(number, files, left=0, side=100, page=None):
    corners = (left, 0), (left + side, 0), (left + side, side), (left, side)
    return Pattern(
        number, 1 / number, tuple(Instance(corners, 1, Picture(f, 999, 999, page), False, corners) for f in files)
    )


def on(action, first, second=None, name=""):
    return Decision(
        action,
        anchors_of(first.instances, content_of),
        anchors_of(second.instances, content_of) if second else (),
        name,
    )


def outcome(patterns, *decisions):
    kept, _ = reviewed(patterns, decisions, content_of)
    return [(p.id, p.name, "".join(i.image for i in p.instances)) for p in kept]


def test_a_name_follows_the_region_through_new_ids_and_outlines():
    decision = on(Action.NAME, pattern(1, "abc"), name="stamp")
    later = [pattern(1, "abc", left=300), pattern(2, "abc", side=400), pattern(3, "cde", left=10)]
    assert outcome(later, decision) == [(1, None, "abc"), (2, None, "abc"), (3, "stamp", "cde")]


def test_pages_of_one_file_are_different_pictures():
    assert outcome([pattern(1, "ab", page=2)], on(Action.HIDE, pattern(1, "ab", page=1))) == [(1, None, "ab")]


def test_of_a_pattern_that_split_the_larger_part_gets_the_decision():
    assert outcome([pattern(1, "ab"), pattern(2, "cde")], on(Action.HIDE, pattern(1, "abcde"))) == [(1, None, "ab")]


def test_the_last_name_wins_and_an_empty_one_clears():
    only = pattern(1, "ab")
    first, second, none = (on(Action.NAME, only, name=name) for name in ("x", "y", ""))
    assert outcome([only], first, second) == [(1, "y", "ab")]
    assert outcome([only], first, none) == [(1, None, "ab")]


def test_merges_chain_and_count_a_shared_place_once():
    patterns = one, two, three = pattern(1, "ab"), pattern(2, "cd"), pattern(3, "efg")
    decisions = on(Action.NAME, one, name="x"), on(Action.MERGE, two, one), on(Action.MERGE, three, two)
    assert outcome(patterns, *decisions) == [(3, "x", "efgcdab")]
    assert set(reviewed(patterns, decisions, content_of)[1].values()) == {3}
    assert outcome([one, pattern(2, "bcd")], on(Action.MERGE, one, two)) == [(1, None, "abcd")]


def test_a_rejected_place_may_still_belong_to_another_pattern():
    decision = on(Action.REJECT, pattern(1, "ab"), pattern(1, "c"))
    assert outcome([pattern(1, "abc")], decision) == [(1, None, "ab")]
    assert outcome([pattern(1, "ab"), pattern(2, "cde")], decision) == [(1, None, "ab"), (2, None, "cde")]
    assert outcome([pattern(1, "ac")], decision) == []


def test_names_that_look_equal_are_equal():
    place = {"sha256": "a", "box": [0, 0, 1, 1]}
    names = "Caf\u00e9 stamp", " Cafe\u0301\u00a0stamp\r\n"
    first, second = (Decision.from_dict({"action": "name", "pattern": [place], "name": name}) for name in names)
    assert (second.id, second.name) == (first.id, names[0])


def test_a_document_round_trips():
    decisions = [
        on(Action.MERGE, pattern(1, "ab", page=3), pattern(2, "cd")),
        on(Action.NAME, pattern(1, "ab"), name="图"),
    ]
    assert decisions_in(document_of(decisions)) == decisions


@pytest.mark.parametrize(
    "fault",
    [
        {"action": "burn"},
        {"action": "merge"},
        {"pattern": []},
        {"pattern": "a"},
        {"pattern": [{"sha256": "a"}]},
        {"pattern": [{"sha256": "a", "box": [0, 0, float("nan"), 1]}]},
        {"pattern": [{"sha256": "a", "box": [0, 0, 1, 1], "page": []}]},
        {"action": "name", "name": 7},
        {"action": "name"},
        {"action": "name", "name": "\x1b[31m"},
        {"action": "name", "name": "x" * 201},
    ],
)
def test_a_faulty_decision_is_named(fault):
    document = document_of([Decision(Action.HIDE, (Anchor(("a", None, None), (0, 0, 1, 1)),))] * 2)
    document["decisions"][1] |= fault
    with pytest.raises(UsageError, match="Decision 2 is faulty"):
        decisions_in(document)
