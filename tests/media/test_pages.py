"""Stamps on pages of text: finding them, and lifting the text off them."""

import functools

import cv2
import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont
from scenes import clutter, iou, paste, photo, save

import motifind
from motifind.media import decoder, images, lifting, sizes

A4, PAPER = (2480, 3508), (244, 240, 230)
BLUE, BLACK = (30, 40, 150), (35, 35, 35)


@functools.cache
def text_page(seed):
    """At 300 dpi, a little crooked. All pages draw on the same few words."""
    letters = np.random.default_rng(0).choice(list("eeettaaooiinnsshrdlcumwfgypbvk"), (300, 9))
    words = ["".join(word[: 2 + n % 8]) for n, word in enumerate(letters)]
    rng, page, font = np.random.default_rng(seed), Image.new("L", A4), ImageFont.load_default(46)
    for y in range(300, 2000, 66):
        ImageDraw.Draw(page).text((250, y), " ".join(rng.choice(words, 20))[:84], 255, font)
    ink = cv2.warpAffine(np.array(page), cv2.getRotationMatrix2D((1240, 1754), rng.uniform(-1.5, 1.5), 1), A4)
    return cv2.LUT(cv2.merge([ink] * 3), np.uint8(np.linspace([PAPER], [(25, 25, 25)], 256)))


def stamped(page, ink, centre, degrees):
    """The page with a stamp of 150 pixels on it, and the stamp's corners."""
    strokes = np.zeros((300, 300), np.uint8)
    cv2.rectangle(strokes, (5, 5), (294, 294), 255, 8)
    cv2.circle(strokes, (150, 150), 125, 255, 5)
    for text, y in (("ARCHIV", 140), ("No 47", 205)):
        cv2.putText(strokes, text, (55, y), cv2.FONT_HERSHEY_TRIPLEX, 1.6, 255, 4)
    cv2.drawMarker(strokes, (150, 62), 255, cv2.MARKER_STAR, 40, 4)
    alpha = cv2.resize(strokes, (150, 150), interpolation=cv2.INTER_AREA) * np.linspace(0.6, 1, 150)
    layer, page = np.full((300, 300, 3), 255, np.uint8), page.copy()
    corners = paste(layer, np.uint8(np.dstack([np.full((150, 150, 3), ink), alpha])), (150, 150), degrees)
    under = page[centre[1] - 150 : centre[1] + 150, centre[0] - 150 : centre[0] + 150]
    under[:] = under * (layer / 255)
    return page, corners + np.subtract(centre, 150)


def stamped_files(folder, ink, suffix="jpg"):
    """Three pages with the stamp over their text, and its corners in each."""
    truth = {}
    for n, centre in enumerate([(700, 620), (1500, 1130), (1100, 1650)]):
        page, corners = stamped(text_page(n), ink, centre, 25 * n - 20)
        path = save(page, folder / f"{n}.{suffix}", **({"resolution": 300} if suffix == "pdf" else {}))
        truth[str(path)] = corners * (72 / 300 if suffix == "pdf" else 1)
    return truth


def located(instances, truth, least=0.5):
    return [iou(instance.polygon, truth[instance.image]) > least for instance in instances]


@pytest.mark.parametrize(("ink", "suffix"), [(BLACK, "jpg"), (BLUE, "pdf")])
def test_a_small_stamp_over_text_is_the_only_pattern_also_through_an_index(tmp_path, ink, suffix):
    truth = stamped_files(tmp_path, ink, suffix)
    with motifind.Index(tmp_path / "index") as index:
        index.add(truth)
        for found in (motifind.discover(truth), index.discover()):
            assert [located(pattern.instances, truth) for pattern in found.patterns] == [[True] * 3]
        clean, corners = stamped(text_page(0), ink, (1200, 2800), 0)
        hits = index.search(clean, (*corners.min(0), *corners.max(0)))
        assert located([instance for hit in hits for instance in hit.instances], truth) == [True] * 3


def halved(page):
    return cv2.resize(page, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)


@pytest.mark.parametrize("ink", [BLACK, BLUE])
def test_lifting_leaves_a_stamp_as_on_blank_paper_and_the_rest_as_it_was(ink):
    over, alone = (
        halved(stamped(page, ink, (900, 900), 15)[0]) for page in (text_page(1), np.full_like(text_page(1), PAPER))
    )
    page = lifting.lifted(over)
    [mark], stamp = page.marks, np.s_[410:490, 410:490]
    before, after = (np.square(pixels[stamp] - alone[stamp].astype(float)).mean() for pixels in (over, page.pixels))
    assert after < before / 6
    assert page.in_text(np.array([[450, 450], [800, 700], [600, 1500]])).tolist() == [False, True, False]
    over[mark] = page.pixels[mark]
    assert np.array_equal(over, page.pixels)


@pytest.mark.parametrize("turns", [1, 2, 3])
def test_text_is_lifted_off_a_page_that_is_turned(turns):
    over = halved(stamped(text_page(1), BLACK, (900, 900), 15)[0])
    page = lifting.lifted(np.ascontiguousarray(np.rot90(over, turns)))
    upright, stamp = lifting.lifted(over).pixels.astype(float), np.s_[410:490, 410:490]
    before, after = (np.square(pixels - upright)[stamp].mean() for pixels in (over, np.rot90(page.pixels, -turns)))
    assert len(page.marks) == 1
    assert after < before / 6


def test_plain_text_and_the_rules_of_a_table_are_no_marks():
    page = halved(text_page(2))
    for y in range(1100, 1500, 40):
        cv2.line(page, (120, y), (1100, y), BLACK, 2)
    assert lifting.lifted(page).marks == []


def test_a_small_figure_beside_the_text_is_left_as_it_is():
    page = halved(text_page(0))
    page[390:530, 490:630] = PAPER
    page[400:520, 500:620] = photo("coffee", 180)[:, :120] * 0.7
    lifted = lifting.lifted(page)
    assert len(lifted.marks) == 1
    assert np.array_equal(lifted.pixels[404:516, 504:616], page[404:516, 504:616])


def test_fitted_letters_are_those_that_explain_most_ink():
    rng = np.random.default_rng(0)
    seen, offsets = rng.uniform(0.3, 1, 200).astype("f"), rng.integers(0, 60, (9, 20))
    values, starts = -np.sort(-rng.uniform(0.2, 0.9, (9, 20)).astype("f")), np.array([0, 70])
    gains, best = np.zeros((2, 50), "f"), np.zeros((2, 50), int)
    lifting._fit_letters(seen, starts, offsets, values, np.empty(50, "f"), gains, best)
    found = np.minimum(seen[(starts[:, None] + np.arange(50))[..., None, None] + offsets], values)
    missing = np.square(values - found).sum(-1)
    fits = missing <= lifting.MISSING * np.square(values).sum(-1)
    expected = (np.square(found).sum(-1) - lifting.MISSING_COST * missing) * fits
    assert 0 < fits.mean() < 1
    assert np.allclose(gains, expected.max(-1), atol=1e-4)
    assert np.array_equal(best, expected.argmax(-1))


def test_only_pages_are_kept_finer_whatever_their_shape():
    product = np.full((3508, 2480, 3), 250, np.uint8)
    product[1000:2200, 600:1800] = photo("camera", 1200) // 2
    for pixels in (product, cv2.resize(clutter(1), A4)):
        assert images.upright(Image.fromarray(pixels), sizes.working_size, draft=False)[1].shape == (1128, 798, 3)
    for page in (text_page(0), text_page(0)[:3306]):
        kept = images.upright(Image.fromarray(page), sizes.working_size, draft=False)[1]
        assert kept.size / 3 == pytest.approx(sizes.PAGE_PIXELS, rel=0.01)


def test_an_index_of_pages_at_an_earlier_working_size_still_works(tmp_path, monkeypatch):
    truth = {}
    for n in range(2):
        page = text_page(n).copy()
        corners = paste(page[2400:2900, 500 * n : 500 * n + 500], photo("astronaut", 250), (250, 250), 10 * n)
        truth[str(save(page, tmp_path / f"{n}.jpg"))] = corners + np.array([500 * n, 2400])
    with motifind.Index(tmp_path / "index") as index:
        with monkeypatch.context() as earlier:
            earlier.setattr(sizes, "PAGE_PIXELS", sizes.PHOTO_PIXELS)
            index.add(truth)
        assert decoder.read_at(tmp_path / "0.jpg")[1].shape[1] == 1240
        assert [located(pattern.instances, truth) for pattern in index.discover().patterns] == [[True] * 2]


def test_a_copy_of_a_page_of_text_is_still_found():
    copy = cv2.resize(text_page(0), None, fx=0.8, fy=0.8, interpolation=cv2.INTER_AREA)
    [pattern] = motifind.discover([text_page(0), text_page(1), copy]).patterns
    assert sorted(instance.picture.source for instance in pattern.instances) == [0, 2]


def test_a_stamp_over_text_serves_as_a_query(tmp_path):
    truth = stamped_files(tmp_path, BLACK)
    query, corners = stamped(text_page(3), BLACK, (1300, 900), 40)
    with motifind.Index(tmp_path / "index") as index:
        index.add(truth)
        hits = index.search(query, (*corners.min(0), *corners.max(0)))
        assert located([instance for hit in hits for instance in hit.instances], truth, 0.35) == [True] * 3
