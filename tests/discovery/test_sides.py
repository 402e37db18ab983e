"""`against`: what a training set has in common with a test set."""

import csv
from pathlib import Path

import cv2
import pytest
from indexes import showing
from scenes import clutter, save

import motifind

SIZE = 320, 240


@pytest.fixture(scope="module")
def sides(tmp_path_factory):
    """Both show the astronaut, and two pictures have leaked. Each side also has an object and copies of its own."""
    train, test = tmp_path_factory.mktemp("train"), tmp_path_factory.mktemp("test")
    for seed, (side, name) in enumerate([(train, "astronaut"), (train, "coffee"), (test, "camera")] * 2):
        showing(name, seed, side / f"{name}-{seed}.png")
    showing("astronaut", 6, test / "astronaut-6.png")
    for seed in 10, 11:
        save(clutter(seed, SIZE), train / f"source-{seed}.png")
        save(cv2.resize(clutter(seed, SIZE), (256, 192), interpolation=cv2.INTER_AREA), test / f"leak-{seed}.jpg")
    for n in range(4):
        save(clutter(20 + n // 2, SIZE), (train, test)[n // 2] / f"twin-{n}.png")
    return train, test


@pytest.fixture(scope="module")
def found(sides):
    return motifind.discover(sides[0], against=sides[1])


def placed(patterns):
    return sorted(sorted((Path(i["image"]).stem, i["side"]) for i in pattern["instances"]) for pattern in patterns)


LEAKS = [[(f"leak-{seed}", "against"), (f"source-{seed}", "inputs")] for seed in (10, 11)]
OBJECT = [("astronaut-0", "inputs"), ("astronaut-3", "inputs"), ("astronaut-6", "against")]


def test_only_what_is_on_both_sides_is_found_with_all_its_instances(found):
    assert [pattern.kind for pattern in found.patterns] == ["object", "duplicate", "duplicate"]
    assert placed(found.to_dict()["patterns"]) == [OBJECT, *LEAKS]


def test_the_kind_duplicate_lists_the_leaked_files(sides, cli):
    words = "discover", sides[0], "--against", sides[1], "--kind", "duplicate"
    assert placed(cli(*words, "--json").json["patterns"]) == LEAKS
    said = "".join(cli(*words).stdout.split())
    assert all(stem in said for leak in LEAKS for stem, _ in leak)


def test_the_report_gives_each_side(found, browser, tmp_path):
    page, report = browser.new_page(), found.save(tmp_path / "out")
    page.goto(report.as_uri())
    crops = page.locator(f"#pattern-{found.patterns[0].id} .crop").evaluate_all("all => all.map(crop => crop.title)")
    page.close()
    assert [title.split(", ")[-1] for title in crops] == [i.side for i in found.patterns[0].instances]


def test_an_exported_table_gives_each_side(found, tmp_path):
    [table] = found.save(tmp_path / "out", export="csv").with_name("export").glob("*.csv")
    rows = csv.DictReader(table.read_text("utf-8-sig").splitlines())
    assert {(Path(row["image"]).stem, row.get("side")) for row in rows} == {*OBJECT, *LEAKS[0], *LEAKS[1]}


def test_arrays_of_the_second_side_are_numbered_after_the_first():
    [pattern] = motifind.discover([clutter(0, SIZE), clutter(1, SIZE)], against=[clutter(1, SIZE)]).patterns
    assert sorted((i.picture.source, i.side) for i in pattern.instances) == [(1, "inputs"), (2, "against")]


def test_a_folder_inside_the_inputs_is_only_the_second_side(tmp_path):
    for seed, name in (0, "a"), (1, "b"), (1, "test/c"), (2, "test/d"):
        save(clutter(seed, SIZE), tmp_path / f"{name}.png")
    found = motifind.discover(tmp_path, against=tmp_path / "test")
    assert placed(found.to_dict()["patterns"]) == [[("b", "inputs"), ("c", "against")]]
    assert len(found.pictures) == 4


@pytest.mark.parametrize("files", [[], ["broken.png"]], ids=["empty", "unreadable"])
def test_a_second_side_without_pictures_never_gives_the_patterns_of_the_first(sides, tmp_path, files):
    for name in files:
        (tmp_path / name).touch()
    with pytest.raises((motifind.InputError, motifind.UsageError)):
        motifind.discover(sides[0], against=tmp_path)


@pytest.mark.parametrize("options", [{"scope": "within"}, {"method": "paper"}, {}], ids=str)
def test_sides_that_cannot_be_compared_are_refused(sides, options):
    with pytest.raises(motifind.UsageError):
        motifind.discover(sides[0], against=sides[1 if options else 0], **options)
