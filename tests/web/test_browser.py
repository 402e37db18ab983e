import json
import re
from urllib.parse import urlsplit

import av
import numpy as np
import pytest
from albums import ASTRONAUT_IN_A, ASTRONAUT_IN_TURNED, MARKED_UP, TURNED, scene
from gestures import confirmed, drag, give, press
from PIL import Image
from playwright.sync_api import expect
from scenes import clutter, photo, save

import motifind

NAME = "<script>document.title=1</script> & co"


def box_in(url):
    return [float(value) for value in re.search(r"box=([\d,]+)", url)[1].split(",")]


def drawn_box(plate):
    """Where a plate's outline is on the screen, in the coordinates of a 480 x 360 picture."""
    image, outline = (plate.locator(part).bounding_box() for part in ("img", "polygon"))
    x, y, zoom = outline["x"] - image["x"], outline["y"] - image["y"], 480 / image["width"]
    return [zoom * value for value in (x, y, x + outline["width"], y + outline["height"])]


def test_a_box_is_dragged_on_a_rotated_picture(page, api):
    page.goto(f"{api.home}#/search")
    page.get_by_role("link", name=TURNED).click()
    image = page.locator(".stage img")
    expect(image).to_have_js_property("naturalWidth", 480)
    drag(page, np.roll(ASTRONAUT_IN_TURNED, 2))
    expect(confirmed(page)).to_have_count(3)
    assert box_in(page.url) == pytest.approx(ASTRONAUT_IN_TURNED, abs=2)

    page.reload()
    hit = page.locator(".confirmed .tile", has_text="a.png")
    assert drawn_box(hit) == pytest.approx(ASTRONAUT_IN_A, abs=14)  # the stroke counts, and is wide at this size
    hit.click()
    expect(page.locator("h1")).to_have_text("a.png")
    assert drawn_box(page.locator(".stage")) == pytest.approx(ASTRONAUT_IN_A, abs=10)
    assert drawn_box(page.locator(".confirmed .tile", has_text=TURNED)) == pytest.approx(ASTRONAUT_IN_TURNED, abs=14)


@pytest.mark.parametrize("gesture", ["drop", "paste"])
def test_a_picture_from_outside_is_a_query(page, api, tmp_path, gesture):
    page.goto(api.home)
    expect(page.locator("h1")).to_have_text("2 patterns")
    give(page, gesture, "notes.txt", b"no picture")
    expect(page.locator("#toast")).to_contain_text("Cannot use notes.txt")
    give(page, gesture, "cup.jpg", save(photo("coffee", 220), tmp_path / "cup.jpg").read_bytes())
    expect(confirmed(page)).to_have_count(3)
    assert sorted(confirmed(page).all_text_contents()) == [MARKED_UP, "a.png", "c.png"]
    assert page.title() == "cup.jpg · motifind"


def test_decisions_survive_a_restart_and_a_new_discovery(page, serving, tmp_path):
    with serving() as api:
        page.goto(f"{api.home}#/patterns/1")
        page.get_by_label("The pattern's name").fill(NAME)
        page.keyboard.press("Enter")
        expect(page.locator("#toast")).to_contain_text(NAME)
        rejected = page.locator(".place .name").text_content()
        press(page, "Reject instance")
        expect(page.locator(".crop")).to_have_count(2)
        page.goto(f"{api.home}#/patterns/2")
        expect(page.locator(".crop")).to_have_count(3)
        press(page, "Hide")
        expect(page.locator("h1")).to_have_text("1 pattern")
    press(page, "Undo")
    expect(page.locator("#toast")).to_contain_text("did not answer")

    save(scene(7, astronaut=(120, 200), coffee=(340, 120)), tmp_path / "album" / "d.png")
    with serving(tmp_path / "album", port=urlsplit(api.home).port) as api:
        api.settled()
        expect(page.locator(".pattern :is(h2, .extent)")).to_have_text([f"1{NAME}", "3 instances in 3 pictures"])
        page.locator(".pattern").click()
        expect(page.locator(".crop", has_text="d.png")).to_be_visible()
        assert rejected not in page.locator(".crop .name").all_text_contents()
        page.get_by_role("link", name="Review").click()
        press(page, "Undo: Hid a pattern")
        expect(page.locator("h1")).to_have_text("2 decisions")
        assert api.read("patterns")["total"] == 2


def test_a_merge_is_exported_undone_and_imported(page, api):
    if page.context.browser.browser_type.name != "chromium":
        pytest.skip("only Chromium hands its downloads to the test")
    page.goto(f"{api.home}#/patterns/1")
    press(page, "Merge with…")
    page.get_by_role("dialog").get_by_role("button", name="Pattern 2").click()
    expect(page.locator(".crop")).to_have_count(6)
    page.get_by_role("link", name="Review").click()
    with page.expect_download() as exported:
        page.get_by_role("link", name="Export").click()
    press(page, "Undo: Merged two patterns")
    expect(page.get_by_text("No decisions yet")).to_be_visible()
    page.locator("input[type=file]").set_input_files(exported.value.path())
    expect(page.locator("h1")).to_have_text("1 decision")
    page.get_by_role("link", name="Patterns", exact=True).click()
    page.get_by_text("Download", exact=True).click()
    with page.expect_download() as download:
        press(page, "JSON")
    assert [len(p["instances"]) for p in json.loads(download.value.path().read_text())["patterns"]] == [6]


def test_it_works_by_keyboard_at_phone_width(page, api):
    page.set_viewport_size({"width": 360, "height": 740})
    page.goto(f"{api.home}#/patterns/1?instance=0")
    page.locator(".crop[aria-pressed=true]").press("ArrowRight")
    expect(page.locator(".crop").nth(1)).to_be_focused()
    assert page.url.endswith("instance=1")
    page.goto(f"{api.home}#/search/{api.picture(TURNED)['id']}")
    page.get_by_role("application").focus()
    for key in ["ArrowRight"] * 12 + ["ArrowDown"] * 7 + ["Shift+ArrowDown"] * 2 + ["Enter"]:
        page.keyboard.press(key)
    expect(confirmed(page)).to_have_count(3)
    assert box_in(page.url) == [300, 189, 444, 315]
    expect(page.get_by_role("link", name="motifind", exact=True)).to_be_visible()
    api.post("patterns/1/name", json={"name": "Donaudampfschifffahrtsgesellschaft" * 2})
    views = (
        "patterns",
        "patterns/1",
        "pictures/1",
        "search",
        "search/1?box=0,0,480,360",
        "irregularity/1",
        "review",
        "x",
    )
    for view in views:
        page.evaluate("document.querySelector('main').replaceChildren()")
        page.goto(f"{api.home}#/{view}")
        expect(page.locator("main :is(h1, h2)").first).to_be_visible()
        expect(page.locator(".spinner")).to_have_count(0)
        for size in ("200%", "100%"):  # as a browser's setting for large text gives
            page.evaluate("size => document.documentElement.style.fontSize = size", size)
            assert page.evaluate("document.documentElement.scrollWidth") <= 360, (view, size)


def test_the_slider_sets_what_is_marked(page, api, tmp_path):
    weave = np.random.default_rng(0).normal(128, 12, (256, 256, 3)).astype(np.uint8)
    weave[100:130, 150:180] += 14
    page.goto(f"{api.home}#/irregularity")
    page.locator("input[type=file]").set_input_files(save(weave, tmp_path / "weave.png"))
    page.get_by_label("Sensitivity").fill("-2")
    expect(page.locator(".verdict h2")).to_have_text("Nothing odd")
    expect(page).to_have_url(re.compile(r"sensitivity=0\.25"))
    page.get_by_label("Sensitivity").fill("2")
    expect(page.locator(".verdict h2")).to_contain_text("odd spot")
    expect(page.locator(".stage polygon").first).to_be_attached()
    expect(page.locator(".stage .heat")).to_be_visible()


def test_chosen_good_pictures_say_what_is_normal(page, serving, tmp_path):
    for name in ("good-1", "good-2", "good-3", "part"):
        noisy = clutter(40, (240, 180)) + np.random.default_rng(list(name.encode())).integers(0, 4, (180, 240, 3))
        if name == "part":
            noisy[70:100, 100:130] = photo("coffee", 45)[:30, :30]
        save(noisy.clip(0, 255).astype(np.uint8), tmp_path / "parts" / f"{name}.png")
    motifind.Index(tmp_path / "inspected").add(tmp_path / "parts")
    with serving(index="inspected") as api:
        part = api.picture("part")["id"]
        page.goto(f"{api.home}#/irregularity/{part}")
        press(page, "Choose good pictures…")
        page.get_by_label("Select all").check()
        press(page, "Use these")
        expect(page).to_have_url(re.compile("reference="))
        expect(page.locator(".panel")).to_contain_text("compared with 3 good pictures")
        [expected] = motifind.irregular(
            tmp_path / "parts/part.png", reference=list(tmp_path.glob("parts/good*"))
        ).images
        expect(page.locator(".verdict p")).to_contain_text(f"Peak {expected.score:.2f}")
        assert expected.regions
        assert api.get(f"pictures/{part}/irregularity", params={"reference": "s3://a/b"}).status_code == 404


def test_a_video_has_a_timeline_and_a_pdf_page_numbers(page, serving, tmp_path):
    (folder := tmp_path / "media").mkdir()
    with av.open(folder / "clip.mp4", "w") as video:
        stream = video.add_stream("mpeg4", 4, width=480, height=360, bit_rate=4_000_000)
        for shot in (clutter(20), scene(21, astronaut=(240, 180)), scene(22, astronaut=(99, 99)), 0 * clutter(22)):
            for _ in range(8):
                video.mux(stream.encode(av.VideoFrame.from_ndarray(shot, "rgb24")))
        video.mux(stream.encode())
    second = Image.fromarray(scene(24, astronaut=(150, 150)))
    Image.fromarray(clutter(23)).save(folder / "book.pdf", save_all=True, append_images=[second], quality=95)
    in_order = ["book.pdf, page 2", "clip.mp4 at 0:02.0", "clip.mp4 at 0:04.0"]
    with serving(folder, index="media-index") as api:
        page.goto(api.home)
        page.locator(".pattern").click()
        page.get_by_role("button", name="book.pdf, page 2").click()
        expect(page.locator(".place .name")).to_have_text("book.pdf, page 2")
        expect(page.locator(".crop .name")).to_have_text(in_order)
        expect(page.locator(".timelines .ends > :last-child")).to_have_text("0:08")  # it ends in black
        press(page, "clip.mp4, 0:02 to 0:06")
        expect(page.locator(".place .name")).to_have_text("clip.mp4 at 0:02.0")
        page.get_by_role("link", name="Search for this").click()
        expect(confirmed(page)).to_have_count(3)
        assert sorted(confirmed(page).all_text_contents()) == in_order
