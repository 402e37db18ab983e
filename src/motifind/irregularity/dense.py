"""The cues of a surface, at every scale."""

from collections.abc import Iterator

import numpy as np

from motifind.arrays import Array, median
from motifind.irregularity import cues, lines
from motifind.irregularity.evidence import (
    Evidence,
    above_surroundings,
    log_ratio,
    unevenness_of,
    weighed,
    without_edges,
)
from motifind.irregularity.surface import CELL, RIM, Surface, cells_in, halved, surface_of

SMALLEST_SIDE = 36  # pixels: a smaller picture has too few cells to tell what is usual
FEWEST_CELLS = 300  # a reduction with fewer is not examined, since chance features are as large as flaws there
STROKE_DEPTH = 0.15  # of the brightness: a unit of excess. A crack is deep in itself, and not only for its picture


def dense_evidence(rgb: Array, objects: float | None = None) -> Iterator[Evidence]:
    """For each octave, finest first. See `weighed` for `objects`."""
    noise = None
    for octave, (reduced, origin) in enumerate(octaves(rgb)):
        surface = surface_of(reduced, noise)
        noise, (maps, unevenness) = surface.noise, _excesses(surface)
        del surface  # the largest thing held, and the next scale needs room
        cell = origin + 2**octave * (RIM + (CELL - 1) / 2), 2**octave * CELL
        yield Evidence(*weighed(maps, unevenness, objects), octave, cell)


def octaves(rgb: Array) -> Iterator[tuple[Array, int]]:
    """The picture and its halvings, each with the place of its first pixel in the picture."""
    origin, step = 0, 1
    while True:
        yield rgb, origin
        rgb, origin, step = halved(rgb), origin + 2 * step, 2 * step
        if min(rgb.shape[:2]) < SMALLEST_SIDE or cells_in(rgb.shape[0]) * cells_in(rgb.shape[1]) < FEWEST_CELLS:
            return


def _excesses(surface: Surface) -> tuple[dict[str, Array], float]:
    """Each cue's excess, and the material's unevenness."""
    detail = cues.detail(surface)
    excess = log_ratio(detail)
    wide = {"smoothness": cues.smoothness(surface), "colour": cues.colour(surface), "streak": lines.streaks(excess)}
    maps = {name: without_edges(log_ratio(cue)) for name, cue in wide.items()}
    maps["detail"] = without_edges(above_surroundings(excess))
    for shade, sign, straight in zip(("light", "dark"), (-1, 1), lines.lines(surface), strict=True):
        maps[f"{shade} line"] = lines.joined_up(without_edges(above_surroundings(log_ratio(straight))))
        spots, strokes = cues.relief(surface, sign)  # blind to edges as they are
        maps[f"{shade} spot"] = 2 * np.expm1(above_surroundings(log_ratio(spots)) / 2)  # by the root of the ratio
        maps[f"{shade} stroke"] = above_surroundings(strokes - median(strokes[::2, ::2].ravel())) / STROKE_DEPTH
    return maps, unevenness_of(excess)
