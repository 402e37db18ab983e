import logging
import shutil
import socket
import ssl
import subprocess
import time

import numpy as np
import pytest
from indexes import album
from servers import Site

import motifind
from motifind.media import addresses, decoder, downloads, http, patience
from motifind.media.sources import gather, source_of


def served(site, paths):
    site.files |= {f"/{path.name}": path.read_bytes() for path in paths}
    return [f"{site.url}/{path.name}" for path in paths]


def listed(url):
    """With its status known, so that the next request is the download."""
    (source := source_of(url)).status()
    return source


@pytest.mark.parametrize("sends_parts", [True, False])
def test_a_broken_download_resumes(site, photos, sends_parts):
    source, site.sends_parts = listed(served(site, photos)[0]), sends_parts
    site.script["/0000.jpg"] += ["cut"] * (5 if sends_parts else 1)
    with source.open() as file:
        assert file.read() == photos[0].read_bytes()
    assert site.asked[2][1]["Range"] == f"bytes={photos[0].stat().st_size // 2}-"


@pytest.mark.parametrize("status", [429, 503])
def test_a_busy_server_is_asked_again_when_it_says(site, photos, monkeypatch, status):
    source, pauses = listed(served(site, photos)[0]), []
    monkeypatch.setattr(patience, "time", type("Clock", (), {"monotonic": time.monotonic, "sleep": pauses.append}))
    site.script["/0000.jpg"].append((status, {"Retry-After": "7"}))
    assert np.array_equal(decoder.read_at(source)[1], decoder.read_at(photos[0])[1])
    assert max(pauses) == pytest.approx(7, abs=1)


def test_a_server_that_keeps_failing_is_left_alone(site):
    for n in range(20):
        site.script[f"/{n}.jpg"] += [(503, {})] * 9
        with pytest.raises(motifind.InputError, match="answered 503"):
            decoder.read_at(source_of(f"{site.url}/{n}.jpg"))
    assert len(site.asked) == patience.GIVE_UP_AFTER * (1 + len(patience.PAUSES))


def test_downloads_run_ahead_of_one_worker_on_few_connections(site, tmp_path):
    urls, site.latency = served(site, album(tmp_path, range(16), suffix="jpg")), 0.02
    assert motifind.Index(tmp_path / "index", workers=1).add(urls).added == 16
    assert 1 < site.busiest <= http.CONNECTIONS
    assert sum("Range" not in headers for _, headers in site.asked) == 16


def test_old_downloads_make_room(site, photos, monkeypatch):
    monkeypatch.setattr(downloads, "SPOOL_BYTES", 1000)
    monkeypatch.setattr(downloads, "SPOOLS", 2 + photos[0].stat().st_size // 500)
    sources = list(map(listed, served(site, photos)))
    site.asked.clear()
    for n in (0, 1, 2, 3, 3, 0):
        assert sources[n].open().read() == photos[n].read_bytes()
    assert site.paths() == [f"/000{n}.jpg" for n in (0, 1, 2, 3, 0)]


def test_a_picture_needs_no_suffix(site, photos):
    site.files["/view"] = photos[0].read_bytes()
    [source], _ = gather(f"{site.url}/view?id=3")
    assert decoder.read_at(source)[0].image == f"{site.url}/view?id=3"


@pytest.mark.skipif(not shutil.which("openssl"), reason="there is no openssl on PATH")
def test_https_checks_the_certificate_against_the_name(photos, tmp_path, monkeypatch):
    pem, tls = tmp_path / "site.pem", ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    request = (
        "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=t -addext subjectAltName=DNS:localhost"
    )
    subprocess.run(["openssl", *request.split(), "-keyout", pem, "-out", pem], check=True, capture_output=True)
    tls.load_cert_chain(pem)
    monkeypatch.setenv("SSL_CERT_FILE", str(pem))
    monkeypatch.setattr(
        socket, "getaddrinfo", lambda _, port, *a, **k: [(socket.AF_INET, 1, 6, "", ("127.0.0.1", port))]
    )
    with Site(tls=tls) as site:
        [url] = served(site, photos[:1])
        assert decoder.read_at(source_of(url.replace("127.0.0.1", "localhost")))[0].width == 160
        with pytest.raises(motifind.InputError, match="mismatch"):
            decoder.read_at(source_of(url))


def test_a_proxy_gets_the_requests_for_other_networks(site, photos, monkeypatch):
    resolve = socket.getaddrinfo

    def only_loopback(host, *arguments, **options):
        if host != "127.0.0.1":
            raise socket.gaierror
        return resolve(host, *arguments, **options)

    monkeypatch.setattr(socket, "getaddrinfo", only_loopback)
    monkeypatch.setenv("http_proxy", site.url)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    site.files["http://pictures.invalid/a.jpg"] = photos[0].read_bytes()
    assert decoder.read_at(source_of("http://pictures.invalid/a.jpg"))[0].width == 160


def test_credentials_reach_the_server_and_nothing_else(site, photos, tmp_path, caplog):
    caplog.set_level(logging.DEBUG)
    urls = [f"{url.replace('//', '//me:hush@')}?v=2&token=hush" for url in served(site, photos[:1])]
    changes = (index := motifind.Index(tmp_path / "index")).add([*urls, urls[0].replace("0000", "absent")])
    assert (changes.added, len(changes.skipped), index.info().folders) == (1, 1, (f"{site.url}/0000.jpg?v=2",))
    assert all(
        "token=hush" in path and headers["Authorization"] == "Basic bWU6aHVzaA==" for path, headers in site.asked
    )
    stored = b"".join(path.read_bytes() for path in index.path.rglob("*") if path.is_file())
    assert "0000.jpg" in caplog.text and b"hush" not in f"{changes} {caplog.text}".encode() + stored


@pytest.mark.parametrize(
    ("given", "kept"),
    [
        ("https://me:p%40ss@host.invalid:8443/a@2x.jpg", "https://host.invalid:8443/a@2x.jpg"),
        ("https://host.invalid/a.jpg?X-Amz-Signature=1&X-Amz-Credential=2", "https://host.invalid/a.jpg"),
        ("https://host.invalid/m?api_key=1&id=5&sig=2#c", "https://host.invalid/m?id=5#c"),
        ("sftp://me@host.invalid:22/a@b", "sftp://me@host.invalid:22/a@b"),
        ("ftp://me:hush@host.invalid/a", "ftp://host.invalid/a"),
    ],
)
def test_what_counts_as_credentials(given, kept):
    assert addresses.without_credentials(given) == kept
