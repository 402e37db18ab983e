import csv
import json
import os

import numpy as np
import pytest
from indexes import showing
from PIL import Image
from scenes import photo, save

import motifind


def test_the_table_tells_hits_from_guesses_and_writes_nothing(index, query, cli, tmp_path):
    lines = cli("search", query[0], "--box", "55, 55, 185, 185", "--index", index.path).stdout.splitlines()
    assert lines[0].endswith("found in 3 pictures.")
    assert ["guess" in line for line in lines[2:6]] == [False, False, False, True]
    assert not list(tmp_path.iterdir())


def test_not_found_is_a_success(index, cli, tmp_path):
    assert ": not found." in cli("search", save(photo("coffee"), tmp_path / "a.png"), "--index", index.path).stdout


def test_an_unusable_query_is_not_called_not_found(index, cli, tmp_path):
    (tmp_path / "queries.json").write_text('[{"image": "absent.png"}]')
    assert cli("search", "--queries", "queries.json", "--index", index.path).stdout.endswith(": skipped.\n")


@pytest.mark.parametrize(("top", "warning"), [(2, "--top 2 leaves out 1 confirmed hit.\n"), (4, "")])
def test_top_says_when_it_cuts_confirmed_hits(index, query, cli, top, warning):
    done = cli("search", query[0], "--box", "55,55,185,185", "--index", index.path, "--top", top, "--json")
    assert done.json["queries"][0]["hits"] == index.search(*query).to_dict()["queries"][0]["hits"][:top]
    assert done.stderr == warning


@pytest.mark.parametrize(("words", "status"), [(["--box", "1,2,3"], 2), (["--queries", "q"], 2), (["--page", 2], 1)])
def test_a_failure_is_one_line(index, query, cli, words, status):
    assert len(cli("search", query[0], *words, "--index", index.path, status=status).stderr.splitlines()) == 1


def test_the_answer_does_not_depend_on_the_workers(index, query):
    alone, shared = (motifind.Index(index.path, workers=n).search(*query).to_dict() for n in (1, 3))
    assert alone == shared == index.search_all([motifind.Query(*query)]).to_dict()


def test_records_and_exports_hold_the_confirmed_instances(index, truth, tmp_path):
    found = index.search_all([motifind.Query(photo("coffee")), motifind.Query(photo("astronaut"))])
    assert sorted((r["image"], r["name"]) for r in found.records()) == [(path, "query-2") for path in truth]
    folder = found.export("coco,yolo,csv,masks,crops", tmp_path)
    with (folder / "regions.csv").open(encoding="utf-8-sig") as file:
        assert sorted(row["image"] for row in csv.DictReader(file)) == [
            os.path.relpath(path, os.path.commonpath(truth)) for path in truth
        ]
    assert len(json.loads((folder / "coco.json").read_text())["annotations"]) == 3
    crops = [np.asarray(Image.open(path).resize((130, 130)), int) for path in folder.glob("crops/*/*.png")]
    assert len(crops) == 3 and all(np.abs(crop - photo("astronaut")).mean() < 15 for crop in crops)


def test_the_report_shows_the_query_beside_its_outlined_hits(index, query, tmp_path, browser):
    found, page = index.search(*query), browser.new_page()
    page.goto(found.save(tmp_path).as_uri())
    assert page.inner_text("h1") == "Found in 3 pictures"
    assert "b <i>&é.png" in page.inner_text(".answer")
    assert (page.locator(".query polygon").count(), page.locator("polygon").count()) == (1, 4)
    assert page.locator(".badge", has_text="guess").count() == len(found) - 3
    assert page.locator(".query img").evaluate("image => image.decode().then(() => image.naturalWidth)") == 320
    picture, outline = (page.locator(f".query {part}").bounding_box() for part in ("img", "polygon"))
    assert (outline["x"] + outline["width"] / 2 - picture["x"]) / picture["width"] == pytest.approx(120 / 320, abs=0.01)
    page.close()


def test_a_hit_whose_file_is_gone_is_still_reported(tmp_path):
    showing("astronaut", 0, path := tmp_path / "a.png")
    index = motifind.Index(tmp_path / "index")
    index.add(path)
    path.unlink()
    found = index.search(photo("astronaut"))
    assert "can no longer be read" in found.save(tmp_path / "out").read_text()
    assert "Found in 1 picture" in found._repr_html_()
