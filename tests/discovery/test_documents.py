"""Letters, screenshots and captions, in which all pictures share a font."""

import cv2
import numpy as np
import pytest
from printing import blank, icon_sheet, logo, passage, places_hit, write
from scenes import clutter, iou, paste

import motifind

THEMES = {
    "light": ((255, 255, 255), (30, 30, 30), (40, 70, 140)),
    "dark": ((24, 26, 30), (220, 220, 220), (60, 64, 72)),
}


def screenshot(seed, theme):
    ground, ink, bar = THEMES[theme]
    screen = blank((800, 500), ground)
    screen[:56] = bar
    write(screen, passage(100 + seed, 1, 40), (24, 16), 20, (255, 255, 255))
    write(screen, passage(200 + seed, 1, 22), (40, 80), 34, ink)
    write(screen, passage(seed, 14, 86), (40, 150), 16, ink)
    return screen


def letter(seed):
    write(page := blank(), passage(seed, 20, 70), (60, 260))
    return page


def captioned(seed):
    picture = clutter(seed)
    picture[300:] = 0
    write(picture, passage(seed, 1, 32), (20, 312), 28, (255, 255, 255))
    return picture


@pytest.mark.parametrize(
    "make",
    [letter, captioned, lambda seed: screenshot(seed, "light"), lambda seed: screenshot(seed, "dark")],
    ids=["pages", "captions", "light screenshots", "dark screenshots"],
)
def test_different_words_in_one_font_are_no_pattern(make):
    assert motifind.discover([make(seed) for seed in range(5)]).patterns == ()


def test_one_logo_in_two_letterheads_is_outlined_without_the_text_beside_it():
    pages, truth = [letter(seed) for seed in range(4)], []
    for n, page in enumerate(pages):
        truth.append(paste(page, logo(), [(120, 120), (590, 130)][n // 2]))
        write(page, passage(50 + n // 2, 3, 34), [(195, 82), (215, 95)][n // 2])
    [pattern] = motifind.discover(pages, kind="object").patterns
    assert sorted(i.picture.source for i in pattern.instances) == [0, 1, 2, 3]
    assert min(iou(i.polygon, truth[i.picture.source]) for i in pattern.instances) > 0.65  # a disc fills 0.79


def test_a_logo_is_one_pattern_on_light_and_dark_screenshots():
    screens = [screenshot(seed, theme) for seed, theme in enumerate(["light", "dark"] * 2)]
    truth = [paste(screen, logo(3, 64), (700 - 20 * n, 104)) for n, screen in enumerate(screens)]
    [pattern] = motifind.discover(screens).patterns
    assert pattern.kind == "object" and sorted(i.picture.source for i in pattern.instances) == [0, 1, 2, 3]
    assert min(iou(i.polygon, truth[i.picture.source]) for i in pattern.instances) > 0.6


@pytest.mark.parametrize("side", [32, 48])
def test_small_icons_are_found_and_kept_apart(side):
    screens = [screenshot(seed, "light") for seed in range(4)]
    for n, screen in enumerate(screens):
        paste(screen, logo(n % 2, side), (600 + 40 * n, 104))
    found = motifind.discover(screens).patterns
    assert sorted(sorted(i.picture.source for i in pattern.instances) for pattern in found) == [[0, 2], [1, 3]]


def test_a_logo_of_plain_letters_is_an_object():
    pages = [letter(seed) for seed in range(3)]
    truth = [write(page, ["Heronix & Quay"], (80 + 30 * n, 90), 54) for n, page in enumerate(pages)]
    [pattern] = motifind.discover(pages).patterns
    assert pattern.kind == "object" and len(pattern.instances) == 3
    assert min(iou(i.polygon, truth[i.picture.source]) for i in pattern.instances) > 0.6


def test_bar_charts_of_different_figures_are_no_object():
    pages, rng = [letter(seed) for seed in range(4)], np.random.default_rng(0)
    for page in pages:
        for y in range(40, 221, 45):
            cv2.line(page, (90, y), (640, y), (215, 215, 215))
        for x, height in zip(range(100, 620, 66), rng.integers(20, 180, 8), strict=True):
            page[220 - height : 220, x : x + 46] = 68, 114, 196
    assert motifind.discover(pages, kind="object").patterns == ()


@pytest.mark.parametrize("alone", [True, False], ids=["alone", "with another picture"])
def test_300_copies_of_an_icon_on_one_sheet_are_all_found(alone):
    (sheet, truth), other = icon_sheet(logo(1, 48), 20, 15), clutter(0)
    paste(other, logo(1, 48), (200, 150))
    [pattern] = motifind.discover([sheet] if alone else [sheet, other]).patterns
    assert places_hit([i for i in pattern.instances if i.picture.source == 0], truth) == list(np.arange(300))
    assert len(pattern.instances) == (300 if alone else 301)
