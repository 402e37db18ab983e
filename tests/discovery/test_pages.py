"""Stamps on pages of text."""

import cv2
import numpy as np
import pytest
from printing import BLACK, BLUE, stamped, text_page
from scenes import iou, paste, photo, save

import motifind
from motifind.media import decoder, sizes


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
