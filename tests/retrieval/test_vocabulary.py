"""The two-level vocabulary against plain NumPy."""

import numpy as np
import pytest

from motifind.execution.runner import SERIAL, running
from motifind.features.encoding import decode, quantised
from motifind.retrieval import vocabulary
from motifind.retrieval.vocabulary import CELL_SIZE, LANES, branches_for, k_means, train

CODES = quantised(np.random.default_rng(0).normal(0, 1 / 8, (3000, 64)))


def likeness(codes, centres):
    points = decode(codes)
    return points[:, :32] @ centres[:32] + np.abs(points[:, 32:] @ centres[32:])


@pytest.fixture(scope="module")
def trained():
    return train(CODES, len(CODES), SERIAL)


@pytest.mark.parametrize("interpreted", [False, True])
@pytest.mark.parametrize(("count", "branches"), [(1, 2), (5, 3), (16, 5)])
def test_probes_are_the_best_cells_under_the_best_branches(trained, count, branches, interpreted, monkeypatch):
    codes = CODES[: 3 if interpreted else 200]
    if interpreted:
        monkeypatch.setattr(vocabulary, "_descend", vocabulary._descend.__wrapped__)
    coarse, *fine = (likeness(codes, centres) for centres in trained.centres)
    reached = (coarse >= np.sort(coarse)[:, -branches, None]).repeat(LANES, 1)
    scores = np.where(reached, np.hstack(fine), -np.inf)
    found = np.take_along_axis(scores, trained.probes(codes, count), 1)
    np.testing.assert_allclose(found, -np.sort(-scores)[:, :count], atol=1e-5)


def test_a_code_and_its_mirror_image_share_their_cells(trained):
    np.testing.assert_array_equal(trained.probes(CODES, 3), trained.probes(CODES ^ 0xF0, 3))


def test_k_means_finds_a_centre_through_noise_and_mirrors():
    rng = np.random.default_rng(1)
    parent = rng.normal(0, 1 / 8, 64)
    codes = quantised(parent + rng.normal(0, 0.05, (200, 64))) ^ rng.choice(np.uint8([0, 0xF0]), (200, 1))
    centre = k_means(1, codes)[:, 0]
    assert (parent[:32] @ centre[:32] + abs(parent[32:] @ centre[32:])) / np.linalg.norm(parent) > 0.99


def test_training_fills_the_cells_evenly_with_any_number_of_workers(trained):
    sizes = np.bincount(trained.probes(CODES)[:, 0], minlength=trained.cells)
    assert sizes.min() > 0 and sizes.max() < 3 * sizes.mean()
    with running(2) as runner:
        np.testing.assert_array_equal(train(CODES, len(CODES), runner).centres, trained.centres)


@pytest.mark.parametrize("samples", [0, 1, 20])
def test_fewer_samples_than_cells_still_give_valid_probes(samples):
    small = train(CODES[:samples], samples, SERIAL)
    probes = small.probes(CODES[:50], 4)
    assert probes.min() >= 0 and probes.max() < small.cells and np.diff(np.sort(probes)).all()
    assert small.probes(CODES[:0], 4).shape == (0, 4)


@pytest.mark.parametrize("primitives", [10**6, 10**7, 10**9])
def test_cells_grow_in_proportion_to_the_collection(primitives):
    assert primitives / branches_for(primitives) ** 2 == pytest.approx(CELL_SIZE, rel=0.25)
