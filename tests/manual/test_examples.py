"""Each page's `sh` and `python` blocks run in order, in a folder of their own that holds the bundled sample."""

import contextlib
import os
import re
import shutil
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import httpx
import pytest
from pages import PAGES, blocks
from PIL import Image

import motifind
from motifind.api.demo import QUERY, SAMPLE

INSTALLS_OR_MEASURES = ("git ", "make ", "pip ", "python ")
READY = {"motifind serve": "App: ", "dask scheduler": "Scheduler at", "dask worker": "Registered to"}
"""Commands that go on running, each with what it prints once it can be used."""
APP_PORT, DASK_PORT = "8737", "8786"


def commands(text):
    lines = text.replace("\\\n", " ").splitlines()
    return [line for line in lines if line.strip() and not line.startswith(("#", *INSTALLS_OR_MEASURES))]


def examples(page):
    """Each command, and each block of Python."""
    return [
        (language, step)
        for language, text in blocks(page, "sh", "python")
        for step in (commands(text) if language == "sh" else [text])
    ]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return str(listener.getsockname()[1])


def visit(server):
    """Stands in for `Server.wait`, which returns only at Ctrl+C."""
    httpx.get(server.url, trust_env=False).raise_for_status()


def settled(url):
    """How the app's jobs ended."""
    with httpx.Client(base_url=url, trust_env=False, timeout=60) as app:
        while "running" in (states := {job["state"] for job in app.get("api/status").json()["jobs"]}):
            time.sleep(0.05)
    return states


class Reader(contextlib.ExitStack):
    """Follows a page. Each port that the page names stands for one of a server that this reader started."""

    def __init__(self):
        super().__init__()
        self._names, self._ports = {"__name__": "example"}, {DASK_PORT: free_port()}

    def follow(self, language, step):
        assert f":{APP_PORT}" not in step or APP_PORT in self._ports, "the page has not started the app"
        step = re.sub(rf"\b({'|'.join(self._ports)})\b", lambda port: self._ports[port[0]], step)
        if language == "python":
            exec(step, self._names)
        elif service := next(filter(step.startswith, READY), None):
            self._start(step, READY[service])
        else:
            if step.startswith("curl") and not shutil.which("curl"):
                pytest.skip("there is no curl on PATH")
            done = subprocess.run(["bash", "-eo", "pipefail", "-c", step], capture_output=True, text=True)
            assert done.returncode == 0, f"{step}\n{done.stderr}"
            assert not re.search("Skipped|Traceback", done.stderr), f"{step}\n{done.stderr}"

    def _start(self, command, ready):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        process = self.enter_context(subprocess.Popen(["bash", "-c", command], start_new_session=True, **pipes))
        self.callback(os.killpg, process.pid, signal.SIGKILL)
        said = ""
        while ready not in (line := process.stdout.readline()):
            assert line, f"{command} stopped\n{said}"
            said += line
        if command.startswith("motifind"):
            url = httpx.URL(line.removeprefix(ready).strip())
            self._ports[APP_PORT] = str(url.port)
            assert settled(url) <= {"done"}


@pytest.fixture
def reader(tmp_path, monkeypatch):
    shutil.copytree(SAMPLE / "scenes", tmp_path / "photos")
    shutil.copytree(SAMPLE / "inspection", tmp_path / "parts")
    with Image.open(shutil.copy(QUERY[0], tmp_path / "query.jpg")) as query:
        query.save(tmp_path / "scans.pdf", save_all=True, append_images=[query])
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    for name, value in {"BROWSER": "true", "no_proxy": "*", "XDG_DATA_HOME": tmp_path, "TMPDIR": tmp_path}.items():
        monkeypatch.setenv(name, str(value))
    monkeypatch.setattr(motifind.Server, "wait", visit)
    with Reader() as made:
        yield made


@pytest.mark.parametrize("page", [page for page in PAGES if examples(page)], ids=lambda page: page.stem)
def test_the_examples_run(reader, page):
    for language, step in examples(page):
        reader.follow(language, step)


@pytest.mark.parametrize("step", ["motifind discover photos/ --no-such-option", "motifind discover parts/ absent.jpg"])
def test_a_wrong_example_fails(reader, step):
    with pytest.raises(AssertionError, match=step):
        reader.follow("sh", step)
