"""Voting maps show the votes as they were cast."""

import numpy as np
from motifs import motif_in, views_of
from scenes import clutter, paste, photo

from motifind.discovery.votes import VotingMaps


def test_a_map_does_not_depend_on_what_was_verified():
    pictures = [clutter(n) for n in range(2)]
    paste(pictures[0], photo("astronaut"), (120, 110))
    paste(pictures[1], photo("astronaut"), (340, 240), 30)
    views = views_of(pictures)
    motifs = motif_in(views, (55, 45, 185, 175)), motif_in(views, (400, 10, 450, 60), agreement=0, log_odds=-9)
    right, wrong = (VotingMaps([motif])[views[0].picture] for motif in motifs)
    assert np.array_equal(right, wrong)
    y, x = np.array(np.unravel_index(wrong.argmax(), wrong.shape)) * 480 / wrong.shape[1]
    assert 55 < x < 185 and 45 < y < 175
