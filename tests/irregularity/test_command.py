"""`motifind irregular` and `motifind.irregular` as a user meets them."""

import json
from pathlib import Path

import numpy as np
import pytest
import scenes
from skimage import data

import motifind

SAMPLE = Path(motifind.__file__).parent / "sample" / "inspection"


@pytest.fixture
def folder(tmp_path):
    clean = data.gravel()[:256, :256]
    stained = np.dstack([clean] * 3)
    stained[100:124, 60:84, 2] //= 2
    for name, pixels in {"a-blank": np.zeros_like(clean), "b-clean": clean, "c-<stained>": stained}.items():
        scenes.save(pixels, tmp_path / "cloth" / f"{name}.png")
    return tmp_path / "cloth"


def test_json_ranks_the_pictures_and_names_their_maps(cli, folder, tmp_path):
    done = cli("irregular", "cloth", "--json", "--out", "out")
    images = done.json["images"]
    assert [image["verdict"] for image in images] == ["irregular", "clean", "not judged"]
    assert images[0]["image"] == str(folder / "c-<stained>.png")
    x0, y0, x1, y1 = images[0]["regions"][0]["box"]
    assert 30 < x0 < 72 < x1 < 114 and 70 < y0 < 112 < y1 < 154
    for image in images:
        assert Path(image["map"]).parent == tmp_path / "out" / "maps"
        assert np.load(image["map"]).max() == pytest.approx(image["score"], abs=1e-3)
    assert json.loads((tmp_path / "out" / "result.json").read_text()) == done.json
    assert "Not judged a-blank.png" in done.stderr


def test_json_alone_writes_nothing(cli, folder, tmp_path):
    assert {image["map"] for image in cli("irregular", folder, "--json").json["images"]} == {None}
    assert list(tmp_path.iterdir()) == [folder]


@pytest.mark.parametrize(
    ("names", "status"),
    [(["."], 3), (["b-clean.png"], 0), (["b-clean.png", "a-blank.png"], 1), (["b-clean.png", "gone.png"], 1)],
)
def test_fail_on_find(cli, folder, names, status):
    done = cli("irregular", *(folder / name for name in names), "--fail-on-find", status=status)
    assert "b-clean.png" in done.stdout
    assert "report.html" in done.stdout


def test_a_wrong_box_is_a_wrong_call(cli, folder):
    assert "four numbers" in cli("irregular", folder, "--box", "1,2,x", status=2).stderr


@pytest.mark.parametrize(
    "options",
    [
        {"sensitivity": 0},
        {"sensitivity": float("nan")},
        {"box": (1, 2, 3)},
        {"box": (50, 0, 10, 90)},
        {"method": "best"},
        {"constants": motifind.PartitionConstants()},
    ],
)
def test_wrong_options_are_refused(folder, options):
    with pytest.raises(motifind.UsageError):
        motifind.irregular(folder, **options)


def test_workers_and_order_change_nothing(folder):
    paths = sorted(folder.iterdir())
    assert motifind.irregular(paths, workers=1).to_dict() == motifind.irregular(paths[::-1], workers=3).to_dict()


def test_a_reused_folder_keeps_no_stale_map(folder, tmp_path):
    motifind.irregular(folder).save(tmp_path / "out")
    motifind.irregular(folder / "b-clean.png").save(tmp_path / "out")
    assert [path.name for path in (tmp_path / "out" / "maps").iterdir()] == ["1.npy"]


def test_an_array_shows_itself_in_a_notebook():
    found = motifind.irregular(data.grass()[:200, :200])
    assert found.to_dict()["images"][0]["source"] == 0
    assert found._repr_html_().count("data:image/jpeg") == 3


def test_the_report_shows_outlines_heat_and_reasons(folder, tmp_path, browser):
    page = browser.new_page()
    page.goto(motifind.irregular(folder).save(tmp_path / "out").as_uri())
    assert page.inner_text("h1") == "3 pictures: 1 irregular, 1 clean, 1 not judged"
    assert "c-<stained>.png" in page.inner_text("#picture-1")
    assert page.locator("#picture-1 polygon").count() == 1
    assert page.locator("#picture-2 polygon").count() == 0
    assert page.locator("img.heat").first.evaluate("image => image.decode().then(() => image.naturalWidth)") > 0
    assert "It is blank." in page.inner_text("#unjudged")
    page.close()


def test_each_bundled_picture_has_one_odd_spot():
    assert [len(image.regions) for image in motifind.irregular(SAMPLE).images] == [1, 1]
