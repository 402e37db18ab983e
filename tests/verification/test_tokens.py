"""The stage that judges a likeness by tokens."""

from dataclasses import replace

import numpy as np
import pytest

from motifind.likeness.spots import Spot
from motifind.verification.tokens import Standard


def spot(likeness):
    return Spot(np.empty((0, 2)), np.empty((0, 8)), likeness)


@pytest.mark.parametrize("sees_objects", [False, True])
@pytest.mark.parametrize("cut_out", [False, True])
def test_identity_is_accepted_and_a_bare_match_does_not_join_close_copies(sees_objects, cut_out):
    standard = Standard(0.6, sees_objects, usual=0.95, copies=True, cut_out=cut_out)
    assert standard.accepts(spot(1))
    assert not standard.accepts(spot(0.6))


def test_more_is_asked_beside_copies():
    kind = Standard(0.6, sees_objects=True, usual=0.9, copies=False, cut_out=False)
    assert replace(kind, copies=True).log_odds(spot(0.75)) < kind.log_odds(spot(0.75))


def test_the_odds_do_not_depend_on_an_extractors_range_of_cosines():
    wide, narrow = (Standard(alike, False, usual, False, False) for alike, usual in [(0.6, 0.9), (0.9, 0.975)])
    assert wide.log_odds(spot(0.8)) == pytest.approx(narrow.log_odds(spot(0.95)))
