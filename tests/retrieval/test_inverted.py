"""The inverted file, on planted copies of primitives."""

from dataclasses import replace

import numpy as np
import pytest

from motifind.execution.runner import SERIAL
from motifind.features.encoding import QuantizedFeatures, decode, quantised
from motifind.matching.neighbours import signatures
from motifind.retrieval import inverted
from motifind.retrieval.inverted import Effort, InvertedFile, Shard, postings
from motifind.retrieval.vocabulary import train

EFFORT = Effort(neighbours=8, probes=4, sign_changes=19, radius=0.7, nearest_stranger=0.4)


def picture(seed, count=300):
    rng = np.random.default_rng(seed)
    poses = rng.uniform((0, 0, 1, -3), (640, 480, 9, 3), (count, 4)).astype("f")
    colours = rng.integers(-100, 100, (count, 2), np.int8)
    return QuantizedFeatures(
        poses, quantised(rng.normal(0, 1 / 8, (count, 64))), colours, np.full(count, 255, np.uint8)
    )


PICTURES = [picture(0), picture(1, 0), picture(2), picture(3, 1), picture(4)]
ALL = QuantizedFeatures.joined(PICTURES)
OWNERS = np.repeat(range(5), [len(p) for p in PICTURES])


@pytest.fixture(scope="module")
def vocabulary():
    return train(ALL.codes, len(ALL), SERIAL)


def shard(numbers, vocabulary=None):
    parts = [PICTURES[n] for n in numbers]
    columns = QuantizedFeatures.joined(parts).columns()
    listed = postings(columns, vocabulary, SERIAL) if vocabulary else None
    return Shard(columns, np.cumsum([0, *map(len, parts)]), np.array(numbers), listed)


@pytest.mark.parametrize("interpreted", [False, True])
@pytest.mark.parametrize("count", [0, 1, 901])
def test_postings_are_a_stable_sort_by_cell(vocabulary, count, interpreted, monkeypatch):
    monkeypatch.setattr(inverted, "CHUNK", 400)
    if interpreted:
        monkeypatch.setattr(inverted, "_counting_sort", inverted._counting_sort.__wrapped__)
    codes = ALL.codes[:count]
    cells, found = vocabulary.probes(codes)[:, 0], postings({"codes": codes}, vocabulary, SERIAL)
    np.testing.assert_array_equal(found["members"], np.argsort(cells, kind="stable"))
    np.testing.assert_array_equal(found["starts"], np.searchsorted(np.sort(cells), np.arange(vocabulary.cells + 1)))
    np.testing.assert_array_equal(found["signs"], signatures(codes[found["members"]]))


@pytest.mark.parametrize("mirrored", [False, True])
def test_noisy_copies_are_traced_to_their_pictures(mirrored):
    noisy = quantised(decode(ALL.codes) + np.random.default_rng(9).normal(0, 0.03, (len(ALL), 64)))
    query = replace(ALL, codes=noisy ^ np.uint8(0xF0 * mirrored))
    matches, pictures = InvertedFile.of(PICTURES, SERIAL).matches(query, EFFORT)
    assert len(matches) > 0.9 * len(ALL) and (matches.mirrored == mirrored).all()
    np.testing.assert_array_equal(matches.second, matches.first)
    np.testing.assert_array_equal(pictures, OWNERS[matches.first])


def test_shards_with_and_without_postings_are_numbered_as_one(vocabulary):
    file = InvertedFile(vocabulary, [shard([0, 1], vocabulary), shard([2]), shard([3, 4], vocabulary)], 5)
    matches, pictures = file.matches(ALL, EFFORT)
    np.testing.assert_array_equal(pictures, OWNERS)
    np.testing.assert_allclose(matches.poses[:, 1], ALL.poses, atol=0.126)
    np.testing.assert_array_equal(file.colours(matches.second), ALL.colours)


def test_a_removed_picture_is_never_matched():
    removed = replace(shard([0, 2]), pictures=np.array([-1, 2]))
    matches, pictures = InvertedFile(None, [removed], 1).matches(ALL, EFFORT)
    assert pictures.tolist() == [2] * 300 and matches.first.tolist() == list(range(300, 600))


def test_a_thing_with_more_copies_than_neighbours_still_matches():
    _, pictures = InvertedFile.of([PICTURES[3]] * 30, SERIAL).matches(PICTURES[3], EFFORT)
    assert len(set(pictures)) == EFFORT.neighbours


def test_an_empty_file_or_query_gives_no_matches():
    for file, query in [
        (InvertedFile(None, [], 0), ALL),
        (InvertedFile.of([PICTURES[1]] * 2, SERIAL), ALL),
        (InvertedFile.of(PICTURES, SERIAL), PICTURES[1]),
    ]:
        assert tuple(map(len, file.matches(query, EFFORT))) == (0, 0)
