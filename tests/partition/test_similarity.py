"""Subimage similarity: section 2.3 of Yuan and Wu, and the default method's form of it."""

import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist
from scipy.stats import poisson

from motifind.matching.epsilon import ExactSearch
from motifind.partition import similarity
from motifind.partition.similarity import SCALE_BINS, SCALE_STEP, SURPRISE, TURN_BINS, shared_primitives, surprising

SEEDS = st.integers(0, 2**32 - 1)


def subimages(cells, per_partition):
    """The set of primitives in each subimage."""
    return [set(np.flatnonzero(row == cell)) for row in cells for cell in range(per_partition)]


@given(SEEDS, st.integers(1, 4), st.integers(1, 6), st.integers(1, 20), st.integers(1, 20), st.integers(0, 60))
def test_the_fast_similarity_is_the_literal_equation_4(seed, count, per_partition, n, m, matches):
    rng = np.random.default_rng(seed)
    first, second = rng.integers(per_partition, size=(count, n)), rng.integers(per_partition, size=(count, m))
    own, other = rng.integers(n, size=matches), rng.integers(m, size=matches)
    match_sets = [{v for v, u in zip(own, other, strict=True) if u in q} for q in subimages(second, per_partition)]
    literal = [[len(r & match_set) for match_set in match_sets] for r in subimages(first, per_partition)]
    np.testing.assert_array_equal(shared_primitives(first, second, per_partition, own, other), literal)


@given(SEEDS, st.floats(0.3, 2), st.floats(0.1, 100))
def test_equation_4_bounds_the_optimal_assignment(seed, epsilon, alpha):
    rng = np.random.default_rng(seed)
    descriptors, cells = rng.normal(size=(2, 25, 3)), rng.integers(3, size=(2, 2, 25))
    bound = shared_primitives(*cells, 3, *ExactSearch(descriptors[1], epsilon).within(descriptors[0]))
    distances = cdist(*descriptors)
    likeness = np.where(distances <= epsilon, np.exp(-(distances**2) / alpha), 0)  # Eq. 3
    for (i, r), (j, q) in itertools.product(*(enumerate(subimages(side, 3)) for side in cells)):
        block = likeness[list(r)][:, list(q)]
        assert bound[i, j] >= block[linear_sum_assignment(block, maximize=True)].sum()  # Eq. 2


def test_equation_4_is_not_symmetric():
    three, one, many, single = np.zeros((1, 3), int), np.zeros((1, 1), int), np.arange(3), np.zeros(3, int)
    assert shared_primitives(three, one, 1, many, single) == 3
    assert shared_primitives(one, three, 1, single, many) == 1


@pytest.mark.parametrize("interpreted", [False, True])
def test_surprise_is_a_poisson_test_within_bins_of_pose(interpreted, monkeypatch):
    if interpreted:
        monkeypatch.setattr(similarity, "_tally", similarity._tally.__wrapped__)
    rng, count = np.random.default_rng(0), 150
    own, cells = np.sort(rng.integers(100, size=count)), rng.integers(3, size=(2, 3, count), dtype=np.int32)
    shares = rng.dirichlet([5] * 3, (2, 3)).astype(np.float32)
    changes = np.c_[rng.normal(0, 2, count), rng.uniform(-6.3, 6.3, count), rng.integers(2, size=count)]
    changes[::4] = 0.1, 1.0, 1
    scale = np.clip(changes[:, 0] / SCALE_STEP + SCALE_BINS / 2 - 0.5, 0, SCALE_BINS - 2).astype(int)
    turn = np.floor(changes[:, 1] * TURN_BINS / (2 * np.pi))
    surprise = np.zeros((3, count))
    for k, n, up, on in itertools.product(range(3), range(count), (0, 1), (0, 1)):
        in_scale = np.isin(scale[n] + up - scale, (0, 1))
        in_bin = in_scale & ((turn[n] + on - turn) % TURN_BINS < 2) & (changes[:, 2] == changes[n, 2])
        shared = len(set(own[in_bin & (cells[:, k] == cells[:, k, n, None]).all(0)]))
        mean = in_scale.sum() / TURN_BINS * shares[0, k, cells[0, k, n]] * shares[1, k, cells[1, k, n]]
        if shared > max(mean, 1):
            surprise[k, n] = max(surprise[k, n], -poisson.logpmf(shared, mean))
    found, clear = surprising(own, *cells, *shares, changes), abs(surprise - SURPRISE) > 0.05
    assert 0.05 < found.mean() < 0.5
    np.testing.assert_array_equal(found[clear], surprise[clear] > SURPRISE)
