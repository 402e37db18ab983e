import numpy as np
import pytest
from scenes import photo

from motifind.features.informative import SCALES, entropy_and_self_similarity, informative, passes
from motifind.options import PatchFilter

CENTRE, FRAME = np.float32([[64, 64]]), np.float32([[[6, 2], [-1, 4]]])


def test_the_measures_agree_with_histograms_of_every_pixel():
    grey = photo("astronaut")[..., 1]
    offsets = np.moveaxis(np.indices(grey.shape)[::-1], 0, -1) - CENTRE[0]
    radii = np.linalg.norm(offsets @ np.linalg.inv(FRAME[0]).T, axis=-1)
    shares = np.array([np.bincount(grey[radii < s] // 16, minlength=16) / (radii < s).sum() for s in SCALES])
    [entropy], [change] = entropy_and_self_similarity(grey, CENTRE, FRAME, 16)
    assert entropy == pytest.approx(-sum(p * np.log2(p) for p in shares[-1] if p), abs=0.05)
    assert change == pytest.approx(np.abs(np.diff(shares, axis=0)).sum(), abs=0.2)


def test_the_dual_threshold():
    entropy, change = np.transpose([(1.9, 1.5), (2.5, 0.4), (2.5, 0.6), (3.1, 0.1)])
    assert passes(entropy, change, PatchFilter()).tolist() == [False, False, True, True]


def test_flat_ground_and_even_texture_go_and_a_face_stays():
    flat = np.full((128, 128), 100, np.uint8)
    texture = np.random.default_rng(0).integers(64, 144, flat.shape, np.uint8)
    kept = [informative(grey, CENTRE, FRAME, PatchFilter())[0] for grey in (flat, texture, photo("astronaut")[..., 1])]
    assert kept == [False, False, True]
    assert informative(texture, CENTRE, FRAME, PatchFilter(self_similarity_low=0))[0]
