"""The popularity of subimages in the paper's pool."""

import numpy as np
import pytest
import scenes

from motifind.options import PartitionConstants
from motifind.partition.pool import partitioned, search_of
from motifind.results import Picture


@pytest.mark.parametrize("grid", [(1, 1), (4, 3), (9, 7)])
def test_popularity_counts_the_subimages_whose_similarity_reaches_lambda(grid):
    constants, photo = PartitionConstants(grid, 6, epsilon=300), scenes.photo("astronaut")
    first, second = (
        partitioned(constants, 0, None, Picture(None, *pixels.shape[1::-1]), pixels)
        for pixels in (photo, photo[:, :90])
    )
    ends = search_of([second], constants, 0).within(first.primitives.descriptors)
    similarity = first.similarity(second, *ends)
    for min_shared in (1, 5, 20, similarity.max(), similarity.max() + 1):
        expected = (similarity >= min_shared).sum(1)
        np.testing.assert_array_equal(first.popularity(second, *ends, min_shared).ravel(), expected)
    assert similarity.max() > 20
