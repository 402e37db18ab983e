import io
import pickle
import struct
import tarfile
import zipfile
from pathlib import Path

import numpy as np
import pytest
from indexes import album, catalogued, finds_itself, record_calls, showing
from PIL import Image
from scenes import clutter

import motifind
from motifind import Changes
from motifind.media import archives, decoder, directories
from motifind.media.sources import gather, source_of


def packed(path, members):
    """An archive of the kind that its name says. `members` gives a file or bytes for each name."""
    contents = {name: own.read_bytes() if isinstance(own, Path) else own for name, own in members.items()}
    if path.suffix in (".zip", ".cbz"):
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED * (path.suffix == ".zip")) as archive:
            for name, content in contents.items():
                archive.writestr(name, content)
        return path
    with tarfile.open(path, f"w:{path.name.partition('.tar')[2][1:]}") as archive:
        for name, content in contents.items():
            (info := tarfile.TarInfo(name)).size = len(content)
            archive.addfile(info, io.BytesIO(content))
    return path


def by_name(paths):
    return {path.name: path for path in paths}


def refusal(path):
    sources, [skipped] = gather(path)
    assert not sources
    return skipped.reason


@pytest.mark.parametrize("name", ["a.zip", "a.cbz", "a.tar", "a.tar.gz", "a.tar.xz"])
@pytest.mark.parametrize("in_memory", [10, 10**6])
def test_members_are_read_as_their_files_are(photos, tmp_path, monkeypatch, name, in_memory):
    monkeypatch.setattr(archives, "IN_MEMORY", in_memory)
    litter = dict.fromkeys(["__MACOSX/._a.jpg", "notes.txt", "../up.jpg", "#recycle/a.jpg"], b"x")
    path = packed(tmp_path / name, {"./Öl/图 #1.jpg": photos[0], "b.JPG": photos[1]} | litter)
    sources, skipped = gather([path, path])
    assert list(map(str, sources)) == [str(path / "b.JPG"), str(path / "Öl" / "图 #1.jpg")] and not skipped
    for source, file in zip(sources, photos[1::-1], strict=True):
        for same in (source, source_of(str(source)), pickle.loads(pickle.dumps(source))):
            picture, pixels = decoder.read_at(same)
            assert picture.image == str(source) and np.array_equal(pixels, decoder.read_at(file)[1])
    assert list(map(str, gather(path / "Öl")[0])) == [str(sources[1])]


def test_every_job_gives_for_an_archive_what_it_gives_for_its_folder(tmp_path):
    folder = tmp_path / "photos"
    for seed in range(2):
        showing("astronaut", seed, folder / f"{seed}.jpg")
    Image.fromarray(clutter(5, (160, 120))).save(folder / "page.pdf")
    path = packed(tmp_path / "photos.zip", by_name(folder.iterdir()))
    found = motifind.discover(path)
    assert found.patterns and repr(found.to_dict()).replace(".zip", "") == repr(motifind.discover(folder).to_dict())
    assert len(list((found.export("crops", tmp_path / "out") / "crops").rglob("*.*"))) >= 2
    assert motifind.irregular(path / "0.jpg").to_dict()["images"][0]["image"] == str(path / "0.jpg")
    (index := motifind.Index(tmp_path / "index")).add(path)
    assert index.search(path / "0.jpg")[0].image == str(path / "0.jpg")
    assert {i.image for i in index.discover().patterns[0].instances} == {str(path / f"{n}.jpg") for n in range(2)}


@pytest.mark.parametrize("name", ["a.zip", "a.tar", "a.tar.gz"])
def test_a_refresh_decodes_only_the_members_that_changed(photos, tmp_path, monkeypatch, name):
    index, path = motifind.Index(tmp_path / "index"), packed(tmp_path / "photos" / name, by_name(photos))
    assert index.add(path) == Changes(added=4)
    decoded, [new] = record_calls(monkeypatch, decoder, "read"), album(tmp_path, [9], suffix="jpg")
    assert index.add() == Changes(unchanged=4)
    packed(path, {"0000.jpg": new, "0001.jpg": photos[1], "moved.jpg": photos[2]})
    assert index.add() == Changes(updated=2, removed=1, unchanged=1)
    assert [str(call[0]) for call in decoded] == [str(path / "0000.jpg")]
    assert finds_itself(index, path / "moved.jpg")
    assert index.add(path.parent) == Changes(added=4)
    path.write_bytes(path.read_bytes()[:100])
    assert index.add().absent == (str(path),) and len(catalogued(index)) == 7
    assert index.remove(path).removed == 3


def test_a_renamed_archive_replaces_the_old_one(photos, tmp_path):
    (index := motifind.Index(tmp_path / "index")).add(old := packed(tmp_path / "old.zip", by_name(photos)))
    assert index.add(new := old.rename(tmp_path / "new.zip")) == Changes(updated=4)
    assert index.info().folders == (str(new),)
    assert index.add(packed(tmp_path / "copy.zip", by_name(photos))) == Changes(added=4)


def test_an_index_moves_with_its_archive(photos, tmp_path):
    (tmp_path / "old").mkdir()
    motifind.Index(tmp_path / "old/index").add(packed(tmp_path / "old/a.zip", by_name(photos)))
    moved = motifind.Index((tmp_path / "old").rename(tmp_path / "new") / "index")
    assert moved.add() == Changes(unchanged=4)
    assert catalogued(moved)[0] == str(tmp_path / "new/a.zip/0000.jpg")


@pytest.mark.parametrize(("name", "sends_parts"), [("a.zip", True), ("a.zip", False), ("a.tar", True)])
def test_an_archive_on_a_server_is_read_in_place(photos, tmp_path, site, name, sends_parts):
    site.files[f"/{name}"], site.sends_parts = packed(tmp_path / name, by_name(photos)).read_bytes(), sends_parts
    index = motifind.Index(tmp_path / "index")
    assert index.add(f"{site.url}/{name}?dl=1") == Changes(added=4)
    assert finds_itself(index, f"{site.url}/{name}?dl=1/0002.jpg")
    assert all("Range" in headers for _, headers in site.asked) == sends_parts
    site.asked.clear()
    assert index.add() == Changes(unchanged=4)
    assert [headers["Range"] for _, headers in site.asked] in (["bytes=0-0"], ["bytes=0-0"] * 2)


def test_a_damaged_or_encrypted_member_is_skipped_alone(photos, tmp_path):
    content = bytearray(packed(path := tmp_path / "a.cbz", by_name(photos)).read_bytes())
    content[500] ^= 1
    content[content.rindex(b"PK\x01\x02") + 8] |= 1
    path.write_bytes(content)
    changes = motifind.Index(tmp_path / "index").add(path)
    assert changes.added == 2
    assert "damaged" in changes.skipped[0].reason and "encrypted" in changes.skipped[1].reason


def test_a_tar_with_a_damaged_header_is_no_shorter_archive(photos, tmp_path):
    content = packed(path := tmp_path / "a.tar", by_name(photos)).read_bytes()
    path.write_bytes(content.replace(b"0002.jpg", b"0009.jpg"))
    assert "damaged" in refusal(path)


def test_archives_past_the_limits_are_refused_unread(photos, tmp_path, monkeypatch):
    content = bytearray(packed(bomb := tmp_path / "bomb.zip", by_name(photos)).read_bytes())
    struct.pack_into("<I", content, content.rindex(b"PK\x01\x02") + 24, 2_000_000_000)
    bomb.write_bytes(content)
    assert "unpacks to more than its limit" in refusal(bomb)

    assert "header is too long" in refusal(packed(tmp_path / "name.tar.gz", {"a" * 5_000_000: b""}))

    monkeypatch.setattr(directories, "ANY_EXPANSION", 0)
    assert "unpacks to more" in refusal(packed(tmp_path / "bomb.tar.gz", {"a.bmp": bytes(10**6)}))
    monkeypatch.setattr(directories, "MAX_MEMBERS", 3)
    for name in ("many.zip", "many.tar"):
        assert "limit of 3 members" in refusal(packed(tmp_path / name, by_name(photos)))
