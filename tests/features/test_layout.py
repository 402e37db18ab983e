"""Which pictures are pages, which ink is running text, and what is left as figures."""

import cv2
import numpy as np
import pytest
from printing import BLACK, blank, logo, passage, write
from scenes import clutter, iou, paste, photo

from motifind import geometry
from motifind.features.figures import Page
from motifind.features.layout import Layout


def page_of(pixels):
    return Page.of(Layout.of(pixels), pixels)


def typescript():
    """Letters at one pitch, struck unevenly, on a grainy and crooked scan."""
    rng, page = np.random.default_rng(0), blank()
    write(page, passage(0, 18, 48), (60, 260), 20, pitch=12)
    strength = cv2.resize(rng.uniform(0.6, 1, (75, 60)), page.shape[1::-1])[..., None]
    page = np.uint8((page[0, 0] - strength * (page[0, 0] - page) + rng.normal(0, 3, page.shape)).clip(0, 255))
    return cv2.warpAffine(page, cv2.getRotationMatrix2D((360, 450), 1, 1), (720, 900), borderMode=cv2.BORDER_REPLICATE)


@pytest.mark.parametrize("turns", range(4))
def test_typescript_is_running_text_whichever_way_it_lies(turns):
    pixels = np.ascontiguousarray(np.rot90(typescript(), turns))
    layout, letters = Layout.of(pixels), len("".join(passage(0, 18, 48)).replace(" ", ""))
    assert layout.runs_down == bool(turns % 2) and 9 < layout.height < 16
    assert 0.8 * letters < layout.is_letter.sum() < 1.2 * letters
    assert Page.of(layout, pixels).figures == ()


def test_a_logo_is_a_figure_without_the_address_beside_it():
    corners = paste(pixels := typescript(), logo(), (120, 120))
    write(pixels, passage(1, 3, 30), (195, 80), 20)
    [figure] = page_of(pixels).figures
    assert iou(figure.polygon, corners) > 0.7 and not figure.lettering


@pytest.mark.parametrize(("ink", "lettering"), [(BLACK, True), ((200, 30, 40), False)], ids=["heading", "word mark"])
def test_large_letters_are_one_figure_which_is_lettering_in_the_ink_of_the_text(ink, lettering):
    corners = write(pixels := typescript(), ["Annual Report"], (120, 90), 56, ink)
    page = page_of(pixels)
    [figure] = page.figures
    assert iou(figure.polygon, corners) > 0.7 and figure.lettering == lettering
    assert not geometry.inside(corners, page.letters).any()


def test_a_ruled_table_is_no_figure_and_its_cells_are_text():
    write(pixels := blank(), passage(0, 10, 70), (60, 60))
    for row, column in np.ndindex(8, 4):
        x, y = 60 + 150 * column, 420 + 44 * row
        cv2.rectangle(pixels, (x, y), (x + 150, y + 44), BLACK, 1)
        write(pixels, passage(10 + 4 * row + column, 1, 12), (x + 12, y + 10))
    page = page_of(pixels)
    assert page.figures == () and (page.letters[:, 1] > 420).sum() > 32 * 7


@pytest.mark.parametrize("disc", [(230, 120, 20), (30, 50, 170)], ids=["bright", "as dark as the bar"])
def test_a_dark_screenshot_is_a_page_whose_figure_is_the_logo_in_its_bar(disc):
    pixels = blank((900, 600), (24, 26, 30))
    pixels[:84] = 62, 66, 78
    corners = paste(pixels, logo(3, 64, disc), (60, 42))
    write(pixels, passage(1, 1, 40), (400, 30), 16, (240, 240, 240))
    write(pixels, passage(0, 18, 96), (40, 130), 16, (215, 215, 215))
    page = page_of(pixels)
    [figure] = page.figures
    assert iou(figure.polygon, corners) > 0.6 and len(page.letters) > 1000


def test_a_point_belongs_to_the_figure_that_holds_it():
    pixels, centres = typescript(), np.array([(120, 120), (560, 120), (340, 120)])
    for centre, side in zip(centres, (80, 130), strict=False):
        paste(pixels, logo(0, side), centre)
    assert page_of(pixels).figure_at(centres).tolist() == [1, 0, -1]


@pytest.mark.parametrize(
    "make",
    [lambda: clutter(0), lambda: photo("astronaut", 512), lambda: photo("camera", 512), lambda: blank((1, 1)),
     lambda: blank((3, 2000)), blank],
    ids=["clutter", "portrait", "sky", "one pixel", "sliver", "blank"],
)  # fmt: skip
def test_other_pictures_are_no_pages(make):
    assert Layout.of(make()) is None
