import pytest
from indexes import album

import motifind


@pytest.fixture
def photos(tmp_path):
    return album(tmp_path / "photos", range(4))


@pytest.fixture
def index(tmp_path, photos):
    """An index of `photos`, beside their folder."""
    made = motifind.Index(tmp_path / "index")
    made.add(tmp_path / "photos")
    return made
