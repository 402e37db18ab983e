import json
import os
import shutil
import subprocess
import sys

import pytest
from hypothesis import settings

settings.register_profile("quick", derandomize=True, max_examples=25, deadline=None, database=None)
settings.load_profile("quick")

if sys.platform == "win32":
    import _winapi

    vars(_winapi).pop("CopyFile2", None)  # Wine 8 lacks it, and `shutil` does as well without


def pytest_configure(config):
    config.addinivalue_line("markers", "posix: needs links, pipes, signals, file modes or limits that Windows lacks")


def pytest_runtest_setup(item):
    if os.name == "nt" and item.get_closest_marker("posix"):
        pytest.skip("Windows lacks what it needs")


@pytest.fixture
def cli(tmp_path):
    """Runs `motifind` as a process in the test's folder. With --json, `.json` is the parsed output."""

    def run(*words, status=0, **options):
        command = [sys.executable, "-m", "motifind", *map(str, words)]
        done = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path, **options)
        assert done.returncode == status, done.stderr
        assert "Traceback" not in done.stderr
        done.json = json.loads(done.stdout) if "--json" in command and done.stdout else None
        return done

    return run


@pytest.fixture(scope="session")
def browser():
    if not (path := shutil.which("chromium")):
        pytest.skip("there is no chromium on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        flags = ["--disable-background-networking", "--disable-component-update", "--disable-quic", "--disable-sync"]
        yield playwright.chromium.launch(executable_path=path, args=flags)
