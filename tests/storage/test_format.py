"""Every release must pass this. The fixture is never made again: a new format gets a fixture of its own.

It is an index of three bundled scenes under /photos, after one discovery.
"""

import shutil
from pathlib import Path

import pytest
from indexes import confirmed, showing
from scenes import photo

import motifind

ASTRONAUT = {"/photos/cafe.jpg": (103, 348), "/photos/launch.jpg": (152, 132)}


@pytest.fixture
def index(tmp_path):
    return motifind.Index(shutil.copytree(Path(__file__).parents[1] / "fixtures" / "format-1", tmp_path / "index"))


def test_format_1_is_opened_and_searched(index):
    assert (index.info().pictures, index.info().folders) == (3, ("/photos",))
    found = index.search(photo("astronaut", 200))
    assert confirmed(found) == ASTRONAUT.keys()
    for hit in found[:2]:
        x0, y0, x1, y1 = hit.instances[0].box
        assert ((x0 + x1) / 2, (y0 + y1) / 2) == pytest.approx(ASTRONAUT[hit.image], abs=10)


def test_format_1_keeps_its_patterns(index):
    found = {pattern.id: sorted(Path(i.image).stem for i in pattern.instances) for pattern in index.discover().patterns}
    assert found == {1: ["launch", "lawn"], 2: ["cafe", "lawn"], 3: ["cafe", "launch"]}


def test_format_1_grows(index, tmp_path):
    showing("astronaut", 1, new := tmp_path / "new.png")
    assert index.add(new) == motifind.Changes(added=1)
    assert confirmed(index.search(photo("astronaut", 200))) == {*ASTRONAUT, str(new)}
