"""Time the browser app on a large index, then search it from eight clients while it is updated.

    python benchmarks/app.py INDEX [--add FOLDER] [--seconds 60]

It starts its own server on loopback. `--add` puts the folder's pictures into INDEX, so give it a copy.
"""

import argparse
import contextlib
import random
import shutil
import statistics
import sys
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import httpx
from playwright.sync_api import Browser, Page, sync_playwright
from runner import http

CLIENTS, LOADS, SEARCHES = 8, 3, 20
BOX = 0.3, 0.3, 0.7, 0.7  # as shares of a picture's sides

# Resolves with the page's clock once `selector` matches and every picture in sight has been painted.
SEEN = """async ([selector, pictures]) => {
    const inSight = (image) => image.getBoundingClientRect().top < innerHeight;
    const ready = () => document.querySelector(selector)
        && (!pictures || [...document.querySelectorAll("main img")].filter(inSight).every((image) => image.complete));
    while (!ready()) await new Promise(requestAnimationFrame);
    await new Promise(requestAnimationFrame);
    return performance.now() - (window.released ?? 0);
}"""


@contextlib.contextmanager
def serving(index: str, *paths: str) -> Iterator[httpx.Client]:
    with http.serving(index, *paths) as app, httpx.Client(base_url=app.url, trust_env=False, timeout=60) as client:
        yield client


def sample(client: httpx.Client, count: int) -> list[dict[str, Any]]:
    total = client.get("api/status").json()["pictures"]
    offsets = random.Random(0).choices(range(total), k=count)
    return [client.get("api/pictures", params={"offset": n, "limit": 1}).json()["pictures"][0] for n in offsets]


def report(what: str, milliseconds: list[float]) -> None:
    middle, worst = statistics.median(milliseconds), max(milliseconds)
    print(f"{what}: median {middle:.0f} ms, slowest {worst:.0f} ms, of {len(milliseconds)}", flush=True)


def first_view(browser: Browser, url: str) -> float:
    """From navigation, with nothing cached."""
    with browser.new_context() as context:
        page = context.new_page()
        page.goto(url, wait_until="commit")
        return float(page.evaluate(SEEN, ["main h1", True]))


def box_search(page: Page, url: str) -> tuple[float, float]:
    """From the release of the mouse button to the hits, and to their pictures."""
    page.goto("about:blank")
    page.goto(url)
    page.evaluate(SEEN, [".stage img", True])
    page.evaluate("addEventListener('pointerup', () => { window.released = performance.now() }, true)")
    shown = page.locator(".stage img").bounding_box()
    assert shown
    for x, y, act in ((*BOX[:2], page.mouse.down), (*BOX[2:], page.mouse.up)):
        page.mouse.move(shown["x"] + x * shown["width"], shown["y"] + y * shown["height"])
        act()
    answered = ".results :is(.tile, [role=alert], .answered:not([hidden]))"
    return page.evaluate(SEEN, [answered, False]), page.evaluate(SEEN, [answered, True])


def timings(index: str) -> None:
    with sync_playwright() as playwright:
        flags = ["--disable-background-networking", "--disable-component-update"]
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)
        first_view(browser, "data:text/html,<main><h1>")  # the browser's own start is not the app's
        with serving(index) as client:
            home = str(client.base_url)
            report("First view, as the server starts", [first_view(browser, home)])
            print(*(f"{client.get(f'api/{kind}').json()['total']:,} {kind}" for kind in ("pictures", "patterns")))
            for view in ("patterns", "search"):
                report(f"First view, {view}", [first_view(browser, f"{home}#/{view}") for _ in range(LOADS)])
            page = browser.new_page()
            times = [box_search(page, f"{home}#/search/{picture['id']}") for picture in sample(client, SEARCHES)]
            report("Box search, to the hits", [hits for hits, _ in times])
            report("Box search, to their pictures", [pictures for _, pictures in times])


def under_load(index: str, folder: str, seconds: float) -> bool:
    """Whether every search was answered. A box without detail is refused with 422, which is an answer."""
    with serving(index, folder) as client:
        pictures, before = sample(client, 100), client.get("api/status").json()["pictures"]
        end = time.monotonic() + seconds

        def searcher(seed: int) -> list[tuple[int, float]]:
            rng, outcomes = random.Random(seed), []
            while (start := time.monotonic()) < end:
                picture = rng.choice(pictures)
                box = ",".join(
                    str(share * picture[side]) for share, side in zip(BOX, ["width", "height"] * 2, strict=True)
                )
                status = client.get(f"api/pictures/{picture['id']}/hits", params={"box": box}).status_code
                outcomes.append((status, 1000 * (time.monotonic() - start)))
            return outcomes

        with ThreadPoolExecutor(CLIENTS) as pool:
            outcomes = [outcome for own in pool.map(searcher, range(CLIENTS)) for outcome in own]
        after, statuses = client.get("api/status").json(), Counter(status for status, _ in outcomes)
    report(f"Searches by {CLIENTS} clients", [milliseconds for _, milliseconds in outcomes])
    update = after["jobs"][0]["state"]
    print(f"Statuses: {dict(statuses)}. Pictures: {before:,} to {after['pictures']:,}. Update: {update}.")
    return set(statuses) <= {200, 422} and update != "failed"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("index")
    parser.add_argument("--add", metavar="FOLDER", help="index this while the clients search, in place of the timings")
    parser.add_argument("--seconds", type=float, default=60)
    options = parser.parse_args()
    if options.add is None:
        timings(options.index)
    elif not under_load(options.index, options.add, options.seconds):
        sys.exit("Some searches, or the update, failed.")


if __name__ == "__main__":
    main()
