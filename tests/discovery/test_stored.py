import shutil
from pathlib import Path

import pytest
from indexes import album, killed_after, record_calls, showing
from scenes import iou

import motifind
from motifind.discovery import seeding
from motifind.media import decoder

NAMES = ["astronaut"] * 4 + ["coffee"] * 3


@pytest.fixture
def truth(tmp_path):
    """The corners of the photograph in each of seven pictures."""
    paths = [tmp_path / "photos" / f"{name}-{seed}.png" for seed, name in enumerate(NAMES)]
    return {str(path): showing(NAMES[seed], seed, path) for seed, path in enumerate(paths)}


@pytest.fixture(params=[2, 14], ids=["every pair", "shortlist"])
def index(request, truth, tmp_path):
    album(tmp_path / "photos", range(100, 100 + request.param))
    made = motifind.Index(tmp_path / "index")
    made.add(tmp_path / "photos")
    return made


def ids(found, truth, least_iou=0.8):
    """Each photograph's pattern id, once it is checked that the patterns are exactly the planted ones."""
    named = {}
    for pattern in found.patterns:
        name = Path(pattern.instances[0].image).name.split("-")[0]
        assert sorted(i.image for i in pattern.instances) == sorted(
            path for path in truth if Path(path).name.startswith(f"{name}-")
        )
        assert all(iou(i.polygon, truth[i.image]) > least_iou for i in pattern.instances)
        assert named.setdefault(name, pattern.id) == pattern.id
    return named


def test_ids_last_as_pictures_come_and_go(index, truth, tmp_path):
    first = ids(index.discover(), truth)
    assert first == {"astronaut": 1, "coffee": 2}
    for seed, name in enumerate(["coffee"] * 3 + ["camera"] * 2, 7):
        truth[str(path)] = showing(name, seed, path := tmp_path / "photos" / f"{name}-{seed}.png")
    index.add()
    found = index.discover()
    assert ids(found, truth) == first | {"camera": 3}
    assert found.patterns[0].id == first["coffee"]
    exemplars = [pattern.instances[0].image for pattern in found.patterns]
    index.remove(exemplars)
    truth = {path: corners for path, corners in truth.items() if path not in exemplars}
    assert ids(index.discover(), truth) == first
    truth[str(path)] = showing("astronaut", 20, path := tmp_path / "photos" / "astronaut-20.png")
    truth[str(path)] = showing("camera", 21, path := tmp_path / "photos" / "camera-21.png")
    index.add(sorted(truth))
    assert ids(index.discover(), truth) == first | {"camera": 4}


def test_a_second_run_compares_and_decodes_nothing(index, monkeypatch):
    calls = [record_calls(monkeypatch, *step) for step in ((seeding, "seeds_of"), (decoder, "pixels_of"))]
    first = index.discover().to_dict()
    counts = list(map(len, calls))
    assert motifind.Index(index.path).discover().to_dict() == first
    assert list(map(len, calls)) == counts and all(counts)


def test_a_filter_does_not_lose_what_it_hides(index, truth):
    assert ids(index.discover(min_images=4), truth) == {"astronaut": 1}
    assert ids(index.discover(), truth) == {"astronaut": 1, "coffee": 2}


@pytest.mark.parametrize("index", [14], indirect=True)
def test_a_killed_run_is_resumed(index, truth, monkeypatch):
    setup = "from motifind.discovery import pipeline; pipeline.WAVE, pipeline.SAVE_EVERY = 8, 0"
    killed_after(
        "motifind.storage.catalogue.edit_document", 2, "discover", "--index", index.path, "--json", setup=setup
    )
    asked = record_calls(monkeypatch, seeding, "proposals")
    assert ids(index.discover(), truth) == {"astronaut": 1, "coffee": 2}
    assert len(asked) == 21 - 2 * 8


def test_offline_sources_are_outlined_from_their_inliers(index, truth, tmp_path):
    (tmp_path / "photos").rename(tmp_path / "away")
    found = index.discover()
    assert ids(found, truth, least_iou=0.5).keys() == {"astronaut", "coffee"}
    assert "can no longer be read" in found.save(tmp_path / "out").read_text()


@pytest.mark.parametrize("index", [130], indirect=True)
def test_most_pictures_of_a_large_index_are_never_decoded(index, truth, monkeypatch):
    """A small one is swept whole for overlays. A large one only gives them a trial."""
    decodings = record_calls(monkeypatch, decoder, "pixels_of")
    index.discover()
    decoded = {call[0].image for call in decodings}
    assert set(truth) <= decoded and len(decoded) < 130 / 2


def test_an_offline_discovery_is_made_good_when_the_folder_returns(index, truth, tmp_path):
    twin = motifind.Index(shutil.copytree(index.path, tmp_path / "twin"))
    (tmp_path / "photos").rename(tmp_path / "away")
    offline = ids(index.discover(), truth, least_iou=0.5)
    (tmp_path / "away").rename(tmp_path / "photos")
    returned = index.discover()
    assert ids(returned, truth) == offline
    assert {p.instances for p in returned.patterns} == {p.instances for p in twin.discover().patterns}
