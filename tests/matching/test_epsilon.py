"""Match-sets of one radius, exact and hashed."""

import numpy as np
import pytest
import scenes
from scipy.spatial.distance import cdist

from motifind.features.sift import Sift
from motifind.matching import epsilon
from motifind.matching.epsilon import ExactSearch, HashedSearch


def hashed(descriptors, radius):
    return HashedSearch(descriptors, radius, np.random.default_rng(0))


def pairs(search, queries):
    rows, columns = search.within(queries)
    found = set(zip(rows.tolist(), columns.tolist(), strict=True))
    assert len(found) == len(rows)
    return found


@pytest.mark.parametrize("block", [7, 4096])
def test_exact_search_is_brute_force_with_the_radius_included(block, monkeypatch):
    monkeypatch.setattr(epsilon, "BLOCK", block)
    rng = np.random.default_rng(0)
    queries, descriptors = (rng.integers(8, size=(count, 3)).astype(np.float32) for count in (30, 50))
    distances = cdist(queries, descriptors)
    assert (distances == 3).any()
    assert pairs(ExactSearch(descriptors, 3), queries) == set(map(tuple, np.argwhere(distances <= 3).tolist()))


def test_hashing_finds_nearly_all_sift_matches_and_no_others(monkeypatch):
    monkeypatch.setattr(epsilon, "BLOCK", 100)
    picture, turned = scenes.photo("astronaut", 256), np.zeros((300, 300, 3), np.uint8)
    scenes.paste(turned, picture, (150, 150), 30, 0.8)
    queries, descriptors = (Sift(plain=True)(pixels, 1000).descriptors for pixels in (picture, turned))
    exact, found = pairs(ExactSearch(descriptors, 200), queries), pairs(hashed(descriptors, 200), queries)
    assert len(exact) > 300 and found <= exact
    assert len(found) > 0.95 * len(exact)


def test_hashing_finds_94_in_100_pairs_at_the_very_radius():
    descriptors, steps = np.random.default_rng(1).normal(0, 100, (2, 1500, 128))
    queries = descriptors + 199.9 * steps / np.linalg.norm(steps, axis=1, keepdims=True)
    assert len(pairs(hashed(descriptors, 200), queries)) / 1500 == pytest.approx(0.94, abs=0.02)


@pytest.mark.parametrize("search", [ExactSearch, hashed])
@pytest.mark.parametrize(("queries", "descriptors"), [(0, 0), (0, 3), (3, 0), (2, 3)])
def test_empty_sets_and_identical_descriptors(search, queries, descriptors):
    same = np.ones((3, 128), np.float32)
    assert len(pairs(search(same[:descriptors], 200), same[:queries])) == queries * descriptors


@pytest.mark.parametrize("kind", [ExactSearch, hashed])
def test_a_search_from_a_start_leaves_out_only_the_descriptors_before_it(kind):
    descriptors = np.random.default_rng(0).integers(6, size=(60, 3)).astype(np.float32)
    search = kind(descriptors, 2)
    later = {(row, column) for row, column in pairs(search, descriptors) if column >= 25}
    assert later and set(zip(*search.within(descriptors, 25), strict=True)) == later
