import gc
import io
import json
import mimetypes
import os
import sys
import threading
import unicodedata
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from albums import ASTRONAUT_IN_A, PLACES, TURNED, scene
from PIL import Image
from scenes import clutter, photo, save

import motifind

BOX = ",".join(map(str, ASTRONAUT_IN_A))


def pixels(api, address):
    return np.asarray(Image.open(io.BytesIO(api.get(api.home + address).raise_for_status().content)), float)


def confirmed(api, picture):
    return {hit["picture"]["name"] for hit in api.read(f"pictures/{picture['id']}/hits", box=BOX) if hit["instances"]}


def test_pictures_are_listed_by_page_and_served_upright(api):
    listed = api.read("pictures", offset=1, limit=2)
    assert (listed["total"], [p["name"] for p in listed["pictures"]]) == (5, sorted(PLACES)[1:3])
    turned = api.picture(TURNED)
    assert np.abs(pixels(api, turned["src"]) - scene(4, **PLACES[TURNED])).mean() < 5
    assert pixels(api, turned["src"] + "&size=120").shape == (90, 120, 3)


def test_a_filter_finds_names_as_people_type_them(api, tmp_path):
    for old, new in (("a.png", "Müller_und_Söhne-1923.png"), ("b.png", "Straße/한글.png")):
        (file := tmp_path / "album" / unicodedata.normalize("NFD", new)).parent.mkdir(exist_ok=True)
        (tmp_path / "album" / old).rename(file)
    motifind.Index(tmp_path / "index").add()
    for text in ("Müller", "MULLER und söhne", "1923 müller_und", "strasse/", "한글"):
        assert api.read("pictures", text=text)["total"] == 1, text
    assert api.read("pictures", text="Müller straße")["total"] == 0
    api.post("patterns/2/name", json={"name": "Café sign"})
    assert [api.read("patterns", text=text)["ids"] for text in ("cafe_sign", "Pattern 1", "2")] == [[2], [1], [2]]
    [folder] = api.read("folders")
    [shared] = api.read("patterns", against=folder)["patterns"]
    assert any(instance["picture"]["name"].startswith(folder) for instance in shared["instances"])


def test_a_wrong_request_is_told_in_plain_words(api):
    for response, words in (
        (api.get("patterns/abc"), "The id is not valid; check the address, or choose again."),
        (api.get("patterns", params={"limit": 501}), "The limit must be at most 500."),
        (api.post("patterns/1/merge", json={}), "No other was given; give one."),
        (api.post("decisions/import", json="decisions.json"), "These are not motifind's review decisions"),
        (api.post("patterns", json=[]), "One instance alone is no pattern"),
        (api.get("pictures/1/hits", params={"outline": "1,2,3"}), "An outline is"),
    ):
        assert response.status_code == 400 and response.json()["detail"].startswith(words)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux lists mapped files so")
def test_replaced_files_of_the_index_are_let_go(api, tmp_path):
    def mapped():
        return [line for line in Path("/proc/self/maps").read_text().splitlines() if str(tmp_path) in line]

    gc.disable()  # nothing may wait for a collection that comes only by chance
    try:
        for name in ("b.png", "c.png", TURNED):
            confirmed(api, api.picture("a.png"))
            api.read("patterns")
            assert mapped()
            with motifind.Index(tmp_path / "index") as other:
                other.remove(tmp_path / "album" / name)
        api.read("status")
        assert [line for line in mapped() if line.endswith("(deleted)")] == []
    finally:
        gc.enable()


def test_the_crops_of_a_pattern_line_up(api):
    for pattern in api.read("patterns")["patterns"]:
        crops = [pixels(api, instance["crop"]) for instance in pattern["instances"]]
        height, width = (side // 4 for side in crops[0].shape[:2])
        first, *others = (crop[height:-height, width:-width] for crop in crops)  # an outline may take in some ground
        assert len(others) == 2
        assert all(np.corrcoef(first.ravel(), other.ravel())[0, 1] > 0.85 for other in others)


@pytest.mark.parametrize("box, words", [("9,9,1,1", "inverted"), ("900,900,950,950", "outside"), ("a", "four numbers")])
def test_a_bad_box_is_explained(api, box, words):
    response = api.get(f"pictures/{api.picture('a.png')['id']}/hits", params={"box": box})
    assert response.is_client_error and words in response.json()["detail"]


def test_clients_search_while_the_index_is_updated(api, tmp_path):
    for seed in range(10, 13):
        save(scene(seed, astronaut=(240, 180)), tmp_path / "album" / f"new-{seed}.png")
    query, over = api.picture("a.png"), threading.Event()

    def client(_):
        while not over.is_set():
            assert {"b.png", TURNED} <= confirmed(api, query)
        return confirmed(api, query)

    with ThreadPoolExecutor(2) as pool:
        answers = pool.map(client, range(2))
        api.post("jobs/update")
        job = api.settled()
        over.set()
    assert (job["state"], job["message"]) == ("done", "Files: 3 added.")
    assert [len(names) for names in answers] == [6, 6]
    assert api.read("patterns", order="most")["patterns"][0]["count"] == 6


def test_a_job_is_cancelled_and_then_resumed(api, tmp_path, monkeypatch):
    save(scene(10), tmp_path / "album" / "new.png")
    (tmp_path / "album" / "empty.jpg").touch()
    gate, add = threading.Event(), motifind.Index.add
    monkeypatch.setattr(motifind.Index, "add", lambda *given, **options: gate.wait(60) and add(*given, **options))
    job = api.post("jobs/update").json()
    assert api.post("jobs/discover").status_code == 409
    assert api.delete(f"jobs/{job['id']}").json()["state"] == "cancelling"
    gate.set()
    assert (api.settled()["state"], api.read("status")["pictures"]) == ("cancelled", 5)
    api.post("jobs/update")
    assert [file["reason"] for file in api.settled()["skipped"]] == ["The file is empty."]
    assert api.read("status")["pictures"] == 6


def test_a_new_index_outlasts_a_first_run_that_is_cancelled(serving, tmp_path, monkeypatch):
    gate, add = threading.Event(), motifind.Index.add
    monkeypatch.setattr(motifind.Index, "add", lambda *given, **options: gate.wait(60) and add(*given, **options))
    with serving(tmp_path / "album", index="new") as api:
        api.delete("jobs/1")
        gate.set()
        assert (api.settled()["state"], api.read("status")["pictures"]) == ("cancelled", 0)
        api.post("jobs/update")
        assert (api.settled()["state"], api.read("status")["pictures"]) == ("done", 5)


def test_an_empty_folder_is_served_until_it_has_pictures(serving, tmp_path):
    (tmp_path / "later").mkdir()
    with serving(tmp_path / "later", index="new") as api:
        assert (api.settled()["state"], api.read("status")["pictures"]) == ("failed", 0)
        save(scene(10), tmp_path / "later" / "new.png")
        api.post("jobs/update")
        assert (api.settled()["state"], api.read("status")["pictures"]) == ("done", 1)


def test_an_added_upload_stays_inside_the_index(api, tmp_path):
    content = save(scene(10, astronaut=(240, 180)), tmp_path / "query.png").read_bytes()
    upload = api.post("pictures", params={"name": "../../out.png"}, content=content).json()
    api.post("jobs/add", json={"picture": upload["id"]})
    assert api.settled()["state"] == "done"
    assert [path.parent for path in tmp_path.rglob("*out.png")] == [tmp_path / "index" / "added"]
    assert api.read("patterns", order="most")["patterns"][0]["count"] == 4
    assert {picture["name"] for picture in api.read("pictures")["pictures"]} == {*PLACES, ".._.._out.png"}


def test_two_added_pictures_of_one_name_are_both_kept(api, tmp_path):
    for seed in (10, 11):
        content = save(clutter(seed, (64, 64)), tmp_path / "pasted.png").read_bytes()
        upload = api.post("pictures", params={"name": "image.png"}, content=content).json()
        api.post("jobs/add", json={"picture": upload["id"]})
        assert api.settled()["state"] == "done"
    assert {picture["name"] for picture in api.read("pictures", text="image")["pictures"]} == {
        "image.png",
        "image (2).png",
    }


def test_downloads_follow_the_decisions(api):
    first, second = (pattern["id"] for pattern in api.read("patterns")["patterns"])
    api.post(f"patterns/{first}/name", json={"name": "../kept"}).raise_for_status()
    api.post(f"patterns/{second}/hide").raise_for_status()
    files = {}
    for kind in api.read("status")["exports"]:
        api.post("jobs/export", json={"format": kind})
        files[kind] = api.get(api.home + api.settled()["download"]).content
    assert [pattern["name"] for pattern in json.loads(files["json"])["patterns"]] == ["../kept"]
    coco = json.loads(zipfile.ZipFile(io.BytesIO(files["coco"])).read("coco.json"))
    assert files["csv"].count(b"../kept") == len(coco["annotations"]) == 3
    assert "annotations/instances_default.json" in zipfile.ZipFile(io.BytesIO(files["cvat"])).namelist()
    assert b"../kept" in zipfile.ZipFile(io.BytesIO(files["report"])).read("report.html")
    crops = [name for name in zipfile.ZipFile(io.BytesIO(files["crops"])).namelist() if not name.endswith("/")]
    assert len(crops) == 3 and not any("../" in name for name in crops)


def test_irregularity_is_that_of_the_command(api, tmp_path):
    weave = np.random.default_rng(0).normal(128, 12, (256, 256, 3)).astype(np.uint8)
    weave[100:130, 150:180] = photo("coffee", 45)[:30, :30]
    path = save(weave, tmp_path / "weave.png")
    upload = api.post("pictures", content=path.read_bytes()).json()
    for sensitivity in (1, 2.5):
        regions = api.read(f"pictures/{upload['id']}/irregularity", sensitivity=sensitivity)["regions"]
        expected = motifind.irregular(path, sensitivity=sensitivity).images[0].regions
        assert regions and [tuple(region["box"]) for region in regions] == [region.box for region in expected]


@pytest.mark.posix
def test_a_lost_file_and_an_undecodable_name_break_nothing(serving, tmp_path):
    (tmp_path / "album" / "b.png").rename(tmp_path / "album" / os.fsdecode(b"b\xff.png"))
    with serving(tmp_path / "album") as api:
        api.settled()
        (tmp_path / "album" / "c.png").unlink()
        assert "b?.png" in confirmed(api, api.picture("a.png"))
        assert "No such file" in api.get(api.home + api.picture("c.png")["src"]).json()["detail"]


def test_scripts_are_served_as_scripts_where_the_system_calls_them_text(serving):
    mimetypes.add_type("text/plain", ".js")
    with serving() as api:
        assert api.get(f"{api.home}static/main.js").headers["content-type"].startswith("text/javascript")


def test_openapi_describes_every_route(api):
    operations = [operation for path in api.read("openapi.json")["paths"].values() for operation in path.values()]
    assert len(operations) > 20 and all(operation["description"] for operation in operations)


@pytest.mark.parametrize("features", ["colour", "mser,colour"])
def test_other_features_serve_every_view_and_are_inherited(serving, tmp_path, features):
    with serving(tmp_path / "album", index="other", features=features) as api:
        assert api.settled()["state"] == "done"
        first = api.read("patterns")["patterns"][0]
        assert api.get(api.home + first["instances"][1]["crop"]).headers["content-type"] == "image/jpeg"
    with serving(index="other") as api:
        hits = api.read(f"pictures/{api.picture('a.png')['id']}/hits", box=",".join(map(str, ASTRONAUT_IN_A)))
        assert {hit["picture"]["name"] for hit in hits[:3]} == {"a.png", "b.png", TURNED}
    assert "colour" in motifind.Index(tmp_path / "other").info().features
    with pytest.raises(motifind.UsageError, match="built with the features"), serving(index="other", features="sift"):
        pass


def test_other_features_get_another_lasting_index(tmp_path):
    usual, named, other = (motifind.Server(tmp_path, features=features).index for features in (None, "sift", "colour"))
    assert usual == named != other
