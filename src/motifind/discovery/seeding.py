"""One wave of pictures: verify their pairs, cluster the matches, and grow a motif from each cluster."""

import functools
import itertools
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from motifind import geometry
from motifind.arrays import Array
from motifind.discovery.growth import Growth
from motifind.discovery.pairs import Pair, Seed, proposals, seeds_of
from motifind.execution.runner import Runner
from motifind.grouping.claims import Claim, Claims
from motifind.grouping.duplicates import changed
from motifind.grouping.motifs import Member, Motif
from motifind.hypotheses.regions import Hypothesis, Region
from motifind.hypotheses.views import View
from motifind.locating.locate import Located, sure_among
from motifind.options import Kind
from motifind.retrieval.inverted import InvertedFile

# Fixed, like every batch size, so that results do not depend on the number of workers.
PAIRS_AT_ONCE, CLUSTERS_AT_ONCE = 96, 8
SEED_CHANCES = 0.6  # as `CHANCES` in `locate`, and more: a seed is judged on a part that was drawn to suit it
SETTING = 0.2  # of its pictures: what lies in a motif this large may be an object of its own, and is not a mere detail

Asking = tuple[View, Sequence[Array], tuple[View, Array] | None]
"""A view, the polygons in it that known objects explain, and the picture of which it is a duplicate."""


class Seeding:
    """Adds to a list of `motifs`, without verifying what they already explain."""

    def __init__(self, motifs: list[Motif], growth: Growth, runner: Runner) -> None:
        self._motifs, self._growth, self._runner = motifs, growth, runner
        self._claims, self._kin = Claims(motifs), growth.copies.kin(growth.retriever.views)
        self._is_small = functools.cache(lambda motif: motif.fill < SETTING and motif.kind is Kind.OBJECT)
        self._barren = Claims()
        """Of the seeds that grew to nothing."""

    def follow(self, wave: Sequence[View]) -> None:
        sure = sure_among(1 if self._growth.within else len(self._growth.retriever.views), SEED_CHANCES)
        waiting = (pair for pair in self._pairs(wave) if not self._is_settled_pair(pair))
        while batch := list(itertools.islice(waiting, PAIRS_AT_ONCE)):
            seeds = list(itertools.chain(*self._runner.map(seeds_of, batch)))
            seeds = [seed for seed in seeds if seed.motif.members[1].log_odds >= sure]
            seeds.sort(key=lambda seed: -seed.motif.members[1].log_odds)
            while seeds := self._unexplained(seeds):
                clusters = _clusters(seeds)[:CLUSTERS_AT_ONCE]
                growth = replace(self._growth, runner=self._runner.nested()) if len(clusters) == 1 else self._growth
                for cluster, motif in zip(
                    clusters,
                    self._runner.map(growth, [(self._leading(c), self._touched(c[0])) for c in clusters]),
                    strict=True,
                ):
                    seeds.remove(cluster[0])
                    if motif:
                        self._motifs.append(motif)
                        self._claims.add(motif, motif.whole_members())
                    else:
                        self._barren.add(cluster[0].motif, cluster[0].motif.members)

    def _leading(self, cluster: Sequence[Seed]) -> Motif:
        """The best seed, led by the picture that shows it larger."""
        motif = cluster[0].motif
        is_larger = geometry.magnification(motif.members[1].matrix, geometry.centre(motif.outline)) > 1
        return motif.led_by(motif.members[1]) if is_larger and not self._growth.two_sided else motif

    def _touched(self, seed: Seed) -> list[Motif]:
        """The known objects at a seed's ends, the commonest first."""
        motifs = dict.fromkeys(claim.motif for end in seed.ends for claim in self._claims.holding(*end))
        return sorted((motif for motif in motifs if motif.kind is Kind.OBJECT), key=lambda motif: -len(motif.members))

    def _pairs(self, wave: Sequence[View]) -> list[Pair]:
        """The likeliest first."""
        views, index, copies = self._growth.retriever.views, self._growth.retriever.index, self._growth.copies
        if self._growth.within:
            return [Pair(view, view, np.arange(len(view.primitives))) for view in wave]
        jobs: list[Asking] = [
            (view, [c.zone for c in self._claims.of(view) if self._is_small(c.motif)], copies.original_of(view))
            for view in wave
        ]
        if index is None:
            return [
                Pair(view, other, rows)
                for view, rows in zip(wave, map(_open_rows, jobs), strict=True)
                for other in views
                if len(rows) and copies.group(view) != copies.group(other) and not copies.original_of(other)
                if other.number > view.number or other not in wave or copies.original_of(view)
            ]
        asked = self._runner.map(
            functools.partial(_proposed, index), [(j, self._kin[copies.group(j[0])]) for j in jobs]
        )
        pairs = [
            Pair(view, views[number], rows, (here, there), strength)
            for view, (rows, found) in zip(wave, asked, strict=True)
            for number, here, there, strength in found
        ]
        return sorted(pairs, key=lambda pair: -pair.strength)

    def _is_settled_pair(self, pair: Pair) -> bool:
        if pair.hints is None:
            return False
        here, there = (self._claims.holding(*end) for end in zip((pair.first, pair.second), pair.hints, strict=True))
        return self._is_explained(here, there)

    def _is_explained(self, here: list[Claim], there: list[Claim]) -> bool:
        return not {claim.motif for claim in here}.isdisjoint(claim.motif for claim in there)

    def _unexplained(self, seeds: list[Seed]) -> list[Seed]:
        """Those that no motif explains, even once it has been tried at the far end of each that touches it."""
        offered = defaultdict[Motif, list[Hypothesis]](list)
        for seed in seeds:
            here, there = (self._claims.holding(*end) for end in seed.ends)
            if not self._is_explained(here, there):
                forward = seed.motif.members[1].matrix
                for claims, (view, points), onward in zip(
                    (here, there), seed.ends[::-1], (forward, geometry.inverse(forward)), strict=True
                ):
                    for claim in claims:
                        if (claim.motif, view) not in seed.tried:
                            seed.tried.add((claim.motif, view))
                            matrix = onward @ claim.member.matrix
                            inliers = geometry.transform_points(geometry.inverse(matrix), points)
                            offered[claim.motif].append(Hypothesis(view, matrix, inliers))
        for motif, members in zip(offered, self._runner.map(_further_members, list(offered.items())), strict=True):
            motif.members += members
            self._claims.add(motif, [member for member in motif.whole_members() if member in members])
        return [seed for seed in seeds if self._is_open(seed)]

    def _is_open(self, seed: Seed) -> bool:
        """Two known objects that are not alike as wholes only share a detail."""
        here, there = (self._claims.holding(*end) for end in seed.ends)
        is_detail = all(any(self._is_small(claim.motif) for claim in end) for end in (here, there))
        is_barren = all(self._barren.holding(*end) for end in seed.ends)
        return not (self._is_explained(here, there) or is_detail or is_barren)


def _open_rows(job: Asking) -> Array:
    """The primitives of a view that nothing explains yet."""
    view, explained, original = job
    xy = view.primitives.xy
    is_open = changed(view, *original) if original else np.ones(len(xy), bool)
    for polygon in explained:
        is_open &= ~geometry.inside(polygon, xy)
    return np.flatnonzero(is_open)


def _proposed(
    index: InvertedFile, job: tuple[Asking, list[int]]
) -> tuple[Array, list[tuple[int, Array, Array, float]]]:
    rows = _open_rows(job[0])
    return rows, proposals(index, job[0][0], rows, job[1])


def _further_members(job: tuple[Motif, list[Hypothesis]]) -> list[Member]:
    motif, hypotheses = job
    located = Located(Region.within(motif.exemplar.primitives, motif.outline, motif.exemplar.pixels()))
    views = {hypothesis.view for hypothesis in hypotheses}
    located.places.update(replace(motif, members=[m for m in motif.members if m.view in views]).places())
    return [Member.of(match) for match in located.verify(hypotheses)]


def _clusters(seeds: Sequence[Seed]) -> list[list[Seed]]:
    """Seeds that meet in a place are of one pattern (single linkage). `seeds` and the clusters come best first."""
    claims, leaders = Claims(seed.motif for seed in seeds), list(range(len(seeds)))
    numbers = {seed.motif: n for n, seed in enumerate(seeds)}

    def leader(n: int) -> int:
        while leaders[n] != n:
            n = leaders[n] = leaders[leaders[n]]
        return n

    for n, seed in enumerate(seeds):
        for claim in (claim for end in seed.ends for claim in claims.holding(*end)):
            first, second = sorted((leader(n), leader(numbers[claim.motif])))
            leaders[second] = first
    clusters = defaultdict[int, list[Seed]](list)
    for n, seed in enumerate(seeds):
        clusters[leader(n)].append(seed)
    return list(clusters.values())
