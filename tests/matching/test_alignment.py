"""Aligning the pixels of two pictures."""

import cv2
import numpy as np
import pytest
from motifs import two_views
from scenes import clutter, paste, photo

from motifind import geometry
from motifind.matching.alignment import Target, align
from motifind.matching.canvas import Canvas
from motifind.matching.correction import correct
from motifind.media.pyramid import Pyramid


def test_the_correction_recovers_a_homography_despite_outliers():
    rng = np.random.default_rng(0)
    places, change = rng.uniform(-1, 1, (120, 2)), np.array([[0.5, -0.3, 1.0], [0.2, 0.4, -0.7], [0.3, -0.2, 0]])
    peaks = np.tile(np.float32([0, 0, 1, 0, 1, 1, 1]), (120, 1))
    peaks[:, :2] = 1000 * (geometry.transform_points(np.eye(3) + change / 1000, places) - places)
    peaks[:20, :2] += rng.uniform(2, 3, (20, 2))
    system, errors = np.empty((8, 9)), np.empty((120, 2))
    correct(places, peaks, np.empty((11, 240), np.float32), system, errors)
    assert system[:, 8] == pytest.approx(change.take([2, 0, 1, 5, 3, 4, 6, 7]), abs=0.03)
    assert np.abs(errors[20:]).max() < 0.05 < 1.5 < np.abs(errors[:20]).min()


def test_alignment_pulls_a_rough_map_onto_the_copy():
    first, second, a, b, truth = two_views(photo("astronaut"))
    found = align(Pyramid(first), Pyramid(second), geometry.scaling(1.015, np.array([-2.0, -5.0])) @ truth, a)
    assert np.abs(geometry.transform_points(found.matrix, a - 0.5) + 0.5 - b).max() < 1
    assert found.share > 0.7
    assert found.extent > 0.9


def test_a_target_gives_each_picture_what_it_would_alone():
    first, second, a, _, truth = two_views(photo("astronaut"))
    small = Pyramid(cv2.resize(second, None, fx=0.25, fy=0.25, interpolation=cv2.INTER_AREA))
    others = [(Pyramid(second), truth), (small, geometry.scaling(0.25, -0.375) @ truth)] * 2
    target = Target(Pyramid(first), a)
    scores = [target.align(*other).score for other in others]
    assert scores == [align(Pyramid(first), *other, a).score for other in others]
    assert scores[0] > 2 * scores[1] > 10


@pytest.mark.parametrize("size", [(1, 1), (300, 1), (2, 2)])
def test_a_sliver_of_a_picture_does_not_agree(size):
    first, second, a, _, truth = two_views(photo("astronaut"))
    sliver = Pyramid(second[: size[1], : size[0]])
    assert align(Pyramid(first), sliver, truth, a).score == align(sliver, Pyramid(first), truth, a).score == 0


def test_unrelated_pixels_do_not_agree():
    first, _, a, _, truth = two_views(photo("astronaut"))
    assert align(Pyramid(first), Pyramid(clutter(3)), truth, a).share < 0.05


def test_a_shared_frame_round_different_contents_scores_low_in_the_middle():
    framed = photo("astronaut").copy()
    framed[22:-22, 22:-22] = photo("camera")[22:-22, 22:-22]
    first, second, a, _, truth = two_views(photo("astronaut"))
    paste(second, framed, (270, 200), -35, 1.2)
    found = align(Pyramid(first), Pyramid(second), truth, a)
    assert found.middle < 0.1 and found.middle < found.share / 2


def test_a_warp_says_which_of_its_pixels_the_picture_reaches():
    matrix, picture = np.array([[0.9, 0.3, -21.3], [-0.2, 1.1, 8.6], [0.001, -0.002, 1]]), clutter(1, (60, 50))
    reached = Canvas(np.eye(3), (90, 70)).warp(Pyramid(picture), matrix)[1]
    places = geometry.transform_points(matrix, np.argwhere(np.ones((70, 90)))[:, ::-1])
    assert 0.2 < reached.mean() < 0.8
    assert np.mean(reached.ravel() != geometry.inside(geometry.border((60, 50)), places)) < 0.001
