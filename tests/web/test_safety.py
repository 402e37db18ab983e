import os
import signal
import subprocess
import sys
from pathlib import Path
from urllib.parse import quote, urlsplit

import httpx
import pytest

import motifind
from motifind.web import guard


def test_only_its_own_host_and_origin_are_served(api):
    own = api.home.rstrip("/")
    assert api.get("status", headers={"host": "localhost:9", "origin": "http://localhost:9"}).is_success
    for headers in (
        {"host": "photos.example"},
        {"host": "127.0.0.1.photos.example"},
        {"host": "["},
        {"origin": "http://photos.example"},
        {"origin": own + "1"},
        {"origin": "null"},
        {"sec-fetch-site": "cross-site"},
    ):
        assert api.post("patterns/1/hide", headers=headers).status_code == 403
    assert api.read("decisions") == []
    assert api.post("patterns/1/hide", headers={"origin": own}).is_success


def test_no_path_leads_to_a_file(api, tmp_path):
    picture = quote(str(tmp_path / "album" / "a.png"), safe="")
    for path in (
        f"api/pictures/{picture}/image",
        "api/pictures/a.png/image",
        "api/pictures/u1/image",
        "api/pictures/99",
    ):
        assert api.get(api.home + path).status_code == 404
    assert api.get(f"{api.home}static/%2e%2e/guard.py").status_code == 404


def test_an_upload_is_limited_with_or_without_a_stated_length(api, monkeypatch):
    monkeypatch.setattr(guard, "LARGEST_BODY", 1000)
    for content in (b"x" * 1001, iter([b"x" * 600] * 2)):
        assert api.post("pictures", content=content).status_code == 413
    assert "Cannot use notes.txt" in api.post("pictures?name=notes.txt", content=b"x" * 1000).json()["detail"]


def test_any_host_but_loopback_gets_a_token(tmp_path):
    def token(host):
        return motifind.Server(index=tmp_path, host=host).token  # not entered, so nothing listens

    assert [token(host) for host in ("127.0.0.1", "localhost", "::1")] == [None] * 3
    assert len({token(host) for host in ("0.0.0.0", "::", "", "photos.example")} - {None}) == 4


def test_a_token_is_asked_of_every_request(serving):
    with serving(token=True) as api:
        for path in ("", "static/main.js", "api/status", "api/pictures/1/image", "?token=wrong"):
            assert api.get(api.home + path).status_code == 401
        assert api.get("status", headers={"authorization": f"Bearer {api.server.token}"}).is_success
        assert api.get(api.server.url, follow_redirects=True).url == api.home
        assert api.get("status").is_success


def test_a_server_that_cannot_start_says_why(api, tmp_path):
    for error, words, options in (
        (motifind.UsageError, "Give a folder", {}),
        (motifind.StorageError, "no index", {"index": tmp_path / "none", "port": 0}),
        (motifind.InputError, "check the path", {"paths": tmp_path / "typo", "index": tmp_path / "none", "port": 0}),
        (motifind.OutputError, "another port", {"index": tmp_path / "index", "port": urlsplit(api.home).port}),
    ):
        with pytest.raises(error, match=words), motifind.Server(**options):
            pass
    assert not (tmp_path / "none").exists()


@pytest.mark.skipif(sys.platform != "linux", reason="XDG_DATA_HOME moves the data folder only on Linux")
@pytest.mark.parametrize("ending", ["SIGTERM", "SIGHUP"])
def test_the_command_keeps_a_lasting_index_and_no_dropped_picture(discovered, tmp_path, ending):
    (scratch := tmp_path / "scratch").mkdir()
    command = [sys.executable, "-m", "motifind", "serve", discovered / "album", "--no-browser", "--port", "0"]
    options = {"env": os.environ | {"XDG_DATA_HOME": str(tmp_path), "TMPDIR": str(scratch)}, "text": True}
    options["preexec_fn"] = lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL)  # the tests may run under nohup
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, **options) as process:
        try:
            index, url = (process.stdout.readline().strip().split(": ")[1] for _ in range(2))
            assert httpx.get(f"{url}api/status", trust_env=False).json()["index"] == index
            httpx.post(
                f"{url}api/pictures", content=(discovered / "album/a.png").read_bytes(), trust_env=False, timeout=60
            )
            assert list(scratch.glob("*/u*"))
        finally:
            process.send_signal(getattr(signal, ending))
        assert (process.communicate()[1], process.returncode) == ("", 0)
    assert not list(scratch.iterdir())
    assert urlsplit(url).hostname == "127.0.0.1"
    assert Path(index).is_relative_to(tmp_path) and motifind.Index(index).info().method == "default"


def test_other_commands_do_not_import_the_app():
    script = (
        "import sys, motifind.cli; motifind.Index; print({'fastapi', 'uvicorn', 'motifind.web'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"
