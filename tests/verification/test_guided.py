"""Guided matching against a table of all pairs."""

import numpy as np
import pytest

from motifind import geometry
from motifind.features.encoding import QuantizedFeatures, decode, quantised
from motifind.verification import guided


@pytest.mark.parametrize("hand", [1, -1], ids=["plain", "mirrored"])
def test_partners_are_those_of_the_plain_search(hand):
    rng, count = np.random.default_rng(0), 400
    poses = rng.uniform((0, 0, 2, -3), (100, 100, 6, 3), (count, 4)).astype(np.float32)
    descriptors = rng.normal(0, 1 / 8, (count, 64))
    moved = poses + rng.normal(0, (2, 2, 0.4, 0.3), (count, 4)).astype(np.float32)
    seen = (descriptors + rng.normal(0, 0.08, (count, 64))) * np.repeat([1, hand], 32)
    matrix = np.array([[2.0, 0, 5], [0, 2 * hand, 7], [0, 0, 1]])
    colours, rarity = np.zeros((count, 2), np.int8), rng.integers(1, 256, count).astype(np.uint8)
    hit = QuantizedFeatures(np.float32(moved * (2, 2 * hand, 2, hand) + (5, 7, 0, 0)), quantised(seen), colours, rarity)
    asked, box = QuantizedFeatures(poses, quantised(descriptors), colours, rarity), geometry.rectangle(0, 0, 100, 100)
    matcher = guided.GuidedMatcher(asked, box)
    # A hit with no primitives goes first, so that the other's place in the batch counts.
    found = matcher.partners(np.stack([np.eye(3), matrix]), np.full((2, 2), 50.0), np.full((2, 2), 105), [hit[:0], hit])

    own, inside = asked[matcher.order], (np.abs(moved[:, :2] - 50) < 50).all(1)
    leeway = (guided.PIXELS + guided.SIZES * moved[:, 2]) ** 2
    leeway += guided.SLACK**2 * ((moved[:, :2] - 50) ** 2).sum(1)
    gaps = own.poses[None] - moved[:, None]
    distances = ((decode(own.codes)[None] - (decode(hit.codes) * np.repeat([1, hand], 32))[:, None]) ** 2).sum(2)
    table = (1 - (gaps[..., :2] ** 2).sum(2) / leeway[:, None]).clip(0) * (1 - distances / guided.UNLIKE).clip(0)
    table *= np.cos(gaps[..., 3]) > guided.MIN_COSINE
    table *= np.abs(np.log(own.poses[:, 2] / moved[:, 2:3])) < np.log(guided.MAX_ZOOM)
    expected = np.zeros(count)
    np.maximum.at(expected, table.argmax(1), table.max(1) * inside)
    assert np.count_nonzero(expected) > count / 2
    assert found.likeness == pytest.approx(np.stack([0 * expected, expected]), abs=1e-4)
    assert found.shared == pytest.approx(table.max(1) * inside, abs=1e-4)
    present, distinct, kinship = found.facts.T[:3]
    assert present.tolist() == [0, np.count_nonzero(inside & (moved[:, 2] > guided.FINEST))]
    assert distinct == pytest.approx([0, rarity[inside].mean() / 255])
    x, y = (own.xy * (2, 2 * hand) + (5, 7)).T
    assert found.shown[0].all() and (found.shown[1] == ((x < 105) & (y > 0) & (y < 105))).all()
    central = (1 - ((moved[:, :2] / 50 - 1) ** 2).sum(1)).clip(0) ** 3
    cosines = decode(hit.codes)[:, :32] @ decode(own.codes)[:, :32].T
    assert kinship == pytest.approx([0, central @ cosines.mean(1) / (central.sum() + guided.BLANK)], rel=1e-3)
