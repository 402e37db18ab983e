"""A box under another key never becomes a search for the whole picture."""

import json

import pytest

import motifind


def read(folder, **keys):
    (path := folder / "queries.json").write_text(json.dumps([{"image": "a.png"} | keys]))
    return motifind.read_queries(path)[0]


@pytest.mark.parametrize(
    "keys",
    [
        {"bounding_box": [6, 257, 200, 439]},
        {"x0": 6, "y0": 257, "x1": 200, "y1": 439},
        {"xMin": "6", "yMin": "257", "xMax": "200", "yMax": "439"},
        {"left": 6, "top": 257, "width": 194, "height": 182},
        {"ausschnitt": "6, 257, 200.5, 439"},
        {"where": [[6, 257], [200, 439]]},
        {"points": [[6, 257], [200, 257], [100, 439]]},
        {"region": {"x": 6, "y": 257, "w": 194, "h": 182}},
        {"objects": [{"box": [6, 257, 200, 439]}]},
    ],
    ids=str,
)
def test_a_box_under_another_key_is_refused_unless_box_is_given(tmp_path, keys):
    with pytest.raises(motifind.UsageError, match=f'{next(iter(keys))}.* and no "box"'):
        read(tmp_path, **keys)
    assert read(tmp_path, box=None, **keys).box is None


def test_other_keys_are_the_users_own(tmp_path):
    own = {"id": 7, "width": 640, "height": 480, "top": 5, "tags": ["a", "b", "c", "d"], "archive_box": "12"}
    assert read(tmp_path, **own, taken="2020-01-02 10:11", more={"size": [640, 480]}).box is None
