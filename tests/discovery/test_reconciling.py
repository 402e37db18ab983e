"""Motifs that lie on top of each other, laid over copies of one picture."""

from dataclasses import replace

import numpy as np
import pytest
from scenes import clutter

from motifind import geometry
from motifind.discovery.motifs import Member, Motif
from motifind.discovery.reconciling import reconciled
from motifind.discovery.views import view_of
from motifind.features.selection import DEFAULT
from motifind.media.cache import PixelCache
from motifind.media.sources import InMemory
from motifind.results import Picture

THING, ASTRIDE, SETTING = (60, 50, 160, 150), (115, 50, 215, 150), (40, 30, 200, 180)


@pytest.fixture(scope="module")
def views():
    pixels = clutter(1, (280, 210))
    pictures = [Picture(None, 280, 210, source=n) for n in range(6)]
    return [view_of(DEFAULT, PixelCache(), 0, InMemory(pixels, n), p, pixels) for n, p in enumerate(pictures)]


def motif(views, box, agreement=0.4):
    outline = geometry.rectangle(*box)
    return Motif(outline, [Member(view, np.eye(3), agreement, outline) for view in views])


@pytest.mark.parametrize(("shared", "patterns"), [(2, 2), (3, 1)])
def test_outlines_that_often_lie_astride_are_one_pattern(views, shared, patterns):
    assert len(reconciled([motif(views[:4], THING), motif(views[4 - shared :], ASTRIDE)])) == patterns


def test_things_that_lie_astride_by_chance_stay_apart(views):
    shifts = np.array([[0, 0], [-110, 0], [-55, 55], [-55, -50]])
    stranger = motif(views[:4], ASTRIDE)
    stranger.members = [
        replace(member, matrix=geometry.scaling(1, shift))
        for member, shift in zip(stranger.members, shifts, strict=True)
    ]
    assert len(reconciled([motif(views, THING), stranger])) == 2


@pytest.mark.parametrize(
    ("count", "agreement", "kept"), [(4, 0.4, THING), (5, 0.3, THING), (5, 0.5, SETTING), (4, 0.9, SETTING)]
)
def test_the_better_supported_outline_stands_unless_the_larger_is_a_flat_copy(views, count, agreement, kept):
    [merged] = reconciled([motif(views[:count], SETTING, agreement), motif(views[:5], THING)])
    assert merged.outline.tolist() == geometry.rectangle(*kept).tolist()
    assert len(merged.members) == 5
