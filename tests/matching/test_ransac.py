"""Affine fits to planted matches."""

from dataclasses import replace

import numpy as np
import pytest

from motifind import geometry
from motifind.matching import ransac
from motifind.matching.match_sets import Matches
from motifind.matching.ransac import Fits

REGION = geometry.rectangle(0, 0, 150, 150)


def affine(degrees=30, zoom=1.0, stretch=1.0, mirrored=False, shift=(300, 200)):
    cosine, sine = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    matrix = geometry.scaling(1, np.array(shift))
    matrix[:2, :2] = zoom * np.array([[cosine, -sine], [sine, cosine]]) * (stretch, -1 if mirrored else 1)
    return matrix


def planted(maps, each=25, outliers=100):
    """`each` matches of one region under every map in turn, and then the outliers."""
    rng, count = np.random.default_rng(0), len(maps) * each + outliers
    poses, mirrored = rng.uniform((0, 0, 2, -np.pi), (640, 480, 5, np.pi), (count, 2, 4)), rng.random(count) < 0.5
    source = rng.uniform((0, 0, 2, -np.pi), (150, 150, 5, np.pi), (each, 4))
    for n, matrix in enumerate(maps):
        xy = geometry.transform_points(matrix, source[:, :2]) + rng.normal(0, 0.3, (each, 2))
        dx, dy = matrix[:2, :2] @ [np.cos(source[:, 3]), np.sin(source[:, 3])]
        sizes, angles = source[:, 2] * geometry.magnification(matrix, xy[0]), np.arctan2(dy, dx)
        own = np.s_[n * each : (n + 1) * each]
        poses[own, 0], poses[own, 1] = source, np.c_[xy, sizes, angles + rng.normal(0, 0.05, each)]
        mirrored[own] = geometry.flips(matrix, xy[0])
    return Matches(np.arange(count), np.arange(count), poses.astype("f"), mirrored, np.full(count, 0.8, "f"))


def fits(matches, groups=None, least=3.0, tries=200, promise=None):
    groups = np.zeros(len(matches), int) if groups is None else groups
    promise = np.random.default_rng(1).random(len(matches)) if promise is None else promise
    return list(Fits(matches, groups, promise, least, tries))


def error(fit, matrix):
    return np.abs(geometry.transform_points(fit.matrix, REGION) - geometry.transform_points(matrix, REGION)).max()


@pytest.mark.parametrize(
    "matrix", [affine(), affine(-170, 0.4), affine(90, 2.5), affine(stretch=1.35), affine(60, 0.8, 1.2, True)]
)
def test_a_planted_map_is_recovered_among_four_times_as_many_outliers(matrix):
    [fit] = fits(planted([matrix]))
    assert sorted(fit.inliers.first) == list(range(25))
    assert error(fit, matrix) < 1.5 and 19 < fit.score <= 20


def test_each_instance_gets_a_fit_of_its_own_best_first():
    maps = [affine(), affine(shift=(500, 200)), affine(mirrored=True)]
    matches = planted(maps)
    found = fits(matches[np.r_[10:55, 65:175]])
    assert [len(fit.inliers) for fit in found] == [25, 15, 15]
    assert error(found[0], maps[1]) < 1.5
    assert all(min(error(fit, matrix) for fit in found) < 1.5 for matrix in maps)


def test_matches_of_different_groups_never_share_a_fit():
    found = fits(planted([affine()], outliers=0), np.where(np.arange(25) % 5, 7, 2))
    assert [(fit.group, len(fit.inliers)) for fit in found] == [(7, 20), (2, 5)]


def test_a_place_counts_once_with_its_strongest_match():
    doubled = planted([affine()], outliers=0)[np.tile(np.arange(25), 2)]
    [fit] = fits(replace(doubled, first=np.arange(50), strength=np.repeat(np.float32([0.4, 0.8]), 25)))
    assert sorted(fit.inliers.first) == list(range(25, 50))


def test_a_match_in_the_right_place_with_the_wrong_pose_is_no_inlier():
    matches = planted([affine()], outliers=0)
    matches.poses[:5, 1, 3] += 2
    assert sorted(fits(matches)[0].inliers.first) == list(range(5, 25))


def test_tries_go_to_the_matches_of_most_promise():
    matches, rising = planted([affine()]), np.arange(125.0)
    assert [len(fits(matches, tries=3, promise=promise)) for promise in (rising, rising[::-1])] == [0, 1]


@pytest.mark.parametrize("outliers", [0, 1, 500])
def test_chance_gives_no_fit(outliers):
    assert fits(planted([], outliers=outliers)) == []


@pytest.mark.parametrize(("each", "inliers"), [(1, 1), (2, 2), (12, 8)])
def test_the_interpreted_fit_stays_within_its_arrays(each, inliers, monkeypatch):
    monkeypatch.setattr(ransac, "_fit_groups", ransac._fit_groups.__wrapped__)
    monkeypatch.setattr(ransac, "MAX_GROUP", 8)
    assert [len(fit.inliers) for fit in fits(planted([affine()], each, 0), least=0.5)] == [inliers]
