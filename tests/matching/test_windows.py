"""The correlation of windows against plain filters. Interpreted kernels raise where compiled ones would overrun."""

import itertools

import cv2
import numpy as np
import pytest
from scenes import clutter

from motifind import geometry
from motifind.matching import alignment, windows
from motifind.matching.canvas import Canvas, Pyramid
from motifind.matching.windows import REACH, SHIFTS, STEP, WINDOW, Detail


def plain_detail(pixels):
    planes = cv2.cvtColor(pixels, cv2.COLOR_RGB2YCrCb).astype(np.float32)
    fine, wide = (cv2.GaussianBlur(planes, (n, n), s) for n, s in ((5, windows.NOISE_BLUR), (9, windows.SHADE_BLUR)))
    return (fine - wide) * windows.GAINS


def plain_peak(fixed, moving, x, y):
    def unit(detail, i, j):
        window = detail[y + j : y + j + WINDOW, x + i : x + i + WINDOW]
        return window / np.sqrt((window**2).sum() + (windows.NOISE * WINDOW) ** 2)

    scores = [[(unit(fixed, REACH, REACH) * unit(moving, i, j)).sum() for i in range(SHIFTS)] for j in range(SHIFTS)]
    windows._describe_peak(np.float32(scores), peak := np.zeros(7))
    return peak


def every_cell(size):
    return np.array([*itertools.product(*(range((side - 2 * REACH - WINDOW) // STEP + 1) for side in size))])


@pytest.mark.parametrize(("size", "interpreted"), [((98, 98), 0), ((266, 42), 0), ((31, 140), 0), ((24, 19), 1)])
def test_peaks_are_those_of_a_plain_correlation(size, interpreted, monkeypatch):
    for name in ("_band_pass", "_correlate") if interpreted else ():
        monkeypatch.setattr(windows, name, getattr(windows, name).__wrapped__)
    wide = cv2.resize(clutter(1), None, fx=0.6, fy=0.6, interpolation=cv2.INTER_AREA)
    first, second = (wide[y : y + size[1], x : x + size[0]].copy() for x, y in ((5, 3), (4, 5)))
    cells, details = every_cell(size), (plain_detail(first), plain_detail(second))
    peaks = Detail.of(first).peaks(Detail.of(second), cells)
    np.testing.assert_allclose(peaks, [plain_peak(*details, x, y) for x, y in cells * STEP], atol=2e-3)
    np.testing.assert_allclose(np.median(peaks[:, :2], 0), (1, -2), atol=0.3)


@pytest.mark.parametrize("height", [1, 20, 100, 110, 300, 900])
def test_a_region_of_any_shape_has_room(height):
    margin, picture = REACH + STEP // 2 + 1, Pyramid(clutter(1))
    pixels = Canvas.around(geometry.rectangle(0, 0, 900, height), [np.eye(3)], alignment.SIDE, margin).warp(
        picture, np.eye(3)
    )[0]
    for turned in (pixels, pixels.transpose(1, 0, 2).copy()):
        assert Detail.of(turned).across >= turned.shape[1] / STEP


def test_too_large_a_canvas_is_refused():
    with pytest.raises(ValueError, match="too large"):
        Detail.of(clutter(1, (200, 200)))
