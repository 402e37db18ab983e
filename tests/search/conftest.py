import pytest
from indexes import album, showing

import motifind


@pytest.fixture(scope="session")
def shelf(tmp_path_factory):
    """An index of three pictures with the astronaut and five without, and her corners in each of the three."""
    folder = tmp_path_factory.mktemp("shelf")
    paths = [folder / "photos" / name for name in ("a.png", "b <i>&é.png", "c.png")]
    truth = {str(path): showing("astronaut", seed, path) for seed, path in enumerate(paths)}
    album(folder / "photos", range(10, 15))
    index = motifind.Index(folder / "index")
    index.add(folder / "photos")
    return index, truth


@pytest.fixture
def index(shelf):
    return shelf[0]


@pytest.fixture
def truth(shelf):
    return shelf[1]


@pytest.fixture
def query(truth):
    """The picture in which she stands upright, and the box round her."""
    return next(iter(truth)), (55, 55, 185, 185)
