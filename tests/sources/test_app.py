import time
import zipfile

import httpx
from scenes import clutter
from servers import canvas, manifest

import motifind


def test_the_app_shows_and_searches_an_archive_and_a_manifest(site, photos, tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.write(photos[0], "scan.jpg")
    url = site.publish("/book.json", manifest(canvas("p0", site.image("p0", clutter(0, (160, 120))), label="Title")))
    with (
        motifind.Server([tmp_path / "a.zip", url], index=tmp_path / "index", port=0) as server,
        httpx.Client(base_url=f"{server.url}api", trust_env=False, timeout=120) as app,
    ):
        while any(job["state"] == "running" for job in app.get("status").json()["jobs"]):
            time.sleep(0.03)
        pictures = app.get("pictures").json()["pictures"]
        assert len(pictures) == 2 and any("Title" in picture["name"] for picture in pictures)
        for picture in pictures:
            assert app.get(f"pictures/{picture['id']}/image").content.startswith(b"\xff\xd8")
            assert app.get(f"pictures/{picture['id']}/hits").text.count('"polygon"') == 2
