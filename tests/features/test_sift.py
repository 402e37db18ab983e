"""SIFT on whole pictures, in tiles, and through `motifind.extract`."""

import cv2
import numpy as np
import pytest
import scenes
from PIL import Image
from scipy.spatial import KDTree

import motifind
from motifind.errors import UsageError
from motifind.execution.runner import running
from motifind.features import sift, tiles
from motifind.features.sift import Sift
from motifind.media.sizes import primitive_budget

RGB = scenes.photo("astronaut", 200)
GREY = cv2.cvtColor(RGB, cv2.COLOR_RGB2GRAY)


def clear_matches(first, second):
    """The numbers of the descriptors that pass Lowe's ratio test, and of their partners."""
    distances, nearest = KDTree(second).query(first, 2)
    clear = np.flatnonzero(distances[:, 0] < 0.7 * distances[:, 1])
    return clear, nearest[clear, 0]


@pytest.mark.parametrize("plain", [False, True])
@pytest.mark.parametrize(("degrees", "zoom"), [(90, 1), (33, 1), (0, 0.6), (-140, 1.5)])
def test_primitives_follow_a_turn_and_a_zoom(degrees, zoom, plain):
    matrix = cv2.getRotationMatrix2D((100, 100), degrees, zoom) + np.array([[0, 0, 60], [0, 0, 60]])
    view = cv2.warpAffine(GREY, matrix, (320, 320), flags=cv2.INTER_CUBIC)
    before, after = Sift(plain)(GREY, 1000), Sift(plain)(view, 2000)
    first, second = clear_matches(before.descriptors, after.descriptors)
    before, after = before[first], after[second]
    errors = np.linalg.norm(before.xy @ matrix[:, :2].T + matrix[:, 2] - after.xy, axis=1)
    assert len(errors) > 100 and (errors < 2).mean() > 0.93 and np.median(errors) < 0.3
    assert np.median(after.sizes / before.sizes) == pytest.approx(zoom, rel=0.04)
    assert np.median(np.abs(np.angle(np.exp(1j * (after.angles - before.angles + np.radians(degrees)))))) < 0.06


def test_a_mirror_negates_the_second_half_of_a_descriptor():
    straight, mirrored = Sift()(GREY, 1000), Sift()(GREY[:, ::-1], 1000)
    distances, partners = KDTree(mirrored.descriptors).query(straight.descriptors * np.repeat([1, -1], 32))
    assert np.median(distances) < 0.05
    assert np.median(np.abs(mirrored.xy[partners] * (-1, 1) + (199, 0) - straight.xy)) < 0.05


@pytest.mark.parametrize(("plain", "length", "norm"), [(False, 64, 1), (True, 128, 512)])
def test_descriptors_have_their_stated_length_and_norm(plain, length, norm):
    descriptors = Sift(plain)(GREY, 100).descriptors
    assert descriptors.shape[1] == length and descriptors.dtype == np.float32
    np.testing.assert_allclose(np.linalg.norm(descriptors, axis=1), norm, rtol=1e-4)


@pytest.mark.parametrize("budget", [0, 1, 150])
def test_a_small_budget_keeps_the_most_useful_primitives(budget):
    few, many = Sift()(GREY, budget), Sift()(GREY, 5000)
    assert 0.85 * budget <= len(few) <= budget
    np.testing.assert_array_equal(few.xy, many.xy[: len(few)])


def test_faint_ground_keeps_a_share_of_the_budget_beside_busy_ground(monkeypatch):
    texture = cv2.resize(np.random.default_rng(0).normal(0, 45, (64, 128)), (512, 256), interpolation=cv2.INTER_CUBIC)
    picture = (128 + texture * np.repeat([1, 0.5], 256)).clip(0, 255).astype(np.uint8)
    assert (Sift()(picture, 500).xy[:, 0] > 256).mean() > 0.12
    monkeypatch.setattr(sift, "EVENNESS", 0)
    assert (Sift()(picture, 500).xy[:, 0] > 256).mean() < 0.03


def test_tiles_find_what_the_whole_picture_has_once_each(monkeypatch):
    picture = scenes.clutter(0, (640, 480))
    monkeypatch.setattr(sift, "ZOOMED_PIXELS", 1)
    whole = Sift()(picture, 50_000)
    monkeypatch.setattr(tiles, "WHOLE_PIXELS", 200_000)
    monkeypatch.setattr(tiles, "TILE", 320)
    with running(2) as runner:
        pieced = Sift(runner=runner)(picture, 50_000)
    fine, pieced_fine = (found[found.sizes < tiles.FINE_SIZE] for found in (whole, pieced))
    distances, _ = KDTree(np.c_[pieced.xy, pieced.descriptors]).query(np.c_[fine.xy, fine.descriptors])
    assert len(fine) == len(pieced_fine) > 1000 and distances.max() < 0.05
    assert np.median(KDTree(pieced.xy).query(whole.xy[whole.sizes > 1.2 * tiles.FINE_SIZE])[0]) < 1
    np.testing.assert_array_equal(Sift()(picture, 50_000).xy, pieced.xy)
    assert 200 < len(Sift()(picture, 300)) <= 300


@pytest.mark.parametrize("shape", [(1, 1), (5, 4000), (4000, 5), (7, 7), (8, 300), (13, 12, 3)])
def test_odd_sizes_give_primitives_within_the_picture_or_none(shape):
    found = motifind.extract(np.random.default_rng(0).integers(256, size=shape, dtype=np.uint8))
    assert (found.descriptors.shape, found.frames.shape) == ((len(found), 64), (len(found), 2, 2))
    assert ((found.xy >= 0) & (found.xy < shape[1::-1])).all() and np.isfinite(found.descriptors).all()


@pytest.mark.parametrize("level", [0, 255])
def test_a_flat_picture_has_no_primitives(level):
    assert motifind.extract(np.full((100, 150), level, np.uint8)).descriptors.shape == (0, 64)


@pytest.mark.parametrize(
    "picture",
    [RGB, Image.fromarray(RGB), Image.fromarray(GREY), GREY / 255, np.asfortranarray(GREY)],
    ids=["rgb", "pil", "grey pil", "float", "column-major"],
)
def test_extract_reads_each_kind_of_picture_alike(picture):
    found, expected = motifind.extract(picture), motifind.extract(GREY)
    assert len(expected) > 300
    np.testing.assert_array_equal(found.xy, expected.xy)
    np.testing.assert_array_equal(found.descriptors, expected.descriptors)


def test_extract_answers_in_the_pixels_of_a_large_picture():
    large = motifind.extract(cv2.resize(GREY, (2000, 2000), interpolation=cv2.INTER_CUBIC))
    small = motifind.extract(GREY)
    first, second = clear_matches(small.descriptors, large.descriptors)
    assert 100 < len(first) < len(large) <= primitive_budget(1000, 1000)
    assert np.abs(np.median(large.xy[second] - (10 * small.xy[first] + 4.5), 0)).max() < 0.3
    assert np.median(large.sizes[second] / small.sizes[first]) == pytest.approx(10, rel=0.07)


def test_extract_refuses_a_path():
    with pytest.raises(UsageError, match="one NumPy array or PIL image"):
        motifind.extract("photo.jpg")
