"""Decisions kept with a real index."""

import csv
import json
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from albums import ASTRONAUT_IN_A, TURNED, album, scene, showing
from scenes import save

import motifind
from motifind.api.review import concluded
from motifind.options import Kind
from motifind.review import recorded
from motifind.storage import catalogue

NAME = "=1+1 <b>Eileen</b>"


@pytest.fixture
def index(tmp_path):
    with motifind.Index(tmp_path / "index") as made:
        made.add(album(tmp_path / "album"))
        yield made


def name_and_reject(index):
    patterns, review = index.discover().patterns, index.review()
    astronaut = showing(patterns, TURNED)
    review.name(astronaut, NAME)
    review.reject(astronaut, next(i for i in astronaut.instances if i.image.endswith("b.png")))
    return review.hide(showing(patterns, "c.png"))


def summary(patterns):
    return [(p.name, sorted(Path(i.image).name for i in p.instances)) for p in patterns]


def test_the_last_discovery_is_recalled_without_a_run(index, tmp_path):
    assert index.review().last() is None
    found = index.discover()
    assert index.review().last().discovery.to_dict() == found.to_dict()
    index.remove(tmp_path / "album" / "b.png")
    index.add(save(scene(9), tmp_path / "new.png"))
    last = index.review().last()
    assert last.unexamined == 1
    assert summary([showing(last.discovery.patterns, TURNED)]) == [(None, ["a.png", TURNED])]


def test_decisions_survive_added_moved_and_removed_pictures(index, tmp_path):
    hidden, folder = name_and_reject(index), tmp_path / "album"
    save(scene(7, astronaut=(200, 200)), folder / "d.png")
    (folder / "b.png").rename(folder / "moved.png")
    (folder / "a.png").unlink()
    index.add()
    assert summary(index.discover().patterns) == [(NAME, ["d.png", TURNED])]
    index.review().undo(hidden.id)
    assert len(index.discover().patterns) == 2


def test_decisions_move_to_another_index_and_reach_every_output(index, tmp_path, cli):
    name_and_reject(index)
    (tmp_path / "decisions.json").write_text(cli("review", "--index", "index", "--json").stdout)
    other = motifind.Index(tmp_path / "other")
    other.add(shutil.copytree(tmp_path / "album", tmp_path / "copy"))
    assert "3 decisions, 3 of them new" in cli("review", "--index", "other", "--import", "decisions.json").stdout
    assert other.review().load(tmp_path / "decisions.json") == 0

    assert NAME in cli("discover", "--index", "other", "--out", "out", "--export", "coco,csv").stdout
    [pattern] = json.loads((tmp_path / "out/result.json").read_text())["patterns"]
    assert (pattern["name"], len(pattern["instances"])) == (NAME, 2)
    assert "=1+1 &lt;b&gt;Eileen&lt;/b&gt;" in (tmp_path / "out/report.html").read_text()
    assert [c["name"] for c in json.loads((tmp_path / "out/export/coco.json").read_text())["categories"]] == [NAME]
    rows = csv.DictReader((tmp_path / "out/export/regions.csv").read_text("utf-8-sig").splitlines())
    assert [row["name"] for row in rows] == [f"'{NAME}"] * 2


def test_kinds_and_marks_are_recorded_and_rows_without_them_still_open(index):
    first, second = index.discover().patterns
    marked = tuple(replace(instance, exact=False, side="against") for instance in first.instances)
    patterns = [replace(second, kind=Kind.OBJECT), replace(first, kind=Kind.SCENE, instances=marked)]
    review = index.review()
    concluded(review.collection, patterns)
    review.name(patterns[1], "x")
    assert review.last().discovery.patterns == (patterns[0], replace(patterns[1], name="x"))

    released = lambda rows: [[number, score, [row[:5] for row in own]] for number, score, own, _ in rows]  # noqa: E731
    catalogue.edit_document(index.path, recorded.PATTERNS, released)
    assert set(index.review().last().discovery.patterns) == {replace(first, name="x"), second}


def test_a_repeated_decision_is_undone_and_exported_by_itself(index):
    [pattern, _], review = index.discover().patterns, index.review()
    _, second, third = (review.name(pattern, name) for name in "ABA")
    exported = review.to_dict()
    review.undo(third.id, second.id)
    assert review.last().discovery.patterns[0].name == "A"
    assert review.load(exported) == 2
    assert review.last().discovery.patterns[0].name == "A"


def test_a_search_becomes_a_pattern_before_any_run_and_outlasts_one(index, tmp_path):
    review, hits = index.review(), index.search(tmp_path / "album" / "a.png", ASTRONAUT_IN_A)
    made = review.create([instance for hit in hits for instance in hit.instances])
    review.name(review.last().discovery.patterns[0], "mine")
    assert review.last().unexamined == 5
    named = [pattern for pattern in index.discover().patterns if pattern.name]
    assert (named[0].id, summary(named)) == (made.number, [("mine", ["a.png", "b.png", TURNED])])


def test_a_faulty_import_or_undo_changes_nothing(index, tmp_path):
    name_and_reject(index)
    review = index.review()
    before = review.to_dict()
    (tmp_path / "notes.json").write_text("{")
    half_sound = before | {"decisions": [before["decisions"][0] | {"name": "other"}, {}]}
    for faulty in (
        tmp_path / "notes.json",
        tmp_path / "absent.json",
        {"patterns": []},
        before | {"version": 3},
        half_sound,
    ):
        with pytest.raises(motifind.MotifindError):
            review.load(faulty)
    with pytest.raises(motifind.UsageError, match="no decision"):
        review.undo("0123")
    assert review.to_dict() == before
