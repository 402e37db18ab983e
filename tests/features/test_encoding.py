"""The compact form of primitives."""

import numpy as np
import pytest
import scenes

from motifind.features.colour import UNKNOWN, colours_at, unlikeness
from motifind.features.encoding import (
    POSE_STEPS,
    QuantizedFeatures,
    code_unit,
    decode,
    encode,
    packed,
    quantised,
    unpacked,
)
from motifind.features.sift import Sift
from motifind.media.sizes import MAX_SIDE


def test_every_code_survives_decoding():
    codes = np.arange(256, dtype=np.uint8).reshape(8, 32)
    np.testing.assert_array_equal(quantised(decode(codes)), codes)


def test_a_descriptor_comes_back_within_half_a_level_unless_it_is_clipped():
    descriptors, level = np.random.default_rng(0).normal(0, 1 / 8, (200, 64)).astype("f"), 1 / code_unit(32)
    errors = decode(quantised(descriptors)) - descriptors.clip(-8 * level, 8 * level)
    assert np.abs(errors).max() <= 0.501 * level


def test_a_mirror_inverts_the_high_nibbles():
    descriptors = np.random.default_rng(0).normal(0, 1 / 8, (50, 64))
    np.testing.assert_array_equal(quantised(descriptors * np.repeat([1, -1], 32)), quantised(descriptors) ^ 0xF0)


def test_poses_come_back_within_half_a_step_over_their_whole_range():
    low, high = (-0.5, -0.5, 0.5, -np.pi), (MAX_SIDE, MAX_SIDE, 4000, np.pi)
    poses = np.vstack([low, high, np.random.default_rng(0).uniform(low, high, (100, 4))]).astype("f")
    back = unpacked(packed(poses))
    errors = back - poses
    errors[:, 2] = np.log2(back[:, 2] / poses[:, 2])
    assert np.abs(errors * POSE_STEPS).max() < 0.52


@pytest.mark.parametrize(("width", "count"), [(130, range(50, 101)), (1, [0])])
def test_a_picture_survives_being_split_joined_and_stored(width, count):
    picture = scenes.photo("astronaut", width)
    encoded, primitives = encode(Sift(), picture, 100), Sift()(picture, 100)
    back = QuantizedFeatures.of(QuantizedFeatures.joined([encoded[:30], encoded[30:]]).columns())
    assert len(back) in count
    np.testing.assert_allclose(back.poses, np.c_[primitives.xy, primitives.sizes, primitives.angles], atol=0.126)
    np.testing.assert_array_equal(back.codes, quantised(primitives.descriptors))
    np.testing.assert_array_equal(back.colours, encoded.colours)


def test_colour_tells_hues_apart_but_not_shades_and_is_unknown_in_grey():
    picture = np.array([[[200, 40, 40], [120, 24, 24], [40, 40, 200]]], np.uint8).repeat(64, 0).repeat(64, 1)
    poses = np.array([[32, 32, 1, 0], [96, 32, 3, 0], [160, 32, 2, 0]], "f")
    colours = colours_at(picture, poses)
    same, shaded, blue = unlikeness(colours[[0, 0, 0]], colours)
    assert (same, blue) == (0, 1) and shaded < 0.05
    assert (colours_at(picture[..., [0, 0, 0]], poses) == UNKNOWN).all()
