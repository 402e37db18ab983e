"""The sweep for watermarks that are too faint to match."""

import cv2
import numpy as np
import pytest
from scenes import clutter, iou, paste

import motifind
from motifind import geometry
from motifind.discovery.overlays import MIN_LEAD
from motifind.matching.template import Template
from motifind.media.pyramid import Pyramid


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
    return Template.of([(Pyramid(picture), np.eye(3)) for picture in pictures], outline), outline


@pytest.mark.parametrize("ground", [(255, 225, 60), (255, 255, 255)], ids=["as bright as the ink", "white"])
def test_a_mark_is_found_by_saturation_alone_but_not_on_a_blank_picture(template, ground):
    picture, (strokes, outline) = np.full((300, 400, 3), ground, np.uint8), template
    corners = paste(picture, mark("Agency", round(np.dot(ground, (0.299, 0.587, 0.114)))), (250, 120), 0, 1.1, 0.5)
    lead, matrix = strokes.best_place(Pyramid(picture), 0.8, 1.25)
    assert (lead >= MIN_LEAD and iou(geometry.moved(matrix, outline), corners) > 0.9) == (ground[2] < 255)


def test_two_copies_in_one_picture_do_not_hide_each_other(template):
    picture = clutter(20)
    for centre in (120, 100), (330, 240):
        paste(picture, mark("Agency"), centre, opacity=0.4)
    assert template[0].best_place(Pyramid(picture), 0.8, 1.25)[0] >= MIN_LEAD
