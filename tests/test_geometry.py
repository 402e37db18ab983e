"""Polygons and homographies, against SciPy and against what must hold for any of them."""

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial import ConvexHull, Delaunay

from motifind import geometry

RNGS = st.integers(0, 2**32 - 1).map(np.random.default_rng)
SQUARE = geometry.rectangle(0, 0, 100, 100)


def polygon(rng):
    """Convex, and wound either way."""
    return geometry.hull(rng.uniform(0, 60, 2) + rng.uniform(0, 100, (7, 2)))[:: rng.choice([1, -1])]


def homography(rng):
    """A mild view, mirrored half of the time."""
    wobble = rng.uniform(-1, 1, (3, 3)) * [[0.3, 0.3, 50], [0.3, 0.3, 50], [5e-4, 5e-4, 0]]
    return np.diag([rng.choice([1, -1]), 1, 1]) @ (np.eye(3) + wobble)


@given(RNGS)
def test_points_move_as_in_opencv(rng):
    matrix, points = homography(rng), rng.uniform(0, 200, (5, 2))
    np.testing.assert_allclose(
        geometry.transform_points(matrix, points), cv2.perspectiveTransform(points[None], matrix)[0]
    )
    np.testing.assert_allclose(
        geometry.transform_points(geometry.scaling(np.array([2, 3]), 7), points), points * (2, 3) + 7
    )


@given(RNGS)
def test_the_local_map_is_the_derivative(rng):
    matrix, point = homography(rng), rng.uniform(0, 200, 2)
    near = np.add(point, [[0, 0], [1e-4, 0], [0, 1e-4]])
    ends = geometry.transform_points(matrix, near)
    derivative = (ends[1:] - ends[0]).T / 1e-4
    np.testing.assert_allclose(geometry.jacobian(matrix, point), derivative, atol=1e-5)
    np.testing.assert_allclose(geometry.transform_points(geometry.affine_near(matrix, point), near), ends, atol=1e-8)
    assert geometry.magnification(matrix, point) ** 2 == pytest.approx(abs(np.linalg.det(derivative)), rel=1e-4)
    assert geometry.flips(matrix, point) == (matrix[0, 0] < 0)


@given(RNGS)
def test_hull_area_and_membership_agree_with_scipy(rng):
    cloud, points = rng.uniform(0, 100, (9, 2)), rng.uniform(0, 100, (50, 2))
    hull = geometry.hull(cloud)
    assert geometry.area(hull) == pytest.approx(ConvexHull(cloud).volume, rel=1e-4)
    for wound in (hull, hull[::-1]):
        np.testing.assert_array_equal(geometry.inside(wound, points), Delaunay(cloud).find_simplex(points) >= 0)


@given(RNGS)
def test_an_intersection_holds_the_points_that_both_polygons_hold(rng):
    first, second, points = polygon(rng), polygon(rng), rng.uniform(0, 160, (300, 2))
    shared = geometry.intersection(first, second)
    both = geometry.inside(first, points) & geometry.inside(second, points)
    np.testing.assert_array_equal(geometry.inside(shared, points), both)
    area, areas = geometry.area(shared), (geometry.area(first), geometry.area(second))
    assert geometry.covered(first, second) == pytest.approx(area / areas[0], abs=1e-3)
    assert geometry.overlap(first, second) == pytest.approx(area / min(areas), abs=1e-3)


@pytest.mark.parametrize(
    ("other", "share"),
    [((0, 0, 100, 100), 1), ((0, 0, 50, 100), 0.5), ((-9, -9, 200, 200), 1), ((100, 0, 200, 100), 0)],
)
def test_polygons_that_share_sides(other, share):
    assert geometry.area(geometry.intersection(SQUARE, geometry.rectangle(*other))) == pytest.approx(share * 10_000)
    assert geometry.covered(SQUARE, geometry.rectangle(*other)) == pytest.approx(share)


@given(RNGS, st.floats(0.2, 3))
def test_growing_keeps_the_centre_and_scales_the_area(rng, factor):
    before = polygon(rng)
    after = geometry.grown(before, factor)
    np.testing.assert_allclose(geometry.centre(after), geometry.centre(before), atol=0.01)
    assert geometry.area(after) == pytest.approx(factor**2 * geometry.area(before), rel=1e-3)


def test_the_centre_is_that_of_the_mass_and_not_of_the_corners():
    np.testing.assert_allclose(geometry.centre(np.array([[0, 0], [1, 0], [2, 0], [9, 0], [0, 9]])), (3, 3))
    np.testing.assert_allclose(geometry.centre(np.array([[0, 0], [4, 2]])), (2, 1))


@given(RNGS, st.integers(1, 6), st.floats(1, 30))
def test_padding_keeps_about_its_margin(rng, count, margin):
    points = rng.uniform(0, 100, (count, 2))
    padded = geometry.padded(points, margin)
    assert 0.92 * margin < min(cv2.pointPolygonTest(padded, point, True) for point in points.tolist()) < 1.01 * margin


@pytest.mark.parametrize("corners", range(4))
def test_a_polygon_without_area_holds_and_shares_nothing(corners):
    line = np.array([[10, 10], [20, 20], [30, 30]], np.float32)[:corners]
    assert not geometry.inside(line, np.array([[20.0, 20]])).any()
    assert len(geometry.intersection(line, SQUARE)) == len(geometry.intersection(SQUARE, line)) == 0
    assert geometry.area(geometry.hull(line)) == geometry.covered(SQUARE, line) == 0


def test_the_border_lies_half_a_pixel_beyond_the_centres():
    assert geometry.border((4, 2)).tolist() == [[-0.5, -0.5], [3.5, -0.5], [3.5, 1.5], [-0.5, 1.5]]


@given(RNGS)
def test_a_mild_view_is_plausible_at_any_scale_of_its_matrix(rng):
    assert geometry.plausible(homography(rng) * rng.choice([-2, 0.1]), SQUARE)


@pytest.mark.parametrize(
    ("place", "value"), [((0, 0), 5), ((0, 0), 0), ((0, 2), np.nan), ((2, 0), -0.02), ((2, 0), -0.008)]
)
def test_stretching_collapsing_and_folding_are_not_plausible(place, value):
    matrix = np.eye(3)
    matrix[place] = value
    assert not geometry.plausible(matrix, SQUARE)


@given(RNGS)
def test_a_homography_is_fitted_to_its_own_points(rng):
    matrix, points = homography(rng), rng.uniform(0, 200, (16, 2))
    fitted = geometry.fit_homography(points, geometry.transform_points(matrix, points))
    np.testing.assert_allclose(
        geometry.transform_points(fitted, SQUARE), geometry.transform_points(matrix, SQUARE), atol=0.01
    )


def test_points_in_a_line_still_give_a_finite_homography():
    line = np.linspace((0, 0), (90, 45), 16)
    assert np.isfinite(geometry.fit_homography(line, line + 5)).all()


@given(RNGS)
def test_no_overlapping_polygon_is_missed_by_its_box(rng):
    boxes = [geometry.rectangle(*low, *(low + rng.uniform(5, 60, 2))) for low in rng.uniform(0, 150, (12, 2))]
    areas = list(map(geometry.area, boxes))
    pairs = {(a, b) for a, b in np.ndindex(12, 12) if areas[a] < areas[b] and geometry.iou(boxes[a], boxes[b]) > 0}
    assert set(map(tuple, geometry.meeting(boxes, areas))) == pairs
    assert np.array_equal(geometry.near(SQUARE, boxes), [box for box in boxes if geometry.iou(SQUARE, box) > 0])


@given(RNGS)
def test_a_frame_holds_its_polygon_and_is_no_larger_than_its_box(rng):
    own = polygon(rng)
    assert geometry.covered(own, geometry.frame(own)) == pytest.approx(1, abs=1e-3)
    assert geometry.area(geometry.frame(own)) <= geometry.area(geometry.box_round(own)) + 0.1
