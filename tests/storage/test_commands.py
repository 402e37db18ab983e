import pytest

import motifind


def test_index_info_and_remove(cli, photos, tmp_path):
    (broken := tmp_path / "photos" / "broken.jpg").write_bytes(b"not a picture")
    done = cli("index", "photos", "--index", "index", "--json")
    assert [file["path"] for file in done.json.pop("skipped")] == [str(broken)]
    assert done.json == {"added": 4, "updated": 0, "removed": 0, "unchanged": 0, "absent": []}
    assert str(broken) in done.stderr
    assert cli("remove", photos[0], "--index", "index").stdout == "0 added, 0 updated, 1 removed, 3 unchanged.\n"
    facts = cli("info", "--index", "index", "--json").json
    assert (facts["format"], facts["method"], facts["files"], facts["pictures"]) == (2, "default", 3, 3)
    assert facts["folders"] == [str(tmp_path / "photos")]
    assert facts["bytes"] == sum(path.stat().st_size for path in (tmp_path / "index").rglob("*") if path.is_file())
    assert "files      3\n" in cli("info", "--index", "index").stdout


def test_a_missing_folder_is_a_warning_and_an_empty_index_says_so(index, cli, tmp_path):
    away = (tmp_path / "photos").rename(tmp_path / "away")
    assert "stay in the index" in cli("index", "photos", "--index", "index").stderr
    index.remove(tmp_path / "photos")
    assert "holds no pictures" in cli("search", away / "0000.png", "--index", "index").stderr


@pytest.mark.parametrize("words", [["index"], ["info"], ["remove", "a"], ["search", "a"], ["discover"]], ids=str)
def test_nothing_but_indexing_a_path_creates_an_index(cli, tmp_path, words):
    [line] = cli(*words, "--index", "absent", status=1).stderr.splitlines()
    assert "There is no index" in line
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("command", ["index", "search"])
def test_a_conflicting_method_is_a_wrong_call(index, photos, cli, command):
    [line] = cli(command, photos[0], "--index", "index", "--method", "paper", status=2).stderr.splitlines()
    assert "'default'" in line


def test_a_file_cannot_be_an_index(photos):
    content = photos[0].read_bytes()
    with pytest.raises(motifind.StorageError, match="Cannot use"):
        motifind.Index(photos[0]).add(photos)
    assert photos[0].read_bytes() == content
