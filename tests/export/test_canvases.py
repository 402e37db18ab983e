"""Exports of results whose pictures lie on a IIIF server."""

import json

import pytest
from PIL import Image
from scenes import clutter, paste, photo
from servers import Site, canvas, manifest

import motifind


def test_annotations_lie_on_the_canvases_and_cvat_on_their_pixels(tmp_path):
    with Site() as site:
        canvases = []
        for n, centre in enumerate([(110, 120), (200, 120)]):
            paste(pixels := clutter(n, (320, 240)), photo("astronaut"), centre)
            canvases.append(canvas(f"p{n}", site.image(f"p{n}", pixels), size=(3200, 2400), label=f"f. {n}r"))
        url = site.publish("/book/manifest", manifest(*canvases))
        report = motifind.discover(url).save(tmp_path, export="iiif,cvat")
    assert "manifest, f. 1r" in report.read_text()
    targets = [item["target"] for item in json.loads((tmp_path / "export/annotations.json").read_text())["items"]]
    boxes = {t["source"]["id"]: json.loads(f"[{t['selector'][0]['value'].removeprefix('xywh=')}]") for t in targets}
    centres = {name: x + width / 2 for name, (x, _, width, _) in boxes.items()}
    assert centres == pytest.approx({"urn:canvas:p0": 1100, "urn:canvas:p1": 2000}, abs=100)
    assert {target["source"]["partOf"][0]["id"] for target in targets} == {url}

    cvat = json.loads((tmp_path / "export/cvat/annotations/instances_default.json").read_text())
    for image, note, middle in zip(cvat["images"], cvat["annotations"], (110, 200), strict=True):
        with Image.open(tmp_path / "export/cvat/images/default" / image["file_name"]) as copy:
            assert copy.size == (image["width"], image["height"])
        assert (note["bbox"][0] + note["bbox"][2] / 2) / image["width"] == pytest.approx(middle / 320, abs=0.03)
