"""Hypotheses from a template, for instances with too few primitives: faint overlays, and small copies in a crowd."""

import functools
import itertools
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from motifind import geometry
from motifind.arrays import Array
from motifind.execution.runner import Runner
from motifind.hypotheses.regions import Hypothesis, Region
from motifind.hypotheses.template import Template
from motifind.hypotheses.views import View
from motifind.locating.locate import Located, is_free
from motifind.verification.verify import Match

MODELS = 32  # instances that make a template
PROPOSALS = 2  # places in a picture that are verified: more finds fainter marks, and gives chance more tries
TRIAL, BATCH = 8, 128  # views in the first batch, and at most
MIN_YIELD = 0.1  # the share of a batch that must have the mark for the sweep to go on
CROWD = 8  # instances in one picture from which it is swept for more
MOST_COPIES = 5000


def template_of(region: Region, matches: Sequence[Match]) -> Template | None:
    """From the surest of `matches`. None if too few of them can be read."""
    best = sorted(matches, key=lambda match: -match.log_odds)[:MODELS]
    models = [(pixels, match.matrix) for match in best if (pixels := match.hypothesis.view.pixels())]
    return Template(models, region.polygon) if len(models) > 1 else None


def sweep(located: Located, views: Sequence[View], runner: Runner) -> None:
    """Seek a region's template in those `views` that lack it, in their order, for as long as they keep showing it."""
    waiting, size = (view for view in views if view not in located.places), TRIAL
    while located.region.template and (batch := list(itertools.islice(waiting, size))):
        found = runner.map(functools.partial(_proposed, located.region.template, located.region.polygon), batch)
        if len(located.verify(itertools.chain(*found))) < MIN_YIELD * len(batch):
            return
        size = min(2 * size, BATCH)


def sweep_crowds(located: Located) -> None:
    """Copies that share a picture share its primitives too, so few each are left to find them by."""
    by_view = defaultdict[View, list[Match]](list)
    for match in located.matches:
        by_view[match.hypothesis.view].append(match)
    for view, matches in by_view.items():
        if len(matches) >= CROWD and (pixels := view.pixels()) and (template := template_of(located.region, matches)):
            maps = template.proposals(pixels, located.places[view], MOST_COPIES)
            hypotheses = [Hypothesis(view, matrix) for matrix in _apart(maps, located.region.polygon, MOST_COPIES)]
            located.verify(hypotheses, located.verifier_of(replace(located.region, template=template)))


def _proposed(template: Template, polygon: Array, view: View) -> list[Hypothesis]:
    maps = template.proposals(pixels, (), 1) if (pixels := view.pixels()) else []
    return [Hypothesis(view, matrix) for matrix in _apart(maps, polygon, PROPOSALS)]


def _apart(maps: Sequence[Array], polygon: Array, count: int) -> list[Array]:
    """The first `count` that put a polygon in different places."""
    kept, places, corners = list[Array](), list[Array](), geometry.frame(polygon)
    for matrix in maps:
        if len(kept) < count and is_free(place := geometry.moved(matrix, corners), places):
            kept.append(matrix)
            places.append(place)
    return kept
