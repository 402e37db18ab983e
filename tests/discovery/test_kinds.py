"""The kinds of pattern, and the options that choose among patterns, through every way in and out."""

import csv
import json
from pathlib import Path

import pytest
from printing import blank, passage, write
from scenes import clutter, iou, paste, photo, save

import motifind

KINDS = ["object", "object", "text", "scene", "duplicate"]


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    """A folder with a large object, a small one, and a pattern of each other kind; and the corners of the text."""
    folder, pictures = tmp_path_factory.mktemp("kinds"), {}
    for n, (name, layer) in enumerate([("large", photo("astronaut", 170))] * 2 + [("small", photo("camera", 90))] * 2):
        paste(pictures.setdefault(f"{name}-{n % 2}", clutter(n)), layer, (160 + 40 * n, 180), 10 * n)
    for n in range(2):
        pictures[f"text-{n}"] = page = blank()
        write(page, passage(n, 18, 70), (60, 60))
        footer = write(page, passage(9, 5, 70), (60, 700))
        pictures[f"scene-{n}"] = clutter(20, (720, 360))[:, 240 * n :][:, :480].copy()
        pictures[f"duplicate-{n}"] = clutter(30)
    for name, pixels in pictures.items():
        save(pixels, folder / f"{name}.png")
    return folder, footer


@pytest.fixture(scope="module")
def folder(made):
    return made[0]


@pytest.fixture(scope="module")
def found(folder):
    return motifind.discover(folder)


@pytest.fixture(scope="module")
def index(folder, tmp_path_factory):
    (index := motifind.Index(tmp_path_factory.mktemp("index"))).add(folder)
    return index


def names(found):
    """What the files of each pattern are called, up to their numbers."""
    return ["+".join(sorted({Path(i.image).stem[:-2] for i in pattern.instances})) for pattern in found.patterns]


def test_the_four_kinds_come_in_order(found, made):
    assert [pattern.kind for pattern in found.patterns] == KINDS
    assert sorted(names(found)[:2]) + names(found)[2:] == ["large", "small", "text", "scene", "duplicate"]
    assert found.patterns[0].score >= found.patterns[1].score
    assert all(iou(i.polygon, made[1]) > 0.6 for i in found.patterns[2].instances)
    assert all(0 < i.score <= 1 for pattern in found.patterns for i in pattern.instances)


def test_json_has_each_kind_and_no_side(found):
    patterns = json.loads(json.dumps(found.to_dict()))["patterns"]
    assert [pattern["kind"] for pattern in patterns] == KINDS
    assert not any("side" in instance for pattern in patterns for instance in pattern["instances"])


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"kind": "object"}, {"large", "small"}),
        ({"kind": "duplicate, Text"}, {"text", "duplicate"}),
        ({"kind": ["scene"]}, {"scene"}),
        ({"min_size": 140}, {"large", "text", "scene", "duplicate"}),
        ({"min_size": 140, "kind": "object", "min_score": 0.5}, {"large"}),
    ],
    ids=str,
)
def test_a_choice_hides_patterns_and_changes_nothing_in_the_index(index, options, expected):
    chosen, everything = index.discover(**options), index.discover()
    assert set(names(chosen)) == expected
    assert set(chosen.patterns) < set(everything.patterns)


def test_min_score_drops_the_instances_below_it():
    pictures = [clutter(n) for n in range(4)]
    for picture, width in zip(pictures, (200, 200, 200, 60), strict=True):
        paste(picture, photo("astronaut", width), (240, 180))
    [pattern] = motifind.discover(pictures).patterns
    surest = max(instance.score for instance in pattern.instances)
    [sure] = motifind.discover(pictures, min_score=surest).patterns
    assert set(sure.instances) == {i for i in pattern.instances if i.score == surest} != set(pattern.instances)


@pytest.mark.parametrize(
    "options",
    [{"kind": "logo"}, {"kind": ""}, {"kind": []}, {"kind": 3}, {"min_score": 1.5}, {"min_score": float("nan")},
     {"min_score": "high"}, {"min_size": -1}, {"kind": "object", "method": "paper"}],
    ids=str,
)  # fmt: skip
def test_a_wrong_choice_is_refused(folder, options):
    with pytest.raises(motifind.UsageError):
        motifind.discover(folder, **options)


def test_the_table_lists_objects_and_counts_the_rest(index, cli):
    lines = cli("discover", "--index", index.path).stdout.splitlines()
    assert lines[0] == "5 patterns in 10 pictures."
    assert [line.split()[1] for line in lines[1:4]] == ["Kind", "object", "object"]
    assert lines[4:7] == [f"Also 1 {kind} pattern; --kind {kind} lists them." for kind in KINDS[2:]]


def test_the_table_lists_every_kind_that_was_asked_for(index, cli):
    said = cli("discover", "--index", index.path, "--kind", "text,duplicate").stdout
    assert "text-" in said and "duplicate-" in said


def test_the_command_chooses_as_python_does(folder, found, cli):
    words = "--kind", "object,scene", "--min-size", 140, "--min-score", 0.5
    expected = [p.to_dict() for p, name in zip(found.patterns, names(found), strict=True) if name in ("large", "scene")]
    assert cli("discover", folder, *words, "--json").json["patterns"] == expected


def test_the_report_folds_the_other_kinds_away(found, browser, tmp_path):
    page = browser.new_page()
    page.goto(found.save(tmp_path / "out").as_uri())

    def shown():
        return [page.locator(f"#pattern-{pattern.id}").is_visible() for pattern in found.patterns]

    assert shown() == [True, True, False, False, False]
    assert page.locator("details.kind > summary").all_inner_texts() == [f"1 {kind} pattern" for kind in KINDS[2:]]
    page.get_by_text("1 scene pattern").click()
    assert shown() == [True, True, False, True, False]
    page.close()


@pytest.mark.parametrize("kind", [None, "text,duplicate"])
def test_exports_hold_the_chosen_patterns_with_their_kinds(index, tmp_path, kind):
    kinds = kind.split(",") if kind else KINDS
    out = index.discover(kind=kind).save(tmp_path / "out", export="coco,csv").with_name("export")
    coco, [table] = json.loads((out / "coco.json").read_text()), out.glob("*.csv")
    assert sorted(category["supercategory"] for category in coco["categories"]) == sorted(kinds)
    assert sorted(row["kind"] for row in csv.DictReader(table.read_text("utf-8-sig").splitlines())) == sorted(kinds * 2)
