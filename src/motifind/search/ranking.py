"""The default ranking, which is `locate` with as few indexed pictures decoded as can be."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from motifind import geometry
from motifind.arrays import Array
from motifind.execution.runner import Runner
from motifind.features.selection import Features
from motifind.hypotheses.keypoints import support_of
from motifind.hypotheses.regions import Region
from motifind.hypotheses.views import StoredViews, View
from motifind.locating.locate import Located, locate
from motifind.locating.retrievers import Retriever
from motifind.locating.sweeping import sweep_crowds
from motifind.matching.describing import describe
from motifind.search.originals import is_only_ground
from motifind.search.panels import copies_of, sought_panels
from motifind.search.query import Cutout, require_detail
from motifind.storage.snapshot import Snapshot
from motifind.verification.model import fitted
from motifind.verification.verify import Match, Verifier, probability

DOUBTED, LOOKS = 6.0, 3  # the strength from which a refused fit is worth a decoding, and how many are
FEW = 3  # confirmed pictures: with more, keypoints serve, and the second that panels take to match is saved
PASSAGE = 100  # letters
WHOLE = 0.65  # log odds beyond the threshold: all of a picture has more chances to match than a part that was chosen
PART_STRENGTH = 5.0  # of a fit to a part of a whole picture, which has many parts that could match by chance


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
    """By keypoints; and copies of a smooth panel, which go first. Raises `QueryError` if the query has neither."""
    region, views = _region(cutout, features), StoredViews(snapshot, features)
    if not (panels := sought_panels(cutout)):
        require_detail(len(region.primitives))
    ranks, finds = _by_keypoints(snapshot, views, region, cutout, runner)
    if not panels or len(finds) > FEW:
        return ranks, finds
    copied, ranks = defaultdict[int, list[Find]](list), ranks.copy()
    for pair in copies_of(panels, views):
        found = pair.comparison.reversed()
        quad = geometry.transform_points(
            found.matrix, geometry.box_round(found.ring if cutout.is_whole else cutout.polygon)
        )
        if geometry.is_free(outline := geometry.hull(found.other_ring), [find.outline for find in copied[pair.first]]):
            mirrored = geometry.flips(found.matrix, geometry.ORIGIN)
            copied[pair.first].append(Find(outline, quad, mirrored, probability(found.log_odds)))
    ranks[list(copied)] += ranks.max() + 1
    for number, own in copied.items():
        own += [
            find for find in finds.get(number, ()) if geometry.is_free(find.outline, [known.outline for known in own])
        ]
    return ranks, {**finds, **copied}


def _by_keypoints(snapshot: Snapshot, views: StoredViews, region: Region, cutout: Cutout, runner: Runner) -> Ranked:
    located = Located(region, by_pixels=False)
    locate(located, Retriever(views, snapshot.inverted), runner=runner)
    _look_again(located)
    sweep_crowds(located)
    if cutout.is_whole:
        sure = fitted().threshold + WHOLE
        located.matches = [m for m in located.matches if m.log_odds >= sure or m.hypothesis.strength >= PART_STRENGTH]
    elif not cutout.picture.page:
        located.matches = [m for m in located.matches if not is_only_ground(m, region, cutout.picture)]
    finds = defaultdict[int, list[Find]](list)
    shared = _shared_parts(located) if cutout.is_whole and not cutout.picture.page else ()
    for match, polygon in sorted(
        [*((m, region.polygon) for m in located.matches), *shared], key=lambda m: -m[0].log_odds
    ):
        outline, quad = (geometry.transform_points(match.matrix, own) for own in (polygon, geometry.box_round(polygon)))
        finds[match.hypothesis.view.number].append(
            Find(outline, quad, geometry.flips(match.matrix, polygon[0]), match.score)
        )
    return np.broadcast_to(located.ranks, len(snapshot)), dict(finds)


def _look_again(located: Located) -> None:
    """Pixels decide the few strong fits that primitives refuse, in pictures that would otherwise be missed."""
    strongest = {one.view: one for one in sorted(located.refused, key=lambda one: one.strength)}
    doubted = [one for view, one in strongest.items() if view not in located.places and one.strength >= DOUBTED]
    doubted.sort(key=lambda one: -one.strength)
    located.verify(doubted[:LOOKS], located.verifier_of(located.region))


def _region(cutout: Cutout, features: Features) -> Region:
    """A passage is described as the index has its page: a closer look finds primitives that have no partners there."""
    picture, polygon = cutout.picture, cutout.polygon
    if (page := picture.page) and not cutout.is_whole:
        has_figure = any(geometry.overlap(polygon, figure.polygon) > 0.5 for figure in page.figures)
        if not has_figure and np.count_nonzero(geometry.inside(polygon, page.letters)) >= PASSAGE:
            return Region.within(describe(features.posed(lean=True), picture, lean=True), polygon, picture)
    region = Region.described(picture, polygon, features.posed())
    return region if cutout.outline is None else _without_bays(region, cutout.outline)


def _without_bays(region: Region, outline: Array) -> Region:
    """A region is convex, so it would also ask for what was left out of an outline that is not."""
    held = np.array([cv2.pointPolygonTest(outline, xy, False) >= 0 for xy in region.primitives.xy.tolist()], bool)
    negative = region.negative and _without_bays(region.negative, outline)
    return replace(region, primitives=region.primitives[held], negative=negative)


def _shared_parts(located: Located) -> Iterator[tuple[Match, Array]]:
    """A whole picture names no object, so where the whole is not found, a part that is surely shared is the answer."""
    places = defaultdict[View, list[Array]](list)
    for one in located.refused:
        if one.strength >= PART_STRENGTH and not one.relayed and one.view not in located.places:
            part = Region.within(located.region.primitives, support_of(one), located.region.pixels, is_support=True)
            place = geometry.transform_points(one.matrix, part.polygon)
            if geometry.is_free(place, places[one.view]) and (match := Verifier(part).verify([one])[0]):
                places[one.view].append(place)
                yield match, part.polygon
