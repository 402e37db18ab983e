from dataclasses import replace

import numpy as np
import pytest

from motifind.execution.runner import SERIAL
from motifind.options import WordConstants
from motifind.retrieval.bag_of_words import WordFile, WordScheme
from motifind.retrieval.inverted import Shard

SCHEME, EACH = WordScheme(WordConstants()), 150


def columns(seed, pictures):
    rng, count = np.random.default_rng(seed), pictures * EACH
    codes = rng.integers(0, 256, (count, 32), np.uint8)
    return {"xy": rng.uniform(0, 99, (count, 2)), "ellipses": np.tile(np.eye(2), (count, 1, 1)), "codes": codes}


def test_scores_are_tf_idf_cosines_over_the_live_pictures_of_every_shard():
    vocabulary, starts = SCHEME.train(columns(0, 8)["codes"], 8 * EACH, SERIAL), EACH * np.arange(4)
    derived = Shard(columns(1, 3), starts, np.array([4, -1, 0]), None)
    derived = replace(derived, postings=SCHEME.postings(derived.columns, starts, vocabulary, SERIAL))
    waiting = Shard(columns(2, 3), starts, np.array([2, 1, 3]), None)
    words = WordFile(SCHEME, vocabulary, [derived, waiting], 5, SERIAL)
    counts = np.zeros((6, len(words.idf)))
    for shard in (derived, waiting):
        np.add.at(counts, (shard.pictures.repeat(EACH), words.patches_of(shard.columns).words), 1)
    query, counts = words.patches_of(columns(3, 1)), counts[:5]
    idf = np.log(6 / (counts > 0).sum(0).clip(1))
    asked, vectors = np.bincount(query.words, minlength=len(idf)) * idf, counts * idf
    found = words.holding(query.words)
    assert np.bincount(found.pictures).tolist() == counts[:, asked > 0].sum(1).tolist()
    assert np.count_nonzero(np.diff(found.pictures)) == 4
    expected = vectors @ asked / np.linalg.norm(vectors, axis=1) / np.linalg.norm(asked)
    assert words.cosines(query, found) == pytest.approx(expected)
