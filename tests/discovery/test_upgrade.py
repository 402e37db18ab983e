"""Patterns that an index of format 1 holds are found anew, under their old ids and names."""

import contextlib
import json
import os
import shutil
import sqlite3
from importlib.resources import files
from pathlib import Path

import pytest

import motifind

SCENES = files("motifind") / "sample/scenes"
STORED = {1: {"launch", "lawn"}, 2: {"cafe", "lawn"}, 3: {"cafe", "launch"}}


@pytest.fixture
def index(tmp_path):
    """The fixture beside its pictures, with a name as the release of that format stored it."""
    path = shutil.copytree(Path(__file__).parents[1] / "fixtures/format-1", tmp_path / "index")
    (photos := tmp_path / "photos").mkdir()
    with contextlib.closing(sqlite3.connect(path / "motifind.sqlite")) as db, db:
        digests = dict(db.execute("SELECT CAST(path AS TEXT), digest FROM files"))
        for old in digests:
            new = shutil.copyfile(SCENES / Path(old).name, photos / Path(old).name)
            db.execute("UPDATE files SET path = ? WHERE path = ?", [os.fsencode(new), old.encode()])
        db.execute("UPDATE roots SET path = ?", [os.fsencode(photos)])
        db.execute("UPDATE settings SET value = ? WHERE name = 'home'", [os.fsencode(path)])
        place = {"sha256": digests["/photos/cafe.jpg"], "box": [6.0, 257.0, 200.0, 439.0]}
        decision = {"id": "0123456789", "action": "name", "name": "Portrait", "pattern": [place]}
        document = {"format": "motifind-decisions", "version": 1, "decisions": [decision]}
        db.execute("INSERT INTO documents VALUES ('decisions', ?)", [json.dumps(document)])
    return motifind.Index(path)


@pytest.mark.parametrize("grown", [False, True], ids=["as it is", "with more pictures"])
def test_ids_and_names_survive_a_new_discovery(index, grown):
    if grown:
        index.add([SCENES / f"{name}.jpg" for name in ("path", "sky", "wall")])
    for _ in range(2):
        patterns = index.discover().patterns
        shown = {p.id: {Path(i.image).stem for i in p.instances} & {"cafe", "launch", "lawn"} for p in patterns}
        assert shown == STORED
        assert {p.id: p.name for p in patterns if p.name} == {3: "Portrait"}
        assert sum(len(p.instances) for p in patterns) == (11 if grown else 6)
