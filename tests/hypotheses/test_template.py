"""Places that the strokes of a mark propose, and their lead over their surroundings."""

import numpy as np
import pytest
from printing import mark
from scenes import clutter, iou, paste

from motifind import geometry
from motifind.hypotheses.template import Template
from motifind.media.pyramid import Pyramid

OUTLINE = geometry.rectangle(35, 30, 165, 120)


@pytest.fixture(scope="module")
def template():
    pictures = [clutter(n, (200, 150)) for n in range(10)]
    for picture in pictures:
        paste(picture, mark("Agency", 215), (100, 75), opacity=0.7)
    return Template([(Pyramid(picture), np.eye(3)) for picture in pictures], OUTLINE)


@pytest.fixture(scope="module")
def by_chance(template):
    """The greatest lead in some pictures without the mark."""
    return max(best(template, clutter(n))[0] for n in range(30, 35))


def best(template, picture, taken=()):
    """The lead and the outline of the first proposal."""
    lead, matrix = template.judged(Pyramid(picture), template.proposals(Pyramid(picture), taken, 1)[0])
    return lead, geometry.transform_points(matrix, OUTLINE)


@pytest.mark.parametrize("ground", [(255, 225, 60), (255, 255, 255)], ids=["as bright as the ink", "white"])
def test_a_mark_is_found_by_saturation_alone_but_not_on_a_blank_picture(template, by_chance, ground):
    picture = np.full((300, 400, 3), ground, np.uint8)
    corners = paste(picture, mark("Agency", round(np.dot(ground, (0.299, 0.587, 0.114)))), (250, 120), opacity=0.5)
    lead, place = best(template, picture)
    assert (lead > 2 * by_chance and iou(place, corners) > 0.9) == (ground[2] < 255)


def test_two_copies_in_one_picture_do_not_hide_each_other(template, by_chance):
    picture = clutter(20)
    truth = [paste(picture, mark("Agency"), centre, opacity=0.4) for centre in [(120, 100), (330, 240)]]
    assert best(template, picture)[0] > 2 * by_chance
    places = [geometry.transform_points(matrix, OUTLINE) for matrix in template.proposals(Pyramid(picture), (), 2)]
    assert all(max(iou(place, corners) for place in places) > 0.85 for corners in truth)


def test_a_known_mark_does_not_outbid_a_faint_one_elsewhere(template):
    picture = clutter(21)
    plain = paste(picture, mark("Agency"), (120, 100))
    faint = paste(picture, mark("Agency"), (330, 240), opacity=0.4)
    for taken, expected in ([], plain), ([plain], faint):
        assert iou(best(template, picture, taken)[1], expected) > 0.9


@pytest.mark.parametrize("size", [(1, 1), (600, 20), (20, 600)])
def test_a_picture_too_small_for_the_mark_has_no_place(template, size):
    assert template.proposals(Pyramid(np.zeros((*size, 3), np.uint8)), (), 1) == []
