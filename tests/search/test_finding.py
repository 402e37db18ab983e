import cv2
import numpy as np
import pytest
from indexes import album, confirmed, indexed, located
from PIL import Image
from scenes import clutter, iou, paste, photo, save


def test_each_copy_is_outlined_and_ranked_above_the_guesses(index, truth, query):
    found = index.search(*query)
    assert confirmed(found[:3]) == confirmed(found) == set(truth)
    assert [hit.score for hit in found] == sorted((hit.score for hit in found), reverse=True)
    for hit in found[:3]:
        [instance] = hit.instances
        assert iou(instance.polygon, truth[hit.image]) > 0.9 and not instance.mirrored


def test_an_absent_object_is_not_found(index):
    found = index.search(photo("coffee", 200))
    assert found.hits and not confirmed(found)


def test_five_copies_give_five_boxes(tmp_path):
    five, one = clutter(0, (640, 480)), clutter(1)
    centres = [(100, 100), (320, 110), (530, 120), (180, 350), (460, 350)]
    truth = [paste(five, photo("astronaut"), centre, 40 * n, 0.8 + 0.1 * n) for n, centre in enumerate(centres)]
    paste(one, photo("astronaut"), (200, 200))
    found = located(indexed(tmp_path, {"five": five, "one": one}).search(one, (135, 135, 265, 265)))
    assert (len(found["five"]), len(found["one"])) == (5, 1)
    assert all(max(iou(i.polygon, corners) for i in found["five"]) > 0.85 for corners in truth)


def test_mirrored_and_negative_copies_are_found(tmp_path):
    plain = photo("astronaut")
    layers = {"turned": np.rot90(plain), "mirrored": plain[:, ::-1], "negative": 255 - plain}
    pictures = {name: clutter(seed) for seed, name in enumerate(layers)}
    truth = {name: paste(pictures[name], layer, (200, 150), 10) for name, layer in layers.items()}
    found = located(indexed(tmp_path, pictures).search(plain))
    assert {name: i.mirrored for name, [i] in found.items()} == {"turned": False, "mirrored": True, "negative": False}
    assert all(iou(found[name][0].polygon, corners) > 0.85 for name, corners in truth.items())


@pytest.mark.parametrize("exact", [False, True])
def test_hundreds_of_copies_are_all_confirmed(tmp_path, exact):
    layer, pictures = photo("astronaut", 70), {}
    for n in range(220):
        pictures[f"copy{n}"] = canvas = clutter(0 if exact else n, (100, 100))
        paste(canvas, layer, (50, 50), *((0, 1) if exact else (7 * n, 0.9 + n / 1000)))
    index = indexed(tmp_path, pictures | {f"other{n}": clutter(300 + n, (100, 100)) for n in range(30)}, "jpg")
    found = index.search(layer)
    assert located(found).keys() == pictures.keys()
    assert len(found) <= 240


def test_a_box_is_in_the_pixels_of_the_upright_full_size_picture(tmp_path):
    large = cv2.resize(clutter(0), (2000, 1500))
    corners = paste(large, photo("astronaut", 400), (1400, 500))
    exif = Image.Exif()
    exif[274] = 6
    path = save(np.rot90(large), tmp_path / "photos" / "large.jpg", exif=exif)
    found = located(indexed(tmp_path, {"small": photo("astronaut")}).search(path, (1200, 300, 1600, 700)))
    assert iou(found["large"][0].polygon, corners) > 0.95
    assert found["small"][0].box == pytest.approx((0, 0, 130, 130), abs=3)


def page_of_text(seed):
    """Random words in one font, and a phrase that all such pages share."""
    rng, page = np.random.default_rng(seed), np.full((700, 560, 3), 250, np.uint8)
    for y in range(40, 680, 24):
        words = ["".join(rng.choice(list("etaoinshrdlucmfg"), rng.integers(2, 9))) for _ in range(12)]
        line = "the invoice was paid" if y == 328 else words[0]
        text = " ".join([words[1], line, *words[2:]])
        cv2.putText(page, text, (20, y), cv2.FONT_HERSHEY_COMPLEX, 0.55, (20, 20, 20), 1, cv2.LINE_AA)
    return page


def stamp(ink):
    mask = np.zeros((150, 150), np.uint8)
    cv2.circle(mask, (75, 75), 70, 255, 3, cv2.LINE_AA)
    cv2.drawMarker(mask, (75, 32), 255, cv2.MARKER_STAR, 26, 2, cv2.LINE_AA)
    cv2.putText(mask, "PAID", (24, 86), cv2.FONT_HERSHEY_TRIPLEX, 1.3, 255, 2, cv2.LINE_AA)
    cv2.putText(mask, "No 4827", (36, 116), cv2.FONT_HERSHEY_SIMPLEX, 0.6, 255, 2, cv2.LINE_AA)
    return np.dstack([np.full((150, 150, 3), ink, np.uint8), mask])


@pytest.mark.parametrize("ink", [(190, 30, 40), (20, 20, 20)], ids=["red", "black"])
def test_a_stamp_does_not_confirm_pages_that_share_only_words(tmp_path, ink):
    pages = {f"page{n}": page_of_text(n) for n in range(8)}
    centres = [(180, 320), (400, 560), (300, 130)]
    for n, centre in enumerate(centres):
        paste(pages[f"page{n}"], stamp(ink), centre, 12 * n, opacity=0.9)
    index = indexed(tmp_path, pages)
    for n, (x, y) in enumerate(centres):
        found = located(index.search(pages[f"page{n}"], (x - 75, y - 75, x + 75, y + 75)))
        assert {name: len(instances) for name, instances in found.items()} == {"page0": 1, "page1": 1, "page2": 1}


def test_a_page_or_a_passage_confirms_its_scan_and_no_other_page_in_that_font(tmp_path):
    pages = {f"page{n}": page_of_text(n) for n in range(6)}
    pages["scan"] = np.full((720, 580, 3), 250, np.uint8)
    paste(pages["scan"], pages["page0"], (290, 360), 2, 0.95)
    index = indexed(tmp_path, pages, "jpg")
    for box in (None, (40, 60, 400, 260)):
        assert located(index.search(pages["page0"], box)).keys() == {"page0", "scan"}


def test_a_grid_of_dots_does_not_match_one_dot(tmp_path):
    grid, single = np.full((2, 300, 300, 3), 255, np.uint8)
    for x, y in np.ndindex(9, 9):
        cv2.circle(grid, (30 + 30 * x, 30 + 30 * y), 7, (0, 0, 0), -1, cv2.LINE_AA)
    cv2.circle(single, (150, 150), 7, (0, 0, 0), -1, cv2.LINE_AA)
    album(tmp_path / "photos", range(2))
    assert located(indexed(tmp_path, {"single": single, "grid": grid}).search(grid)).keys() == {"grid"}
