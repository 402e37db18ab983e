"""Orientations and histograms of patches."""

import numpy as np
import pytest
from scipy import ndimage

from motifind.features import description
from motifind.features.description import BINS, CLIP, GRID, histograms, mirror_order, oriented

TEXTURE = ndimage.gaussian_filter(np.random.default_rng(0).uniform(0, 255, (1, 60, 70)), (0, 2, 2)).astype("f")
UPRIGHT = 1.5 * np.eye(2)


def patch(layers, xy, frame):
    return (
        np.rint(100 * np.subtract(layers, np.min(layers))).astype("u2", order="C"),
        np.zeros(1, int),
        np.array([xy], "f"),
        np.array([frame], "f"),
    )


def plain_descriptor(picture, xy, frame):
    x, y = np.add(xy, (frame @ description._PATCH).T).T
    samples = ndimage.map_coordinates(picture, (y, x), order=1, mode="nearest").reshape(GRID, GRID)
    dy, dx = (slope[1:-1, 1:-1] for slope in np.gradient(samples))
    away = np.abs((np.arctan2(dy, dx) * BINS / (2 * np.pi) - np.arange(BINS)[:, None, None] + 4) % BINS - 4)
    shares, pooling = np.hypot(dx, dy) * np.maximum(1 - away, 0), description._POOLING
    bins = np.einsum("ry,byx,cx->rbc", pooling, shares, pooling).ravel()
    clipped = np.minimum(bins / np.linalg.norm(bins), CLIP)
    return clipped / np.linalg.norm(clipped)


@pytest.mark.parametrize("degrees", [0, 3, 47, 90, 180, 222, 356])
def test_a_frame_turns_up_a_slope(degrees):
    y, x = np.indices((40, 40))
    cosine, sine = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    owners, frames = oriented(*patch([x * cosine + y * sine], (20, 20), UPRIGHT))
    assert owners.tolist() == [0]
    np.testing.assert_allclose(frames[0] / 1.5, [[cosine, -sine], [sine, cosine]], atol=0.035)


@pytest.mark.parametrize(("left", "directions"), [(0.9, [1, -1]), (0.6, [1])])
def test_a_second_direction_counts_if_it_is_nearly_as_strong(left, directions):
    x = np.indices((40, 40))[1] - 20
    _, frames = oriented(*patch([np.maximum(x, -left * x)], (20, 20), UPRIGHT))
    assert np.rint(frames[:, 0, 0] / 1.5).tolist() == directions


def test_a_flat_patch_has_no_direction_and_an_empty_descriptor():
    flat = patch(np.ones((1, 12, 12)), (6, 6), UPRIGHT)
    assert len(oriented(*flat)[0]) == 0 and not histograms(*flat).any()


@pytest.mark.parametrize(
    ("xy", "frame"), [((35.2, 28.7), UPRIGHT), ((30, 30), [[1.2, -1.4], [0.7, 0.9]]), ((66, 2), UPRIGHT)]
)
def test_a_descriptor_is_the_plain_histogram(xy, frame):
    np.testing.assert_allclose(
        histograms(*patch(TEXTURE, xy, frame))[0], plain_descriptor(TEXTURE[0], xy, frame), atol=4e-3
    )


def test_a_mirror_permutes_the_bins():
    straight = histograms(*patch(TEXTURE, (30, 25), UPRIGHT))[0]
    mirrored = histograms(*patch(TEXTURE[:, ::-1], (30, 59 - 25), UPRIGHT))[0]
    np.testing.assert_allclose(mirrored, straight[mirror_order()], atol=1e-4)


@pytest.mark.parametrize("xy", [(0, 0), (11, 11), (-3, 14)])
def test_patches_that_overhang_the_smallest_octave_read_only_within_it(xy, monkeypatch):
    overhanging = patch(TEXTURE[:, :12, :12], xy, 2 * UPRIGHT)
    compiled = oriented(*overhanging)[1], histograms(*overhanging)
    for name in ("_orient", "_describe"):
        monkeypatch.setattr(description, name, getattr(description, name).__wrapped__)
    np.testing.assert_allclose(oriented(*overhanging)[1], compiled[0], atol=1e-3)
    np.testing.assert_allclose(histograms(*overhanging), compiled[1], atol=1e-3)
