"""Match-sets whose radius each primitive sets for itself."""

import numpy as np
import pytest
import scenes

from motifind.features.encoding import QuantizedFeatures, encode
from motifind.features.sift import Sift
from motifind.matching.match_sets import NEIGHBOURS, match_sets

PHOTO = scenes.photo("astronaut", 160)


@pytest.fixture(scope="module")
def photo():
    return encode(Sift(), PHOTO, 300)


@pytest.mark.parametrize("mirrored", [False, True])
def test_matches_state_the_change_of_pose(photo, mirrored):
    canvas = scenes.clutter(0, (320, 320))
    scenes.paste(canvas, PHOTO[::-1] if mirrored else PHOTO, (160, 160), -40, 1.3)
    matches = match_sets(photo, encode(Sift(), canvas, 2000))
    assert (np.diff(matches.first) >= 0).all()
    log_scale, turn, flipped = matches[matches.strength > 0.6].changes.T
    assert len(turn) > 120 and (flipped == mirrored).mean() > 0.9
    assert np.median(np.abs(log_scale - np.log(1.3))) < 0.06
    assert np.median(np.abs(np.angle(np.exp(1j * (turn - np.radians(40)))))) < 0.06


def test_an_unrelated_picture_gives_few_strong_matches(photo):
    assert (match_sets(photo, encode(Sift(), scenes.clutter(0, (320, 320)), 2000)).strength > 0.6).sum() < 15


@pytest.mark.parametrize(("copies", "kept"), [(0, 0), (1, 1), (5, 5), (NEIGHBOURS + 9, NEIGHBOURS)])
def test_a_few_copies_all_match_and_so_do_some_of_a_crowd(photo, copies, kept):
    matches = match_sets(photo[:1], QuantizedFeatures.joined([photo[:0], *[photo[:1]] * copies]))
    matches = matches[~matches.mirrored]
    assert len(set(matches.second)) == len(matches) == kept and (matches.strength == 1).all()


def test_a_narrower_radius_keeps_the_stronger_matches(photo):
    wide, narrow = (match_sets(photo[:150], photo[150:], radius) for radius in (0.9, 0.7))
    assert 0 < len(narrow) < len(wide)
    np.testing.assert_array_equal(narrow.second, wide.second[wide.strength > 0.3])


def test_within_a_picture_only_other_places_count():
    twice = encode(Sift(), np.hstack([PHOTO, PHOTO]), 600)
    matches = match_sets(twice, twice).apart()
    first, second = matches[matches.strength > 0.8].poses.transpose(1, 0, 2)
    assert len(first) > 300 and (np.abs(np.abs(first - second)[:, :2] - (160, 0)) < 2).all(1).mean() > 0.97
