import csv
import html
import json
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from pycocotools.coco import COCO
from scenes import clutter, iou, paste, photo, save

import motifind
from motifind.api.outcome import Outcome
from motifind.geometry import rectangle
from motifind.results import Label, Picture, Region

ODD_NAME = "Öffentlich/-图片 é \"'<b>=1+1.JPG"


@pytest.fixture(scope="module")
def planted(tmp_path_factory):
    """One print in two files of one name, a sideways photo and a PDF; and one picture without it."""
    folder, exif = tmp_path_factory.mktemp("in"), Image.Exif()
    exif[274] = 6
    scenes = [clutter(n) for n in range(5)]
    corners = [paste(scenes[n], photo("astronaut"), (130 + 60 * n, 180), 10 * n) for n in range(4)]
    paths = [
        save(scenes[0], folder / "a/001.tif"),
        save(scenes[1], folder / "b/001.tif"),
        save(np.rot90(scenes[2]), folder / ODD_NAME, exif=exif, quality=95),
        save(scenes[3], folder / "scan.pdf", resolution=144, quality=95),
        save(scenes[4], folder / "none.png"),
    ]
    found = motifind.discover(folder)
    report = found.save(tmp_path_factory.mktemp("out"), export="coco, YOLO,csv,masks,crops")
    truth = dict(zip(map(str, paths), zip(scenes, [*corners, None], strict=True), strict=True))
    return found, report.with_name("export"), truth


def test_coco_yolo_and_masks_agree_with_upright_images(planted):
    _, out, truth = planted
    coco = COCO(out / "coco.json")
    assert [category["name"] for category in coco.cats.values()] == ["pattern-1"]
    assert len({image["file_name"] for image in coco.imgs.values()}) == 5
    for image in coco.imgs.values():
        (scene, corners), path = truth[image["image"]], out / image["file_name"]
        with Image.open(path) as copy, Image.open(out / f"masks/{path.stem}.png") as mask:
            assert copy.size == mask.size == (image["width"], image["height"]) == (480, 360)
            assert np.abs(np.asarray(copy, int) - scene).mean() < 5
            area = (np.asarray(mask) == 1).sum()
        lines = (out / f"labels/{path.stem}.txt").read_text().split()
        if corners is None:
            assert (area, lines, coco.imgToAnns[image["id"]]) == (0, [], [])
            continue
        [note] = coco.imgToAnns[image["id"]]
        x, y, w, h = note["bbox"]
        assert iou(np.reshape(note["segmentation"], (-1, 2)), corners) > 0.8
        assert area == pytest.approx(note["area"], rel=0.04)
        shares = [0, (x + w / 2) / 480, (y + h / 2) / 360, w / 480, h / 360]
        assert list(map(float, lines)) == pytest.approx(shares, abs=1e-4)


def test_crops_line_up(planted):
    crops = [Image.open(path).convert("L").resize((24, 24)) for path in planted[1].glob("crops/*/*.png")]
    assert len(crops) == 4
    assert np.corrcoef([np.ravel(crop) for crop in crops]).min() > 0.9


def test_records_and_csv_agree_and_names_survive(planted):
    found, out, _ = planted
    records, table = pd.DataFrame(found.records()), pd.read_csv(out / "regions.csv")
    assert list(records.columns) == list(table.columns)
    assert records[["image", "x0", "score"]].equals(table[["image", "x0", "score"]])
    assert sum(image.endswith(ODD_NAME) for image in table.image) == 1
    assert json.dumps(ODD_NAME)[1:] in out.with_name("result.json").read_text()
    page = out.with_name("report.html").read_text()
    assert "<b>" not in page and ODD_NAME in html.unescape(page)
    assert "data:image/jpeg" in found._repr_html_()


def test_an_export_replaces_only_the_last_export(planted, tmp_path):
    found = planted[0]
    report = found.save(tmp_path, export=["masks"])
    own = tmp_path / "export/coco.json"
    own.write_text("mine")
    assert {path.name for path in found.export("csv", tmp_path).iterdir()} == {"coco.json", "regions.csv"}
    with pytest.raises(motifind.OutputError, match="not written by motifind"):
        found.save(tmp_path, export="coco")
    assert report.exists() and own.read_text() == "mine"
    assert found.save(tmp_path) == report


@dataclass(frozen=True)
class Flaws(Outcome):
    labels: tuple[Label, ...]

    def to_dict(self):
        return {}

    def _page(self, page):
        return ""

    def _labels(self):
        return iter(self.labels)


def test_plain_regions_many_categories_and_formulas(tmp_path):
    scene = clutter(0)
    picture = Picture(str(save(scene, tmp_path / "a.png")), 480, 360)
    region = Region(tuple(map(tuple, rectangle(10, 20, 50, 40).tolist())), 1.0)
    out = Flaws((Label(picture, 300, "=1+1", region),)).export("csv,masks,crops", tmp_path / "out")
    [row] = csv.DictReader((out / "regions.csv").read_text("utf-8-sig").splitlines())
    assert row["name"] == "'=1+1"
    assert np.array_equal(Image.open(next(out.glob("crops/*/*"))), scene[20:40, 10:50])
    assert np.asarray(Image.open(next(out.glob("masks/*"))))[30, 30] == 300


def test_the_command_line_exports(cli, planted, tmp_path):
    paths = list(planted[2])[:2]
    assert "Export:" in cli("discover", *paths, "--out", "out", "--export", "csv,crops").stdout
    assert len(pd.read_csv(tmp_path / "out/export/regions.csv")) == 2
    assert "coco, yolo" in cli("discover", *paths, "--export", "voc", status=2).stderr
    assert "--out" in cli("discover", *paths, "--json", "--export", "csv", status=2).stderr
