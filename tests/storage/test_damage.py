"""Altered bytes and lost files are noticed, and made again where they can be. Decisions outlive them all."""

import contextlib
import gc
import os
import pickle
import shutil
import sqlite3
from pathlib import Path

import numpy as np
import pytest
from indexes import album, array_files, confirmed, finds_itself, record_calls

import motifind
from motifind.media import decoder
from motifind.storage import arrays, catalogue, snapshot

PLACE = {"sha256": "0" * 64, "box": [0, 0, 9, 9]}
DECISIONS = {
    "format": "motifind-decisions",
    "version": 1,
    "decisions": [{"action": "name", "name": "Portrait", "pattern": [PLACE]}],
}


def flip(path, share=0.5, count=1):
    with path.open("r+b") as file:
        file.seek(offset := int(share * path.stat().st_size))
        flipped = bytes(byte ^ 0xFF for byte in file.read(count))
        file.seek(offset)
        file.write(flipped)


def halve(path):
    os.truncate(path, path.stat().st_size // 2)


def execute(index, statement):
    with contextlib.closing(sqlite3.connect(index.path / catalogue.CATALOGUE)) as db, db:
        assert db.execute(statement).rowcount


def names(index):
    return [decision["name"] for decision in motifind.Index(index.path).review().to_dict()["decisions"]]


@pytest.mark.parametrize("harm", [flip, halve, Path.unlink])
@pytest.mark.parametrize("kind", ["postings", "vocabulary"])
def test_a_damaged_derived_file_costs_no_hit_and_is_made_again(index, photos, monkeypatch, caplog, kind, harm):
    harm(array_files(index, kind)[0])
    assert finds_itself(index, photos[1]) and "run `motifind index`" in caplog.text
    with pytest.raises(motifind.StorageError, match=f"is damaged .*{kind}"):
        index.info(check=True)
    decoded = record_calls(monkeypatch, decoder, "read")
    assert index.add() == motifind.Changes(unchanged=4) and not decoded
    assert index.info(check=True).pictures == 4
    assert snapshot.load(index.path).shards[0].postings and finds_itself(index, photos[1])


@pytest.mark.parametrize("harm", [flip, halve, Path.unlink])
def test_a_damaged_segment_is_an_error_until_its_files_are_read_again(index, photos, tmp_path, harm):
    ids = dict(index.review().collection.ids)
    harm(array_files(index, "segment")[0])
    with pytest.raises(motifind.StorageError, match=r"is damaged .*segment"):
        index.search(photos[0])
    assert index.add(album(tmp_path / "more", [9])) == motifind.Changes(added=1, updated=4)
    assert index.info(check=True).pictures == 5 and finds_itself(index, photos[0])
    assert ids.items() < index.review().collection.ids.items()


def test_a_damaged_segment_waits_for_files_that_are_away(index, photos, tmp_path):
    flip(array_files(index, "segment")[0])
    (tmp_path / "photos").rename(tmp_path / "away")
    for call in (index.add, index.info):
        with pytest.raises(motifind.StorageError, match="is damaged"):
            call()
    (tmp_path / "away").rename(tmp_path / "photos")
    assert index.add().updated == 4 and finds_itself(index, photos[3])


@pytest.mark.posix
def test_damage_under_an_open_index_is_noticed(index, photos):
    assert finds_itself(index, photos[0])
    flip(array_files(index, "segment")[0])
    with pytest.raises(motifind.StorageError, match="have been altered"):
        index.search(photos[0])


def test_a_large_file_is_verified_once_touched_or_checked(index, photos, monkeypatch):
    monkeypatch.setattr(arrays, "ALWAYS_VERIFIED", 0)
    [segment] = array_files(index, "segment")
    verified = record_calls(monkeypatch, arrays.ArrayFile, "checksum")
    assert finds_itself(motifind.Index(index.path), photos[0]) and not verified
    flip(segment, 0.1)
    with pytest.raises(motifind.StorageError, match="have been altered"):
        motifind.Index(index.path).search(photos[0])

    with catalogue.changing(index.path) as db:  # as a failing disk would have left it: with its stamp as recorded
        os.utime(segment, (1, 1))
        db.execute("UPDATE arrays SET stamp = ? WHERE name = ?", [arrays.stamp(index.path, segment.name), segment.name])
    with pytest.raises(motifind.StorageError, match="have been altered"):
        index.info(check=True)
    assert index.add().updated == 4
    assert index.info(check=True).pictures == 4


@pytest.mark.parametrize(
    "statement",
    [
        "UPDATE pictures SET width = 7 WHERE id = 2",
        "UPDATE placements SET slot = 9 WHERE slot = 1",
        "DELETE FROM files WHERE id = 1",
        "DELETE FROM roots",
    ],
)
def test_an_altered_row_changes_no_answer_and_stops_an_update(index, photos, statement):
    before = index.search(photos[1]).to_dict()
    execute(index, statement)
    assert motifind.Index(index.path).search(photos[1]).to_dict() == before
    for call in (index.add, lambda: index.info(check=True)):
        with pytest.raises(motifind.StorageError, match="rows of its catalogue"):
            call()


@pytest.mark.parametrize("change", ["body = replace(body, 'Portrait', 'Portrayt')", "name = 'decisionz'"])
def test_altered_decisions_come_back_from_their_copy(index, change):
    index.review().load(DECISIONS)
    execute(index, f"UPDATE documents SET {change}")
    assert names(index) == ["Portrait"]
    with pytest.raises(motifind.StorageError, match="its document"):
        index.info(check=True)
    index.add()
    assert index.info(check=True) and names(index) == ["Portrait"]


def test_an_altered_outcome_of_a_job_is_an_error_until_an_update_drops_it(index):
    catalogue.edit_document(index.path, "outcome", lambda _: [10, 20])
    execute(index, "UPDATE documents SET body = '[10, 21]'")
    with pytest.raises(motifind.StorageError, match="its document outcome"):
        catalogue.document(index.path, "outcome")
    index.add()
    assert catalogue.document(index.path, "outcome") is None


@pytest.mark.parametrize("harm", [halve, Path.unlink, lambda path: flip(path, 0, 100)])
def test_decisions_are_exported_whichever_file_is_damaged(index, tmp_path, harm):
    index.review().load(DECISIONS)
    for n, path in enumerate(path for path in index.path.rglob("*") if path.is_file()):
        copy = shutil.copytree(index.path, tmp_path / f"copy-{n}")
        harm(copy / path.relative_to(index.path))
        assert names(motifind.Index(copy)) == ["Portrait"]


def test_no_altered_byte_of_the_catalogue_gives_another_answer(index, photos):
    index.review().load(DECISIONS)
    path, right = index.path / catalogue.CATALOGUE, dict(index.review().collection)
    sound = np.fromfile(path, np.uint8)
    for offset in np.random.default_rng(0).choice(np.flatnonzero(sound), 150):
        altered = sound.copy()
        altered[offset] ^= 0x24
        altered.tofile(path)
        with contextlib.suppress(motifind.StorageError):
            state = snapshot.load(index.path)
            assert {entry.id: entry for entry in map(state.__getitem__, range(len(state)))} == right
            assert [shard.pictures.tolist() for shard in state.shards] == [[0, 1, 2, 3]]
        with contextlib.suppress(motifind.StorageError):
            index.info(check=True)
        assert names(index) == ["Portrait"]
        index.close()


def test_the_command_reports_damage(index, cli):
    assert "No damage" in cli("info", "--index", index.path, "--check").stdout
    for kind in ("segment", "postings"):
        flip(array_files(index, kind)[0])
    said = cli("info", "--index", index.path, "--check", status=1).stderr
    assert "segment-" in said and "postings-" in said


@pytest.mark.skipif(not Path("/proc/self/maps").exists(), reason="it reads Linux's list of mapped files")
def test_replaced_files_are_let_go(index, photos, tmp_path):
    gc.disable()
    try:
        reviews = []
        for path in album(tmp_path / "photos", range(4, 10)):
            assert confirmed(index.search(photos[0]))
            reviews.append(index.review())
            index.add(path)
        assert str(index.path) not in Path("/proc/self/maps").read_text()
    finally:
        gc.enable()


def test_a_worker_tells_an_update_and_an_unshared_folder_from_damage(index, tmp_path):
    sent = pickle.dumps(snapshot.load(index.path).shards[0].postings)
    album(tmp_path / "photos", range(4, 16))
    index.add()
    with pytest.raises(motifind.StorageError, match=r"was updated while .* run again"):
        dict(pickle.loads(sent))
    shutil.rmtree(index.path)
    with pytest.raises(motifind.StorageError, match="share its folder"):
        dict(pickle.loads(sent))
