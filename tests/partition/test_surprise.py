"""The default method's votes on matches."""

import itertools

import numpy as np
import pytest
from scipy.stats import poisson

from motifind.matching.match_sets import Matches
from motifind.partition import surprise
from motifind.partition.partitions import GRID, random_partitions
from motifind.partition.surprise import SCALE_BINS, SCALE_STEP, SURPRISE, TURN_BINS, Voters, vote_on_matches
from motifind.partition.voting import area_weights

SIZE = 640, 480


def matched(own, xy, changes):
    poses = np.zeros((len(own), 2, 4), np.float32)
    poses[..., :2], poses[:, 0, 2] = xy[:, own].transpose(1, 0, 2), 1
    poses[:, 1, 2], poses[:, 1, 3] = np.exp(changes[:, 0]), changes[:, 1]
    return Matches(own, own, poses, changes[:, 2] > 0, np.ones(len(own), np.float32))


@pytest.mark.parametrize("interpreted", [False, True])
def test_a_vote_is_a_poisson_test_within_bins_of_pose(interpreted, monkeypatch):
    if interpreted:
        monkeypatch.setattr(surprise, "_vote", surprise._vote.__wrapped__)
    rng, count = np.random.default_rng(0), 150
    own, xy = np.sort(rng.integers(100, size=count)), rng.uniform(0, SIZE, (2, 100, 2))
    cuts = [random_partitions(SIZE, (2, 2), 4, rng) for _ in xy]
    changes = np.c_[rng.normal(0, 2, count), rng.uniform(-6.3, 6.3, count), rng.integers(2, size=count)]
    changes[::4] = 0.1, 1.0, 1
    cells = np.array([cut.cells(points)[0][:, own] for cut, points in zip(cuts, xy, strict=True)])
    voters = [Voters.of(cut, points) for cut, points in zip(cuts, xy, strict=True)]
    scale = np.clip(changes[:, 0] / SCALE_STEP + SCALE_BINS / 2 - 0.5, 0, SCALE_BINS - 2).astype(int)
    turn = np.floor(changes[:, 1] * TURN_BINS / (2 * np.pi))
    surprises, weights = np.zeros((2, 4, count))
    for k, n, up, on in itertools.product(range(4), range(count), (0, 1), (0, 1)):
        in_scale, (here, there) = np.isin(scale[n] + up - scale, (0, 1)), cells[:, k, n]
        in_bin = in_scale & ((turn[n] + on - turn) % TURN_BINS < 2) & (changes[:, 2] == changes[n, 2])
        shared = len(set(own[in_bin & (cells[:, k] == cells[:, k, n, None]).all(0)]))
        mean = in_scale.sum() / TURN_BINS * voters[0].shares[k, here] * voters[1].shares[k, there]
        weights[k, n] = np.sqrt(area_weights(cuts[0])[k, here] * area_weights(cuts[1])[k, there])
        if shared > max(mean, 1):
            surprises[k, n] = max(surprises[k, n], -poisson.logpmf(shared, mean))
    supported, clear = surprises > SURPRISE, (abs(surprises - SURPRISE) > 0.05).all(0)
    plain = (supported * weights).mean(0) * (supported.mean(0) >= surprise.MIN_UNBROKEN)
    assert 0.05 < (plain > 0).mean() < 0.5 and clear.mean() > 0.9
    votes = vote_on_matches(*voters, matched(own, xy, changes))
    np.testing.assert_allclose(votes.weight[clear], plain[clear], rtol=1e-4)
    np.testing.assert_allclose(votes.share[clear], (supported.mean(0) * (plain > 0))[clear])
    popular = [np.bincount(here, own, 4) for here, own in zip(cells[0], supported, strict=True)]
    assert np.abs(votes.popular - popular).sum() <= (abs(surprises - SURPRISE) <= 0.05).sum() < np.sum(popular) / 4


def votes_among_chance_matches(planted, spread=20, chance=200):
    """The first `planted` matches agree in pose, and lie within `spread` of one place in each picture."""
    rng, count = np.random.default_rng(0), planted + chance
    xy = rng.uniform(0, SIZE, (2, max(count, 2000), 2))
    xy[:, :planted] = np.array([[[200, 200]], [[420, 260]]]) + rng.uniform(-spread, spread, (2, planted, 2))
    changes = np.c_[rng.normal(0, 0.5, count), rng.uniform(-np.pi, np.pi, count), rng.integers(2, size=count)]
    changes[:planted] = 0.2, 1, 0
    voters = [Voters.of(random_partitions(SIZE, GRID, 24, rng), points) for points in xy]
    return vote_on_matches(*voters, matched(np.arange(count), xy, changes)).weight


def test_more_matches_than_a_tally_holds_still_get_the_votes():
    assert (votes_among_chance_matches(3 * surprise.MAX_COUNT, chance=0) > 0).all()


def test_matches_that_agree_in_place_and_pose_get_the_votes():
    votes = votes_among_chance_matches(10)
    assert (votes[:10] > 0).all() and (votes[10:] > 0).mean() < 0.03


def test_a_compact_group_outvotes_a_scattered_one():
    assert votes_among_chance_matches(10)[:10].mean() > 3 * votes_among_chance_matches(10, 190)[:10].mean()


@pytest.mark.parametrize("matches", [0, 1])
def test_too_few_matches_get_no_vote(matches):
    assert votes_among_chance_matches(matches, chance=0).tolist() == [0] * matches
