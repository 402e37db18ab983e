"""Growing an outline to the edge of what two pictures share."""

import cv2
import numpy as np
import pytest
from motifs import two_views, views_of
from scenes import iou, photo

from motifind import geometry
from motifind.outlining import outline


def aligned(pixels, matrix):
    [view] = views_of([pixels])
    return outline.AlignedView(view.pixels(), view.primitives, matrix, None)


def test_an_outline_grows_to_the_edge_and_restores_a_hidden_corner():
    layer = np.dstack([photo("astronaut"), np.full((130, 130), 255, np.uint8)])
    cv2.circle(layer, (0, 0), 45, (0, 0, 0, 0), -1)
    first, second, a, _, truth = two_views(layer)
    views = [aligned(first, np.eye(3)), aligned(second, truth)]
    rough = outline.grow(views, geometry.grown(a, 0.6), 2)
    final = outline.grow(views, rough, 1.35, final=True)
    assert len(final) == 4
    assert iou(final, a) > 0.94


def test_a_round_thing_keeps_a_round_outline():
    mask = cv2.circle(np.zeros((130, 130), np.uint8), (65, 65), 63, 255, -1)
    first, second, a, _, truth = two_views(np.dstack([photo("astronaut"), mask]))
    found = outline.grow([aligned(first, np.eye(3)), aligned(second, truth)], geometry.grown(a, 0.7), 1.8, final=True)
    assert len(found) > 8
    assert geometry.area(found) == pytest.approx(np.pi * 63**2, rel=0.12)
