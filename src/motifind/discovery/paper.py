"""Discovery as published.

Yuan and Wu, "Spatial random partition for common visual pattern discovery", ICCV 2007, Algorithm 1.
"""

import functools
from collections.abc import Sequence

import cv2
import numpy as np

from motifind import geometry
from motifind.arrays import Array
from motifind.execution.runner import Runner
from motifind.matching.epsilon import ExactSearch, HashedSearch
from motifind.options import PartitionConstants
from motifind.partition import voting
from motifind.partition.pool import Partitioned, search_of
from motifind.results import Findings, Instance, Pattern

SMALLEST_REGION = 0.003  # of the picture: slivers between nearly coinciding lines are not reported


def discover_as_published(
    pool: Sequence[Partitioned], constants: PartitionConstants, seed: int, runner: Runner
) -> Findings:
    """Match the subimages, let the popular ones vote, and segment each voting map."""
    popularities, links = _popularities(pool, constants, seed, runner)
    least = voting.popularity_threshold(len(pool), constants.partitions, constants.unbroken)
    instances, labels, maps = list[Instance](), [], {}
    for entry, popularity in zip(pool, popularities, strict=True):
        votes = np.where(popularity >= least, voting.area_weights(entry.partitions), 0)
        regions = _regions(entry, votes, constants.unbroken)
        labels.append(_labels(entry, [polygon for polygon, _ in regions], len(instances)))
        instances += [_instance(entry, polygon, peak) for polygon, peak in regions]
        maps[entry.picture] = voting.preview(entry.partitions, votes)
    patterns = _grouped(instances, np.concatenate(labels)[links])
    return Findings(patterns, tuple(entry.picture for entry in pool), votes=maps)


def _popularities(
    pool: Sequence[Partitioned], constants: PartitionConstants, seed: int, runner: Runner
) -> tuple[Array, Array]:
    """The popularity of every picture's subimages, and the (m, 2) matches, by the primitives' numbers in the pool."""
    starts = np.cumsum([0, *(len(entry.primitives) for entry in pool)]).tolist()
    match = functools.partial(_matched, pool, search_of(pool, constants, seed), starts, constants.min_shared)
    total, links = np.zeros((len(pool), *pool[0].counts.shape), int), [np.empty((0, 2), np.int32)]
    for popularity, pairs in runner.map(match, range(len(pool)), "Comparing"):
        total += popularity
        links += pairs
    return total, np.concatenate(links)


def _matched(
    pool: Sequence[Partitioned], search: ExactSearch | HashedSearch, starts: list[int], min_shared: int, number: int
) -> tuple[Array, list[Array]]:
    """Match one picture with the later ones. Eq. 4 is not symmetric, but match-sets are, so they serve both ways.

    As a picture does not match itself, frames of one shot do not match each other.
    """
    entry, popularity, links = pool[number], np.zeros((len(pool), *pool[number].counts.shape), int), []
    rows, columns = search.within(entry.primitives.descriptors, starts[number + 1])
    order = np.argsort(columns)
    for other, chosen in enumerate(np.split(order, np.searchsorted(columns[order], starts[1:-1]))):
        if len(chosen) and pool[other].picture.setting != entry.picture.setting:
            own, theirs = rows[chosen], columns[chosen] - starts[other]
            links.append(np.stack([own + starts[number], columns[chosen]], 1))
            if len(chosen) >= min_shared:
                popularity[number] += entry.popularity(pool[other], own, theirs, min_shared)
                popularity[other] += pool[other].popularity(entry, theirs, own, min_shared)
    return popularity, links


def _regions(entry: Partitioned, votes: Array, unbroken: float) -> list[tuple[Array, float]]:
    """The outlines where the votes reach Eq. 15, each with its peak as a multiple of that."""
    heat = voting.voting_map(entry.partitions, votes, entry.size[::-1]) / voting.expected_votes(votes, unbroken)
    return [region for region in voting.segments(heat, 1) if geometry.area(region[0]) > SMALLEST_REGION * heat.size]


def _labels(entry: Partitioned, polygons: list[Array], first: int) -> Array:
    """The number of the region that holds each primitive, counted from `first`, or -1."""
    painted = np.full(entry.size[::-1], -1, np.int32)
    for number, polygon in enumerate(polygons, first):
        cv2.fillPoly(painted, [np.rint(polygon).astype(np.int32)], number)
    x, y = np.clip(entry.primitives.xy, 0, np.subtract(entry.size, 1)).astype(int).T
    labels: Array = painted[y, x]
    return labels


def _instance(entry: Partitioned, polygon: Array, peak: float) -> Instance:
    box = geometry.box_round(polygon)
    return Instance.at(entry.picture, entry.size, polygon, box, peak, mirrored=False)


def _grouped(instances: list[Instance], links: Array) -> tuple[Pattern, ...]:
    """The paper does not say which regions are one pattern. Each joins the region with which it shares most matches."""
    shared = np.zeros((len(instances), len(instances)), int)
    np.add.at(shared, tuple(links[links.min(1) >= 0].T), 1)
    shared = shared + shared.T
    group = np.arange(len(instances))
    for number in np.flatnonzero(shared.any(1)):
        group[group == group[number]] = group[shared[number].argmax()]
    groups = [
        sorted((instances[n] for n in np.flatnonzero(group == g)), key=lambda i: -i.score) for g in np.unique(group)
    ]
    scored = sorted(((sum(i.score for i in members), members) for members in groups), key=lambda item: -item[0])
    return tuple(Pattern(n, score, tuple(members)) for n, (score, members) in enumerate(scored, 1))
