"""Decisions against planted patterns, with no pictures involved."""

import json
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from motifind import Action, Anchor, Decision, Instance, Pattern, Picture, UsageError
from motifind.options import Kind
from motifind.review.decisions import decisions_in, document_of
from motifind.review.drafting import Drafter
from motifind.review.reviewing import Reviewing

PICTURES = {(f, page, None): [Picture(f, 999, 999, page)] for f in "abcdefghij" for page in (None, 1, 2, 3)}


def pattern(number, files, left=0, side=100, page=None):
    corners = (left, 0), (left + side, 0), (left + side, side), (left, side)
    return Pattern(
        number, 1 / number, tuple(Instance(corners, 1, Picture(f, 999, 999, page), False, corners) for f in files)
    )


def drafter(patterns=(), decisions=()):
    return Drafter(Reviewing(patterns, decisions, PICTURES), lambda picture: (picture.image, ""))


def on(action, first, second=None, name=""):
    """A decision as version 1 held it."""
    return Decision(action, drafter().hide(first).pattern, drafter().hide(second).pattern if second else (), name)


def outcome(patterns, *decisions):
    kept = Reviewing(patterns, decisions, PICTURES).patterns
    return [(p.id, p.name, "".join(i.image for i in p.instances)) for p in kept]


class Sitting:
    """Takes decisions one after another, each about the patterns as the earlier ones left them."""

    def __init__(self, *patterns):
        self.patterns, self.decisions = patterns, []

    def __getitem__(self, number):
        return next(p for p in Reviewing(self.patterns, self.decisions, PICTURES).patterns if p.id == number)

    def take(self, action, *values):
        self.decisions.append(getattr(drafter(self.patterns, self.decisions), action)(*values))
        return self.decisions[-1]

    def pick(self, number, files):
        return self[number], [instance for instance in self[number].instances if instance.image in files]

    def outcome(self, *undone):
        return sorted(outcome(self.patterns, *(d for d in self.decisions if d not in undone)))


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
    assert set(Reviewing(patterns, decisions, PICTURES).applied.values()) == {3}
    assert outcome([one, pattern(2, "bcd")], on(Action.MERGE, one, two)) == [(1, None, "abcd")]


def test_a_rejected_place_may_still_belong_to_another_pattern():
    decision = on(Action.REJECT, pattern(1, "ab"), pattern(1, "c"))
    assert outcome([pattern(1, "abc")], decision) == [(1, None, "ab")]
    assert outcome([pattern(1, "ab"), pattern(2, "cde")], decision) == [(1, None, "ab"), (2, None, "cde")]
    assert outcome([pattern(1, "ac")], decision) == []


def test_a_merged_pattern_keeps_its_name_even_if_a_later_run_finds_both_as_one():
    sitting = Sitting(pattern(1, "ab"), pattern(2, "cd"))
    sitting.take("name", sitting[1], "Starbucks")
    sitting.take("name", sitting[2], "old sign")
    sitting.take("merge", sitting[1], sitting[2])
    assert sitting.outcome() == outcome([pattern(1, "abcd")], *sitting.decisions) == [(1, "Starbucks", "abcd")]


def test_undoing_a_merge_leaves_each_later_decision_with_its_own_part():
    sitting = Sitting(pattern(1, "ab"), pattern(2, "cdefgh"))
    merge = sitting.take("merge", sitting[1], sitting[2])
    sitting.take("name", sitting[1], "x")
    assert sitting.outcome(merge) == [(1, "x", "ab"), (2, None, "cdefgh")]
    sitting.take("hide", sitting[1])
    assert (sitting.outcome(), sitting.outcome(merge)) == ([], [(2, None, "cdefgh")])

    sitting = Sitting(pattern(1, "abcdef"), pattern(2, "ghi"))
    merge = sitting.take("merge", sitting[1], sitting[2])
    sitting.take("reject", *sitting.pick(1, "ah"))
    assert sitting.outcome(merge) == [(1, None, "bcdef"), (2, None, "gi")]


def test_what_is_decided_about_a_split_off_pattern_never_falls_to_its_source():
    sitting = Sitting(replace(pattern(1, "abcdef"), kind=Kind.TEXT))
    split = sitting.take("split", *sitting.pick(1, "cdef"))
    sitting.take("name", sitting[split.number], "x")
    assert (sitting.outcome(), sitting[10001].kind) == ([(1, None, "ab"), (10001, "x", "cdef")], Kind.TEXT)
    sitting.take("split", *sitting.pick(10001, "ef"))
    sitting.take("hide", sitting[10001])
    assert sitting.outcome() == sitting.outcome(sitting.decisions[1]) == [(1, None, "ab"), (10002, None, "ef")]
    assert sitting.outcome(split) == [(1, None, "abcd"), (10002, None, "ef")]


def test_a_pattern_made_of_hits_is_apart_from_a_found_one_in_the_same_places():
    sitting = Sitting(pattern(1, "abc"))
    made = sitting.take("create", pattern(1, "abcd").instances)
    sitting.take("name", sitting[made.number], "mine")
    sitting.take("reject", *sitting.pick(made.number, "a"))
    sitting.take("reject", *sitting.pick(1, "c"))
    assert sitting.outcome() == [(1, None, "ab"), (10001, "mine", "bcd")]
    assert sitting.outcome(made) == [(1, None, "ab")]
    assert outcome([pattern(10001, "ij")], made) == [(10001, None, "ij"), (10002, None, "abcd")]


def test_added_hits_count_once_and_can_be_rejected_and_added_again():
    sitting, hits = Sitting(pattern(1, "abc")), pattern(1, "cde", left=5).instances
    sitting.take("add", sitting[1], hits)
    assert sitting.outcome() == [(1, None, "abcde")]
    sitting.take("reject", *sitting.pick(1, "cd"))
    assert sitting.outcome() == [(1, None, "abe")]
    sitting.take("add", sitting[1], hits[:1])
    assert sitting.outcome() == [(1, None, "abec")]


@pytest.mark.parametrize("files", ["a", "abc"])
def test_a_split_takes_several_instances_but_not_all(files):
    sitting = Sitting(pattern(1, "abc"))
    with pytest.raises(UsageError, match="choose"):
        sitting.take("split", *sitting.pick(1, files))


@given(st.lists(st.tuples(st.sampled_from(["merge", "split", "reject"]), st.integers(0, 9)), max_size=6), st.data())
def test_no_undo_brings_back_another_decisions_rejection_or_moves_a_name(acts, data):
    sitting, rejected = Sitting(pattern(1, "abcd"), pattern(2, "efg"), pattern(3, "hij")), set()
    for action, n in acts:
        shown = [sitting[number] for number, _, _ in sitting.outcome()]
        first = shown[n % len(shown)]
        if action == "merge" and len(shown) > 1:
            sitting.take("merge", first, shown[(n + 1) % len(shown)])
        elif action == "split" and len(first.instances) > 3:
            sitting.take("split", first, first.instances[-2:])
        elif action == "reject" and len(first.instances) > 2:
            rejected.add(sitting.take("reject", first, first.instances[-1:]).other[0].content[0])
    for number, _, _ in sitting.outcome():
        sitting.take("name", sitting[number], str(number))
    undone = [d for d in sitting.decisions if d.action in ("merge", "split") and data.draw(st.booleans())]
    after = sitting.outcome(*undone)
    files = "".join(files for _, _, files in after)
    assert len(set(files)) == len(files) and not rejected & set(files)
    assert all(name in (None, str(number)) for number, name, _ in after)


def test_a_document_of_version_1_opens_with_its_ids():
    document = json.loads(
        """{"format": "motifind-decisions", "version": 1, "decisions": [{"id": "bae15171a3", "action": "name",
        "name": "stamp", "pattern": [{"sha256": "a", "page": 2, "box": [0.0, 0.0, 100.0, 100.0]}]}]}"""
    )
    decisions = decisions_in(document)
    assert document_of(decisions)["decisions"] == document["decisions"]
    assert outcome([pattern(1, "ab", page=2)], *decisions) == [(1, "stamp", "ab")]


def test_names_that_look_equal_are_equal():
    place = {"sha256": "a", "box": [0, 0, 1, 1]}
    names = "Caf\u00e9 stamp", " Cafe\u0301\u00a0stamp\r\n"
    first, second = (Decision.from_dict({"action": "name", "pattern": [place], "name": name}) for name in names)
    assert (second.id, second.name) == (first.id, names[0])


def test_a_document_round_trips():
    decisions = [
        on(Action.MERGE, pattern(1, "ab", page=3), pattern(2, "cd")),
        on(Action.NAME, pattern(1, "ab"), name="图"),
        drafter().create([replace(i, exact=False, side="against") for i in pattern(1, "ab").instances]),
    ]
    assert decisions_in(json.loads(json.dumps(document_of(decisions)))) == decisions


@pytest.mark.parametrize(
    "fault",
    [
        {"action": "burn"},
        {"action": "merge"},
        {"pattern": []},
        {"repeat": "1"},
        {"number": 10001},
        {"action": "add", "other": [{"sha256": "a", "box": [0, 0, 1, 1]}]},
        {"action": "add", "other": [{"sha256": "a", "box": [0, 0, 1, 1], "polygon": [[0, 0]], "quad": 4}]},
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
