import csv
import html
import json
import os
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image, ImageCms
from PIL.PngImagePlugin import PngInfo
from scenes import clutter, iou, paste, photo, save

import motifind
from motifind.api.outcome import Outcome
from motifind.export.names import short_names
from motifind.geometry import rectangle
from motifind.options import Kind
from motifind.results import Label, Picture, Region

ODD_NAME = "Öffentlich/-图片 é \"'<b>=1+1.JPG"


def loaded_coco(path):
    return pytest.importorskip("pycocotools.coco").COCO(path)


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
    report = found.save(tmp_path_factory.mktemp("out"), export="coco, YOLO,csv,masks,crops,cvat,label-studio,iiif")
    truth = dict(
        zip(
            (path.relative_to(folder).as_posix() for path in paths),
            zip(scenes, [*corners, None], strict=True),
            strict=True,
        )
    )
    return found, report.with_name("export"), truth


def test_coco_yolo_and_masks_agree_with_upright_images(planted):
    _, out, truth = planted
    coco = loaded_coco(out / "coco.json")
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


def test_cvat_has_the_layout_of_datumaro_and_masks_have_a_legend(planted):
    found, out, _ = planted
    coco, cvat = loaded_coco(out / "coco.json"), loaded_coco(out / "cvat/annotations/instances_default.json")
    for number, image in cvat.imgs.items():
        copy = out / "cvat/images/default" / image["file_name"]
        assert copy.read_bytes() == (out / coco.imgs[number]["file_name"]).read_bytes()
    kind = found.patterns[0].kind
    assert cvat.anns == {number: note | {"attributes": {"kind": kind}} for number, note in coco.anns.items()}
    assert coco.cats[1]["supercategory"] == kind
    legend = json.loads((out / "legend.json").read_text())
    assert [(entry["id"], entry["name"]) for entry in legend] == [(0, "background"), (1, "pattern-1")]
    with Image.open(next(out.glob("masks/001*"))) as mask:
        assert {f"#{bytes(rgb).hex()}" for _, rgb in mask.convert("RGB").getcolors()} == {e["color"] for e in legend}


def test_label_studio_tasks_fit_their_images_and_their_configuration(planted):
    _, out, truth = planted
    control = ElementTree.parse(out / "label-studio/config.xml").find("PolygonLabels")
    tasks = json.loads((out / "label-studio/tasks.json").read_text())
    assert sorted(len(task["predictions"]) for task in tasks) == [0, 1, 1, 1, 1]
    for task in tasks:
        assert (out / unquote(task["data"]["image"].removeprefix("/data/local-files/?d="))).is_file()
        for result in (result for prediction in task["predictions"] for result in prediction["result"]):
            assert (result["from_name"], result["to_name"]) == (control.get("name"), control.get("toName"))
            assert result["value"]["polygonlabels"] == [label.get("value") for label in control]
            assert iou(np.multiply(result["value"]["points"], (4.8, 3.6)), truth[task["data"]["origin"]][1]) > 0.8


def test_no_file_of_an_export_names_a_folder_above_the_collection(planted):
    found, out, _ = planted
    collection = Path(os.path.commonpath([picture.image for picture in found.pictures]))
    assert not [
        path for path in out.rglob("*") if path.is_file() and collection.parent.name.encode() in path.read_bytes()
    ]


@pytest.mark.parametrize(
    "names",
    [
        {"/data/a/1.jpg": "a/1.jpg", "/data/b/2.jpg": "b/2.jpg"},
        {"/home/ann/a/1.jpg": "a/1.jpg", "/home/bob/b/1.jpg": "b/1.jpg", "/home/bob/2.jpg": "2.jpg"},
        {"C:/Users/ann/1.jpg": "1.jpg", "D:/scans/2.jpg": "2.jpg", "s3://bucket/3.jpg": "3.jpg"},
        {"/home/ann/book.json#https://a.example/canvas/1": "book.json#https://a.example/canvas/1"},
    ],
)
def test_short_names_tell_pictures_apart_and_no_more(names):
    assert short_names(names, private=True) == names | {None: None}


def test_crops_line_up(planted):
    crops = [Image.open(path).convert("L").resize((24, 24)) for path in planted[1].glob("crops/*/*.png")]
    assert len(crops) == 4
    assert np.corrcoef([np.ravel(crop) for crop in crops]).min() > 0.9


def test_records_and_csv_agree_and_names_survive(planted):
    found, out, _ = planted
    pd = pytest.importorskip("pandas")
    records, table = pd.DataFrame(found.records()), pd.read_csv(out / "regions.csv")
    assert list(records.columns) == list(table.columns)
    assert records[["x0", "score", "kind"]].equals(table[["x0", "score", "kind"]])
    assert all(
        Path(whole).as_posix().endswith(f"/{name}") for whole, name in zip(records.image, table.image, strict=True)
    )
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


SQUARE = Region(((10.5, 20), (50, 20), (50, 40), (10.5, 40)), 0.5)


def test_names_stay_text_and_equal_ones_become_one_label(tmp_path):
    picture, name = Picture(str(save(clutter(0), tmp_path / "a.png")), 480, 360), '$5 "<b>'
    out = Flaws((Label(picture, 1, name, SQUARE), Label(picture, 2, name, SQUARE))).export(
        "cvat,label-studio", tmp_path
    )
    cvat = loaded_coco(out / "cvat/annotations/instances_default.json")
    assert [cvat.cats[note["category_id"]]["name"] for note in cvat.anns.values()] == [name] * 2 * len(cvat.cats)
    [label] = ElementTree.parse(out / "label-studio/config.xml").iter("Label")
    assert label.get("value") == '\N{FULLWIDTH DOLLAR SIGN}5 "<b>'


def test_web_annotations_lie_on_canvases_or_else_on_exported_images(tmp_path):
    manifest, canvas = "https://library.example/book/manifest", "https://library.example/canvas/7"
    pictures = Picture(f"{manifest}#{canvas}", 4800, 3600), Picture(str(save(clutter(0), tmp_path / "a.png")), 480, 360)
    out = Flaws(tuple(Label(picture, 1, "stamp", SQUARE, Kind.OBJECT) for picture in pictures)).export("iiif", tmp_path)
    on_canvas, on_image = json.loads((out / "annotations.json").read_text())["items"]
    source, (box, outline) = on_canvas["target"]["source"], on_canvas["target"]["selector"]
    assert source == {"id": canvas, "type": "Canvas", "partOf": [{"id": manifest, "type": "Manifest"}]}
    assert box["value"] == "xywh=10,20,40,20"
    assert ElementTree.fromstring(outline["value"])[0].get("d") == "M10.5,20.0 L50.0,20.0 L50.0,40.0 L10.5,40.0 Z"
    assert [body["value"] for body in on_canvas["body"]] == ["stamp", "object", "0.500"]
    assert list(out.glob("images/*")) == [out / on_image["target"]["source"]["id"]]
    assert on_canvas["id"] != on_image["id"]


@pytest.mark.parametrize(("kind", "options"), [("JPEG", {}), ("JPEG", {"progressive": True}), ("MPO", {}), ("PNG", {})])
def test_an_exported_image_keeps_its_coded_pixels_and_profile_and_nothing_else(tmp_path, kind, options):
    image, exif, text = Image.fromarray(clutter(0)), Image.Exif(), PngInfo()
    exif.get_ifd(0x8825)[18] = "secret place"
    text.add_text("Author", "secret name")
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    tags = {"exif": exif, "xmp": b"secret", "comment": "secret", "pnginfo": text, "icc_profile": profile}
    views = {"save_all": True, "append_images": [image.rotate(90)]} if kind == "MPO" else {}
    image.save(path := tmp_path / "a.jpg", kind, **tags, **views, **options)
    path.write_bytes(path.read_bytes() + b"\0\0\0\x10ftypisom secret film \xff\xd9")
    [copy] = Flaws((Label(Picture(str(path), 480, 360), 1, "a", SQUARE),)).export("yolo", tmp_path).glob("images/*")
    content = copy.read_bytes()
    assert b"secret" not in content and content[-2000:-100] in path.read_bytes()
    with Image.open(path) as before, Image.open(copy) as after:
        assert np.array_equal(before, after) and after.info["icc_profile"] == profile
        assert after.format == "PNG" or content.count(b"\xff\xd8") == 1


def test_the_command_line_exports(cli, planted, tmp_path):
    paths = [picture.image for picture in planted[0].pictures if picture.image.endswith(".tif")]
    assert "Export:" in cli("discover", *paths, "--out", "out", "--export", "csv,crops").stdout
    assert len(pytest.importorskip("pandas").read_csv(tmp_path / "out/export/regions.csv")) == 2
    assert "coco, yolo" in cli("discover", *paths, "--export", "voc", status=2).stderr
    assert "--out" in cli("discover", *paths, "--json", "--export", "csv", status=2).stderr
