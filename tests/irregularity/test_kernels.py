"""Each kernel against the obvious NumPy version."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from motifind.irregularity import lines, surface
from motifind.irregularity.elsewhere import distances_elsewhere


def test_energies_are_mean_squares_of_filter_responses():
    rng = np.random.default_rng(0)
    plane, filters = rng.standard_normal((31, 46), np.float32), rng.standard_normal((3, 5, 5), np.float32)
    energies = np.empty((6, 10, 3), np.float32)
    surface._energies(plane, filters, np.empty(40, np.float32), energies)
    responses = np.einsum("yxij,fij->yxf", sliding_window_view(plane, (5, 5)), filters)[:24, :40]
    np.testing.assert_allclose(energies, (responses**2).reshape(6, 4, 10, 4, 3).mean((1, 3)), rtol=1e-4)


def test_a_sweep_sums_along_the_slope():
    ridges = np.random.default_rng(0).standard_normal((80, 24), np.float32)
    shifts = np.rint(0.4 * np.arange(80)).astype(np.int64)
    peaks = np.empty((2, 20, 6), np.float32)
    lines._sweep(ridges, shifts, np.empty(104, np.float32), np.empty((2, 24), np.float32), peaks)
    sheared, reach = (
        np.array([np.pad(row, (s, 80 - s)) for row, s in zip(ridges, shifts, strict=True)]),
        lines.LENGTH // 2,
    )
    sums = np.array([sheared[max(y - reach + 1, 0) : y + reach + 1, s : s + 24].sum(0) for y, s in enumerate(shifts)])
    np.testing.assert_allclose(peaks, np.array([sums, -sums]).reshape(2, 20, 4, 6, 4).max((2, 4)).clip(0), atol=1e-4)


def test_a_match_must_lie_elsewhere():
    rng = np.random.default_rng(0)
    descriptors, xy, references = rng.standard_normal((300, 8), np.float32), rng.uniform(0, 50, (300, 2)), np.arange(90)
    candidates = descriptors[references], xy[references]
    distances = np.linalg.norm(descriptors[:, None] - descriptors[references], axis=2)
    distances[abs(xy[:, None] - xy[references]).max(2) <= 15] = np.inf
    np.testing.assert_allclose(distances_elsewhere(descriptors, xy, *candidates, 15), distances.min(1), rtol=1e-3)
    assert np.isinf(distances_elsewhere(descriptors, xy, *candidates, 50)).all()


def test_strokes_give_the_highest_mean_in_any_direction():
    plane = np.random.default_rng(0).standard_normal((20, 30), np.float32)
    windows = sliding_window_view(np.pad(plane, 3), (7, 7))
    means = np.maximum(windows[..., 3, :].mean(2), windows[..., 3].mean(2))
    np.testing.assert_allclose(lines.along_strokes(plane, 3, 2), means.clip(0), atol=1e-5)
