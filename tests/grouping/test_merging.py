"""Motifs that lie on top of each other."""

from dataclasses import replace

import numpy as np
import pytest
from motifs import motif_in, views_of
from scenes import clutter

from motifind import geometry
from motifind.grouping.duplicates import Copies
from motifind.grouping.merging import merged

THING, ASTRIDE, SETTING = (60, 50, 160, 150), (90, 50, 190, 150), (40, 30, 200, 180)


@pytest.fixture(scope="module")
def views():
    return views_of([clutter(1, (140, 105)).repeat(2, 0).repeat(2, 1)] * 20)


def sizes(*motifs):
    return sorted(len(motif.members) for motif in merged(motifs, Copies()))


def test_outlines_that_often_lie_astride_are_one_pattern(views):
    assert sizes(motif_in(views[:4], THING), motif_in(views[1:6], ASTRIDE)) == [6]


def test_one_mistaken_instance_does_not_chain_two_patterns(views):
    assert len(sizes(motif_in(views[:11], THING), motif_in(views[10:], THING))) == 2


def test_things_that_lie_astride_by_chance_stay_apart(views):
    shifts, stranger = (
        np.array([[0, 0], [80, 0], [-85, 55], [-85, -50], [80, 50], [80, -50]]),
        motif_in(views[:6], ASTRIDE),
    )
    stranger.members = [
        replace(member, matrix=geometry.scaling(1, shift))
        for member, shift in zip(stranger.members, shifts, strict=True)
    ]
    assert sizes(motif_in(views[:8], THING), stranger) == [6, 8]


@pytest.mark.parametrize(
    ("count", "agreement", "kept"), [(3, 0.4, THING), (5, 0.2, THING), (5, 0.5, SETTING), (4, 0.9, SETTING)]
)
def test_the_better_supported_outline_stands_unless_the_larger_is_a_flat_copy(views, count, agreement, kept):
    [one] = merged([motif_in(views[:count], SETTING, agreement), motif_in(views[:5], THING)], Copies())
    assert one.outline.tolist() == geometry.rectangle(*kept).tolist()
    assert len(one.members) == 5


def test_a_detail_is_a_pattern_only_if_it_also_appears_elsewhere(views):
    detail = 70, 60, 95, 85
    assert sizes(motif_in(views[:4], THING), motif_in(views[:4], detail)) == [4]
    assert sizes(motif_in(views[:4], THING), motif_in(views[:12], detail)) == [4, 12]


def test_the_older_id_outlasts_a_merger(views):
    motifs = [replace(motif_in(views[:2], THING), number=3), replace(motif_in(views[:6], THING), number=7)]
    assert [motif.number for motif in merged(motifs, Copies())] == [3]
