"""The order and the ids of patterns."""

from dataclasses import replace

import pytest
from motifs import motif_in, views_of
from scenes import clutter

from motifind.grouping.duplicates import Copies
from motifind.grouping.patterns import number, patterns_of
from motifind.options import Kind
from motifind.verification.model import fitted

LEFT, RIGHT = (10, 10, 150, 200), (170, 10, 310, 200)


@pytest.fixture(scope="module")
def views():
    [view] = views_of([clutter(0, (320, 240))])
    return [replace(view, picture=replace(view.picture, source=n), number=n) for n in range(1000)]


def ids(*motifs, copies=None):
    numbered = [replace(motif, number=n) for n, motif in enumerate(motifs, 1)]
    return [pattern.id for pattern in patterns_of(numbered, copies or Copies())]


@pytest.mark.parametrize("count", [10, 100, 1000])
def test_many_weak_instances_do_not_outrank_a_few_sure_ones(views, count):
    weak = motif_in(views[:count], LEFT, log_odds=fitted().threshold + 0.1)
    assert ids(weak, motif_in(views[:3], LEFT, log_odds=12)) == [2, 1]


def test_of_two_sure_patterns_that_in_more_pictures_leads_and_copies_count_once(views):
    fewer, more = motif_in(views[:4], LEFT, log_odds=12), motif_in(views[4:12], LEFT, log_odds=12)
    assert ids(fewer, more) == [2, 1]
    assert ids(fewer, more, copies=Copies([motif_in(views[5:12], LEFT)])) == [1, 2]


def test_kinds_come_before_scores(views):
    kinds = Kind.DUPLICATE, Kind.SCENE, Kind.TEXT, Kind.OBJECT
    assert ids(*(replace(motif_in(views[: 20 - 6 * n], LEFT), kind=kind) for n, kind in enumerate(kinds))) == [
        4,
        3,
        2,
        1,
    ]


def test_an_id_goes_to_the_motif_in_the_same_places_and_is_never_given_again(views):
    earlier = [replace(motif_in(views[:2], LEFT), number=4), replace(motif_in(views[8:10], RIGHT), number=5)]
    motifs = [motif_in(views[:6], RIGHT), motif_in(views[:3], (20, 20, 150, 180))]
    assert number(motifs, earlier, 7, Copies()) == 8
    assert [motif.number for motif in motifs] == [8, 4]
