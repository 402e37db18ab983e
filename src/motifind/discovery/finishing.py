"""The outlines that instances get of their own, once their patterns are settled."""

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from motifind import geometry
from motifind.arrays import Array
from motifind.discovery.growth import is_overlay
from motifind.discovery.outlines import COMPARED, aligned_views
from motifind.execution.runner import Runner
from motifind.grouping.motifs import Motif
from motifind.hypotheses.views import View
from motifind.options import Kind
from motifind.outlining.outline import AlignedView, grow
from motifind.outlining.shared import FINE_REACH

OWN_REACH = 1.7  # how far out the edge of one instance of a solid thing is sought
TAKEN = 0.15  # of another instance, that an outline may spread over
LARGEST = 0.2  # of its pictures: a larger thing has the colours of its surroundings, and would only spread over them


def finish(motifs: Sequence[Motif], runner: Runner) -> None:
    """Give each instance of a solid object an outline of its own, and a flat one its shape, which need not be convex.

    A quadrilateral is complete, and so are a mark and a figure on a page.
    """
    waiting = (m for m in motifs if m.kind is Kind.OBJECT and any(member.outline is None for member in m.members))
    rough = [motif for motif in waiting if len(motif.outline) > 4 and not is_overlay(motif) and not motif.exemplar.page]
    rough = [motif for motif in rough if motif.exemplar.is_online]
    flat = [motif for motif in rough if motif.is_flat]
    for motif, shape in zip(flat, runner.map(_shape, flat), strict=True):
        motif.members = [replace(m, outline=geometry.transform_points(m.matrix, shape)) for m in motif.members]
    places = {motif: motif.places() for motif in rough if not motif.is_flat and motif.fill < LARGEST}
    open_ones = [(motif, n) for motif in places for n, member in enumerate(motif.members) if member.outline is None]
    jobs = [(motif.members[n].view, motif.polygon(motif.members[n])) for motif, n in open_ones]
    for (motif, n), job, outline in zip(open_ones, jobs, runner.map(_own_outline, jobs, "Outlining"), strict=True):
        # Like things that stand side by side have each other's colours.
        crowded = sum(geometry.covered(place, geometry.hull(outline)) > TAKEN for place in places[motif][job[0]]) > 1
        motif.members[n] = replace(motif.members[n], outline=job[1] if crowded else outline)


def _shape(motif: Motif) -> Array:
    """The outline with its bays, if it has deep ones."""
    views = list(aligned_views(motif.members[:COMPARED]).values())
    shape = grow(views, motif.outline, FINE_REACH, convex=False) if len(views) > 1 else motif.outline
    return shape if not cv2.isContourConvex(np.asarray(shape, np.float32)) else motif.outline


def _own_outline(job: tuple[View, Array]) -> Array:
    """Spread an outline over what has its colours: the sides of the thing that other pictures do not show."""
    view, polygon = job
    pixels = view.pixels() if geometry.area(polygon) > 1 else None
    if not pixels or pixels.page:
        return polygon
    return grow([AlignedView(pixels, view.primitives, np.eye(3), None)], polygon, OWN_REACH, convex=False)
