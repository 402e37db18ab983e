"""Weights that put what repeats within a picture last."""

import cv2
import numpy as np
from scenes import paste, photo

from motifind import geometry
from motifind.features.encoding import encode
from motifind.features.sift import Sift
from motifind.matching.burstiness import distinct_first, weighted


def test_the_primitives_of_a_print_come_before_those_of_the_text_round_it():
    page = np.full((700, 700, 3), 240, np.uint8)
    for y in range(20, 700, 22):
        cv2.putText(page, "abc cab bca " * 8, (y % 13, y), cv2.FONT_HERSHEY_SIMPLEX, 0.6, (20, 20, 20), 1, cv2.LINE_AA)
    corners = paste(page, photo("camera"), (350, 350))
    found = distinct_first(weighted(encode(Sift(), page, 3000)))
    on_print = geometry.inside(corners, found.xy)
    assert found.rarity[on_print].mean() > 200 > 80 > found.rarity[~on_print].mean()
    assert np.median(np.flatnonzero(on_print)) < len(found) / 6
