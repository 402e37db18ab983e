import logging
import pickle
import sys

import numpy as np
import pytest
from indexes import album, catalogued, finds_itself, showing

import motifind
from motifind import Changes
from motifind.media import buckets, decoder
from motifind.media.sources import gather


def filled(bucket, prefix, paths):
    for path in paths:
        bucket.put(f"{prefix}/{path.name}", path.read_bytes())
    bucket.downloads()
    return f"s3://{prefix}"


def test_a_refresh_downloads_only_what_changed(bucket, photos, tmp_path):
    index, address = motifind.Index(tmp_path / "index"), filled(bucket, "refresh/photos", photos)
    for other in ("refresh/photos/notes.txt", "refresh/photos/.hidden/a.jpg", "refresh/photos-2/a.jpg"):
        bucket.put(other, b"x")
    assert index.add(f"{address}/") == Changes(added=4)
    assert bucket.downloads() == [f"refresh/photos/{path.name}" for path in photos]
    assert index.add() == Changes(unchanged=4) and not bucket.downloads()

    bucket.put("refresh/photos/0000.jpg", album(tmp_path, [9], suffix="jpg")[0].read_bytes())
    bucket.client.delete("/refresh/photos/0001.jpg")
    assert index.add() == Changes(updated=1, removed=1, unchanged=2)
    assert finds_itself(index, f"{address}/0000.jpg")
    assert bucket.downloads() == ["refresh/photos/0000.jpg"]
    assert index.remove(address).removed == 3


def test_discovery_gives_what_it_gives_for_the_folder(bucket, tmp_path):
    for seed in range(2):
        showing("astronaut", seed, tmp_path / "photos" / f"{seed}.jpg")
    found = motifind.discover(filled(bucket, "discovery", (tmp_path / "photos").iterdir()))
    [there], [here] = (
        [[(i.image[-5:], i.box) for i in pattern.instances] for pattern in own.patterns]
        for own in (found, motifind.discover(tmp_path / "photos"))
    )
    assert there == here
    assert "0.jpg" in found.save(tmp_path / "out", export="coco").read_text("utf-8")
    assert bucket.downloads() == ["discovery/0.jpg", "discovery/1.jpg"]


def test_a_failed_download_or_listing_drops_nothing(bucket, photos, tmp_path):
    index, address = motifind.Index(tmp_path / "index"), filled(bucket, "failing", photos)
    index.add(address)
    bucket.put("failing/0000.jpg", album(tmp_path, [9], suffix="jpg")[0].read_bytes())
    bucket.script["/failing/0000.jpg"] += ["403 Forbidden"] * 9
    [skipped] = index.add().skipped
    assert skipped.path == f"{address}/0000.jpg" and "Forbidden" in skipped.reason
    bucket.script["/failing"] += ["403 Forbidden"] * 9
    assert index.add().absent == (address,)
    assert len(catalogued(index)) == 4
    bucket.script.clear()
    assert index.add() == Changes(updated=1, unchanged=3)


@pytest.mark.parametrize("busy", ["503 Service Unavailable", "429 Too Many Requests"])
def test_a_download_goes_on_after_a_busy_answer(bucket, photos, monkeypatch, busy):
    monkeypatch.setattr(buckets, "BLOCK", 4000)
    [source], _ = gather(f"{filled(bucket, name := f'busy-{busy[:3]}', photos[:1])}/0000.jpg")
    bucket.script[f"/{name}/0000.jpg"].append(busy)
    assert np.array_equal(decoder.read_at(source)[1], decoder.read_at(photos[0])[1])
    assert len(bucket.downloads()) == 1 + -(-photos[0].stat().st_size // 4000)


def test_a_login_in_the_address_is_used_and_never_kept(bucket, photos, tmp_path, caplog):
    caplog.set_level(logging.INFO)
    filled(bucket, "private", photos)
    index = motifind.Index(tmp_path / "index")
    changes = index.add(["s3://AKIAMINE:hush/hush@private", "s3://AKIAMINE:hush/hush@private/absent"])
    assert all("Credential=AKIAMINE/" in signed for _, _, signed in bucket.asked)
    assert changes.added == 4 and index.info().folders == ("s3://private",)
    told = f"{changes} {caplog.text} {index.search('s3://private/0000.jpg').to_dict()}".encode()
    told += b"".join(path.read_bytes() for path in index.path.rglob("*") if path.is_file())
    assert b"hush" not in told and b"AKIAMINE" not in told
    assert b"hush" in pickle.dumps(gather("s3://private")[0][0])  # a worker gets it


def test_the_workers_of_a_cluster_read_the_bucket_themselves(bucket, photos, tmp_path, monkeypatch):
    distributed = pytest.importorskip("distributed")
    address = filled(bucket, "cluster", photos)
    monkeypatch.setattr(buckets, "copy", None)
    settings = {"n_workers": 1, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(**settings) as cluster:
        assert motifind.Index(tmp_path / "index", cluster=cluster.scheduler_address).add(address) == Changes(added=4)
    assert len(bucket.downloads()) == 4


def test_any_file_system_of_fsspec_serves(photos, tmp_path):
    memory = pytest.importorskip("fsspec").filesystem("memory")
    memory.pipe({f"/album/{path.name}": path.read_bytes() for path in photos})
    index = motifind.Index(tmp_path / "index")
    assert index.add("memory://album") == Changes(added=4)
    assert finds_itself(index, "memory://album/0001.jpg")


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "fsspec", None)
    assert ".[buckets]" in gather("memory://no-extra")[1][0].reason
