"""The jobs as requests to `motifind serve`. Each function sets its job up, and returns the requests to time."""

import contextlib
import json
import subprocess
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from http.client import HTTPConnection
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from PIL import Image

from runner.labels import Json
from runner.trial import MOTIFIND, Cost, Trial, reaped

POLL = 0.02  # seconds between questions about a job: fewer time it more finely, and take more of its processor

Requests = Callable[[], object]


@dataclass
class App:
    """A running server."""

    url: str
    megabytes: float = 0
    """Its peak memory, once it has stopped."""

    def ask(self, method: str, path: str, body: bytes | Json | None = None) -> Any:
        """The answer, parsed if it is JSON. Raises `RuntimeError` for a refusal."""
        content, kind = (json.dumps(body), "json") if isinstance(body, dict) else (body, "octet-stream")
        with contextlib.closing(HTTPConnection(urlsplit(self.url).netloc)) as connection:
            connection.request(method, f"/{path}", content, {"content-type": f"application/{kind}"})
            response = connection.getresponse()
            answer = response.read()
        if response.status >= 400:
            raise RuntimeError(f"{method} {path} gave {response.status}: {answer.decode()}")
        return json.loads(answer) if response.getheader("content-type") == "application/json" else answer

    def upload(self, file: str | Path) -> str:
        return self.ask("POST", "api/pictures", Path(file).read_bytes())["id"]

    def wait(self, enough: Callable[[Json], bool] = lambda _: False) -> Json:
        """The status, once no job is running or it is `enough`."""
        while not enough(status := self.ask("GET", "api/status")):
            if all(job["state"] != "running" for job in status["jobs"]):
                break
            time.sleep(POLL)
        return status

    def run(self, job: str, body: Json | None = None, enough: Callable[[Json], bool] = lambda _: False) -> Json:
        """Start a job, wait for it, and return its description."""
        number = self.ask("POST", f"api/jobs/{job}", body)["id"]
        [ended] = (job for job in self.wait(enough)["jobs"] if job["id"] == number)
        if ended["state"] == "failed":
            raise RuntimeError(ended["message"])
        return ended


@contextlib.contextmanager
def serving(index: str | Path, *paths: str | Path) -> Iterator[App]:
    """A server of its own on loopback."""
    words = [*MOTIFIND, "serve", *paths, "--index", index, "--port", "0", "--no-browser"]
    with subprocess.Popen(words, stdout=subprocess.PIPE, text=True) as process:
        if not (url := next((line.split()[1] for line in process.stdout if line.startswith("App: ")), None)):
            raise RuntimeError("The server did not start.")
        app = App(url)
        try:
            yield app
        finally:
            process.terminate()
            app.megabytes = reaped(process)


def measure(trial: Trial) -> Cost:
    """From the first request to the last answer. The server has started before, but its memory counts whole."""
    watched = [] if trial.index.exists() else [_watched(trial)]
    with serving(trial.index, *watched) as app:
        app.wait()
        requests, start = globals()[trial.case.job](trial, app), time.perf_counter()
        requests()
        seconds = time.perf_counter() - start
    return Cost(seconds, app.megabytes, {})


def discover(trial: Trial, app: App) -> Requests:
    """An update, which discovers unasked in all but large collections."""
    _fill_watched(trial)
    return lambda: (app.run("update"), app.run("discover"), app.ask("GET", "api/patterns"))


def discover_index(_: Trial, app: App) -> Requests:
    return lambda: (app.run("discover"), app.ask("GET", "api/patterns"))


def export(trial: Trial, app: App) -> Requests:
    return lambda: app.ask("GET", app.run("export", {"format": trial.case.saves})["download"])


def index(trial: Trial, app: App) -> Requests:
    """An update, until every picture is listed."""
    _fill_watched(trial)
    return lambda: app.run("update", enough=lambda status: status["pictures"] > len(trial.material.files))


def add(trial: Trial, app: App) -> Requests:
    return lambda: app.run("add", {"picture": app.upload(trial.spare)})


def remove(trial: Trial, app: App) -> Requests:
    """An update that finds one file gone."""
    trial.spare.unlink()
    return lambda: app.run("update")


def search(trial: Trial, app: App) -> Requests:
    def hits(file: str, box: tuple[float, ...]) -> object:
        return app.ask("GET", f"api/pictures/{app.upload(file)}/hits?box={','.join(map(str, box))}")

    queries = [(label.picture[0], label.box) for label in trial.material.queries]
    hits(*queries[0])  # waits out the server's own warming up
    return lambda: [hits(*query) for query in queries]


def irregular(trial: Trial, app: App) -> Requests:
    return lambda: [app.ask("GET", f"api/pictures/{app.upload(file)}/irregularity") for file in trial.material.files]


def _watched(trial: Trial) -> Path:
    """A new folder with one grey pixel in it, since the server does not start without a picture."""
    (folder := trial.folder / "watched").mkdir()
    Image.new("L", (1, 1), 128).save(folder / "pixel.png")
    return folder


def _fill_watched(trial: Trial) -> None:
    for number, file in enumerate(map(Path, trial.material.files)):
        (trial.folder / "watched" / f"{number}-{file.name}").symlink_to(file)
