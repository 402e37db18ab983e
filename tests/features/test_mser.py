import cv2
import numpy as np
import pytest
from scenes import clutter, photo

from motifind import geometry
from motifind.features.encoding import encode
from motifind.features.mser import RADIUS, Mser, ellipses
from motifind.matching.match_sets import match_sets
from motifind.options import PatchFilter


@pytest.mark.parametrize(("ink", "ground"), [(20, 220), (220, 20)])
def test_a_drawn_ellipse_is_recovered(ink, ground):
    grey = cv2.ellipse(np.full((300, 400), ground, np.uint8), (150, 120), (40, 16), 30, 0, 360, ink, -1)
    xy, axes = ellipses(cv2.GaussianBlur(grey, (0, 0), 1))
    n = np.abs(np.linalg.det(axes) - 40 * 16).argmin()
    directions, radii, _ = np.linalg.svd(axes[n])
    assert xy[n] == pytest.approx((150, 120), abs=0.5)
    assert radii == pytest.approx((40, 16), abs=3)
    assert np.degrees(np.arctan(directions[1, 0] / directions[0, 0])) == pytest.approx(30, abs=1)


def test_frames_and_descriptors_follow_an_affine_map():
    pixels, matrix = photo("astronaut", 300), np.array([[0.9, 0.7, 0], [-0.45, 0.65, 140], [0, 0, 1]])
    first, second = Mser()(pixels, 2000), Mser()(cv2.warpAffine(pixels, matrix[:2], (480, 340)), 2000)
    likeness = first.descriptors @ second.descriptors.T
    own = np.flatnonzero(likeness.max(1) > 0.9)
    twins = second[likeness.argmax(1)[own]]
    placed = np.linalg.norm(geometry.transform_points(matrix, first.xy[own]) - twins.xy, axis=1) < 3
    misfit = np.linalg.inv(twins.frames) @ matrix[:2, :2] @ first.frames[own] - np.eye(2)
    assert placed.sum() > 100
    assert placed.mean() > 0.85
    assert np.median(np.abs(misfit[placed]).max((1, 2))) < 0.15


def test_encoded_regions_match_their_mirror_image():
    pixels = photo("astronaut", 200)
    matches = match_sets(encode(Mser(), pixels, 500), encode(Mser(), np.ascontiguousarray(pixels[:, ::-1]), 500))
    strong = matches[matches.strength > 0.8]
    assert len(strong) > 100
    assert strong.mirrored.mean() > 0.9
    assert np.median(strong.poses[:, :, 0].sum(1)) == pytest.approx(199, abs=0.5)


def test_the_budget_keeps_the_largest_regions():
    many, few = Mser()(clutter(0), 3000), Mser()(clutter(0), 40)
    assert len(many) > len(few) == 40
    assert np.array_equal(few.xy, many.xy[:40])
    assert np.pi * (RADIUS * few.sizes.min()) ** 2 > 500


def test_the_filter_only_removes():
    every, kept = (Mser(thresholds)(photo("camera", 200), 3000) for thresholds in (None, PatchFilter()))
    assert 0 < len(kept) < len(every)
    assert {*map(tuple, kept.xy)} < {*map(tuple, every.xy)}


@pytest.mark.parametrize("shape", [(1, 1), (2, 500), (60, 60)])
def test_a_blank_or_tiny_picture_has_no_regions(shape):
    found = Mser(PatchFilter())(np.full((*shape, 3), 90, np.uint8), 100)
    assert (found.descriptors.shape, found.frames.shape) == ((0, 64), (0, 2, 2))
