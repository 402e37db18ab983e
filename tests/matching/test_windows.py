"""The correlation of windows against plain filters. Interpreted kernels raise where compiled ones would overrun."""

import itertools

import cv2
import numpy as np
import pytest
from scenes import clutter
from scipy.ndimage import map_coordinates

from motifind import geometry
from motifind.matching import alignment, detail, windows
from motifind.matching.canvas import Canvas
from motifind.matching.detail import STEP, Room, Shown, blocks_of
from motifind.matching.windows import REACH, SHIFTS, WINDOW, Detail
from motifind.media.pyramid import Pyramid

PICTURE = cv2.resize(clutter(1), None, fx=0.6, fy=0.6, interpolation=cv2.INTER_AREA)


def plain_detail(canvas):
    wider = canvas.matrix @ geometry.scaling(1, -detail.RADIUS)
    y, x = np.indices(np.add(canvas.size[::-1], 2 * detail.RADIUS))
    places = geometry.transform_points(wider, np.c_[x.ravel(), y.ravel()]).T[::-1]
    rgb = [map_coordinates(plane, places, order=1, mode="nearest") for plane in cv2.split(PICTURE.astype("f"))]
    planes = cv2.cvtColor(np.stack(rgb, 1).reshape(*x.shape, 3), cv2.COLOR_RGB2YCrCb)
    fine, wide = (cv2.GaussianBlur(planes, (n, n), s) for n, s in ((5, detail.NOISE_BLUR), (9, detail.SHADE_BLUR)))
    return (fine - wide)[detail.RADIUS :, detail.RADIUS :] * (1, detail.CHROMA_GAIN, detail.CHROMA_GAIN)


def plain_peak(fixed, moving, x, y):
    def unit(planes, i, j):
        window = planes[y + j : y + j + WINDOW, x + i : x + i + WINDOW]
        return window / np.sqrt((window**2).sum() + (windows.NOISE * WINDOW) ** 2)

    scores = [[(unit(fixed, REACH, REACH) * unit(moving, i, j)).sum() for i in range(SHIFTS)] for j in range(SHIFTS)]
    windows._describe_peak(np.float32(scores), peak := np.zeros(7))
    return peak


def every_cell(size):
    return np.array([*itertools.product(*(range((side - 2 * REACH - WINDOW) // STEP + 1) for side in size))])


@pytest.mark.parametrize(("size", "interpreted"), [((98, 98), 0), ((266, 42), 0), ((31, 140), 0), ((24, 19), 1)])
def test_peaks_are_those_of_a_plain_correlation(size, interpreted):
    describe, correlate = (f.__wrapped__ if interpreted else f for f in (windows.describe, windows.correlate))
    turned = np.array([[0.99, 0.1, -2.3], [-0.1, 0.99, 30.4], [1e-4, 0, 1]])  # which passes the picture's border
    canvases = [Canvas(turned @ geometry.scaling(1, shift), size) for shift in (np.zeros(2), np.array([-1, 2]))]
    blocks, cells, details = blocks_of(size), every_cell(size)[:, ::-1], (Detail.new(), Detail.new())
    cells = cells[np.argsort(cells @ (blocks.across, 1))]
    for canvas, made in zip(canvases, details, strict=True):
        describe(Shown.of(Pyramid(PICTURE), canvas.centred), blocks, Room.new(), made)
    peaks = np.empty((len(cells), 7), np.float32)
    correlate(*details, blocks.across, cells @ (blocks.across, 1), Room.new(), Detail.new().scales, peaks)
    plain = [plain_detail(canvas) for canvas in canvases]
    np.testing.assert_allclose(peaks, [plain_peak(*plain, x, y) for y, x in cells * STEP], atol=1e-2)
    np.testing.assert_allclose(np.median(peaks[:, :2], 0), (1, -2), atol=0.3)


@pytest.mark.parametrize("height", [1, 20, 100, 110, 300, 900])
def test_a_region_of_any_shape_has_room(height):
    size = Canvas.around(geometry.rectangle(0, 0, 900, height), [np.eye(3)], alignment.SIDE, alignment.MARGIN).size
    for turned in (size, size[::-1]):
        assert blocks_of(turned).across >= turned[0] / STEP


def test_too_large_a_canvas_is_refused():
    with pytest.raises(ValueError, match="too large"):
        blocks_of((200, 200))
