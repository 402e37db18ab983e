"""Queries on which tools of this kind are known to go wrong."""

from importlib.resources import files

import cv2
import numpy as np
import pytest
from indexes import indexed, located
from printing import blank, icon_sheet, logo, mark, passage, places_hit, write
from scenes import clutter, iou, paste, photo

import motifind


def test_300_copies_of_an_icon_on_one_sheet_are_all_found(tmp_path):
    sheet, truth = icon_sheet(logo(1, 48), 20, 15)
    index = indexed(tmp_path, {"sheet": sheet, "others": icon_sheet(logo(2, 48), 6, 5)[0], "clutter": clutter(0)})
    found = located(index.search(sheet, (*truth[77].min(0), *truth[77].max(0))))
    assert found.keys() == {"sheet"}
    assert places_hit(found["sheet"], truth) == list(range(300))


@pytest.mark.parametrize("opacity", [1, 0.7])
def test_a_stamp_on_a_photo_does_not_confirm_the_unstamped_original(tmp_path, opacity):
    pictures = {"original": clutter(0), "stamped": clutter(0), "other": clutter(1)}
    corners = paste(pictures["stamped"], mark("Agency"), (200, 150), opacity=opacity)
    paste(pictures["other"], mark("Agency"), (300, 220), opacity=opacity)
    found = located(indexed(tmp_path, pictures).search(pictures["stamped"], (*corners.min(0), *corners.max(0))))
    assert found.keys() == {"stamped", "other"}


def test_another_painting_in_the_same_broad_frame_is_not_confirmed(tmp_path):
    pictures = {name: clutter(n) for n, name in enumerate(["astronaut", "astronaut again", "camera", "coffee"])}
    for n, (name, picture) in enumerate(pictures.items()):
        framed = clutter(9, (280, 280))
        framed[30:-30, 30:-30] = cv2.resize(photo(name.split()[0], 220), (220, 220))
        paste(picture, framed, (240, 180), 3 * n)
    found = located(indexed(tmp_path, pictures).search(pictures["astronaut"], (100, 40, 380, 320)))
    assert found.keys() == {"astronaut", "astronaut again"}


@pytest.fixture(scope="module")
def pages(tmp_path_factory):
    pages = {str(n): blank((1240, 1754)) for n in range(4)}
    for n, page in enumerate(pages.values()):
        write(page, passage(n, 46, 92), (100, 120), 22)
    return indexed(tmp_path_factory.mktemp("pages"), pages), pages


@pytest.mark.parametrize(
    "box", [None, (100, 400, 1100, 900), (100, 400, 700, 600)], ids=["page", "passage", "a few lines"]
)
def test_text_is_confirmed_in_its_own_page_and_no_other(pages, box):
    assert located(pages[0].search(pages[1]["1"], box)).keys() == {"1"}


def test_a_whole_picture_confirms_those_that_share_something_with_it(tmp_path):
    scenes = files("motifind") / "sample/scenes"
    (index := motifind.Index(tmp_path)).add(scenes)
    found = located(index.search(scenes / "cafe.jpg"))
    assert "sky" not in found and {"cafe", "wall"} <= found.keys()


def test_an_outline_leaves_out_a_neighbour_that_its_box_would_hold(tmp_path):
    scene, pictures = clutter(0), {"thing": clutter(1), "neighbour": clutter(2)}
    thing, neighbour = photo("astronaut", 300)[40:150], photo("camera", 110)
    outline = paste(scene, thing, (240, 180), 45)
    paste(scene, neighbour, (140, 80), 45)
    truth = paste(pictures["thing"], thing, (240, 180), -10)
    paste(pictures["neighbour"], neighbour, (240, 180))
    index = indexed(tmp_path, pictures)
    found = located(answer := index.search(scene, outline.tolist()))
    assert found.keys() == {"thing"} and iou(found["thing"][0].polygon, truth) > 0.9
    assert index.search_all([motifind.Query(scene, outline[::-1])]).queries[0].hits == answer.hits
    [boxed] = located(index.search(scene, (*outline.min(0), *outline.max(0))))["thing"]
    assert iou(boxed.polygon, truth) < 0.7


def test_an_outline_need_not_be_convex(tmp_path):
    scene = clutter(0)
    pictures = {"corner": clutter(1), "notch": clutter(2)}
    pictures["corner"][40:320, 60:150], pictures["corner"][230:320, 60:400] = (
        scene[40:320, 60:150],
        scene[230:320, 60:400],
    )
    pictures["notch"][50:220, 160:330] = scene[50:220, 160:330]
    outline = [(60, 40), (150, 40), (150, 230), (400, 230), (400, 320), (60, 320)]
    assert located(indexed(tmp_path, pictures).search(scene, outline)).keys() == {"corner"}


@pytest.mark.parametrize(
    "outline",
    [[(10, 10), (50, 50), (90, 90)], [(500, 0), (600, 0), (550, 90)], [(0, 0), (90, 0), (np.nan, 90)], [(0, 0)] * 3],
    ids=["a line", "outside", "not a number", "a point"],
)
def test_a_useless_outline_is_refused(index, query, outline):
    with pytest.raises((motifind.QueryError, motifind.UsageError)):
        index.search(query[0], outline)
