"""The default ranking, which is `locate` without the pixels of the indexed pictures."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from motifind import geometry
from motifind.arrays import Array
from motifind.execution.runner import Runner
from motifind.features.selection import Features
from motifind.hypotheses.regions import Region
from motifind.hypotheses.views import StoredViews
from motifind.locating.locate import Located, locate
from motifind.locating.retrievers import Retriever
from motifind.locating.sweeping import sweep_crowds
from motifind.search.query import Cutout, require_detail
from motifind.storage.snapshot import Snapshot
from motifind.verification.verify import Match


@dataclass(frozen=True, eq=False)
class Find:
    """One located instance, in the hit's working copy."""

    outline: Array
    quad: Array
    """Where the corners of the query's box fall."""
    mirrored: bool
    score: float


Finds = Mapping[int, Sequence[Find]]
Ranked = tuple[Array, Finds]
"""A score for each picture of the index, and the instances in those where the object was confirmed."""


def rank(snapshot: Snapshot, features: Features, cutout: Cutout, runner: Runner) -> Ranked:
    """Raises `QueryError` if the query has too little detail."""
    region = Region.described(cutout.picture, cutout.polygon, features.posed())
    require_detail(len(region.primitives))
    located = Located(region, by_pixels=False)
    locate(located, Retriever(StoredViews(snapshot, features), snapshot.inverted), runner=runner)
    sweep_crowds(located)
    return np.broadcast_to(located.ranks, len(snapshot)), finds_of(located.matches, cutout.polygon)


def finds_of(matches: Iterable[Match], polygon: Array) -> Finds:
    """Of the matches of a query's `polygon`, by picture, the surest first."""
    finds, box = defaultdict[int, list[Find]](list), geometry.rectangle(*polygon.min(0), *polygon.max(0))
    for match in sorted(matches, key=lambda match: -match.log_odds):
        outline, quad = (geometry.moved(match.matrix, own) for own in (polygon, box))
        mirrored = geometry.flips(match.matrix, polygon[0])
        finds[match.hypothesis.view.number].append(Find(outline, quad, mirrored, match.score))
    return dict(finds)
