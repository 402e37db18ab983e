"""Working through many patterns and instances in the browser."""

import re

from gestures import press
from playwright.sync_api import expect

from motifind.options import Kind


def titles(page):
    return page.locator("main > .gallery .name")


def test_kinds_and_filters_narrow_hundreds_of_patterns_and_all_are_hidden_at_once(page, api, plant):
    weak, small = [{"sure": 0.3}] * 150, [{"side": 10}] * 50
    plant({"kind": Kind.DUPLICATE}, {"kind": Kind.TEXT}, {"sure": 0.95}, *weak, *small)
    page.goto(api.home)
    expect(page.locator(".switch .button:visible")).to_have_text(["Objects 201", "Text 1", "Duplicates 1"])
    expect(titles(page).first).to_have_text("Pattern 3")
    press(page, "Duplicates 1")
    expect(page.locator(".pattern .extent")).to_have_text(["3 copies"])
    press(page, "Objects 201")
    page.get_by_label("Score from").fill("0.5")
    expect(page.get_by_role("button", name="Objects 51")).to_be_visible()
    page.get_by_label("Pixels from").fill("20")
    expect(titles(page)).to_have_text(["Pattern 3"])
    page.get_by_label("Score from").fill("")
    page.get_by_label("Order").select_option("weakest")
    expect(titles(page).first).to_have_text("Pattern 4")

    for key in ("Control+a", "End"):
        page.locator(".pattern").first.press(key)
    expect(page.locator(".pattern").nth(150)).to_be_focused()
    page.keyboard.press("Space")
    expect(page.locator(".selection")).to_contain_text("150 selected")
    page.keyboard.press("h")
    expect(titles(page)).to_have_text(["Pattern 3"])
    expect(page.locator("#toast")).to_contain_text("150 patterns hidden")
    page.keyboard.press("Control+z")
    expect(page.locator("h1")).to_have_text("203 patterns")
    assert api.read("decisions") == []


def test_merged_patterns_go_by_the_named_one_and_an_undo_moves_nothing_else(page, api, plant):
    plant({}, {}, {"count": 9}, {})
    api.post("patterns/2/name", json={"name": "Starbucks"})
    api.post("patterns/3/name", json={"name": "old sign"})
    page.goto(api.home)
    page.get_by_label("Select Pattern 1").click()
    page.get_by_role("link", name="old sign").click(modifiers=["Shift"])
    press(page, "Merge")
    expect(titles(page)).to_have_text(["Starbucks", "Pattern 4"])
    page.get_by_role("link", name="Starbucks").click()
    for name in ("A", "B", "A"):
        page.get_by_label("The pattern's name").fill(name)
        page.keyboard.press("Enter")
        expect(page.locator("#toast")).to_contain_text(f"Named “{name}”")
    page.get_by_role("link", name="Review").click()
    for key in ("Space", "Shift+ArrowDown"):
        page.locator(".decision").first.press(key)
    page.get_by_label("Select Merged two patterns").last.click()
    press(page, "Undo selected")
    expect(page.locator("h1")).to_have_text("4 decisions")
    assert [(p["name"], p["count"]) for p in api.read("patterns")["patterns"]] == [("A", 6), ("old sign", 9), (None, 3)]


def test_a_double_click_or_a_held_key_acts_once(page, api, plant):
    plant({"count": 9})
    page.goto(f"{api.home}#/patterns/1")

    def click_twice(button, done):
        """As slowly as can be: the second click meets what the first has brought in its place."""
        if page.context.browser.browser_type.name != "chromium":  # only its driver can set a click's count
            button.dblclick()
            return expect(page.locator("#toast")).to_contain_text(done)
        button.hover()
        for count in (1, 2):
            page.mouse.down(click_count=count)
            page.mouse.up(click_count=count)
            expect(page.locator("#toast")).to_contain_text(done)
        return None

    click_twice(page.get_by_role("button", name="Reject instance"), "Rejected")
    page.locator(".crop[aria-pressed=true]").focus()
    for _ in range(4):
        page.keyboard.down("Delete")
        expect(page.locator(".crop")).to_have_count(7)
    page.keyboard.up("Delete")
    expect(page.locator(".crop[aria-pressed=true]")).to_be_focused()
    page.get_by_role("link", name="Review").click()
    expect(page.locator("h1")).to_have_text("2 decisions")
    click_twice(page.get_by_role("button", name="Undo: Rejected an instance").first, "Undone")
    page.reload()
    expect(page.locator("h1")).to_have_text("1 decision")


def test_keys_step_past_the_first_page_of_instances_and_split_some_off(page, api, plant):
    plant({"count": 130, "kind": Kind.TEXT, "exact": True})
    page.goto(f"{api.home}#/patterns/1?instance=58")
    page.locator(".crop[aria-pressed=true]").focus()
    for _ in range(4):
        page.keyboard.press("Shift+ArrowRight")
    expect(page.locator(".crop").nth(62)).to_be_focused()
    expect(page.locator(".crop").nth(62)).to_have_attribute("aria-pressed", "true")
    page.keyboard.press("s")
    expect(page).to_have_url(re.compile("patterns/10001"))
    expect(page.locator(".masthead")).to_contain_text("text 5 instances")
    expect(page.locator(".crop").last).to_contain_text("exact copy")
    page.get_by_label("Select all").check()
    page.locator(".tick input").first.uncheck()
    page.locator(".tick input").last.uncheck()
    press(page, "Reject")
    expect(page.locator(".crop")).to_have_count(2)
    assert [pattern["count"] for pattern in api.read("patterns")["patterns"]] == [125, 2]
    assert [d["action"] for d in api.read("decisions/export")["decisions"]] == ["split", "reject"]
