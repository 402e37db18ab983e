"""Popularity, votes and segmentation: sections 2.3 to 3.1 of Yuan and Wu."""

import math

import numpy as np
import pytest
from scipy.stats import binom

from motifind import geometry
from motifind.partition import voting
from motifind.partition.partitions import Partitions, random_partitions, unbroken_probability

SIZE, GRID, PATTERN = (80, 60), (4, 3), (30, 20, 46, 32)


def good_votes(count, rng):
    """Partitions, and the votes of exactly those subimages that hold all of `PATTERN`."""
    cut = random_partitions(SIZE, GRID, count, rng)
    good = ((cut.boxes[..., :2] <= PATTERN[:2]) & (cut.boxes[..., 2:] >= PATTERN[2:])).all(2)
    return cut, good * voting.area_weights(cut)


@pytest.mark.parametrize(
    ("pictures", "count", "unbroken", "least"),
    [(4, 50, 0.15, 10), (8, 50, 0.3, 80), (3, 10, 1, 20), (2, 50, 0.15, 1), (2, 5, 0.15, 1), (1, 50, 0.15, 1)],
)
def test_equation_7_by_worked_examples(pictures, count, unbroken, least):
    assert voting.popularity_threshold(pictures, count, unbroken) == least


@pytest.mark.parametrize("pictures", [4, 8, 30])
def test_nearly_every_good_subimage_passes_equation_7(pictures):
    assert 1e-5 < binom.cdf(voting.popularity_threshold(pictures, 50, 0.2) - 1, (pictures - 1) * 50, 0.2) < 0.002


def test_a_vote_weighs_the_picture_over_the_subimage_and_stays_finite():
    cut = Partitions(np.array([[0, 20, 20, 80]], "f"), np.array([[0, 60]], "f"))
    np.testing.assert_allclose(voting.area_weights(cut), [[4, 1 / voting.SMALLEST_AREA, 4 / 3]], rtol=1e-6)


@pytest.mark.parametrize("shape", [(60, 80), (15, 20), (1, 1)])
def test_the_voting_map_is_the_plain_sum_over_subimages(shape):
    rng = np.random.default_rng(0)
    cut = random_partitions(SIZE, GRID, 9, rng)
    votes = rng.random((9, 12)) * (rng.random((9, 12)) < 0.5)
    y, x = (np.indices(shape) + 0.5) * np.divide(SIZE[::-1], shape)[:, None, None]
    plain = np.zeros(shape)
    for (x0, y0, x1, y1), vote in zip(cut.boxes.reshape(-1, 4), votes.ravel(), strict=True):
        plain += vote * ((x0 <= x) & (x < x1) & (y0 <= y) & (y < y1))
    np.testing.assert_allclose(voting.voting_map(cut, votes, shape), plain, atol=1e-5)


def test_theorem_1_a_pattern_outvotes_its_background_as_partitions_grow():
    rng, chances = np.random.default_rng(0), []
    for count in (4, 32, 256):
        maps = [voting.voting_map(*good_votes(count, rng), SIZE[::-1]) for _ in range(100)]
        chances.append(np.mean([heat[26, 38] > heat[26, 49] + 1e-3 for heat in maps]))
    assert chances[0] < 0.3 < chances[1] < 0.9 and chances[2] > 0.98


def test_equation_15_is_what_a_pixel_of_the_pattern_receives():
    cut, votes = good_votes(5000, np.random.default_rng(0))
    expected = voting.expected_votes(votes, unbroken_probability((16, 12), SIZE, GRID))
    assert voting.voting_map(cut, votes, SIZE[::-1])[26, 38] == pytest.approx(expected, rel=0.05)
    assert voting.expected_votes(0 * votes, 0.15) == math.inf


def test_segments_follow_the_outer_edges_of_pixels():
    heat = np.zeros((20, 30))
    heat[2:8, 3:13], heat[5:8, 8:13], heat[3, 4], heat[19, 29], heat[12, 3] = 1, 0, 5, 2, 0.99
    (bent, peak), (dot, dot_peak) = voting.segments(heat, 1)
    assert (geometry.area(bent), peak, geometry.area(dot), dot_peak) == (45, 5, 1, 2)
    assert (*bent.min(0), *bent.max(0)) == (2.5, 1.5, 12.5, 7.5)
    assert voting.segments(heat, 6) == []


def test_a_preview_keeps_the_aspect_and_is_black_without_votes():
    cut, votes = good_votes(30, np.random.default_rng(0))
    preview = voting.preview(cut, votes)
    assert preview.shape == (96, 128) and preview[41, 60] >= 254
    assert not voting.preview(cut, 0 * votes).any()


def test_subimages_are_popular_by_the_points_that_they_hold():
    cut = Partitions(np.array([[0, 20, 80]], "f"), np.array([[0, 60]], "f"))
    assert voting.popular_subimages(cut, np.array([[1, 1], [5, 50], [40, 9]]), 2).tolist() == [[4, 0]]
