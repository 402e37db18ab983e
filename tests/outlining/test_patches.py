"""Warped pictures made ready for comparison, against OpenCV's filters."""

import cv2
import numpy as np
from scenes import clutter

from motifind.outlining import patches
from motifind.outlining.patches import STRONG_EDGE, TOLERANCES, prepared

PIXELS = clutter(1, (70, 50))
EVERYWHERE = np.ones((50, 70), np.uint8)


def test_gradients_and_edges_are_those_of_sobels_filters():
    patch, inner = prepared(PIXELS, EVERYWHERE, EVERYWHERE), np.s_[..., 1:-1, 1:-1]
    slopes = np.array([[cv2.Sobel(plane, -1, x, 1 - x, scale=1 / 8) for plane in patch.colours] for x in (1, 0)])
    steepness = np.sqrt((slopes**2).sum((0, 1)))
    np.testing.assert_allclose(patch.gradient[inner], TOLERANCES[0] * slopes[:, 0][inner], atol=1e-3)
    np.testing.assert_allclose(patch.edges[inner], (steepness / (steepness + STRONG_EDGE))[inner], atol=1e-4)


def test_a_patch_in_the_shade_is_brought_under_the_same_light():
    first = prepared(PIXELS, EVERYWHERE, EVERYWHERE)
    shaded = (0.6 * PIXELS).astype(np.uint8)
    alone, relit = (prepared(shaded, EVERYWHERE, EVERYWHERE, like).colours for like in (None, first))
    assert np.abs(relit - first.colours).mean() < 0.1 < 0.5 < np.abs(alone - first.colours).mean()


def test_a_likelihood_is_the_mean_likeness_to_the_samples():
    patch = prepared(PIXELS, EVERYWHERE, np.eye(50, 70, dtype=np.uint8))
    plain = patches.alike(*(patch.colours[..., None] - patch.background[:, None, None])).mean(2)
    np.testing.assert_allclose(patches.likelihood(patch.colours, patch.background), plain, atol=1e-5)
