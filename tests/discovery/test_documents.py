"""Letters, screenshots and captions, in which all pictures share a font."""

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


@pytest.mark.parametrize("alone", [True, False], ids=["alone", "with another picture"])
def test_300_copies_of_an_icon_on_one_sheet_are_all_found(alone):
    (sheet, truth), other = icon_sheet(logo(1, 48), 20, 15), clutter(0)
    paste(other, logo(1, 48), (200, 150))
    [pattern] = motifind.discover([sheet] if alone else [sheet, other]).patterns
    assert places_hit([i for i in pattern.instances if i.picture.source == 0], truth) == list(np.arange(300))
    assert len(pattern.instances) == (300 if alone else 301)
