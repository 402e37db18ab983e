import numpy as np
import pytest
from indexes import album, array_files, finds_itself
from scenes import clutter, paste, save

import motifind
from motifind.retrieval.scheme import CodeScheme
from motifind.storage import snapshot, updating, upkeep


def test_an_index_grown_from_two_pictures_ranks_as_well_as_one_built_at_once(tmp_path):
    mosaics = np.vstack([clutter(seed, (25 * 56, 7 * 56)) for seed in range(6)])
    tiles = [tile for row in np.vsplit(mosaics, 42) for tile in np.hsplit(row, 25)][:1002]
    paths = [save(tile, tmp_path / f"{n:04}.bmp") for n, tile in enumerate(tiles)]

    def firsts(index, numbers):
        turned = [np.full((90, 90, 3), 128, np.uint8) for _ in numbers]
        for canvas, n in zip(turned, numbers, strict=True):
            paste(canvas, tiles[n], (45, 45), degrees=20, zoom=1.1)
        answers = index.search_all(map(motifind.Query, turned)).queries
        return np.mean(
            [[h.image for h in a.hits[:1]] == [str(paths[n])] for a, n in zip(answers, numbers, strict=True)]
        )

    grown, at_once = motifind.Index(tmp_path / "grown"), motifind.Index(tmp_path / "at-once")
    for start, stop in [(0, 2), (2, 12), (12, 100), (100, 600), (600, 900), (900, 1002)]:
        assert grown.add(paths[start:stop]).added == stop - start
        assert firsts(grown, np.linspace(0, stop - 1, 10, dtype=int)) >= 0.8
    at_once.add(paths)
    asked = range(0, 1002, 10)
    assert firsts(grown, asked) >= firsts(at_once, asked) - 0.03 >= 0.85


def test_single_additions_are_merged_without_changing_a_picture(index, tmp_path):
    state = snapshot.load(index.path)
    before = [(state[number], state.primitives(number).codes.copy()) for number in range(4)]
    del state  # on Windows it would keep its files from being deleted
    for path in album(tmp_path / "photos", range(4, 20)):
        index.add(path)
    after = snapshot.load(index.path)
    assert len(array_files(index, "segment")) == len(array_files(index, "postings")) == len(after.shards) <= 3
    for number, (entry, codes) in enumerate(before):
        assert after[number] == entry and np.array_equal(after.primitives(number).codes, codes)


def test_the_vocabulary_is_trained_again_once_the_collection_has_doubled(index, photos, tmp_path):
    first = array_files(index, "vocabulary")
    index.add(album(tmp_path / "photos", [4]))
    assert array_files(index, "vocabulary") == first
    index.add(album(tmp_path / "photos", range(5, 12)))
    [second] = array_files(index, "vocabulary")
    assert [second] != first
    assert finds_itself(index, photos[0])


def test_removing_frees_the_space(index, photos):
    before = array_files(index, "segment")[0].stat().st_size
    index.remove(photos[:3])
    [segment] = array_files(index, "segment")
    assert segment.stat().st_size < 0.4 * before
    assert finds_itself(index, photos[3])


def test_a_long_run_deletes_replaced_files_as_it_goes(tmp_path, monkeypatch):
    monkeypatch.setattr(updating, "UPKEEP_BATCHES", 1)
    monkeypatch.setattr(updating, "BATCH_FILES", 1)
    monkeypatch.setattr(upkeep, "sweep", lambda _: None)
    index = motifind.Index(tmp_path / "index")
    index.add(album(tmp_path, range(8)))
    assert len(array_files(index)) == 2 * len(snapshot.load(index.path).shards) + 1


@pytest.mark.parametrize("with_vocabulary", [False, True])
def test_a_segment_without_postings_is_answered_in_full(tmp_path, with_vocabulary):
    index, paths = motifind.Index(tmp_path / "index"), album(tmp_path, range(20))
    if with_vocabulary:
        index.add(paths[:2])
    with pytest.raises(motifind.CancelledError):
        index.add(paths, cancelled=lambda: bool(array_files(index)) and index.info().files > 2)
    state = snapshot.load(index.path)
    assert [shard.postings is not None for shard in state.shards] == [True] * with_vocabulary + [False]
    assert all(finds_itself(index, path) for path in paths[: len(state)])


def test_a_scheme_may_add_columns_that_older_segments_lack(index, photos, tmp_path, monkeypatch):
    plain = CodeScheme.columns
    monkeypatch.setattr(CodeScheme, "columns", lambda *given: plain(*given) | {"marks/rows": np.full((3, 2), 7)})
    for path in album(tmp_path / "photos", range(4, 10)):
        index.add(path)
    state = snapshot.load(index.path)
    assert [state.columns(n).get("marks/rows", np.empty(0)).sum() for n in range(10)] == [0] * 4 + [42] * 6
    assert len(state.shards) <= 3 and finds_itself(index, photos[0])
