import cv2
import numpy as np
import pytest
from blots import compressed, page, strip
from scenes import photo

from motifind import geometry
from motifind.dense.copies import Pair, copies_within
from motifind.dense.examining import examine
from motifind.dense.grouping import clones_of, share_inside

ELL = np.array([[0, 0], [30, 0], [30, 40], [64, 40], [64, 70], [0, 70]]) + np.array([110, 70])


def with_copy(pixels, ring, centre, degrees=0, zoom=1, hand=1, gamma=1):
    """The picture with a copy of what is inside `ring`, and the map to that."""
    matrix = np.vstack([cv2.getRotationMatrix2D((0, 0), degrees, zoom), [0, 0, 1]]) @ np.diag([hand, 1, 1])
    matrix[:2, 2] = np.rint(centre - matrix[:2, :2] @ ring.mean(0))
    layer = cv2.warpAffine(pixels, matrix[:2], pixels.shape[1::-1], flags=cv2.INTER_CUBIC)
    mask = cv2.fillPoly(
        np.zeros(pixels.shape[:2], np.uint8), [np.rint(geometry.transform_points(matrix, ring)).astype("i")], 1
    )
    forged = pixels.copy()
    forged[mask > 0] = np.rint(255 * (layer[mask > 0] / 255) ** gamma)
    return forged, matrix


def coincide(ring, other, least=0.85):
    return min(share_inside(ring, other), share_inside(other, ring)) > least


@pytest.mark.parametrize("change", [{}, {"degrees": 50}, {"hand": -1, "gamma": 0.8}, {"zoom": 1.35, "degrees": -110}])
def test_a_copy_and_its_source_are_outlined_with_their_notch(change):
    forged, matrix = with_copy(photo("chelsea", 330), ELL, (255, 140), **change)
    [found] = copies_within(compressed(forged))
    source, copy = sorted((found.ring, found.other_ring), key=lambda ring: ring[:, 0].mean())
    assert coincide(source, ELL) and coincide(copy, geometry.transform_points(matrix, ELL))
    assert geometry.area(source) < 0.9 * geometry.area(geometry.hull(source))


def test_a_copied_band_is_found_among_bands_that_are_only_alike():
    blot = strip(1)
    assert not copies_within(compressed(blot))
    blot[6:58, 228:276] = blot[6:58, 60:108]
    [found] = copies_within(compressed(blot))
    assert sorted(round(geometry.centre(ring)[0] / 56 - 0.5) for ring in (found.ring, found.other_ring)) == [1, 4]


def test_a_rough_map_is_refined_and_judged():
    blot, band = strip(2), geometry.rectangle(64, 14, 104, 50)
    blot[6:58, 228:276] = blot[6:58, 60:108]
    copy, alike = (examine(blot, blot, geometry.scaling(1.0, np.array([dx, 0.8])), band) for dx in (169.2, 112))
    assert copy.exact and copy.matrix[:2].ravel() == pytest.approx([1, 0, 168, 0, 1, 0], abs=0.5)
    assert not (alike and alike.exact)


@pytest.mark.parametrize("matrix", [np.zeros((3, 3)), np.eye(3), geometry.scaling(1.0, 5000.0)])
def test_a_map_that_collapses_stays_or_leaves_shows_nothing(matrix):
    blot = strip(2)
    assert examine(blot, blot, matrix, geometry.rectangle(64, 14, 104, 50)) is None


@pytest.mark.parametrize("shape", [(1, 1), (1, 300, 3), (9, 9, 3), (300, 12)])
def test_a_sliver_of_a_picture_has_no_copies(shape):
    assert not copies_within(np.random.default_rng(0).integers(0, 255, shape, np.uint8))


def test_the_labels_and_grids_of_a_figure_are_no_copies_but_a_repeated_panel_is():
    [found] = copies_within(page({(150, 200): strip(1), (150, 300): strip(2), (650, 700): strip(1)}))
    upper, lower = sorted((found.ring, found.other_ring), key=lambda ring: ring[0, 1])
    assert coincide(upper, geometry.rectangle(150, 200, 486, 264))
    assert coincide(lower, geometry.rectangle(650, 700, 986, 764))


def test_the_halves_of_a_symmetric_picture_do_not_both_cover_it():
    half = photo("chelsea", 150)
    rings = [ring for c in copies_within(np.hstack([half, half[:, ::-1]])) for ring in (c.ring, c.other_ring)]
    assert all(np.ptp(ring[:, 0]) < 155 for ring in rings)


def test_copies_of_one_source_are_one_clone_with_a_map_to_each_place():
    forged, box = photo("chelsea", 330), geometry.rectangle(115, 70, 160, 110)
    for centre, degrees in ((40, 40), 0), ((280, 60), 90), ((260, 170), 30):
        forged, _ = with_copy(forged, box, centre, degrees)
    [clone] = clones_of(Pair(0, 0, found) for found in copies_within(compressed(forged)))
    assert len(clone) == 4
    assert all(coincide(geometry.transform_points(place.matrix, clone[0].ring), place.ring, 0.8) for place in clone)
