"""Random partitions: section 2.2 of Yuan and Wu."""

import numpy as np
import pytest

from motifind.partition import partitions
from motifind.partition.partitions import content_rng, random_partitions, unbroken_probability


def drawn(size=(640, 480), grid=(4, 3), count=20):
    return random_partitions(size, grid, count, np.random.default_rng(0))


@pytest.mark.parametrize(
    ("size", "grid", "pattern"),
    [((640, 480), (4, 3), (160, 120)), ((480, 640), (4, 3), (240, 60)), ((640, 480), (6, 1), (50, 400))],
)
@pytest.mark.parametrize("corner", [(0, 0), (200, 70)])
def test_equation_1_is_the_share_of_partitions_that_leave_a_pattern_whole(size, grid, pattern, corner):
    boxes = drawn(size, grid, 10_000).boxes
    whole = ((boxes[..., :2] <= corner) & (boxes[..., 2:] >= np.add(corner, pattern))).all(2)
    assert whole.sum(1).max() == 1
    assert whole.any(1).mean() == pytest.approx(unbroken_probability(pattern, size, grid), abs=0.015)


def test_the_grid_is_turned_for_a_portrait_picture():
    landscape, portrait = drawn((640, 480)), drawn((480, 640))
    assert (landscape.xs.shape, landscape.ys.shape) == ((20, 5), (20, 4))
    assert (portrait.xs.shape, portrait.ys.shape) == ((20, 4), (20, 5))


@pytest.mark.parametrize("grid", [(4, 3), (1, 1), (1, 5)])
def test_subimages_tile_the_picture(grid):
    cut = drawn(grid=grid)
    x0, y0, x1, y1 = cut.boxes.transpose(2, 0, 1)
    np.testing.assert_allclose(cut.areas, (x1 - x0) * (y1 - y0) / (640 * 480), atol=1e-6)
    np.testing.assert_allclose(cut.areas.sum(1), 1, atol=1e-5)
    assert cut.areas.min() >= 0


@pytest.mark.parametrize("interpreted", [False, True])
@pytest.mark.parametrize(("grid", "points"), [((4, 3), 70), ((1, 1), 3), ((4, 3), 0)])
def test_each_point_is_dealt_to_the_box_that_holds_it(grid, points, interpreted, monkeypatch):
    if interpreted:
        monkeypatch.setattr(partitions, "_count", partitions._count.__wrapped__)
    cut, xy = drawn(grid=grid), np.random.default_rng(1).uniform(-0.5, (639.5, 479.5), (points, 2))
    boxes = cut.boxes[:, :, None]
    holds = ((boxes[..., :2] <= xy + 0.5) & (xy + 0.5 < boxes[..., 2:])).all(3)
    cells, counts = cut.cells(xy)
    np.testing.assert_array_equal(cells, holds.argmax(1))
    np.testing.assert_array_equal(counts, holds.sum(2))


def test_points_beyond_the_edge_go_to_the_outer_subimages():
    cells, _ = drawn().cells(np.array([[-9.0, -9], [900, -9], [900, 900]]))
    assert (cells == [0, 3, 11]).all()


def test_randomness_follows_the_content_and_the_seed():
    content = np.arange(12.0).reshape(3, 4)
    first = content_rng(0, content).random()
    assert content_rng(0, content.copy()).random() == first
    assert first not in (content_rng(1, content).random(), content_rng(0, content + 1).random())
