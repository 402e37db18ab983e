import shutil
from pathlib import Path

import numpy as np
import pytest
from scenes import clutter, iou, paste, photo, save

import motifind
from motifind import Index, RerankConstants, WordConstants
from motifind.storage import catalogue

POSES = {"turned": (50, 1.0), "small": (-15, 0.8), "large": (170, 1.2)}
THING = photo("astronaut", 180)


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """A folder of pictures with its index, and the thing's corners in those that show it."""
    home, corners = tmp_path_factory.mktemp("paper"), {}
    for seed, name in enumerate([*POSES, "a", "b", "c"]):
        canvas = clutter(seed)
        if name in POSES:
            corners[name] = paste(canvas, THING, (220 + 20 * seed, 180), *POSES[name])
        save(canvas, home / "pictures" / f"{name}.png")
    Index(home / "index", method="paper").add(home / "pictures")
    return home, corners


@pytest.fixture
def copied(built, tmp_path):
    shutil.copytree(built[0], tmp_path / "copy")
    return tmp_path / "copy"


def scores(hits):
    return {Path(hit.image).stem: hit.score for hit in hits}


def located(hits):
    return {Path(hit.image).stem: hit.instances[0].polygon for hit in hits if hit.confirmed}


@pytest.mark.parametrize("rerank", [None, "phrases"])
def test_verified_hits_are_outlined(built, rerank):
    outlines = located(Index(built[0] / "index").search(THING, rerank=rerank))
    assert outlines.keys() == POSES.keys()
    assert min(iou(outlines[name], corners) for name, corners in built[1].items()) > 0.85


def test_frequent_items_widen_the_lead_that_plain_words_give(built):
    plain, reranked = (Index(built[0] / "index").search(THING, rerank=rerank) for rerank in ("none", "sfi"))
    assert {*list(scores(plain))[:3]} == POSES.keys()
    assert not located(plain)
    assert reranked[2].score / reranked[3].score > 2 * plain[2].score / plain[3].score


def test_a_box_chooses_the_object_and_an_absent_one_is_not_found(built):
    index, canvas = Index(built[0] / "index"), clutter(20)
    paste(canvas, THING, (100, 100))
    assert located(index.search(canvas, (10, 10, 190, 190))).keys() == POSES.keys()
    assert not located(index.search(canvas, (220, 0, 480, 360)))
    with pytest.raises(motifind.QueryError, match="blank"):
        index.search(np.zeros((80, 80), np.uint8))


def test_a_small_thing_is_located_among_many_chance_pairs(tmp_path):
    index, canvas = Index(tmp_path / "index", method="paper"), clutter(1, (1500, 1200))
    corners = paste(canvas, THING, (700, 500), 20)
    index.add(save(canvas, tmp_path / "busy.png", compress_level=1))
    assert iou(located(index.search(THING, constants=RerankConstants(min_support=1)))["busy"], corners) > 0.85


def test_only_the_shortlist_is_verified(built):
    assert len(located(Index(built[0] / "index").search(THING, constants=RerankConstants(shortlist=2)))) == 2


def test_support_follows_the_pictures_that_come_and_go(copied):
    index, thrice = Index(copied / "index"), RerankConstants(min_support=3)
    before = scores(index.search(THING, constants=thrice))
    index.remove(copied / "pictures/large.png")
    assert scores(index.search(THING, constants=thrice))["turned"] < before["turned"] / 2
    assert located(index.search(THING)).keys() == {"turned", "small"}
    index.add(copied / "pictures")
    assert scores(index.search(THING, constants=thrice)) == pytest.approx(before)


@pytest.mark.parametrize("vocabulary", ["vocabulary", "NULL"])
def test_an_index_that_lacks_what_is_derived_answers_the_same(copied, vocabulary):
    whole = scores(Index(copied / "index").search(THING))
    with catalogue.changing(copied / "index") as db:
        db.execute("UPDATE segments SET postings = NULL")
        db.execute(f"UPDATE extractors SET vocabulary = {vocabulary}")
    assert scores(Index(copied / "index").search(THING)) == pytest.approx(whole)


def test_an_index_of_blank_pictures_has_no_hits(tmp_path):
    index = Index(tmp_path / "index", method="paper")
    index.add(save(np.zeros((50, 50), np.uint8), tmp_path / "blank.png"))
    assert len(index.search(THING)) == 0


def test_constants_are_recorded_inherited_and_never_changed(built, cli, tmp_path):
    first, second = (built[0] / "pictures" / f"{name}.png" for name in ("turned", "small"))
    cli("index", first, "--index", "strict", "--method", "paper", "--entropy-low", 3, "--words", 1000)
    cli("index", second, "--index", "strict", "--entropy-low", 3)
    assert "entropy_low=3" in cli("index", "--index", "strict", "--entropy-low", 2, status=2).stderr
    strict, constants = Index(tmp_path / "strict"), WordConstants(entropy_low=3, words=1000)
    assert strict.constants == constants
    for name, given in {"same": constants, "usual": None}.items():
        Index(tmp_path / name, method="paper", constants=given).add([first, second])
    same, usual = (Index(tmp_path / name).info().primitives for name in ("same", "usual"))
    assert strict.info().primitives == same < usual
    [answer] = cli("search", first, "--index", "strict", "--shortlist", 1, "--json").json["queries"]
    assert [bool(hit["instances"]) for hit in answer["hits"]] == [True, False]


def test_constants_need_the_method(built, tmp_path):
    picture = built[0] / "pictures/a.png"
    with pytest.raises(motifind.UsageError, match="only to an index of the method 'paper'"):
        Index(tmp_path, constants=WordConstants()).add(picture)
    assert not catalogue.exists(tmp_path)
    Index(tmp_path).add(picture)
    with pytest.raises(motifind.UsageError, match="only to an index of the method 'paper'"):
        Index(tmp_path).search(THING, constants=RerankConstants())


@pytest.mark.parametrize(
    ("kind", "name", "value"),
    [
        (WordConstants, "entropy_low", float("nan")),
        (WordConstants, "grey_levels", 1),
        (WordConstants, "words", 0),
        (RerankConstants, "reach", 0),
        (RerankConstants, "gain", -1),
        (RerankConstants, "min_support", 0),
    ],
)
def test_a_constant_out_of_range_is_a_wrong_call(kind, name, value):
    with pytest.raises(motifind.UsageError, match="must be"):
        kind(**{name: value})
