"""`discover` with the method 'paper', from pictures to patterns."""

import dataclasses

import cv2
import numpy as np
import pytest
import scenes

import motifind
from motifind.discovery.paper import discover_as_published
from motifind.errors import UsageError
from motifind.execution.runner import SERIAL
from motifind.options import PartitionConstants
from motifind.partition.pool import partitioned
from motifind.results import Picture

# With the published constants the outlines take in most of the picture.
STRICT = PartitionConstants(epsilon=100, min_shared=20, unbroken=0.4)
PLACES = [((130, 120), 0, 1), ((330, 230), 35, 1.1), ((250, 140), -80, 0.9)]


def planted(name, first_seed=0):
    """Three pictures that hold one photograph, and its corners in each."""
    pictures = [scenes.clutter(first_seed + n) for n in range(3)]
    layer = scenes.photo(name)
    return pictures, [scenes.paste(p, layer, *place) for p, place in zip(pictures, PLACES, strict=True)]


def discover(pictures, constants=STRICT, **options):
    return motifind.discover(pictures, method="paper", constants=constants, **options)


def hit_and_background(polygon, truth):
    found, true = (cv2.fillPoly(np.zeros((360, 480), "B"), [np.int32(p)], 1) > 0 for p in (polygon, truth))
    return found[true].mean(), 1 - true[found].mean()


@pytest.fixture(scope="module")
def scene():
    return planted("astronaut")


@pytest.mark.parametrize("flags", [[], ["--lsh"]])
def test_the_command_outlines_a_planted_pattern_and_leaves_a_stranger_alone(cli, scene, tmp_path, flags):
    pictures, corners = scene
    paths = [scenes.save(p, tmp_path / "in" / f"{n}.png") for n, p in enumerate([*pictures, scenes.clutter(9)])]
    constants = ["--epsilon", STRICT.epsilon, "--min-shared", STRICT.min_shared, "--unbroken", STRICT.unbroken, *flags]
    [pattern] = cli("discover", "in", "--method", "paper", *constants, "--json", "--out", "out").json["patterns"]
    instances = sorted(pattern["instances"], key=lambda instance: instance["image"])
    assert [instance["image"] for instance in instances] == list(map(str, paths[:3]))
    for instance, truth in zip(instances, corners, strict=True):
        hit, background = hit_and_background(instance["polygon"], truth)
        assert hit > 0.7 and background < 0.6
    assert "3.png" in (tmp_path / "out" / "report.html").read_text()


def test_the_defaults_are_the_published_constants_and_cover_the_pattern(scene):
    assert dataclasses.astuple(PartitionConstants()) == ((4, 3), 50, 200, 40, 0.15, False)
    pictures, corners = scene
    instances = [i for pattern in discover(pictures, None).patterns for i in pattern.instances]
    for source, truth in enumerate(corners):
        assert max(hit_and_background(i.polygon, truth)[0] for i in instances if i.picture.source == source) > 0.7


def test_two_patterns_are_grouped_apart_past_a_picture_without_primitives(scene):
    pictures = [*scene[0], np.zeros((50, 50), np.uint8), *planted("coffee", 3)[0]]
    found = discover(pictures, dataclasses.replace(STRICT, unbroken=0.15))  # Eq. 7 expects each in every picture
    assert sorted(sorted(i.picture.source for i in p.instances) for p in found.patterns) == [[0, 1, 2], [4, 5, 6]]
    assert [p.id for p in found.patterns] == [1, 2] and found.patterns[0].score >= found.patterns[1].score


def test_only_the_seed_changes_the_outlines(scene):
    def outlines(pictures, **options):
        return {i.polygon for pattern in discover(pictures, **options).patterns for i in pattern.instances}

    assert outlines(scene[0], workers=1) == outlines(scene[0][::-1], workers=2) != outlines(scene[0], seed=1)


@pytest.mark.parametrize(("shots", "patterns"), [((0, 0), 0), ((0, 1), 1)])
def test_frames_of_one_shot_do_not_match_each_other(scene, shots, patterns):
    frames = [Picture("film.mp4", 480, 360, time=time, shot=shot) for time, shot in enumerate(shots)]
    pool = [partitioned(STRICT, 0, None, frame, pixels) for frame, pixels in zip(frames, scene[0], strict=False)]
    assert len(discover_as_published(pool, STRICT, 0, SERIAL).patterns) == patterns


@pytest.mark.parametrize("lsh", [False, True])
@pytest.mark.parametrize("shapes", [[(1, 1)], [(1, 1), (1, 1)], [(90, 120), (120, 90), (5, 4000)]])
def test_flat_and_tiny_pictures_have_no_patterns(shapes, lsh):
    found = discover([np.full(shape, 99, np.uint8) for shape in shapes], PartitionConstants(lsh=lsh))
    assert (found.patterns, len(found.pictures), found.skipped) == ((), len(shapes), ())


def test_a_single_picture_does_not_match_itself():
    assert discover([np.tile(scenes.photo("astronaut"), (2, 2, 1))]).patterns == ()


def test_a_grid_of_one_subimage_reports_whole_pictures(scene):
    [pattern] = discover(scene[0], dataclasses.replace(STRICT, grid=(1, 1), unbroken=1)).patterns
    assert [instance.box for instance in pattern.instances] == [(0, 0, 480, 360)] * 3


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("grid", [(0, 3), (4,), (4, 3, 2), (100, 100)]),
        ("partitions", [0, 1000]),
        ("epsilon", [0, 2000, np.nan]),
        ("min_shared", [0]),
        ("unbroken", [0, 1.1, np.nan]),
    ],
)
def test_constants_out_of_range_are_wrong_calls(name, values):
    for value in values:
        with pytest.raises(UsageError, match=f"{name}|G x H x K"):
            PartitionConstants(**{name: value})


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--method paper --grid four", "--grid takes two counts"),
        ("--method paper --unbroken 2", "probability"),
        ("--method paper --scope within", "takes no scope"),
        ("--epsilon 100", "only with the method 'paper'"),
    ],
)
def test_the_command_names_a_wrong_call(cli, words, message):
    assert message in cli("discover", ".", *words.split(), status=2).stderr
