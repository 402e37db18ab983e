"""Every release must pass this. A fixture is never made again: a new format gets a fixture of its own.

Each is an index of three bundled scenes under /photos, after one discovery.
"""

import contextlib
import json
import os
import shutil
import sqlite3
from importlib.resources import files
from pathlib import Path

import pytest
from indexes import array_files, confirmed, killed_after, read_only, showing, tag
from scenes import photo

import motifind
from motifind.storage import catalogue, snapshot

ASTRONAUT = {"/photos/cafe.jpg": (103, 348), "/photos/launch.jpg": (152, 132)}


def copied(version, tmp_path):
    fixture = Path(__file__).parents[1] / "fixtures" / f"format-{version}"
    return motifind.Index(shutil.copytree(fixture, tmp_path / "index"))


@contextlib.contextmanager
def raw(index):
    with contextlib.closing(sqlite3.connect(index.path / catalogue.CATALOGUE)) as db, db:
        yield db


@pytest.fixture(params=[1, 2])
def index(request, tmp_path):
    return copied(request.param, tmp_path)


@pytest.fixture
def reviewed(tmp_path):
    """The index of format 1 beside its pictures, with a decision as the release of that format stored it."""
    index = copied(1, tmp_path)
    (photos := tmp_path / "photos").mkdir()
    with raw(index) as db:
        digests = dict(db.execute("SELECT CAST(path AS TEXT), digest FROM files"))
        for path in digests:
            new = shutil.copyfile(files("motifind") / "sample/scenes" / Path(path).name, photos / Path(path).name)
            db.execute("UPDATE files SET path = ? WHERE path = ?", [os.fsencode(new), path.encode()])
        db.execute("UPDATE roots SET path = ?", [os.fsencode(photos)])
        db.execute("UPDATE settings SET value = ? WHERE name = 'home'", [os.fsencode(index.path)])
        place = {"sha256": digests["/photos/cafe.jpg"], "box": [6.0, 257.0, 200.0, 439.0]}
        decision = {"id": "0123456789", "action": "name", "name": "Portrait", "pattern": [place]}
        document = {"format": "motifind-decisions", "version": 1, "decisions": [decision]}
        db.execute("INSERT INTO documents VALUES ('decisions', ?)", [json.dumps(document)])
    return index


def named(index):
    return {pattern.name: pattern.id for pattern in index.discover().patterns if pattern.name}


def test_it_is_searched_without_a_byte_being_written(index):
    before = {path: path.read_bytes() for path in index.path.rglob("*") if path.is_file()}
    assert (index.info(check=True).pictures, index.info().folders) == (3, ("/photos",))
    found = index.search(photo("astronaut", 200))
    assert confirmed(found) == ASTRONAUT.keys()
    for hit in found[:2]:
        x0, y0, x1, y1 = hit.instances[0].box
        assert ((x0 + x1) / 2, (y0 + y1) / 2) == pytest.approx(ASTRONAUT[hit.image], abs=10)
    assert {path: path.read_bytes() for path in index.path.rglob("*") if path.is_file()} == before


def test_it_keeps_its_patterns(index):
    found = {pattern.id: sorted(Path(i.image).stem for i in pattern.instances) for pattern in index.discover().patterns}
    assert found == {1: ["launch", "lawn"], 2: ["cafe", "lawn"], 3: ["cafe", "launch"]}


def test_it_grows(index, tmp_path):
    showing("astronaut", 1, new := tmp_path / "new.png")
    assert index.add(new) == motifind.Changes(added=1)
    assert confirmed(index.search(photo("astronaut", 200))) == {*ASTRONAUT, str(new)}
    assert index.info(check=True).format == catalogue.FORMAT


def test_migration_keeps_ids_documents_and_arrays_and_gives_todays_tables(reviewed, tmp_path):
    def held():
        with raw(reviewed) as db:
            documents = db.execute("SELECT name, body FROM documents ORDER BY 1").fetchall()
        return documents, dict(reviewed.review().collection), array_files(reviewed)

    def columns(index):
        with raw(index) as db:
            query = "SELECT t.name, c.name FROM sqlite_master t, pragma_table_info(t.name) c ORDER BY 1, cid"
            return db.execute(query).fetchall()

    before = held()
    assert reviewed.info().format == 1
    assert reviewed.add() == motifind.Changes(unchanged=3)
    assert reviewed.info(check=True).format == 2 and held() == before
    assert named(reviewed) == {"Portrait": 3}
    (fresh := motifind.Index(tmp_path / "fresh")).create()
    assert columns(reviewed) == columns(fresh)


@pytest.mark.posix
def test_format_1_is_discovered_with_its_decisions_where_it_is_read_only(reviewed, cli):
    patterns = cli("discover", "--index", reviewed.path, "--json", preexec_fn=read_only(reviewed)).json["patterns"]
    assert {pattern["name"]: pattern["id"] for pattern in patterns}["Portrait"] == 3
    assert reviewed.info().format == 1


def test_a_migration_that_is_killed_leaves_format_1(reviewed):
    killed_after("motifind.storage.migration.migrate", 1, "index", "--index", reviewed.path)
    assert reviewed.info(check=True).format == 1
    assert reviewed.add().unchanged == 3 and named(reviewed) == {"Portrait": 3}


def test_decisions_of_format_1_outlast_tagging(reviewed, tmp_path):
    for path in (tmp_path / "photos").iterdir():
        tag(path)
    assert reviewed.add().updated == 3
    assert "Portrait" in named(reviewed)


@pytest.mark.parametrize("kind", ["postings", "vocabulary"])
def test_format_1_refuses_altered_bytes_that_would_lead_a_kernel_astray(reviewed, kind):
    [path] = array_files(reviewed, kind)
    content = path.read_bytes()
    path.write_bytes(content[:1024] + b"\x7f" * (len(content) - 1024))
    with pytest.raises(motifind.StorageError, match=f"is damaged .bytes of {kind}"):
        reviewed.search(photo("astronaut", 200))
    reviewed.add()
    assert snapshot.load(reviewed.path).shards[0].postings
    assert len(confirmed(reviewed.search(photo("astronaut", 200)))) == 2
