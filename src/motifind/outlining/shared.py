"""The outline of what some aligned instances share."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from motifind import geometry
from motifind.arrays import Array
from motifind.matching.alignment import align
from motifind.matching.canvas import Canvas
from motifind.outlining.outline import AlignedView, grow

CONSENSUS = 0.45  # of the instances that agree on the best part, that must agree on another
ROUNDS = 5
WIDE_REACH, FINE_REACH = 2.0, 1.35  # how far out an edge is sought, first roughly and then exactly
COLLAPSED = 0.3  # of its area: an outline that shrinks to less has lost the pattern, and the old one stands
SETTLED = 1.25  # an outline whose area grows by less is not grown again
REALIGNED = 10  # agreeing windows from which a map over the grown outline replaces the old one
IN_FIGURE = 0.6  # of an outline, that a figure holds
WHOLE_FIGURE = 0.6  # of that figure, from which it is the outline


def shared_outline(
    views: Sequence[AlignedView], outline: Array, final: bool, bound: Array | None = None
) -> tuple[Array, list[Array]]:
    """Grow an outline in the first view over what the others share with it; and their maps, refined as it spreads.

    It keeps within a `bound`, or on pages within the figure that holds it.
    """
    views, figure = list(views), _figure(views, outline)
    limit = bound if figure is None else figure

    def grown(reach: float, exactly: bool = False) -> Array:
        found = grow(views, outline, reach, exactly)
        found = found if limit is None else geometry.intersection(found, limit)
        usable = geometry.area(found) > COLLAPSED * geometry.area(outline)
        return found if usable and all(geometry.plausible(view.matrix, found) for view in views) else outline

    def fills_figure() -> bool:
        return figure is not None and geometry.covered(figure, outline) > WHOLE_FIGURE

    for _ in range(ROUNDS):
        if fills_figure():
            break
        before, outline = geometry.area(outline), grown(WIDE_REACH)
        if geometry.area(outline) < SETTLED * before:
            break
        for n, view in enumerate(views[1:], 1):
            better = align(views[0].pixels, view.pixels, view.matrix, outline)
            views[n] = replace(view, matrix=better.matrix) if better.score > REALIGNED else view
    if figure is not None and fills_figure():
        outline = figure
    elif final:
        outline = grown(FINE_REACH, exactly=True)
    return outline, [view.matrix for view in views]


def consensus(supports: Sequence[Array], outline: Array) -> Array:
    """The hull of what lies in a fair share of `supports`, the parts of an outline that instances agree on."""
    canvas = Canvas.around(outline, [np.eye(3)], 48, 1)
    counts = np.sum([canvas.mask(support) for support in supports], 0)
    return geometry.hull(
        geometry.transform_points(canvas.matrix, np.argwhere(counts >= CONSENSUS * counts.max())[:, ::-1])
    )


def _figure(views: Sequence[AlignedView], outline: Array) -> Array | None:
    """Of the figures of pages that hold an outline, a small one: a large one has a neighbour or a signature in it."""
    found = []
    for view in views:
        place, back = geometry.transform_points(view.matrix, outline), geometry.inverse(view.matrix)
        for figure in view.page.figures if view.page else ():
            if geometry.covered(place, figure.polygon) > IN_FIGURE and geometry.plausible(back, figure.polygon):
                found.append(geometry.transform_points(back, figure.polygon))
    return np.asarray(sorted(found, key=geometry.area)[len(found) // 3]) if found else None
