"""The sweep for watermarks that are too faint to match."""

import cv2
import numpy as np
import pytest
from scenes import clutter, iou, paste

import motifind
from motifind import geometry
from motifind.discovery.candidates import EveryPair
from motifind.discovery.motifs import Member, Motif
from motifind.discovery.overlays import MIN_LEAD, with_faint_members
from motifind.discovery.reconciling import reconciled
from motifind.discovery.views import view_of
from motifind.execution.runner import SERIAL
from motifind.features.selection import DEFAULT
from motifind.matching.template import Ground, Template
from motifind.media.cache import PixelCache
from motifind.media.pyramid import Pyramid
from motifind.media.sources import InMemory
from motifind.results import Picture


def mark(word, ink=255):
    """A blot and a word in a frame."""
    alpha = np.zeros((90, 130), np.uint8)
    cv2.rectangle(alpha, (2, 2), (127, 87), 255, 3)
    cv2.fillPoly(alpha, [np.array([[22, 16], [108, 16], [65, 50]])], 255, cv2.LINE_AA)
    cv2.putText(alpha, word, (16, 74), cv2.FONT_HERSHEY_DUPLEX, 0.8, 255, 2, cv2.LINE_AA)
    return np.dstack([np.full((90, 130, 3), ink, np.uint8), alpha])


@pytest.mark.parametrize("word", ["Agency", "Co"], ids=["detailed", "simple"])
def test_other_pictures_stay_unmarked_where_most_have_the_watermark(word):
    pictures, truth = [clutter(n, (400, 300)) for n in range(15)], {}
    for n, picture in enumerate(pictures[:12]):
        truth[n] = paste(picture, mark(word), (100 + 17 * n, 80 + 12 * n), opacity=0.75 if n < 8 else 0.5)
    paste(pictures[12], mark("Studio")[::-1], (200, 150), opacity=0.7)  # another mark, in the same frame
    [pattern] = motifind.discover(pictures).patterns
    assert sorted(i.picture.source for i in pattern.instances) == list(truth)
    assert all(iou(i.polygon, truth[i.picture.source]) > 0.5 for i in pattern.instances)


@pytest.fixture(scope="module")
def template():
    pictures = [clutter(n, (200, 150)) for n in range(10)]
    [outline, *_] = [paste(picture, mark("Agency", 215), (100, 75), opacity=0.7) for picture in pictures]
    return Template.of([(Pyramid(picture), np.eye(3)) for picture in pictures], outline, 0.8, 1.25), outline


@pytest.mark.parametrize("ground", [(255, 225, 60), (255, 255, 255)], ids=["as bright as the ink", "white"])
def test_a_mark_is_found_by_saturation_alone_but_not_on_a_blank_picture(template, ground):
    picture, (strokes, outline) = np.full((300, 400, 3), ground, np.uint8), template
    corners = paste(picture, mark("Agency", round(np.dot(ground, (0.299, 0.587, 0.114)))), (250, 120), 0, 1.1, 0.5)
    lead, matrix = strokes.best_place(Ground(Pyramid(picture)))
    assert (lead >= MIN_LEAD and iou(geometry.moved(matrix, outline), corners) > 0.9) == (ground[2] < 255)


def test_two_copies_in_one_picture_do_not_hide_each_other(template):
    picture = clutter(20)
    for centre in (120, 100), (330, 240):
        paste(picture, mark("Agency"), centre, opacity=0.4)
    assert template[0].best_place(Ground(Pyramid(picture)))[0] >= MIN_LEAD


def test_a_known_mark_does_not_outbid_a_faint_one_elsewhere(template):
    picture, (strokes, outline) = clutter(21), template
    plain = paste(picture, mark("Agency"), (120, 100))
    faint = paste(picture, mark("Agency"), (330, 240), opacity=0.4)
    for taken, expected in ([], plain), ([plain], faint):
        _, matrix = strokes.best_place(Ground(Pyramid(picture), taken))
        assert iou(geometry.moved(matrix, outline), expected) > 0.9


@pytest.mark.parametrize("size", [(1, 1), (600, 20), (20, 600)])
def test_a_picture_too_small_for_the_mark_has_no_place(template, size):
    assert template[0].best_place(Ground(Pyramid(np.zeros((*size, 3), np.uint8))))[0] == 0


def marked(marks):
    """A view for each mark, which lies in its middle; and the mark's corners."""
    pictures = [clutter(n, (280, 210)) for n in range(len(marks))]
    [corners, *_] = [paste(p, own, (140, 105), opacity=0.6) for p, own in zip(pictures, marks, strict=True)]
    described = ((InMemory(p, n), Picture(None, 280, 210, source=n), p) for n, p in enumerate(pictures))
    return [view_of(DEFAULT, PixelCache(), 0, *each) for each in described], corners


def motif_in(views, outline):
    return Motif(outline, [Member(view, np.eye(3), 0.4, outline) for view in views])


def test_two_parts_of_a_mark_become_one_whole():
    views, corners = marked([mark("Agency")] * 8)
    upper, lower = geometry.rectangle(75, 60, 205, 115), geometry.rectangle(75, 100, 205, 150)
    parts = [motif_in(views[:3], upper), motif_in(views[1:4], lower)]
    [whole] = with_faint_members(parts, views, EveryPair(views), SERIAL)
    assert sorted(member.view.picture.source for member in whole.members) == list(range(8))
    assert all(iou(whole.drawn(member), corners) > 0.8 for member in whole.members)


def test_marks_that_took_some_of_each_other_for_their_own_stay_apart():
    views, corners = marked([mark("Agency")] * 7 + [mark("Studio")[::-1]] * 7)
    first, second = reconciled([motif_in(views[:10], corners), motif_in(views[:4:-1], corners)])
    assert set(first.places()) == set(views[:7])
    assert set(second.places()) == set(views[7:])
