import contextlib
import functools
import os
import sqlite3
from concurrent.futures import ThreadPoolExecutor

import pytest
from indexes import album, array_files, catalogued, confirmed, finds_itself, killed_after, read_only, record_calls

import motifind
from motifind.media import decoder
from motifind.storage import catalogue, snapshot, updating


def files_up_to(size):
    import resource

    return functools.partial(resource.setrlimit, resource.RLIMIT_FSIZE, (size, size))


def assert_resumes(index, paths, monkeypatch):
    """The index answers for what it holds, and the next run reads the rest and leaves no stray file."""
    held = catalogued(index)
    assert finds_itself(index, held[0]) and finds_itself(index, held[-1])
    decoded = record_calls(monkeypatch, decoder, "read")
    index.add()
    assert sorted([*held, *(str(call[0]) for call in decoded)]) == catalogued(index) == list(map(str, paths))
    assert len(array_files(index)) == 2 * len(snapshot.load(index.path).shards) + 1
    assert finds_itself(index, paths[-1])


@pytest.mark.parametrize(
    ("step", "nth", "files"),
    [
        ("os.fsync", 1, 4),  # a segment is written, and not yet renamed
        ("motifind.storage.recording.record", 1, 12),
        ("motifind.storage.upkeep.write_segment", 1, 20),  # a merged segment is written, and not yet catalogued
        ("motifind.storage.upkeep._merge", 1, 20),
        ("motifind.retrieval.scheme.CodeScheme.postings", 1, 20),  # the new vocabulary is written, and not yet in use
    ],
)
def test_a_killed_run_leaves_a_whole_state_and_resumes(index, tmp_path, monkeypatch, step, nth, files):
    paths = album(tmp_path / "photos", range(20))
    killed_after(step, nth, "index", "--index", index.path, "--workers", 1)
    assert index.info().files == files
    assert_resumes(index, paths, monkeypatch)


def test_a_kill_inside_a_transaction_is_rolled_back(index, photos, tmp_path, monkeypatch):
    killed_after("motifind.storage.updating._forget_roots", 1, "remove", tmp_path / "photos", "--index", index.path)
    assert (index.path / f"{catalogue.CATALOGUE}-journal").exists()
    assert index.info().files == 4
    assert_resumes(index, photos, monkeypatch)


@pytest.mark.posix
@pytest.mark.parametrize(("room", "files"), [(1, 4), (7, 40)], ids=["at once", "while merging"])
def test_a_full_disk_leaves_a_whole_state_and_resumes(index, cli, tmp_path, monkeypatch, room, files):
    paths = album(tmp_path / "photos", range(40))
    limit = room * array_files(index, "segment")[0].stat().st_size  # four pictures' worth; a batch has twelve
    [line] = cli("index", "--index", index.path, status=1, preexec_fn=files_up_to(limit)).stderr.splitlines()
    assert "free space" in line
    assert index.info().files == files
    assert_resumes(index, paths, monkeypatch)


@pytest.mark.parametrize("kind", ["segment", "catalogue"])
@pytest.mark.parametrize("share", [0, 0.5])
def test_a_file_cut_short_is_an_error_for_every_answer(index, photos, kind, share):
    path = index.path / catalogue.CATALOGUE if kind == "catalogue" else array_files(index, kind)[0]
    os.truncate(path, int(share * path.stat().st_size))
    fresh, left = motifind.Index(index.path), array_files(index)
    for call in (fresh.info, fresh.discover, functools.partial(fresh.search, photos[0])):
        with pytest.raises(motifind.StorageError, match="is damaged"):
            call()
    assert array_files(index) == left


def test_a_newer_format_is_refused(index, photos):
    with contextlib.closing(sqlite3.connect(index.path / catalogue.CATALOGUE)) as db:
        db.execute(f"PRAGMA user_version = {catalogue.FORMAT + 1}")
    for call in (index.search, index.add, index.remove):
        with pytest.raises(motifind.StorageError, match="upgrade motifind"):
            call(photos[0])


def test_a_second_writer_is_told_while_a_search_goes_on(index, photos, cli):
    with catalogue.sole_writer(index.path):
        assert "Another process is writing" in cli("index", "--index", index.path, status=1).stderr
        assert finds_itself(index, photos[0])
    assert index.add().unchanged == 4


def test_searches_during_a_write_see_whole_states(index, photos, tmp_path, monkeypatch):
    monkeypatch.setattr(updating, "BATCH_FILES", 3)
    monkeypatch.setattr(updating, "UPKEEP_BATCHES", 1)
    for n in range(18):
        (tmp_path / "photos" / f"copy-{n:02}.png").write_bytes(photos[0].read_bytes())
    counts, reader = set(), motifind.Index(index.path)
    with ThreadPoolExecutor(1) as pool:
        writing = pool.submit(index.add)
        while not counts or not writing.done():
            counts.add(len(confirmed(reader.search(photos[0]))))
    assert writing.result().added == 18
    assert counts <= set(range(1, 20, 3))
    assert len(confirmed(reader.search(photos[0]))) == 19


def test_the_users_own_files_in_the_folder_are_left_alone(photos, tmp_path):
    own = {tmp_path / "photos" / name: name for name in ("notes.txt", "motifind-arrays/segment-mine.arrays")}
    for path, text in own.items():
        path.parent.mkdir(exist_ok=True)
        path.write_text(text)
    index = motifind.Index(tmp_path / "photos")
    with pytest.raises(motifind.InputError):
        index.add(tmp_path / "absent")
    assert index.add(tmp_path / "photos") == motifind.Changes(added=4)
    index.search(photos[0]).save(tmp_path / "photos")
    assert index.add() == motifind.Changes(unchanged=4)
    index.remove(tmp_path / "photos")
    assert {path: path.read_text() for path in own} == own
    assert all(path.exists() for path in photos)


def test_another_database_under_our_name_is_left_alone(photos, tmp_path):
    (folder := tmp_path / "mine").mkdir()
    with contextlib.closing(sqlite3.connect(folder / catalogue.CATALOGUE)) as db:
        db.execute("CREATE TABLE accounts (name)")
    content = (folder / catalogue.CATALOGUE).read_bytes()
    with pytest.raises(motifind.StorageError, match="not a motifind index"):
        motifind.Index(folder).add(photos)
    assert [path.read_bytes() for path in folder.iterdir()] == [content]


@pytest.mark.parametrize(
    ("source", "limit"),
    [("absent", None), *(pytest.param("photos", limit, marks=pytest.mark.posix) for limit in (1000, 70_000))],
    ids=["typo", "full", "nearly full"],
)
def test_a_failed_first_run_leaves_nothing(cli, tmp_path, source, limit):
    album(tmp_path / "photos", range(12))
    cli("index", source, "--index", "new/index", status=1, preexec_fn=limit and files_up_to(limit))
    assert not (tmp_path / "new").exists()


@pytest.mark.posix
def test_a_read_only_index_is_searched_and_discovered(index, photos, cli, tmp_path):
    (tmp_path / "photos" / "copy.png").write_bytes(photos[0].read_bytes())
    index.add()
    run = functools.partial(cli, preexec_fn=read_only(index))
    assert "permissions" in run("remove", photos[0], "--index", index.path, status=1).stderr
    assert run("search", photos[1], "--index", index.path, "--json").json["queries"][0]["hits"][0]["instances"]
    done = run("discover", "--index", index.path, "--json")
    assert len(done.json["patterns"]) == 1
    assert "cannot be kept" in done.stderr
