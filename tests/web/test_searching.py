"""Drawing boxes, following hits, and pictures from elsewhere, in the browser."""

import re
import threading
from urllib.parse import parse_qs

import numpy as np
import pytest
from albums import ASTRONAUT_IN_A, scene
from gestures import confirmed, drag, give, press
from playwright.sync_api import expect
from scenes import clutter, iou, paste, photo, save

import motifind

BOX = ",".join(map(str, ASTRONAUT_IN_A))


def in_address(page, option):
    return np.array(parse_qs(page.url.partition("?")[2])[option][0].split(","), float)


def test_the_outline_is_carried_from_hit_to_hit(page, api, tmp_path):
    truth = paste(canvas := clutter(30), photo("astronaut"), (240, 180), degrees=45)
    save(canvas, tmp_path / "album" / "tilted.png")
    motifind.Index(tmp_path / "index").add()
    page.goto(f"{api.home}#/search/{api.picture('a.png')['id']}?box={BOX}")
    for name in ("tilted.png", "b.png", "tilted.png"):
        page.locator(".confirmed").get_by_role("link", name=name).click()
        expect(page.locator("h1")).to_have_text(name)
    assert iou(in_address(page, "outline").reshape(-1, 2), truth) > 0.85
    expect(confirmed(page)).to_have_count(4)


def test_a_box_that_finds_nothing_is_told_why(page, api):
    page.goto(f"{api.home}#/search/{api.picture('a.png')['id']}")
    drag(page, (100, 100, 103, 103))
    expect(page.locator("#toast")).to_contain_text("too small")
    drag(page, (220, 20, 260, 60))
    expect(page.locator(".results .notice")).to_contain_text(re.compile("Draw a larger one|too small"))
    drag(page, (250, 10, 460, 150))
    expect(page.locator(".results .notice")).to_have_text("Found nowhere elseNo other copy of it was confirmed.")


def test_hits_become_a_pattern_or_join_one(page, api, plant):
    plant({"count": 2})
    page.goto(f"{api.home}#/search/{api.picture('a.png')['id']}?box={BOX}")
    press(page, "Make a pattern")
    expect(page.locator(".crop")).to_have_count(3)
    expect(page.locator(".crop .name").first).to_have_text("a.png")
    press(page, "Undo")
    page.get_by_label("Select b.png").check()
    press(page, "Add to a pattern…")
    page.get_by_role("dialog").get_by_role("button", name="Pattern 1").click()
    expect(page.locator(".crop .name").last).to_have_text("b.png")
    assert [(pattern["id"], pattern["count"]) for pattern in api.read("patterns")["patterns"]] == [(1, 3)]


def test_long_paths_keep_their_ends_and_back_returns_to_the_same_hit(page, api, tmp_path):
    folder = tmp_path / "album" / "Correspondence of the Ministry of Works" / "Box seventeen, loose sheets"
    for number in range(30):
        save(np.roll(photo("astronaut"), number, 0), folder / f"scan of the sheet with the number {number:03}.png")
    motifind.Index(tmp_path / "index").add()
    page.goto(f"{api.home}#/search/{api.picture('a.png')['id']}?box={BOX}")
    page.locator(".confirmed .end").scroll_into_view_if_needed()
    tile = page.locator(".confirmed .tile").nth(27)
    tile.scroll_into_view_if_needed()
    top, name, frame = page.evaluate("scrollY"), tile.get_attribute("aria-label"), tile.bounding_box()
    ending = tile.locator(".ending")
    assert name[-7:] in ending.text_content() and ending.evaluate("node => node.scrollWidth <= node.clientWidth")
    assert ending.bounding_box()["x"] + ending.bounding_box()["width"] < frame["x"] + frame["width"]
    tile.click()
    expect(page.locator("h1")).to_have_text(name)
    page.go_back()
    expect(tile).to_be_in_viewport()
    assert page.evaluate("scrollY") == top > 800


def test_a_small_mark_on_a_large_scan_is_boxed_by_zooming_and_panning(page, api, tmp_path):
    sheet = np.full((3000, 4000, 3), 230, np.uint8)
    sheet[1440:1570, 2135:2265] = photo("astronaut")
    scan = api.post("pictures", content=save(sheet, tmp_path / "scan.jpg").read_bytes()).json()
    page.goto(f"{api.home}#/search/{scan['id']}")
    for _ in range(3):
        press(page, "Zoom in")
    press(page, "Move")
    drag(page, (2200, 1500, 2000, 1500), width=4000)
    press(page, "Move")
    drag(page, (2135, 1440, 2265, 1570), width=4000)
    expect(page).to_have_url(re.compile("box="))
    assert in_address(page, "box") == pytest.approx((2135, 1440, 2265, 1570), abs=2)
    expect(confirmed(page)).to_have_count(3)
    expect(page.locator(".stage .detail")).to_be_in_viewport()
    assert page.locator(".frame").bounding_box()["width"] > 120
    press(page, "Fit")
    expect(page.locator(".stage .detail")).to_have_count(0)


def test_an_upload_shows_progress_is_added_once_under_its_name_and_can_be_removed(page, api, tmp_path, monkeypatch):
    name = "Müller's shop (front) & sign, photographed from the other side of the street in 1987 #2.jpg"
    content, gate, read = (
        save(scene(10), tmp_path / "shop.jpg").read_bytes(),
        threading.Event(),
        motifind.Viewer.picture,
    )
    monkeypatch.setattr(motifind.Viewer, "picture", lambda *given: gate.wait(60) and read(*given))
    page.goto(f"{api.home}#/search")
    expect(page.locator(".tile")).to_have_count(5)
    give(page, "drop", name, content)
    expect(page.get_by_role("progressbar", name=f"Sending {name}")).to_have_js_property("value", 1)
    gate.set()
    press(page, "Add to the collection")
    expect(page.locator(".masthead p")).to_have_text(f"In the collection as {name}")
    page.locator(".masthead p a").click()
    api.settled()
    upload = api.post("pictures", params={"name": "again.jpg"}, content=content).json()
    assert "already" in api.post("jobs/add", json={"picture": upload["id"]}).json()["detail"]
    press(page, "Remove from the collection")
    expect(page.get_by_role("button", name="Add to the collection")).to_be_visible()
    assert (api.settled()["state"], api.read("status")["pictures"]) == ("done", 5)
    assert not list((tmp_path / "index" / "added").iterdir())
    assert api.post("jobs/remove", json={"picture": api.picture("a.png")["id"]}).status_code == 409
    press(page, "Discard")
    expect(page.locator("h1")).to_have_text("Where else is it?")
    assert api.get(f"pictures/{upload['id']}").status_code == 404


def test_a_dropped_folder_is_called_one(page, api, tmp_path):
    if page.context.browser.browser_type.name != "chromium":
        pytest.skip("only Chromium can be made to drop a real folder")
    page.goto(api.home)
    expect(page.locator("h1")).to_have_text("2 patterns")
    tools, data = page.context.new_cdp_session(page), {"items": [], "files": [str(tmp_path / "album")]}
    for step in ("dragEnter", "dragOver", "drop"):
        tools.send(
            "Input.dispatchDragEvent", {"type": step, "x": 300, "y": 300, "data": data | {"dragOperationsMask": 1}}
        )
    expect(page.locator("#toast")).to_contain_text("album is a folder")


def test_a_picture_shows_its_patterns_and_its_clones(page, api, tmp_path):
    page.goto(f"{api.home}#/pictures")
    page.get_by_role("link", name="a.png").click()
    expect(page.locator(".stage polygon")).to_have_count(2)
    page.locator("a.entry").first.hover()
    expect(page.locator(".stage polygon")).to_have_count(1)
    page.locator("a.entry").first.click()
    expect(page.locator(".place .name")).to_have_text("a.png")

    twice = scene(11, astronaut=(100, 100))
    paste(twice, photo("astronaut"), (360, 250))
    upload = api.post("pictures", content=save(twice, tmp_path / "twice.png").read_bytes()).json()
    page.goto(f"{api.home}#/pictures/{upload['id']}")
    press(page, "Find clones")
    expect(page.locator(".entry h3")).to_have_text(["×2 places"])  # noqa: RUF001
    expect(page.locator(".stage polygon")).to_have_count(2)

    api.post("jobs/add", json={"picture": upload["id"]})
    api.settled()
    page.goto(api.home)
    page.get_by_label("Repeats").select_option("within")
    expect(page.locator(".pattern .extent")).to_have_text(["2 instances in 1 picture"])
    page.reload()
    expect(page.get_by_label("Repeats")).to_have_value("within")
