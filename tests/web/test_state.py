"""The page says what is so, and recovers by itself."""

import threading
from urllib.parse import urlsplit

import numpy as np
from albums import ASTRONAUT_IN_A, scene
from gestures import come_back, confirmed, press
from playwright.sync_api import expect
from scenes import clutter, photo, save

import motifind
from motifind.web.jobs import Job

BOX = ",".join(map(str, ASTRONAUT_IN_A))


def test_a_page_outlasts_its_server(page, serving, monkeypatch):
    def endless(index, *_, progress, **__):
        while True:
            progress("Indexing", 1, 9)
            threading.Event().wait(0.02)

    monkeypatch.setattr(motifind.Index, "add", endless)
    bars, name = page.locator("#activity"), page.get_by_label("The pattern's name")
    with serving() as api:
        api.post("jobs/update")
        page.goto(f"{api.home}#/patterns/1?instance=0")
        expect(bars).to_contain_text("Indexing 1 of 9")
    expect(bars).to_contain_text("not answering")
    expect(bars.locator("progress")).to_have_count(0)
    page.locator(".crop").last.click()
    expect(page.locator(".place .missing")).to_have_text("Not loaded.")
    name.fill("stamp")
    name.press("Enter")
    expect(page.locator(".unsaved")).to_contain_text("Not saved")

    with serving(port=urlsplit(api.home).port) as api:
        expect(bars).to_have_text("Stopped: 5 of 13 files read.Resume")
        expect(page.locator(".place img")).to_have_js_property("naturalWidth", 480)
        expect(page.locator(".missing, .unsaved:visible")).to_have_count(0)
        assert api.read("patterns/1")["name"] == "stamp"


def test_enter_tries_again_to_save_a_name(page, api, monkeypatch):
    def full(*_):
        raise motifind.StorageError("The disk is full; see `df`.")

    page.goto(f"{api.home}#/patterns/1")
    with monkeypatch.context() as patch:
        patch.setattr(motifind.Review, "name", full)
        page.get_by_label("The pattern's name").fill("stamp")
        page.keyboard.press("Enter")
        expect(page.locator(".unsaved")).to_contain_text("Not saved. The disk is full; see “df”.")
    page.keyboard.press("Enter")
    expect(page.locator(".unsaved")).to_be_hidden()
    assert [decision["name"] for decision in api.read("decisions")] == ["stamp"]


def test_a_cancelled_update_says_how_far_it_came_until_it_is_resumed(page, serving, tmp_path, monkeypatch):
    for seed in range(30):
        save(clutter(seed, (48, 48)), tmp_path / "many" / f"{seed}.png")
    report = Job.progress

    def cancelling(job, stage, done, total):
        report(job, stage, done, total)
        if job.id == 1 and done:
            job.stop.set()

    monkeypatch.setattr(Job, "progress", cancelling)
    with serving(tmp_path / "many", index="new", workers=1) as api:
        assert api.settled()["state"] == "cancelled"
        read = api.read("status")["pictures"]
        page.goto(api.home)
        press(page, "Find patterns")
        expect(page.get_by_role("button", name="Find patterns")).to_have_count(0)
        expect(page.locator(".notice h2")).to_have_text(f"Only {read} of 30 files read")
        page.locator("#activity").get_by_role("button", name="Resume").click()
        expect(page.locator("#holdings")).to_have_text("30 pictures")
        expect(page.locator("#activity")).to_be_empty()
    assert 0 < read < 30


def test_files_that_are_gone_are_said_to_be_and_can_be_removed(page, api, tmp_path):
    motifind.Index(tmp_path / "index").add()
    for file in (tmp_path / "album").iterdir():
        file.unlink()
    page.goto(f"{api.home}#/search")
    press(page, "Look for new pictures")
    expect(page.locator("#activity")).to_contain_text(
        "The collection still lists 5 files that cannot be found or read."
    )
    assert "up to date" not in page.locator("body").text_content()
    press(page, "Remove from the collection")
    expect(page.locator(".notice h2")).to_have_text("No pictures yet")


def test_every_bad_file_of_a_folder_is_listed_in_plain_words(page, serving, tmp_path):
    whole = save(scene(1), tmp_path / "whole.png").read_bytes()
    (tmp_path / "bad").mkdir()
    for number in range(210):
        (tmp_path / "bad" / f"{number:03}.png").write_bytes(whole[: 60 + number])
    with serving(tmp_path / "bad", index="new") as api:
        page.goto(api.home)
        page.get_by_text("210 files skipped").click()
        for shown in (100, 200):
            expect(page.locator(".skipped .end")).to_contain_text(f"{shown} of 210")
            page.locator(".skipped").evaluate("list => list.scrollTop = list.scrollHeight")
        expect(page.get_by_role("listitem").last).to_contain_text("209.png: It is damaged")


def test_lists_follow_the_index_while_their_filter_is_typed_in(page, api, tmp_path, cli):
    page.goto(f"{api.home}#/search")
    page.get_by_label("Filter by name").fill("png")
    expect(page.locator(".tile")).to_have_count(4)
    (tmp_path / "album" / "b.png").rename(tmp_path / "album" / "renamed.png")
    motifind.Index(tmp_path / "index").add()
    expect(page.locator(".tile .name").last).to_have_text("renamed.png")  # by the page's own polling
    expect(page.get_by_label("Filter by name")).to_be_focused()

    named = api.post("patterns/1/name", json={"name": "stamp"}).json()
    (tmp_path / "decisions.json").write_bytes(api.get("decisions/export").content)
    api.delete(f"decisions/{named['id']}")
    page.goto(api.home)
    expect(page.locator(".pattern .name").first).to_have_text("Pattern 1")
    cli("review", "--index", "index", "--import", "decisions.json")
    expect(page.locator(".pattern .name").first).to_have_text("stamp")


def test_a_search_follows_new_pictures_and_a_new_name(page, api, tmp_path):
    page.goto(f"{api.home}#/search/{api.picture('a.png')['id']}?box={BOX}")
    expect(page.locator(".answered h2").first).to_contain_text("Found in 2 other pictures")
    save(scene(10, astronaut=(240, 180)), tmp_path / "album" / "new.png")
    (tmp_path / "album" / "a.png").rename(tmp_path / "album" / "first.png")
    motifind.Index(tmp_path / "index").add()
    come_back(page)
    expect(confirmed(page)).to_have_count(4)
    expect(page.locator("h1")).to_have_text("first.png")


def test_the_verdict_is_that_of_the_file_as_it_is_now(page, api, tmp_path):
    weave = np.random.default_rng(0).normal(128, 12, (256, 256, 3)).astype(np.uint8)
    path = save(weave, tmp_path / "album" / "weave.png")
    motifind.Index(tmp_path / "index").add()
    page.goto(f"{api.home}#/irregularity/{api.picture('weave')['id']}")
    expect(page.locator(".verdict h2")).to_have_text("Nothing odd")
    weave[100:130, 150:180] = photo("coffee", 45)[:30, :30]
    save(weave[:200], path)
    come_back(page)
    expect(page.locator(".verdict h2")).to_contain_text("odd spot")
    expect(page.locator(".stage svg")).to_have_attribute("viewBox", "0 0 256 200")
    press(page, "Update the collection")
    expect(page.locator(".advice")).to_have_count(0)
    expect(page.locator(".verdict h2")).to_contain_text("odd spot")
    assert f"irregularity/{api.picture('weave')['id']}" in page.url
