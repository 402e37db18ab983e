"""The outlines that instances get of their own, once their patterns are settled."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from motifind import geometry
from motifind.arrays import Array
from motifind.discovery.growth import is_overlay
from motifind.execution.runner import Runner
from motifind.grouping.motifs import Motif
from motifind.hypotheses.views import View
from motifind.options import Kind
from motifind.outlining.outline import AlignedView, grow

OWN_REACH = 1.7  # how far out the edge of one instance of a solid thing is sought
TAKEN = 0.15  # of another instance, that an outline may spread over
LARGEST = 0.2  # of its pictures: a larger thing has the colours of its surroundings, and would only spread over them


def finish(motifs: Sequence[Motif], runner: Runner) -> None:
    """Give each instance of a solid object an outline of its own. A flat one, as a quadrilateral is, is complete."""
    waiting = (motif for motif in motifs if any(member.outline is None for member in motif.members))
    solid = (m for m in waiting if m.kind is Kind.OBJECT and len(m.outline) > 4 and not m.is_flat and m.fill < LARGEST)
    open_ones = [
        (motif, n) for motif in solid if not is_overlay(motif) for n, m in enumerate(motif.members) if m.outline is None
    ]
    jobs = [(motif.members[n].view, motif.polygon(motif.members[n])) for motif, n in open_ones]
    places = {motif: motif.places() for motif in dict(open_ones)}
    for (motif, n), job, outline in zip(open_ones, jobs, runner.map(_own_outline, jobs, "Outlining"), strict=True):
        # Like things that stand side by side have each other's colours.
        if sum(geometry.covered(place, outline) > TAKEN for place in places[motif][job[0]]) > 1:
            outline = job[1]
        motif.members[n] = replace(motif.members[n], outline=outline)


def _own_outline(job: tuple[View, Array]) -> Array:
    """Spread an outline over what has its colours: the sides of the thing that other pictures do not show."""
    view, polygon = job
    pixels = view.pixels() if geometry.area(polygon) > 1 else None
    if not pixels or pixels.page:
        return polygon
    return grow([AlignedView(pixels, view.primitives, np.eye(3), None)], polygon, OWN_REACH)
