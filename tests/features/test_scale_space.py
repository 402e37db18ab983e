"""Blur and extrema against SciPy. Interpreted kernels raise where compiled ones would overrun an array."""

import numpy as np
import pytest
from scipy import ndimage

from motifind.features import scale_space as module
from motifind.features.scale_space import BASE_BLUR, BORDER, LAYERS, STEPS, UNIT, scale_space


def noise(shape):
    return np.random.default_rng(0).integers(256, size=shape, dtype=np.uint8)


@pytest.mark.parametrize("blur", [module._blur, module._blur.__wrapped__], ids=["compiled", "interpreted"])
@pytest.mark.parametrize("shape", [(1, 1), (2, 19), (23, 3), (20, 21)])
@pytest.mark.parametrize("sigma", [0.8, 2.6])
def test_blur_is_a_gaussian_with_repeated_borders(blur, shape, sigma):
    source, taps, target = noise(shape) * np.uint16(UNIT), module._taps(sigma**2), np.empty(shape, "u2")
    blur(source, taps, np.empty(shape[1] + 2 * (len(taps) - 1), "u2"), target)
    expected = ndimage.gaussian_filter(source / UNIT, sigma, mode="nearest", radius=len(taps) - 1)
    np.testing.assert_allclose(target / UNIT, expected, atol=0.05)


def test_each_layer_has_the_blur_that_its_place_says():
    grey = noise((97, 131))
    octaves = scale_space(grey, 1)
    assert [octave.layers.shape[1:] for octave in octaves] == [(97, 131), (49, 66), (25, 33), (13, 17)]
    for octave in octaves[:2]:
        for n, layer in enumerate(octave.layers):
            sigma = np.sqrt((octave.stride * BASE_BLUR * 2 ** (n / STEPS)) ** 2 - module.CAMERA_BLUR**2)
            expected = ndimage.gaussian_filter(grey.astype(float), sigma)[:: octave.stride, :: octave.stride]
            np.testing.assert_allclose(layer[12:-12, 12:-12] / UNIT, expected[12:-12, 12:-12], atol=0.2)


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("sigma", [2.5, 3, 5, 9])
def test_a_planted_blob_is_found_at_its_place_and_size(sigma, sign):
    y, x = np.indices((100, 120))
    blob = np.rint(128 + sign * 100 * np.exp(-((x - 61.3) ** 2 + (y - 47.6) ** 2) / (2 * sigma**2))).astype(np.uint8)
    peaks = [(peak, octave.stride) for octave in scale_space(blob, 1) for peak in octave.extrema]
    (x, y, layer, _), stride = max(peaks, key=lambda found: found[0][3])
    np.testing.assert_allclose((x * stride, y * stride), (61.3, 47.6), atol=0.2)
    # A difference stands for the scale midway between its two layers.
    assert stride * BASE_BLUR * 2 ** ((layer + 0.5) / STEPS) == pytest.approx(sigma, rel=0.06)


def test_a_ridge_and_a_faint_blob_give_no_extrema():
    y, x = np.indices((80, 160)) - np.array([40, 80])[:, None, None]
    for shape in (100 * np.exp(-(x**2) / 1800 - y**2 / 12), 8 * np.exp(-(x**2 + y**2) / 18)):
        assert len(scale_space(np.rint(100 + shape).astype(np.uint8), 1)[0].extrema) == 0


def test_extrema_are_those_of_a_plain_filter(monkeypatch):
    def keep_as_it_is(above, level, below, n, x, y, out):
        out[:] = x, y, n, 0
        return 1

    monkeypatch.setattr(module, "_build", module._build.__wrapped__)
    monkeypatch.setattr(module, "_refine", keep_as_it_is)
    octave = scale_space(noise((16, 20)).repeat(4, 0).repeat(4, 1), 1)[0]
    differences = np.diff(octave.layers.astype(int), axis=0)
    peaks = np.zeros(differences.shape, bool)
    for signed in (differences, -differences):
        peaks |= (signed == ndimage.maximum_filter(signed, 3)) & (signed > int(0.8 * module.MIN_CONTRAST * UNIT))
    expected = np.argwhere(peaks[1 : LAYERS - 2, BORDER:-BORDER, BORDER:-BORDER]) + np.array([1, BORDER, BORDER])
    assert len(expected) > 10
    assert sorted(octave.extrema[:, 2::-1].tolist()) == expected.tolist()


@pytest.mark.parametrize("shape", [(12, 12), (12, 16), (15, 33), (32, 17)])
def test_the_search_stays_within_the_smallest_octaves(shape, monkeypatch):
    grey = noise(shape) // 16
    grey[-8:-3, -8:-3] = 255
    compiled = scale_space(grey, 1)[0].extrema
    assert len(compiled) > 0
    monkeypatch.setattr(module, "_build", module._build.__wrapped__)
    np.testing.assert_allclose(scale_space(grey, 1)[0].extrema, compiled, atol=1e-3)
