import contextlib

import pytest
from indexes import album
from servers import Bucket, Site

from motifind.media import patience


@pytest.fixture(autouse=True)
def short_pauses(monkeypatch):
    monkeypatch.setattr(patience, "PAUSES", (0.001, 0.002))


@pytest.fixture
def photos(tmp_path):
    return album(tmp_path / "photos", range(4), suffix="jpg")


@pytest.fixture
def site():
    with Site() as running:
        yield running


@pytest.fixture(scope="package")
def bucket():
    pytest.importorskip("moto")
    with contextlib.closing(Bucket()) as running, pytest.MonkeyPatch.context() as patch:
        for name, value in running.environment.items():
            patch.setenv(name, value)
        yield running
