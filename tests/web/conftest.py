import contextlib
import os
import shutil
import time

import httpx
import pytest
from albums import album

import motifind
from motifind.api.review import concluded


class Client(httpx.Client):
    """Calls one running app."""

    def __init__(self, server):
        self.home = server.url.partition("?")[0]
        super().__init__(base_url=f"{self.home}api", trust_env=False, timeout=120)

    def read(self, path, **query):
        return self.get(path, params=query).raise_for_status().json()

    def picture(self, name):
        [found] = self.read("pictures", text=name)["pictures"]
        return found

    def settled(self):
        """The last job, once none is running."""
        while any(job["state"] in ("running", "cancelling") for job in self.read("status")["jobs"]):
            time.sleep(0.03)
        return max(self.read("status")["jobs"], key=lambda job: job["id"], default=None)


@pytest.fixture(scope="session")
def discovered(tmp_path_factory):
    root = tmp_path_factory.mktemp("discovered")
    with motifind.Index(root / "index") as index:
        index.add(album(root / "album"))
        index.discover()
    return root


@pytest.fixture
def serving(discovered, tmp_path):
    """Starts a server on loopback, by default on this test's own copy of the album and its index."""
    shutil.copytree(discovered, tmp_path, dirs_exist_ok=True)

    @contextlib.contextmanager
    def serve(*paths, index="index", port=0, **options):
        with motifind.Server(paths, index=tmp_path / index, port=port, **options) as server, Client(server) as client:
            client.server = server
            yield client

    return serve


@pytest.fixture
def api(serving):
    with serving() as client:
        yield client


@pytest.fixture
def plant(serving, tmp_path):
    """Records patterns as if a run had found them. Each is its fields, with `count`, `side`, `sure` and `exact`.

    An instance is a square in a cell of its own, in each of the album's pictures in turn.
    """

    def record(*patterns, index="index"):
        collection = motifind.Index(tmp_path / index).review().collection
        pictures, taken = list(collection.ids), iter(range(10_000))

        def instance(side, sure, exact):
            cell, picture = divmod(next(taken), len(pictures))
            y, x = (24 * n for n in divmod(cell, 18))
            corners = (x, y), (x + side, y), (x + side, y + side), (x, y + side)
            return motifind.Instance(corners, sure, pictures[picture], False, corners, exact)

        def pattern(number, count=3, side=24, sure=0.9, exact=None, **fields):
            return motifind.Pattern(
                number, 1 / number, tuple(instance(side, sure, exact) for _ in range(count)), **fields
            )

        concluded(collection, [pattern(number, **fields) for number, fields in enumerate(patterns, 1)])

    return record


if os.environ.get("BROWSER_UNDER_TEST") == "firefox":

    @pytest.fixture(scope="session")
    def browser():
        """The system's own Firefox, through WebDriver BiDi."""
        from playwright.sync_api import sync_playwright

        with sync_playwright() as playwright:
            path = shutil.which("firefox") or shutil.which("firefox-esr")
            yield playwright.firefox.launch(channel="moz-firefox", executable_path=path)


@pytest.fixture
def page(browser):
    """A tab in which any script error fails the test."""
    from playwright.sync_api import expect

    expect.set_options(timeout=int(os.environ.get("T", 30_000)))
    errors = []
    with browser.new_context(viewport={"width": 1200, "height": 800}) as context:
        tab = context.new_page()
        tab.on("pageerror", lambda error: errors.append(error))
        yield tab
    assert not errors
