import os
import shutil

import numpy as np
import pytest
from indexes import album, catalogued, confirmed, finds_itself, record_calls
from scenes import clutter, save

import motifind
from motifind import Changes
from motifind.media import decoder
from motifind.storage import planning


@pytest.fixture
def decoded(index, monkeypatch):
    return record_calls(monkeypatch, decoder, "read")


def test_february_does_not_push_out_january(index, photos, tmp_path):
    february = album(tmp_path / "february", [10, 11])
    assert index.add(tmp_path / "february") == Changes(added=2)
    assert finds_itself(index, photos[0]) and finds_itself(index, february[1])


def test_only_new_and_changed_files_are_decoded(index, photos, decoded, tmp_path):
    [new] = album(tmp_path / "photos", [9])
    save(clutter(20, (160, 120)), photos[1])
    photos[2].unlink()
    os.utime(photos[3], (1, 1))
    assert index.add(tmp_path / "photos") == Changes(added=1, updated=1, removed=1, unchanged=2)
    stored = {path: path.read_bytes() for path in index.path.rglob("*") if path.is_file()}
    assert index.add(tmp_path / "photos") == Changes(unchanged=4)
    assert sorted(call[0] for call in decoded) == [photos[1], new]
    assert {path: path.read_bytes() for path in index.path.rglob("*") if path.is_file()} == stored
    assert finds_itself(index, photos[1])
    assert not confirmed(index.search(clutter(1, (160, 120))))
    assert str(photos[2]) not in {hit.image for hit in index.search(clutter(2, (160, 120)))}


def test_only_the_paths_given_lose_files_and_a_refresh_sees_all(index, photos, tmp_path):
    album(tmp_path / "more", [10])
    photos[0].unlink()
    assert index.add(tmp_path / "more") == Changes(added=1)
    album(tmp_path / "more", [11])
    assert index.add() == Changes(added=1, removed=1, unchanged=4)


@pytest.mark.parametrize("mount_point", [False, True])
@pytest.mark.parametrize("named", [False, True])
def test_a_missing_or_empty_folder_keeps_its_entries(index, photos, tmp_path, mount_point, named):
    folder = tmp_path / "photos"
    folder.rename(tmp_path / "away")
    if mount_point:
        folder.mkdir()
    changes = index.add([folder] if named else [])
    assert [(file.path, "stay in the index" in file.reason) for file in changes.skipped] == [(str(folder), True)]
    assert catalogued(index) == list(map(str, photos))


def test_an_unmounted_folder_inside_another_keeps_its_entries(index, tmp_path):
    [picture] = album(tmp_path / "photos" / "usb", [10])
    index.add(picture.parent)
    picture.unlink()
    assert index.add().removed == 0
    assert str(picture) in catalogued(index)


def test_a_file_that_turns_unreadable_keeps_its_entry(index, photos):
    photos[0].write_bytes(b"")
    assert [file.path for file in index.add().skipped] == [str(photos[0])]
    assert confirmed(index.search(clutter(0, (160, 120)))) == {str(photos[0])}


@pytest.mark.posix
def test_a_pipe_is_skipped_and_not_waited_for(index, tmp_path):
    os.mkfifo(pipe := tmp_path / "photos" / "pipe.png")
    assert [file.path for file in index.add().skipped] == [str(pipe)]


def test_moved_pictures_are_recognised_and_copies_are_new(index, photos, decoded, tmp_path):
    moved = photos[0].rename(tmp_path / "photos" / "renamed.png")
    copy = shutil.copy(photos[1], tmp_path / "photos" / "copy.png")
    assert index.add() == Changes(added=1, updated=1, unchanged=3)
    assert [call[0] for call in decoded] == [copy]
    assert finds_itself(index, moved)


def test_a_renamed_folder_replaces_the_old_one(index, decoded, tmp_path):
    renamed = (tmp_path / "photos").rename(tmp_path / "renamed")
    assert index.add(renamed) == Changes(updated=4)
    assert index.add() == Changes(unchanged=4)
    assert index.info().folders == (str(renamed),)
    assert not decoded


def test_files_of_one_size_are_not_compared_pair_by_pair(tmp_path, monkeypatch):
    index = motifind.Index(tmp_path / "index")
    index.add(album(tmp_path / "january", range(10), (40, 30), "bmp"))
    looks = record_calls(monkeypatch, planning, "is_gone")
    assert index.add(album(tmp_path / "february", range(10, 20), (40, 30), "bmp")).added == 10
    assert len(looks) == 10


def test_an_index_moves_with_its_pictures(index, photos, decoded, tmp_path):
    (home := tmp_path / "elsewhere").mkdir()
    for name in ("index", "photos"):
        (tmp_path / name).rename(home / name)
    moved = motifind.Index(home / "index")
    assert catalogued(moved) == [str(home / "photos" / path.name) for path in photos]
    assert moved.add() == Changes(unchanged=4)
    assert not decoded
    assert finds_itself(moved, home / "photos" / photos[0].name)


def test_an_index_moves_alone_even_next_to_a_namesake(index, photos, tmp_path):
    save(clutter(30), tmp_path / "elsewhere" / "photos" / photos[0].name)
    moved = motifind.Index(index.path.rename(tmp_path / "elsewhere" / "index"))
    assert moved.add() == Changes(unchanged=4)
    assert catalogued(moved) == list(map(str, photos))


def test_an_index_moves_out_of_its_pictures_folder(photos, tmp_path):
    inner = motifind.Index(tmp_path / "photos" / "index")
    inner.add(tmp_path / "photos")
    assert inner.add() == Changes(unchanged=4)
    moved = motifind.Index(inner.path.rename(tmp_path / "index"))
    assert catalogued(moved) == list(map(str, photos))


def test_remove_drops_entries_and_leaves_the_pictures(index, photos, tmp_path):
    assert index.remove(photos[0]) == Changes(removed=1, unchanged=3)
    assert str(photos[0]) not in {hit.image for hit in index.search(photos[0])}
    with pytest.raises(motifind.InputError, match="Nothing under"):
        index.remove(tmp_path / "phot")
    assert index.remove(tmp_path / "photos") == Changes(removed=3)
    assert index.add() == Changes()
    assert not index.search(photos[1]).hits
    assert not index.discover().patterns
    assert all(path.exists() for path in photos)
    index.add(photos[1])
    assert finds_itself(index, photos[1])


def test_pictures_without_detail_are_indexed(tmp_path):
    index = motifind.Index(tmp_path / "index")
    blanks = [save(np.full((side, side), 128, np.uint8), tmp_path / f"{side}.png") for side in (1, 64)]
    assert index.add(blanks).added == 2
    assert not index.search(clutter(0)).hits
    assert not index.discover().patterns
    [picture] = album(tmp_path, [0])
    index.add(picture)
    assert finds_itself(index, picture)


@pytest.mark.posix
def test_a_name_that_is_not_unicode_survives(index, photos):
    odd = photos[0].rename(photos[0].with_name(os.fsdecode(b"caf\xe9 \xe5\x9b\xbe.png")))
    assert index.add().updated == 1
    assert finds_itself(index, odd)
