"""A folder that is used again loses only what is still as motifind wrote it."""

import errno
import os
from pathlib import Path

import pytest
from scenes import clutter, save

import motifind
from motifind.export.folder import OutputFolder
from motifind.media.written import MANIFEST, manifest_paths


@pytest.fixture(scope="module")
def found(tmp_path_factory):
    folder = tmp_path_factory.mktemp("in")
    return motifind.discover([save(clutter(0, (200, 150)), folder / name) for name in ("a.png", "b.jpg")])


def without_digests(folder):
    return "".join(f"{path.relative_to(folder).as_posix()}\n" for path in manifest_paths(folder)).encode()


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize("digests", [True, False], ids=["today", "release 0.1"])
def test_an_edited_export_stays_whole_and_an_untouched_one_is_replaced(found, tmp_path, digests):
    found.save(tmp_path, export="yolo")
    label = next(tmp_path.glob("export/labels/*"))
    written = label.read_bytes()
    if not digests:
        (tmp_path / MANIFEST).write_bytes(without_digests(tmp_path))
        os.utime(label, (0, 0))
        found.save(tmp_path, export="yolo")
        (tmp_path / MANIFEST).write_bytes(without_digests(tmp_path))
    label.write_text("0 0.5 0.5 0.2 0.2\n")
    os.utime(label, (0, label.stat().st_mtime + 60))
    everything, export = contents(tmp_path), contents(tmp_path / "export")
    with pytest.raises(motifind.OutputError, match="was changed after motifind wrote it"):
        found.save(tmp_path, export="csv")
    assert contents(tmp_path) == everything
    for _ in range(2):
        found.save(tmp_path)
        assert contents(tmp_path / "export") == export
    label.write_bytes(written) if digests else label.unlink()
    assert [path.name for path in found.export("csv", tmp_path).iterdir()] == ["regions.csv"]


def test_an_edited_report_stops_a_run_but_not_an_export(found, tmp_path):
    (report := found.save(tmp_path)).write_text("my notes")
    with pytest.raises(motifind.OutputError, match=r"report\.html was changed"):
        found.save(tmp_path)
    found.export("csv", tmp_path)
    assert report.read_text() == "my notes"


def test_a_run_never_deletes_its_own_input(found, tmp_path):
    out = found.save(tmp_path / "out", export="crops").parent
    crops = contents(out / "export")
    with motifind.Index(tmp_path / "index") as index:
        index.add([picture.image for picture in found.pictures])
        results = index.search(min(crops)), motifind.discover(out / "export/crops")
    for result in results:
        result.save(out)
        with pytest.raises(motifind.OutputError, match="is an input of this run"):
            result.export("csv", out)
        assert contents(out / "export") == crops


@pytest.mark.parametrize("failure", [OSError(errno.ENOSPC, "No space left on device"), KeyboardInterrupt()])
def test_a_failed_write_does_not_block_the_folder(found, tmp_path, monkeypatch, failure):
    def half(path, content):
        with path.open("wb") as file:
            file.write(content[:5])
        raise failure

    with monkeypatch.context() as patch, pytest.raises((motifind.OutputError, KeyboardInterrupt)):
        patch.setattr(Path, "write_bytes", half)
        if isinstance(failure, KeyboardInterrupt):
            patch.setattr(Path, "unlink", lambda *_, **__: None)  # as if the process were killed
        OutputFolder(tmp_path).write("report.html", b"a whole report")
    found.save(tmp_path)
    assert contents(tmp_path).keys() == {*manifest_paths(tmp_path), tmp_path / MANIFEST}
