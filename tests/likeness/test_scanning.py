import numpy as np
import pytest

from motifind.features.encoding import quantised
from motifind.features.fusion import unit
from motifind.likeness import scanning


def test_the_best_products_are_those_of_sorting():
    rng, starts = np.random.default_rng(0), np.array([0, 40, 40, 43, 100])
    codes, weights = rng.integers(0, 256, (100, 192), np.uint8), rng.normal(size=384).astype(np.float32)
    scanning._best_products(codes, starts, weights, found := np.empty((4, 5), np.float32))
    products = np.hstack([codes & 15, codes >> 4]) @ weights
    for best, own in zip(found, np.split(products, starts[1:-1]), strict=True):
        assert best == pytest.approx(np.sort(np.r_[own, [-1e9] * 5])[::-1][:5], abs=0.01)


def test_a_few_wanted_tokens_lift_their_picture_above_a_common_trait():
    rng = np.random.default_rng(0)
    wanted, common = unit(rng.normal(size=(2, 384)))
    vectors = unit(rng.normal(size=(2000, 384))) + common * rng.uniform(0, 2, (2000, 1))
    vectors[700:712] += wanted
    codes = quantised(unit(vectors).astype(np.float32))
    scores = scanning.Whitener([codes]).scores(unit(wanted + 2 * common), codes, np.arange(0, 2001, 100))
    assert scores.argmax() == 7
