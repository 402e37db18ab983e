"""Subimage similarity: section 2.3 of Yuan and Wu, and the default method's form of it."""

import itertools

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

from motifind.matching.epsilon import ExactSearch
from motifind.partition.similarity import shared_primitives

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
