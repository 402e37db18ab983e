"""The stages that look at pixels: alignment, outlines, and the rarity that guards them."""

import cv2
import numpy as np
import pytest
from scenes import clutter, iou, paste, photo

from motifind import geometry
from motifind.features.sift import Sift
from motifind.matching import outline
from motifind.matching.alignment import Target, align
from motifind.matching.canvas import Canvas
from motifind.matching.correction import correct
from motifind.matching.rarity import rare_first, spent
from motifind.media.pyramid import Pyramid


def two_views(layer):
    """Two pictures that show a layer, its corners in each, and the map between them."""
    first, second = clutter(1), clutter(2)
    a, b = paste(first, layer, (200, 170), 10), paste(second, layer, (270, 200), -35, 1.2)
    return first, second, a, b, cv2.getPerspectiveTransform(np.float32(a - 0.5), np.float32(b - 0.5))


def witness(pixels, matrix):
    return outline.Witness(Pyramid(pixels), rare_first(spent(Sift(), pixels, 500)), matrix)


def test_the_correction_recovers_a_homography_despite_outliers():
    rng = np.random.default_rng(0)
    places, change = rng.uniform(-1, 1, (120, 2)), np.array([[0.5, -0.3, 1.0], [0.2, 0.4, -0.7], [0.3, -0.2, 0]])
    peaks = np.tile(np.float32([0, 0, 1, 0, 1, 1, 1]), (120, 1))
    peaks[:, :2] = 1000 * (geometry.moved(np.eye(3) + change / 1000, places) - places)
    peaks[:20, :2] += rng.uniform(2, 3, (20, 2))
    system, errors = np.empty((8, 9)), np.empty((120, 2))
    correct(places, peaks, np.empty((11, 240), np.float32), system, errors)
    assert system[:, 8] == pytest.approx(change.take([2, 0, 1, 5, 3, 4, 6, 7]), abs=0.03)
    assert np.abs(errors[20:]).max() < 0.05 < 1.5 < np.abs(errors[:20]).min()


def test_alignment_pulls_a_rough_map_onto_the_copy():
    first, second, a, b, truth = two_views(photo("astronaut"))
    found = align(Pyramid(first), Pyramid(second), geometry.scaling(1.015, np.array([-2.0, -5.0])) @ truth, a)
    assert np.abs(geometry.moved(found.matrix, a - 0.5) + 0.5 - b).max() < 1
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


def test_a_shared_frame_round_different_contents_scores_low():
    framed = photo("astronaut").copy()
    framed[22:-22, 22:-22] = photo("camera")[22:-22, 22:-22]
    first, second, a, _, truth = two_views(photo("astronaut"))
    paste(second, framed, (270, 200), -35, 1.2)
    assert align(Pyramid(first), Pyramid(second), truth, a).share < 0.15


def test_an_outline_grows_to_the_edge_and_restores_a_hidden_corner():
    layer = np.dstack([photo("astronaut"), np.full((130, 130), 255, np.uint8)])
    cv2.circle(layer, (0, 0), 45, (0, 0, 0, 0), -1)
    first, second, a, _, truth = two_views(layer)
    witnesses = [witness(first, np.eye(3)), witness(second, truth)]
    rough = outline.grow(witnesses, geometry.grown(a, 0.6), 2)
    final = outline.grow(witnesses, rough, 1.35, final=True)
    assert len(final) == 4
    assert iou(final, a) > 0.94


def test_a_round_thing_keeps_a_round_outline():
    mask = cv2.circle(np.zeros((130, 130), np.uint8), (65, 65), 63, 255, -1)
    first, second, a, _, truth = two_views(np.dstack([photo("astronaut"), mask]))
    found = outline.grow([witness(first, np.eye(3)), witness(second, truth)], geometry.grown(a, 0.7), 1.8, final=True)
    assert len(found) > 8
    assert geometry.area(found) == pytest.approx(np.pi * 63**2, rel=0.12)


def test_a_warp_says_which_of_its_pixels_the_picture_reaches():
    matrix, picture = np.array([[0.9, 0.3, -21.3], [-0.2, 1.1, 8.6], [0.001, -0.002, 1]]), clutter(1, (60, 50))
    reached = Canvas(np.eye(3), (90, 70)).warp(Pyramid(picture), matrix)[1]
    places = geometry.moved(matrix, np.argwhere(np.ones((70, 90)))[:, ::-1])
    assert 0.2 < reached.mean() < 0.8
    assert np.mean(reached.ravel() != geometry.inside(geometry.border((60, 50)), places)) < 0.001


def test_the_primitives_of_a_print_come_before_those_of_the_text_round_it():
    page = np.full((700, 700, 3), 240, np.uint8)
    for y in range(20, 700, 22):
        cv2.putText(page, "abc cab bca " * 8, (y % 13, y), cv2.FONT_HERSHEY_SIMPLEX, 0.6, (20, 20, 20), 1, cv2.LINE_AA)
    corners = paste(page, photo("camera"), (350, 350))
    found = rare_first(spent(Sift(), page, 3000))
    on_print = geometry.inside(corners, found.xy)
    assert found.rarity[on_print].mean() > 200 > 80 > found.rarity[~on_print].mean()
    assert np.median(np.flatnonzero(on_print)) < len(found) / 6
