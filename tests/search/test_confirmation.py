"""What is confirmed when only a part of the box agrees: a frame, a sliver, or what a hand leaves in view."""

import cv2
import numpy as np
import pytest
from indexes import indexed, located
from scenes import clutter, paste, photo


def seal(seed):
    """One of four stamps that have the same frame."""
    rng, mask = np.random.default_rng(seed), np.zeros((150, 210), np.uint8)
    cv2.rectangle(mask, (2, 2), (207, 147), 255, 3)
    for x, y in np.ndindex(2, 2):
        cv2.drawMarker(mask, (18 + 174 * x, 18 + 114 * y), 255, cv2.MARKER_STAR, 18, 2, cv2.LINE_AA)
    cv2.putText(
        mask, ["PAID", "Copy", "VOID 12", "Urgent"][seed], (60, 32), cv2.FONT_HERSHEY_DUPLEX, 0.75, 255, 1, cv2.LINE_AA
    )
    cv2.fillPoly(mask, [rng.uniform((55, 42), (155, 115), (13, 2)).astype(np.int32)], 255, cv2.LINE_AA)
    return np.dstack([np.full((150, 210, 3), (40, 40, 130), np.uint8), mask])


def test_stamps_that_share_a_frame_do_not_confirm_each_other_even_offline(tmp_path):
    pages = {f"{n % 4}-{n // 4}": np.full((260, 320, 3), 240, np.uint8) for n in range(12)}
    for n, page in enumerate(pages.values()):
        paste(page, seal(n % 4), (160, 130), 9 * (n // 4), 1 - 0.07 * (n // 4), 0.85)
    index = indexed(tmp_path, pages)
    (tmp_path / "photos").rename(tmp_path / "offline")
    for kind in range(4):
        assert located(index.search(pages[f"{kind}-0"], (45, 45, 275, 215))).keys() == {f"{kind}-{n}" for n in range(3)}


def lettered(seed, shared):
    """A stamp that has a word, or a whole ring of letters, in common with those of other seeds."""
    rng, mask = np.random.default_rng(seed), np.zeros((220, 220), np.uint8)
    cv2.circle(mask, (110, 110), 106, 255, 3, cv2.LINE_AA)
    for n, letter in enumerate("BOROUGH*ARCHIVE&MAP*4297*" if shared == "ring" else ""):
        glyph = cv2.putText(0 * mask, letter, (102, 32), cv2.FONT_HERSHEY_DUPLEX, 0.8, 255, 1, cv2.LINE_AA)
        mask |= cv2.warpAffine(glyph, cv2.getRotationMatrix2D((110, 110), -14.4 * n, 1), (220, 220))
    if shared == "word":
        cv2.putText(mask, "RECEIVED", (42, 66), cv2.FONT_HERSHEY_DUPLEX, 0.95, 255, 2, cv2.LINE_AA)
    cv2.putText(mask, ["Paid", "XK 35", "bye"][seed], (72, 160), cv2.FONT_HERSHEY_DUPLEX, 0.9, 255, 2, cv2.LINE_AA)
    cv2.fillPoly(mask, [rng.uniform((62, 74), (158, 134), (13, 2)).astype(np.int32)], 255, cv2.LINE_AA)
    return np.dstack([np.full((220, 220, 3), 40, np.uint8), mask])


@pytest.mark.parametrize("shared", ["word", "ring"])
def test_stamps_that_share_lettering_do_not_confirm_each_other(tmp_path, shared):
    pages = {f"{n % 3}-{n // 3}": np.full((280, 320, 3), 240, np.uint8) for n in range(6)}
    for n, page in enumerate(pages.values()):
        paste(page, lettered(n % 3, shared), (160, 140), 9 * (n // 3), 1 - 0.1 * (n // 3), 0.85)
    index = indexed(tmp_path, pages)
    for kind in range(3):
        assert located(index.search(pages[f"{kind}-0"], (45, 25, 275, 255))).keys() == {f"{kind}-0", f"{kind}-1"}


def test_a_thin_frame_round_another_picture_is_not_confirmed(tmp_path):
    pictures = {name: clutter(n) for n, name in enumerate(["astronaut", "camera", "coffee"])}
    for name, picture in pictures.items():
        framed = clutter(9, (300, 300))
        framed[14:-14, 14:-14] = cv2.resize(photo(name, 272), (272, 272))
        paste(picture, framed, (240, 180))
    index = indexed(tmp_path, pictures)
    assert located(index.search(pictures["astronaut"], (90, 30, 390, 330))).keys() == {"astronaut"}


@pytest.mark.parametrize("hidden", [0.3, 0.5])
def test_a_print_whose_middle_is_covered_is_confirmed_and_its_cover_is_not(tmp_path, hidden):
    poster, side = clutter(9, (240, 240)), round(240 * hidden**0.5)
    covers = {"blank": np.full((side, side, 3), 200, np.uint8), "photo": photo("astronaut", side)}
    pictures = {name: clutter(n) for n, name in enumerate([*covers, "cover alone"])}
    for name, cover in covers.items():
        paste(pictures[name], poster, (240, 180), 15)
        paste(pictures[name], cover, (240, 180), 15)
    paste(pictures["cover alone"], covers["photo"], (200, 160))
    assert located(indexed(tmp_path, pictures).search(poster)).keys() == covers.keys()


@pytest.mark.parametrize(("shared", "found"), [(28, False), (140, True)])
def test_a_box_that_shares_only_a_sliver_with_a_picture_does_not_confirm_it(tmp_path, shared, found):
    scene = clutter(0, (640, 300))
    index = indexed(tmp_path, {"right": scene[:, 300 - shared :], "other": clutter(1)})
    hits = index.search(scene, (0, 0, 300, 300))
    assert hits[0].image.endswith("right.png") and hits[0].confirmed == found


def test_an_object_at_the_edge_of_a_blank_query_is_no_sliver(tmp_path):
    page, copy = np.full((480, 640, 3), 255, np.uint8), clutter(0)
    paste(page, photo("astronaut"), (70, 70))
    paste(copy, photo("astronaut"), (100, 100), 10)
    assert located(indexed(tmp_path, {"copy": copy, "other": clutter(1)}).search(page)).keys() == {"copy"}


def test_a_neighbour_in_the_corner_of_a_hit_does_not_bring_in_its_copies(tmp_path):
    pictures = {name: clutter(n) for n, name in enumerate(["both", "neighbour"])}
    paste(pictures["both"], photo("camera", 150), (120, 85), 45)
    paste(pictures["both"], photo("astronaut", 150), (230, 195), 45)
    paste(pictures["neighbour"], photo("camera", 150), (250, 180))
    query = clutter(2)
    paste(query, photo("astronaut", 150), (240, 180), 45)
    assert located(indexed(tmp_path, pictures).search(query, (134, 74, 346, 286))).keys() == {"both"}


def test_partly_hidden_copies_are_confirmed(tmp_path):
    hidden = {"half": np.s_[:, :100], "most": np.s_[:130], "band": np.s_[70:130], "middle": np.s_[62:138, 62:138]}
    pictures = {name: clutter(n) for n, name in enumerate(hidden)}
    for name, part in hidden.items():
        layer = photo("astronaut", 200).copy()
        layer[part] = clutter(9, (200, 200))[part]
        paste(pictures[name], layer, (240, 180), 20)
    assert located(indexed(tmp_path, pictures).search(photo("astronaut", 200))).keys() == hidden.keys()
