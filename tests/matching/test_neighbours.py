"""Nearest codes against brute force."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from motifind.features.encoding import decode
from motifind.matching import neighbours
from motifind.matching.neighbours import FAR, MAX_PASSED, STRIDE, Lists, Neighbours, nearest, signatures


def families(count, seed, length=32):
    """Codes that are noisy copies of the same ten, half of them mirrored."""
    rng, parents = np.random.default_rng(seed), np.random.default_rng(0).normal(8, 3, (10, 2, length))
    levels = (parents[np.arange(count) % 10] + rng.normal(0, 0.7, (count, 2, length))).clip(0, 15).astype(np.uint8)
    return (levels[:, 0] | levels[:, 1] << 4) ^ rng.choice(np.uint8([0, 0xF0]), (count, 1))


def brute_force(queries, codes):
    """The squared distance from each query to each label."""
    table = np.stack([cdist(decode(queries), decode(side), "sqeuclidean") for side in (codes, codes ^ 0xF0)], 2)
    return table.reshape(len(queries), 2 * len(codes))


def assert_nearest(found, table):
    expected = np.sort(np.c_[table, np.full(found.distances.shape, FAR)])[:, : found.distances.shape[1]]
    np.testing.assert_allclose(found.distances, expected, atol=1e-5)
    rows, places = np.nonzero(found.distances < np.float32(FAR))
    np.testing.assert_allclose(table[rows, found.labels[rows, places]], found.distances[rows, places], atol=1e-5)


@pytest.mark.parametrize("length", [8, 32, 64])
def test_a_signature_is_the_signs_of_each_half(length):
    codes = families(20, 1, length)
    signs = np.zeros((20, 2, 32), bool)
    signs[..., :length] = decode(codes).reshape(20, 2, length)[..., :32] > 0
    np.testing.assert_array_equal(signatures(codes), np.packbits(signs, bitorder="little").view("<u8"))


@pytest.mark.parametrize(("count", "length", "k"), [(60, 32, 4), (60, 64, 12), (2 * STRIDE + 3, 32, 120), (0, 32, 2)])
def test_the_nearest_are_those_of_brute_force(count, length, k):
    queries, codes = families(15, 1, length), families(count, 2, length)
    assert_nearest(nearest(queries, codes, k), brute_force(queries, codes))


def test_no_queries_have_no_neighbours():
    assert nearest(families(0, 1), families(5, 2), 3).labels.shape == (0, 3)


def test_searches_of_several_shards_add_up():
    queries, codes, best = families(15, 1), families(80, 2), Neighbours.none(15, 5)
    for start in (0, 40):
        Lists.in_order(codes[start : start + 40]).search(queries, None, best, start)
    assert_nearest(best, brute_force(queries, codes))


def test_only_the_probed_lists_are_searched():
    codes, best = families(30, 2), Neighbours.none(1, 4)
    members = np.arange(30, dtype=np.uint32)[::-1].copy()
    lists = Lists(codes, np.array([0, 10, 10, 20, 30]), members, signatures(codes)[members])
    lists.search(families(1, 1), np.array([[3, 1, 0]], np.int32), best)
    assert sorted(best.labels[best.distances < 0.5] >> 1) == [0, 20]


def test_a_code_with_more_copies_than_there_is_room_for_finds_some():
    found = nearest(families(1, 1), families(1, 1).repeat(3 * MAX_PASSED, 0), 5)
    assert not found.distances.any() and len(set(found.labels[0])) == 5


@pytest.mark.parametrize("count", [1, 7, 8, 9, 70])
def test_the_interpreted_search_stays_within_its_arrays_when_they_fill(count, monkeypatch):
    query = families(1, 1)
    distances = neighbours._distances
    monkeypatch.setattr(neighbours, "_search", neighbours._search.__wrapped__)
    monkeypatch.setattr(neighbours, "_distances", lambda a, b: distances(a.astype(int), b.astype(int)))
    signatures(query)  # compiled before the constants shrink
    monkeypatch.setattr(neighbours, "STRIDE", 8)
    monkeypatch.setattr(neighbours, "MAX_PASSED", 17)
    codes = query.repeat(count, 0)
    with np.errstate(over="ignore"):
        assert_nearest(nearest(query, codes, 2), brute_force(query, codes))
