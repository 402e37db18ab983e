"""The three jobs with other features than the default, on things that SIFT cannot match."""

import numpy as np
import pytest
from drawings import backdrop, bicycle, blob, cat, placed
from indexes import showing
from scenes import clutter, iou, paste, photo, save

import motifind
from motifind.storage import snapshot
from motifind.verification import tokens
from motifind.verification.model import fitted
from motifind.verification.verify import probability

GREEN_AND_YELLOW = (30, 190, 60), (240, 220, 40)


def scenes(folder, things):
    """A picture for each list of layers. Returns each file's outlines."""
    truth = {}
    for number, layers in enumerate(things):
        canvas, rng = backdrop(number), np.random.default_rng(number)
        centres = rng.permutation([(130, 180), (350, 180)]) + rng.uniform(-20, 20, (2, 2))
        outlines = [
            placed(canvas, *at, rng.uniform(-15, 15), rng.uniform(0.7, 0.9))
            for at in zip(layers, centres, strict=False)
        ]
        truth[str(save(canvas, folder / f"{number:02}.png"))] = outlines
    return truth


def located(instances, truth):
    """Which picture, and which thing in it, each instance lies on."""
    names = list(truth)
    return sorted(
        (names.index(i.image), next((n for n, own in enumerate(truth[i.image]) if iou(i.polygon, own) > 0.5), -1))
        for i in instances
    )


def grouped(found, truth):
    return sorted(located(pattern.instances, truth) for pattern in found.patterns)


@pytest.fixture(scope="module")
def pebbles(tmp_path_factory):
    """Red and blue in three pictures, green and yellow in two, and red alone in one."""
    other, plain = [blob(n, GREEN_AND_YELLOW) for n in (3, 4)], blob(5, [(220, 40, 40)] * 2)
    return scenes(tmp_path_factory.mktemp("pebbles"), [[blob(0)], [blob(1), other[0]], [blob(2)], other[1:], [plain]])


PEBBLES = [[(0, 0), (1, 0), (2, 0)], [(1, 1), (3, 0)]]


@pytest.fixture(scope="module")
def redrawn(tmp_path_factory):
    cats = [cat(seed, bends=(12, 4)) for seed in range(3)]
    return scenes(
        tmp_path_factory.mktemp("redrawn"), [[cats[0]], [cats[1], bicycle(0)], [bicycle(1)], [bicycle(2), cats[2]], []]
    )


def test_colour_finds_plain_objects_that_sift_misses(pebbles, cli):
    assert motifind.discover(list(pebbles)).patterns == ()
    found = motifind.discover(list(pebbles), features="colour", workers=1)
    assert grouped(found, pebbles) == PEBBLES
    assert cli("discover", *reversed(pebbles), "--features", "colour", "--json").json == found.to_dict()


def test_dino_groups_redrawn_and_deformed_copies_that_sift_misses(redrawn):
    assert motifind.discover(list(redrawn)).patterns == ()
    found = motifind.discover(list(redrawn), features="dino")
    assert grouped(found, redrawn) == [[(0, 0), (1, 0), (3, 1)], [(1, 1), (2, 0), (3, 0)]]


def test_a_deformed_copy_joins_the_exact_ones_in_discovery_and_in_search(tmp_path):
    truth = scenes(tmp_path / "in", [[cat(0)], [cat(0)], [cat(8)], [bicycle(0)]])
    assert grouped(motifind.discover(list(truth)), truth) == [[(0, 0), (1, 0)]]
    index = motifind.Index(tmp_path / "index", features="sift,dino")
    index.add(list(truth))
    assert grouped(motifind.Index(index.path).discover(), truth) == [[(0, 0), (1, 0), (2, 0)]]
    query = backdrop(9)
    outline = placed(query, cat(1), (240, 180))
    hits = motifind.Index(index.path).search(query, (*outline.min(0), *outline.max(0)))
    assert [hit.confirmed for hit in hits] == [True, True, True, False]
    assert located([i for hit in hits for i in hit.instances], truth) == [(0, 0), (1, 0), (2, 0)]


def test_copies_and_plain_objects_are_found_together(pebbles):
    pictures = [clutter(1), clutter(2)]
    for canvas, centre in zip(pictures, [(150, 150), (300, 200)], strict=True):
        paste(canvas, photo("astronaut"), centre)
    found = motifind.discover([*pebbles, *pictures], features="sift,colour")
    assert sorted(sorted(i.image is None for i in p.instances) for p in found.patterns) == [[0, 0], [0, 0, 0], [1, 1]]


def test_the_rules_of_discovery_hold_for_kinds(pebbles):
    assert grouped(motifind.discover(list(pebbles), features="colour", min_images=3), pebbles) == PEBBLES[:1]
    known = np.ascontiguousarray(blob(7)[60:140, 60:140, :3])
    assert grouped(motifind.discover(list(pebbles), features="colour", ignore=[known]), pebbles) == PEBBLES[1:]


def test_a_kind_recurs_within_one_picture(tmp_path):
    truth = scenes(tmp_path, [[blob(0), blob(1)]])
    assert grouped(motifind.discover(list(truth), features="colour"), truth) == [[(0, 0), (0, 1)]]


def test_a_growing_index_shortlists_kinds_and_keeps_their_ids(tmp_path):
    things = [[blob(n)] if n % 7 == 0 else [] for n in range(18)] + [[blob(n, GREEN_AND_YELLOW)] for n in range(4)]
    truth, index = scenes(tmp_path / "in", things), motifind.Index(tmp_path / "index", features="colour")
    index.add(list(truth)[:18])
    [first] = index.discover().patterns
    index.add(list(truth)[18:])
    index.remove(list(truth)[1:7])
    later = {pattern.id: located(pattern.instances, truth) for pattern in index.discover().patterns}
    assert later == {first.id: [(0, 0), (7, 0), (14, 0)], first.id + 1: [(18, 0), (19, 0), (20, 0), (21, 0)]}
    state = snapshot.load(index.path)
    assert index.info().primitives == sum(len(state.tokens(n)) for n in range(16)) > 0


@pytest.mark.parametrize("features", ["colour", "sift,colour"])
def test_search_by_colour(pebbles, tmp_path, features):
    (index := motifind.Index(tmp_path, features=features)).add(list(pebbles))
    hits = index.search(np.ascontiguousarray(blob(9)[55:145, 55:145, :3]))
    assert located([i for hit in hits for i in hit.instances], pebbles) == PEBBLES[0]
    with pytest.raises(motifind.QueryError, match="blank"):
        index.search(np.zeros((50, 50, 3), np.uint8))


@pytest.mark.parametrize("margin", [-0.1, 0.1])
def test_the_model_alone_accepts_and_scores_a_likeness(pebbles, tmp_path, monkeypatch, margin):
    odds = fitted().threshold + margin
    monkeypatch.setattr(tokens, "factor", lambda: {"bias": odds})
    (index := motifind.Index(tmp_path, features="colour")).add(list(pebbles))
    for found in index.discover().patterns, index.search(np.ascontiguousarray(blob(9)[55:145, 55:145, :3])):
        scores = [instance.score for own in found for instance in own.instances]
        assert bool(scores) == (margin > 0)
        assert scores == pytest.approx([probability(odds)] * len(scores), abs=0.01)


@pytest.mark.parametrize("features", ["mser", "sift,mser"])
def test_mser_discovers_and_searches(tmp_path, features):
    paths = [showing("astronaut", seed, tmp_path / "in" / f"{seed}.png") for seed in range(3)]
    [pattern] = motifind.discover(tmp_path / "in", features=features).patterns
    assert len(pattern.instances) == len(paths)
    (index := motifind.Index(tmp_path / "index", features=features)).add(tmp_path / "in")
    assert sum(hit.confirmed for hit in index.search(photo("astronaut"))) == len(paths)


@pytest.mark.parametrize(
    ("features", "usual", "odd"), [("dino", bicycle, cat(0)), ("sift,colour", blob, blob(0, GREEN_AND_YELLOW))]
)
def test_the_odd_one_among_things_of_one_kind(features, usual, odd):
    canvas = backdrop(0, (600, 480))
    centres = [(x, y) for x in range(60, 600, 120) for y in range(60, 480, 120)]
    stranger = placed(canvas, odd, centres.pop(9), zoom=0.5)
    for number, centre in enumerate(centres):
        placed(canvas, usual(number), centre, zoom=0.5)
    [image] = motifind.irregular([canvas], features=features).images
    assert iou(image.regions[0].polygon, stranger) > 0.3


def test_an_index_keeps_its_features_and_refuses_others(cli, pebbles):
    first, second, *_ = pebbles
    cli("index", first, "--index", "index", "--features", "colour,sift")
    assert cli("index", second, "--index", "index", "--json").json["added"] == 1
    assert cli("info", "--index", "index", "--json").json["features"] == "sift/1+colour/1"
    for command in ["index", first], ["search", first], ["discover"]:
        [line] = cli(*command, "--index", "index", "--features", "sift", status=2).stderr.splitlines()
        assert "built with the features sift,colour" in line


def test_the_paper_has_its_own_features(pebbles, tmp_path):
    for job in motifind.discover, motifind.irregular:
        with pytest.raises(motifind.UsageError, match="own features"):
            job(list(pebbles), method="paper", features="colour")
    with pytest.raises(motifind.UsageError, match="own features"):
        motifind.Index(tmp_path / "index", method="paper", features="sift").add(list(pebbles))
    assert not (tmp_path / "index").exists()


class Shades:
    radius = 0.7

    def __init__(self, name):
        self.name = name

    def __call__(self, pixels, budget):
        rows, columns = np.mgrid[10 : pixels.shape[0] : 20, 10 : pixels.shape[1] : 20].reshape(2, -1)
        shades = pixels[rows, columns] // 86 @ (9, 3, 1)
        return motifind.Primitives(np.c_[columns, rows], np.eye(27)[shades])


def test_an_index_of_a_users_extractor_needs_it_again(pebbles, tmp_path):
    motifind.Index(tmp_path, features=Shades("shades/1")).add(list(pebbles))
    assert PEBBLES[0] in grouped(motifind.Index(tmp_path, features=Shades("shades/1")).discover(), pebbles)
    with pytest.raises(motifind.UsageError, match=r"built with the features shades/1"):
        motifind.Index(tmp_path, features=Shades("shades/2")).add()
    with pytest.raises(motifind.UsageError, match="open it from Python"):
        motifind.Index(tmp_path).search(next(iter(pebbles)))
    assert motifind.Index(tmp_path).remove(next(iter(pebbles))).removed == 1
    assert motifind.Index(tmp_path).info().pictures == 4
