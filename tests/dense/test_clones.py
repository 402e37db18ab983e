"""Clones through the public functions: in one picture, between the figures of PDFs, in an index and in the report."""

import cv2
import numpy as np
import pytest
from blots import compressed, page, strip
from PIL import Image
from scenes import clutter, iou, paste, photo, save
from skimage import data

import motifind
from motifind import geometry
from motifind.discovery import clones
from motifind.report.differences import difference


def box(x0, y0, x1, y1):
    return geometry.rectangle(x0, y0, x1, y1)


def on_page(instance):
    """Its outline in the pixels that the page was drawn in."""
    return np.array(instance.polygon) * 1240 / instance.picture.width


@pytest.fixture(scope="module")
def papers(tmp_path_factory):
    """One band of the first page is on the second too. Another paper has a whole panel of the first, mirrored."""
    folder, spliced = tmp_path_factory.mktemp("papers"), strip(3)
    spliced[4:60, 170:222] = strip(1)[4:60, 58:110]
    mirrored = cv2.resize(compressed(strip(2))[:, ::-1], None, fx=1.25, fy=1.25)
    sheets = [
        page({(150, 200): strip(1), (150, 320): strip(2), (700, 600): clutter(1, (300, 200))}),
        page({(600, 700): spliced, (600, 820): strip(4), (150, 150): clutter(2, (300, 200))}),
        page({(300, 900): mirrored, (300, 500): strip(5), (700, 100): clutter(3, (300, 200))}),
    ]
    first, second, third = map(Image.fromarray, sheets)
    first.save(folder / "one.pdf", save_all=True, append_images=[second], resolution=150, quality=92)
    third.save(folder / "two.pdf", resolution=150, quality=92)
    return folder


@pytest.fixture(scope="module")
def found(papers):
    return motifind.discover(papers)


@pytest.fixture(scope="module")
def index(papers, tmp_path_factory):
    built = motifind.Index(tmp_path_factory.mktemp("index") / "index")
    built.add(papers)
    return built


def exact(discovery):
    patterns = (pattern for pattern in discovery.patterns if pattern.instances[0].exact)
    return sorted(
        (sorted(pattern.instances, key=lambda i: (i.image, i.picture.page)) for pattern in patterns),
        key=lambda instances: instances[1].image,
    )


def test_a_band_is_found_in_two_figures_of_a_pdf_and_a_panel_in_two_pdfs(found):
    (source, copy), (panel, again) = exact(found)
    assert (source.picture.page, copy.picture.page) == (1, 2) and source.image == copy.image
    assert iou(on_page(source), box(208, 204, 260, 260)) > 0.6 and iou(on_page(copy), box(770, 704, 822, 760)) > 0.6
    assert iou(on_page(panel), box(150, 320, 486, 384)) > 0.8 and iou(on_page(again), box(300, 900, 720, 980)) > 0.8
    assert panel.mirrored != again.mirrored


def test_an_index_finds_the_same_and_keeps_it(found, index, monkeypatch):
    first = index.discover()
    assert [[i.picture for i in clone] for clone in exact(first)] == [[i.picture for i in c] for c in exact(found)]
    monkeypatch.delattr(clones, "reused")
    assert index.discover().to_dict() == first.to_dict()


def test_a_search_confirms_a_smooth_panel_and_a_single_band(index):
    panel = index.search(strip(2)).hits
    assert {(hit.image[-7:], hit.picture.page) for hit in panel[:2]} == {("one.pdf", 1), ("two.pdf", 1)}
    assert all(hit.confirmed for hit in panel[:2])
    band = {hit.picture.page: hit for hit in index.search(strip(1), box=(58, 4, 110, 60)).hits[:2]}
    assert max(iou(on_page(instance), box(770, 704, 822, 760)) for instance in band[2].instances) > 0.6


def test_the_report_shows_a_copy_with_its_difference(found, tmp_path):
    found.save(tmp_path / "out")
    shown = sorted((tmp_path / "out").rglob("difference-*"))
    assert len(shown) == 2 and all(np.median(Image.open(path)) < 16 for path in shown)
    assert (tmp_path / "out/report.html").read_text().count("Its difference from the first") == 2


def test_a_difference_is_dark_where_only_the_tones_differ():
    first = photo("chelsea", 60)
    second = (0.7 * first + 20).astype(np.uint8)
    second[:10] = photo("coffee", 60)[:10]
    assert difference(first, second)[10:].max() < 12 and difference(first, second)[:10].mean() > 60


def test_within_a_picture_a_copy_is_exact_and_a_second_photograph_of_a_thing_is_not(tmp_path):
    scene, (left, right, _) = photo("coffee", 600).copy(), data.stereo_motorcycle()
    paste(scene, left[230:370, 320:460], (90, 90))
    paste(scene, right[230:370, 272:412], (500, 100))
    scene[290:370, 40:140] = scene[250:330, 320:420]
    patterns = motifind.discover(save(scene, tmp_path / "scene.jpg", quality=90)).to_dict()["patterns"]
    assert sorted([(i["exact"], i["box"][1] > 200) for i in p["instances"]] for p in patterns) == [
        [(False, False)] * 2,
        [(True, True)] * 2,
    ]
