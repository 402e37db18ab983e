"""Inputs on which tools of this kind are known to go wrong."""

import cv2
import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont
from scenes import clutter, iou, paste, photo

import motifind

WORDS = "the of and archive letter received council meeting minutes report with from that which order"


def located(pattern):
    """Each instance's place in the input, sorted."""
    return sorted(instance.picture.source for instance in pattern.instances)


def lettering(words, colour, size=44, frame=False):
    """Words, a line each, on a transparent ground."""
    font = ImageFont.load_default(size)
    image = Image.new("RGBA", (int(max(map(font.getlength, words))) + size, size * (len(words) + 1)), (*colour, 0))
    draw = ImageDraw.Draw(image)
    draw.multiline_text((size / 2, size / 3), "\n".join(words), colour, font, spacing=0, stroke_width=1)
    if frame:
        draw.rounded_rectangle((1, 1, image.width - 2, image.height - 2), 14, outline=colour, width=5)
    return np.asarray(image)


def text_page(seed):
    rng = np.random.default_rng(seed)
    vocabulary = WORDS.split()
    page = Image.new("RGB", (760, 1000), (244, 240, 230))
    for y in range(60, 940, 26):
        ImageDraw.Draw(page).text(
            (60, y), " ".join(rng.choice(vocabulary, 20))[:76], (30, 30, 30), ImageFont.load_default(17)
        )
    return np.array(page)


def brick_wall(seed):
    rng = np.random.default_rng(seed)
    wall = np.full((360, 480, 3), 205, np.float32)
    for row, y in enumerate(range(-int(rng.integers(20)), 360, 22)):
        for x in range(-50 - 24 * (row % 2), 480, 48):
            cv2.rectangle(
                wall, (x, y), (x + 43, y + 17), (np.array([150, 70, 50]) * rng.uniform(0.8, 1.2)).tolist(), -1
            )
    return cv2.GaussianBlur(wall + rng.normal(0, 6, (360, 480, 1)), (0, 0), 0.8).clip(0, 255).astype(np.uint8)


def test_five_copies_in_one_picture_and_one_in_another_are_six_instances():
    many, one = clutter(1, (640, 480)), clutter(2)
    places = [(100, 100), (320, 110), (530, 120), (180, 350), (450, 360)]
    truth = [paste(many, photo("astronaut"), place, 25 * n) for n, place in enumerate(places)]
    paste(one, photo("astronaut"), (240, 180))
    [pattern] = motifind.discover([many, one]).patterns
    assert located(pattern) == [0, 0, 0, 0, 0, 1]
    assert all(
        max(iou(i.polygon, corners) for i in pattern.instances if i.picture.source == 0) > 0.85 for corners in truth
    )


def test_a_mirror_image_and_a_quarter_turn_are_one_pattern():
    pictures = [clutter(n) for n in range(3)]
    paste(pictures[0], photo("chelsea", 170), (200, 150))
    paste(pictures[1], photo("chelsea", 170)[:, ::-1], (260, 200))
    paste(pictures[2], photo("chelsea", 170), (240, 180), 90)
    [pattern] = motifind.discover(pictures).patterns
    assert {i.picture.source: i.mirrored for i in pattern.instances} == {0: False, 1: True, 2: False}


@pytest.mark.parametrize("ink", [(190, 30, 40), (30, 30, 30)])
def test_a_stamp_on_three_pages_is_the_only_pattern(ink):
    pages, stamp = [text_page(n) for n in range(5)], lettering(["APPROVED", "Nr 4711 / B"], ink, 34, frame=True)
    truth = {n: paste(pages[n], stamp, (260 + 70 * n, 250 + 130 * n), 18 * n - 25, opacity=0.85) for n in (0, 2, 3)}
    [pattern] = motifind.discover(pages).patterns
    assert located(pattern) == [0, 2, 3]
    assert all(iou(i.polygon, truth[i.picture.source]) > 0.5 for i in pattern.instances)


def test_two_scans_of_one_page_of_text_are_a_pattern():
    again = cv2.warpAffine(
        text_page(0), cv2.getRotationMatrix2D((380, 500), 1.5, 0.97), (760, 1000), borderMode=cv2.BORDER_REPLICATE
    )
    [pattern] = motifind.discover([text_page(0), text_page(1), again]).patterns
    assert located(pattern) == [0, 2]


def test_a_corner_watermark_does_not_join_its_photos():
    pictures, mark = [clutter(n) for n in range(5)], lettering(["Archive", "(c) 1987"], (255, 255, 255), 30, frame=True)
    for picture in pictures:
        paste(picture, mark, (395, 305), opacity=0.8)
    paste(pictures[1], photo("coffee", 160), (130, 120), 10)
    paste(pictures[3], photo("coffee", 160), (200, 110), -30)
    patterns = motifind.discover(pictures).patterns
    assert sorted(map(located, patterns)) == [[0, 1, 2, 3, 4], [1, 3]]
    assert all(cv2.contourArea(np.float32(i.polygon)) < 0.15 * 480 * 360 for p in patterns for i in p.instances)


def test_a_watermark_is_found_even_where_it_is_too_faint_to_match():
    pictures, mark = [clutter(n) for n in range(7)], lettering(["Archive", "(c) 1987"], (255, 255, 255), 30, frame=True)
    for n, picture in enumerate(pictures[:6]):
        paste(picture, mark, (120 + 40 * n, 100 + 30 * n), opacity=0.8 if n < 4 else 0.25)
    [pattern] = motifind.discover(pictures).patterns
    assert located(pattern) == [0, 1, 2, 3, 4, 5]


def test_a_translucent_word_tiled_across_photos_is_one_pattern():
    pictures, word = [clutter(n, (640, 480)) for n in range(3)], lettering(["Sample"], (255, 255, 255))
    for n, picture in enumerate(pictures):
        for x in range(110 + 15 * n, 560, 205):
            for y in range(70 + 20 * n, 450, 150):
                paste(picture, word, (x, y), 20, opacity=0.65)
    [pattern] = motifind.discover(pictures).patterns
    assert set(located(pattern)) == {0, 1, 2}


@pytest.mark.parametrize("together", [1, 2])
def test_patterns_that_touch_here_and_stand_apart_there_are_two(together):
    pictures, first, second = [clutter(n) for n in range(2 + together)], photo("astronaut"), photo("camera")
    paste(pictures[0], first, (200, 160), 20)
    paste(pictures[1], second, (280, 200), -15)
    for n, picture in enumerate(pictures[2:]):
        paste(picture, np.hstack([first, second]), (240, 180), 30 * n)
    both = list(range(2, 2 + together))
    assert sorted(map(located, motifind.discover(pictures).patterns)) == [[0, *both], [1, *both]]


def test_a_grid_of_dots_does_not_match_a_single_dot():
    grid, single = np.full((2, 360, 480), 240, np.uint8)
    for x in range(30, 460, 40):
        for y in range(30, 340, 40):
            cv2.circle(grid, (x, y), 9, 20, -1, cv2.LINE_AA)
    cv2.circle(single, (200, 150), 9, 20, -1, cv2.LINE_AA)
    assert not motifind.discover([grid, single]).patterns


def test_brick_walls_from_different_places_do_not_match():
    assert not motifind.discover([brick_wall(n) for n in range(3)]).patterns


def test_copies_of_a_whole_photo_hide_no_pattern_inside_it():
    original, other = clutter(1, (640, 480)), clutter(2)
    paste(original, photo("astronaut"), (400, 300), 12)
    paste(other, photo("astronaut"), (200, 160), -20)
    smaller = cv2.resize(original, (448, 336), interpolation=cv2.INTER_AREA)
    patterns = {
        tuple(located(p)): p
        for p in motifind.discover([original, original.copy(), smaller, other, clutter(3)]).patterns
    }
    assert set(patterns) == {(0, 1, 2), (0, 1, 2, 3)}
    for instance in patterns[0, 1, 2].instances:
        assert instance.box == pytest.approx((0, 0, instance.picture.width, instance.picture.height), abs=3)


@pytest.mark.parametrize(
    "pictures",
    [
        [np.full((200, 300), 128, np.uint8)] * 2,
        [np.zeros((1, 1), np.uint8)] * 2,
        [clutter(1)],
        [np.zeros((9, 9), np.uint8)] * 20,
    ],
    ids=["flat", "one pixel", "alone", "many blank"],
)
def test_nothing_to_find_is_an_empty_result(pictures):
    assert motifind.discover(pictures).to_dict() == {"patterns": [], "skipped": []}
