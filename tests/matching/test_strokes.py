"""The kernels of the overlay sweep, against plain references."""

import cv2
import numpy as np
import pytest
from scenes import clutter

from motifind.matching.strokes import FLAT, FULL, Taps, detail


@pytest.mark.parametrize("size", [(1, 1), (3, 70), (70, 3), (90, 131)])
def test_detail_is_a_limited_difference_of_blurs(size):
    pixels = clutter(0)[: size[0], : size[1]]
    luma, red, blue = cv2.split(cv2.cvtColor(pixels.astype(np.float32), cv2.COLOR_RGB2YCrCb))
    for plane, flat, found in zip((luma, np.hypot(red - 0.5, blue - 0.5)), FLAT, detail(pixels), strict=True):
        narrow, wide = (cv2.GaussianBlur(plane, (9, 9), s, borderType=cv2.BORDER_REPLICATE) for s in (0.6, 1.5))
        assert found == pytest.approx(FULL * (narrow - wide) / np.sqrt((narrow - wide) ** 2 + flat), abs=0.51)


@pytest.mark.parametrize("size", [(20, 30), (21, 30), (150, 97)])
def test_the_response_is_the_sum_of_the_shifted_planes(size):
    random = np.random.default_rng(0)
    planes, taps = random.integers(-FULL, FULL + 1, (2, *size), np.int8), Taps.of(random.normal(size=(2, 20, 30)), 64)
    windows = np.lib.stride_tricks.sliding_window_view(planes, (size[0] - 19, size[1] - 29), (1, 2))
    above, below = windows[tuple(taps.places)].sum(1)
    assert np.array_equal(taps.response(planes), above - below)


def test_taps_follow_the_weights():
    taps = Taps.of(np.array([[[3.0, 0, -5]], [[0, 1, 0]]]), 8)
    assert taps.places.T.tolist() == [[[0, 0, 0], [0, 0, 2]]] * 3 + [[[1, 0, 1], [0, 0, 2]]]


def test_a_perfect_copy_does_not_overflow_the_most_taps():
    planes = np.random.default_rng(0).choice(np.array([-FULL, FULL], np.int8), (2, 40, 40))
    taps = Taps.of(planes, 2048)
    assert taps.response(planes).item() == taps.perfect
