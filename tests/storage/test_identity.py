"""The index knows which file is which: by its content, not by its name, size or time."""

import os
import shutil
from pathlib import Path

import pytest
from indexes import album, catalogued, finds_itself, record_calls, tag
from scenes import clutter, save

import motifind
from motifind import Changes
from motifind.media import decoder
from motifind.media.sources import gather
from motifind.retrieval.scheme import CodeScheme


def lookalike(seed, path, like):
    """Another picture with the size and the time of the file `like`."""
    status = like.stat()
    save(clutter(seed, (160, 120)), path)
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert path.stat().st_size == status.st_size


@pytest.fixture
def scans(tmp_path):
    """An index of files that all have one size."""
    index, paths = motifind.Index(tmp_path / "index"), album(tmp_path / "scans", range(3), suffix="bmp")
    index.add(tmp_path / "scans")
    return index, paths


def test_other_content_under_a_known_name_size_and_time_is_read(scans):
    index, (path, *_) = scans
    lookalike(30, path, path)
    collection = index.review().collection
    assert list(map(collection.changed, collection.ids)) == [True, False, False]
    assert index.add() == Changes(updated=1, unchanged=2)
    assert finds_itself(index, path)


def test_a_moved_index_takes_no_namesake_with_equal_sizes_for_its_folder(scans, tmp_path):
    index, paths = scans
    for seed, path in enumerate(paths[1:], 30):
        lookalike(seed, tmp_path / "elsewhere/scans" / path.name, path)
    shutil.copy(paths[0], tmp_path / "elsewhere/scans")
    moved = motifind.Index(index.path.rename(tmp_path / "elsewhere/index"))
    assert catalogued(moved) == list(map(str, paths))
    assert moved.add() == Changes(unchanged=3)


def test_a_copy_of_an_index_and_its_pictures_reads_the_copies(index, photos, tmp_path, monkeypatch):
    for name in ("index", "photos"):
        shutil.copytree(tmp_path / name, tmp_path / "copy" / name)
    copy, decoded = motifind.Index(tmp_path / "copy/index"), record_calls(monkeypatch, decoder, "read")
    assert copy.add() == Changes(unchanged=4) and not decoded
    assert catalogued(copy) == [str(tmp_path / "copy/photos" / path.name) for path in photos]


def test_another_folder_in_a_known_place_drops_nothing(index, photos, tmp_path):
    (folder := tmp_path / "photos").rename(tmp_path / "away")
    album(folder, [10, 11])
    changes = index.add()
    assert (changes.added, changes.removed, changes.absent) == (2, 0, (str(folder),))
    assert "Another folder" in changes.skipped[0].reason


def test_a_folder_whose_pictures_were_all_replaced_drops_the_old(index, photos, tmp_path):
    album(tmp_path / "photos", [10])
    for path in photos:
        path.unlink()
    assert index.add() == Changes(added=1, removed=4)


@pytest.mark.parametrize("mount_point", [False, True])
def test_a_folder_that_is_away_below_a_root_keeps_its_entries(index, tmp_path, mount_point):
    album((nas := tmp_path / "photos/nas") / "1990", [10, 11])
    index.add()
    nas.rename(tmp_path / "away")
    if mount_point:
        nas.mkdir()
    changes = index.add()
    assert (changes.removed, changes.absent) == (0, (str(nas),))
    shutil.rmtree(nas, ignore_errors=True)
    (tmp_path / "away").rename(nas)
    assert index.add() == Changes(unchanged=6)


@pytest.mark.posix
def test_a_folder_with_two_names_is_held_once(index, photos, tmp_path):
    disk = (tmp_path / "photos").rename(tmp_path / "disk")
    (tmp_path / "photos").symlink_to(disk)
    assert index.add(disk) == Changes(unchanged=4)
    save(clutter(20, (160, 120)), photos[0])
    photos[1].unlink()
    assert index.add(disk) == Changes(updated=1, removed=1, unchanged=2)
    assert index.add() == Changes(unchanged=3)
    assert index.remove(disk) == Changes(removed=3)
    assert index.add() == Changes()


@pytest.mark.posix
@pytest.mark.parametrize("link", [Path.symlink_to, Path.hardlink_to])
def test_a_file_with_two_names_is_held_once(index, photos, tmp_path, link):
    (more := tmp_path / "more").mkdir()
    link(more / "again.png", photos[0])
    assert len(gather([more, tmp_path / "photos"])[0]) == 4
    assert index.add(more) == Changes(unchanged=1)
    assert index.add() == Changes(unchanged=4)
    assert catalogued(index) == list(map(str, photos))


@pytest.mark.posix
def test_two_known_files_that_become_one_are_held_once(index, photos):
    photos[1].unlink()
    photos[1].symlink_to(photos[0])
    assert index.add() == Changes(removed=1, unchanged=3)


@pytest.mark.skipif(os.name != "nt", reason="it needs names that ignore case")
def test_letter_case_makes_no_second_name(index, tmp_path):
    assert index.add(tmp_path / "PHOTOS") == Changes(unchanged=4)
    assert index.remove(tmp_path / "Photos") == Changes(removed=4)


@pytest.mark.parametrize("name", ["#recycle", "#snapshot", "@Recycle", "@Recently-Snapshot", "$Recycle.Bin", "@eaDir"])
def test_bins_and_snapshots_are_passed_over_unless_named(photos, tmp_path, name):
    [binned] = album(tmp_path / "photos" / name, [10])
    assert gather(tmp_path / "photos") == (photos, [])
    assert gather(binned.parent) == ([binned], [])


def test_an_empty_path_is_a_wrong_call(index, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for call in (index.remove, index.add, motifind.discover):
        with pytest.raises(motifind.UsageError, match="path is empty"):
            call("")
    assert index.info().files == 4


def test_a_tagged_picture_keeps_its_id_and_all_that_it_was_known_by(tmp_path, monkeypatch):
    index, paths = motifind.Index(tmp_path / "index"), album(tmp_path / "photos", range(2), suffix="jpg")
    index.add(paths)
    before, extracted = index.review().collection, record_calls(monkeypatch, CodeScheme, "columns")
    for _ in range(2):
        tag(paths[0])
        assert index.add() == Changes(updated=1, unchanged=1)
    after, picture = index.review().collection, next(iter(before.ids))
    assert after.ids == before.ids and not extracted
    assert after.content_of(picture) == before.content_of(picture)
    assert set(after.contents_of(picture)) > set(before.contents_of(picture))

    save(clutter(20, (160, 120)), paths[0])
    index.add()
    edited = index.review().collection
    assert edited.ids[picture] != before.ids[picture]
    assert set(edited.contents_of(picture)).isdisjoint(after.contents_of(picture))
