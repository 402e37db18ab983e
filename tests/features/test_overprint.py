"""Lifting the text off a stamp."""

import cv2
import numpy as np
import pytest
from printing import BLACK, BLUE, PAPER, halved, stamped, text_page
from scenes import photo

from motifind.features import overprint
from motifind.matching.describing import prepared


@pytest.mark.parametrize("ink", [BLACK, BLUE])
def test_lifting_leaves_a_stamp_as_on_blank_paper_and_the_rest_as_it_was(ink):
    over, alone = (
        halved(stamped(page, ink, (900, 900), 15)[0]) for page in (text_page(1), np.full_like(text_page(1), PAPER))
    )
    page = prepared(over)
    mark, stamp = np.s_[370:530, 370:530], np.s_[410:490, 410:490]
    before, after = (np.square(pixels[stamp] - alone[stamp].astype(float)).mean() for pixels in (over, page.pixels))
    assert after < before / 6
    assert page.page.figure_at(np.array([[450, 450], [800, 700], [600, 1500]])).tolist() == [0, -1, -1]
    over[mark] = page.pixels[mark]
    assert np.array_equal(over, page.pixels)


@pytest.mark.parametrize("turns", [1, 2, 3])
def test_text_is_lifted_off_a_page_that_is_turned(turns):
    over = halved(stamped(text_page(1), BLACK, (900, 900), 15)[0])
    page = prepared(np.ascontiguousarray(np.rot90(over, turns)))
    upright, stamp = prepared(over).pixels.astype(float), np.s_[410:490, 410:490]
    before, after = (np.square(pixels - upright)[stamp].mean() for pixels in (over, np.rot90(page.pixels, -turns)))
    assert len(page.page.figures) == 1
    assert after < before / 6


def test_plain_text_and_the_rules_of_a_table_are_no_figures():
    page = halved(text_page(2))
    for y in range(1100, 1500, 40):
        cv2.line(page, (120, y), (1100, y), BLACK, 2)
    assert prepared(page).page.figures == ()


def test_a_small_figure_beside_the_text_is_left_as_it_is():
    page = halved(text_page(0))
    page[390:530, 490:630] = PAPER
    page[400:520, 500:620] = photo("coffee", 180)[:, :120] * 0.7
    lifted = prepared(page)
    assert len(lifted.page.figures) == 1
    assert np.array_equal(lifted.pixels[404:516, 504:616], page[404:516, 504:616])


def test_fitted_letters_are_those_that_explain_most_ink():
    rng = np.random.default_rng(0)
    seen, offsets = rng.uniform(0.3, 1, 200).astype("f"), rng.integers(0, 60, (9, 20))
    values, starts = -np.sort(-rng.uniform(0.2, 0.9, (9, 20)).astype("f")), np.array([0, 70])
    gains, best = np.zeros((2, 50), "f"), np.zeros((2, 50), int)
    overprint._fit_letters(seen, starts, offsets, values, np.empty(50, "f"), gains, best)
    found = np.minimum(seen[(starts[:, None] + np.arange(50))[..., None, None] + offsets], values)
    missing = np.square(values - found).sum(-1)
    fits = missing <= overprint.MISSING * np.square(values).sum(-1)
    expected = (np.square(found).sum(-1) - overprint.MISSING_COST * missing) * fits
    assert 0 < fits.mean() < 1
    assert np.allclose(gains, expected.max(-1), atol=1e-4)
    assert np.array_equal(best, expected.argmax(-1))
