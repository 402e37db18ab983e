"""Hypotheses from a template, for instances with too few primitives: faint overlays, and small copies in a crowd."""

import functools
import itertools
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from motifind import geometry
from motifind.arrays import Array
from motifind.execution.runner import Runner
from motifind.hypotheses.regions import Hypothesis, Region
from motifind.hypotheses.template import Template
from motifind.hypotheses.views import View
from motifind.locating.locate import Located
from motifind.media.pyramid import Pyramid
from motifind.verification.verify import Match

MODELS = 32  # instances that make a template
TYPICAL = 0.35  # of the best one's agreement, that another needs: a look-alike in a template would let in its own kind
PROPOSALS = 2  # places in a picture that are verified: more finds fainter marks, and gives chance more tries
BATCH, TRIAL = 128, 12  # views at a time; and at first, in a larger collection, where most candidates are no overlays
MIN_YIELD = 0.1  # the share of a batch that must have the mark for the sweep to go on
TILED, TILES = 0.25, 100  # the share of the pictures that have a tiled mark twice; and its most tiles in one
CROWD = 8  # hypotheses in one picture
CLEAR = 4.0  # the strength of a fit that is no chance
CROWDED = 0.7, 0.85  # the mean burstiness weight below which a picture is swept: for one instance, and for a crowd
ROUNDS = 3  # of sweeping a crowd, each with the poses of the copies found so far
MOST_COPIES = 5000


def template_of(region: Region, matches: Sequence[Match], fewest: int = 2) -> Template | None:
    """From those of `matches` whose pixels agree best. None if there are too few."""
    shares = {match: match.alignment.share for match in matches if match.alignment}
    best = sorted(shares, key=lambda match: -shares[match])[:MODELS]
    best = [match for match in best if shares[match] > TYPICAL * shares[best[0]]]
    models: list[tuple[Pyramid, Array]] = [(own, m.matrix) for m in best if (own := m.hypothesis.view.pixels())]
    if len(models) == 1 < fewest and region.pixels:  # a pair is enough for their grounds to start to cancel
        models.append((region.pixels, np.eye(3)))
    return Template(models, region.polygon) if len(models) >= fewest else None


def sweep(located: Located, views: Sequence[View], runner: Runner) -> None:
    """Seek a region's template in those `views` that lack it, in their order, for as long as they keep showing it.

    A mark that many pictures have twice is tiled, and is then sought all over those that have it.
    """
    if not (template := located.region.template):
        return
    propose = functools.partial(_proposed, template, located.region.polygon)
    waiting, size = (view for view in views if view not in located.places), BATCH
    if len(views) > BATCH:
        size = TRIAL
    while batch := list(itertools.islice(waiting, size)):
        found = runner.map(propose, [(view, ()) for view in batch])
        if len(located.verify(itertools.chain(*found))) < MIN_YIELD * len(batch):
            break
        size = min(2 * size, BATCH)
    marked = [(view, own) for view, own in located.places.items() if own]
    if TILED * len(marked) < sum(len(own) > 1 for _, own in marked):
        located.verify(itertools.chain(*runner.map(propose, marked)))


def sweep_crowds(located: Located) -> None:
    """Copies that share a picture share its primitives too, so few each are left to find them by."""
    raised = defaultdict[View, list[Hypothesis]](list)
    for one in (*(match.hypothesis for match in located.matches), *located.refused):
        raised[one.view].append(one)
    for view, own in raised.items():
        has_many = len(located.places.get(view, ())) >= CROWD or _is_one_of_many(own[0], located.region)
        if len(own) < CROWD and view not in located.places and not has_many:
            continue
        place = geometry.transform_points(own[0].matrix, located.region.polygon)
        if not ((has_many or _is_crowded(view, place, CROWDED[len(own) >= CROWD])) and (pixels := view.pixels())):
            continue
        if pixels.page and not has_many:
            continue
        located.verify([one for one in located.refused if one.view == view], located.verifier_of(located.region))
        for _ in range(ROUNDS):
            matches = [match for match in located.matches if match.hypothesis.view == view]
            if not (template := template_of(located.region, matches, fewest=1)):
                break
            maps = _apart(
                template.proposals(pixels, located.places[view], MOST_COPIES), located.region.polygon, MOST_COPIES
            )
            verifier = located.verifier_of(replace(located.region, template=template))
            if 4 * len(located.verify([Hypothesis(view, matrix) for matrix in maps], verifier)) < len(matches):
                break


def _is_one_of_many(one: Hypothesis, region: Region) -> bool:
    """Whether a clear fit to a distinct region takes only a small share of its matches in a bursty picture."""
    if one.strength < CLEAR or one.clutter < 2 * CROWD * one.strength:
        return False
    return bool(2 * one.view.primitives.rarity.mean() < 255 < 2 * region.primitives.rarity.mean())


def _is_crowded(view: View, place: Array, weight: float) -> bool:
    """Whether the mean burstiness weight is below `weight`, in a picture and at a place in it."""
    if (weights := view.primitives.rarity).sum() >= weight * 255 * len(weights):
        return False
    own = weights[geometry.inside(place, view.primitives.xy)]
    return bool(own.sum() <= CROWDED[1] * 255 * len(own))


def _proposed(template: Template, polygon: Array, job: tuple[View, Sequence[Array]]) -> list[Hypothesis]:
    """The likeliest places in a view; or, beside some that are taken, all that could be further tiles."""
    view, taken = job
    maps = template.proposals(pixels, taken, TILES if taken else 1) if (pixels := view.pixels()) else []
    return [Hypothesis(view, matrix) for matrix in _apart(maps, polygon, TILES if taken else PROPOSALS)]


def _apart(maps: Sequence[Array], polygon: Array, count: int) -> list[Array]:
    """The first `count` that put a polygon in different places."""
    kept, places, corners = list[Array](), list[Array](), geometry.frame(polygon)
    for matrix in maps:
        if len(kept) < count and geometry.is_free(place := geometry.transform_points(matrix, corners), places):
            kept.append(matrix)
            places.append(place)
    return kept
