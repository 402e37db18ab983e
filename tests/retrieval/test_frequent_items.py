import functools
import itertools
from collections import defaultdict

import numpy as np
import pytest

from motifind.retrieval import apriori
from motifind.retrieval.pairs import RELATION_BITS, SAME_PLACE, WORD_BITS, intersecting_pairs, polar_pairs
from motifind.retrieval.patches import Patches
from motifind.retrieval.reranking import verify

REACH = 8
POLAR = functools.partial(polar_pairs, reach=REACH)


def unpacked(items):
    """The centre's word, the neighbour's word and the relation of each item."""
    words, relations = np.divmod(items, 1 << RELATION_BITS)
    return words >> WORD_BITS, words % (1 << WORD_BITS), relations


def scattered(seed, pictures=1, each=40):
    rng, count = np.random.default_rng(seed), pictures * each
    turns = rng.uniform(0, 2 * np.pi, count)
    rotations = np.stack([np.cos(turns), -np.sin(turns), np.sin(turns), np.cos(turns)], 1).reshape(-1, 2, 2)
    ellipses = (6 * np.eye(2) + rng.uniform(-2, 2, (count, 2, 2))) @ rotations
    return Patches(rng.uniform(0, 100, (count, 2)), ellipses, rng.zipf(1.5, count) % 50, np.arange(count) // each)


def circles(*rows):
    """From rows of x, y, radius, word and picture."""
    table = np.array(rows)
    return Patches(table[:, :2] * 1.0, table[:, 2, None, None] * np.eye(2), *table[:, 3:].T.astype(int).copy())


def spelled(items):
    return list(zip(*(part.tolist() for part in unpacked(items)), strict=True))


def brute_force_supports(patches):
    holders = defaultdict(set)
    for a, b in itertools.permutations(range(len(patches)), 2):
        if patches.pictures[a] == patches.pictures[b]:
            offset = patches.xy[b] - patches.xy[a]
            (u, v), back = np.linalg.solve(patches.ellipses[a], offset), np.linalg.solve(patches.ellipses[b], offset)
            if SAME_PLACE <= np.hypot(u, v) <= REACH and np.hypot(*back) >= SAME_PLACE:
                ring, sector = np.searchsorted([2, 4], np.hypot(u, v)), np.degrees(np.arctan2(v, u)) % 360 // 90
                holders[patches.words[a], patches.words[b], 4 * ring + sector].add(patches.pictures[a])
    return {item: len(pictures) for item, pictures in holders.items()}


def test_a_worked_neighbourhood():
    patches = circles((0, 0, 10, 38, 0), (10, 10, 1, 1, 0), (-20, 20, 1, 2, 0), (50, -50, 1, 79, 0), (0, 81, 1, 4, 0))
    assert spelled(POLAR(patches).items) == [(38, 1, 0), (38, 2, 5), (38, 79, 11)]


def test_phrases_are_patches_that_touch_in_one_picture():
    patches = circles((0, 0, 10, 1, 0), (14, 0, 5, 2, 0), (0, 16, 5, 3, 0), (0, -12, 5, 4, 1))
    assert spelled(intersecting_pairs(patches).items) == [(1, 2, 0), (2, 1, 0)]


@pytest.mark.parametrize("relation", [POLAR, intersecting_pairs])
@pytest.mark.parametrize("seed", range(5))
def test_an_affine_map_changes_no_pair(relation, seed):
    patches, matrix = scattered(seed, each=80), np.random.default_rng(seed).normal(0, 2, (2, 2))
    matrix[0] *= np.sign(np.linalg.det(matrix))
    seen = Patches(patches.xy @ matrix.T + (300, -70), matrix @ patches.ellipses, patches.words, patches.pictures)
    before, after = relation(patches), relation(seen)
    assert len(before) > 100
    assert np.array_equal(list(vars(before).values()), list(vars(after).values()))


@pytest.mark.parametrize("min_support", [1, 2, 4])
def test_the_miner_agrees_with_brute_force(min_support, monkeypatch):
    monkeypatch.setattr(apriori, "BATCH", 70)
    patches = scattered(min_support, pictures=6)
    expected = {item: count for item, count in brute_force_supports(patches).items() if count >= min_support}
    mined = apriori.mine(patches, POLAR, min_support)
    assert len(expected) > 20
    assert dict(zip(spelled(mined.items), mined.supports.tolist(), strict=True)) == expected
    assert np.array_equal(patches.words[mined.occurrences.centres], unpacked(mined.occurrences.items)[0])
    assert np.array_equal(apriori.mine(patches, POLAR, min_support, among=mined.items[::3]).items, mined.items[::3])


def test_a_patch_is_verified_by_a_frequent_item_of_the_query_in_a_shortlisted_picture():
    query = circles((0, 0, 5, 1, 0), (20, 20, 1, 2, 0))
    alike = [row for picture in (0, 1) for row in [(0, 0, 10, 1, picture), (40, 40, 2, 2, picture)]]
    found = circles(*alike, (0, 0, 10, 1, 2), (-40, 40, 2, 2, 2))
    assert verify(query, found, np.array([0, 2]), POLAR, 2).successes.tolist() == [1, 0, 0, 0, 0, 0]
    assert not verify(query, found, np.array([0, 2]), POLAR, 3).successes.any()
