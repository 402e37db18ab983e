"""The strokes that a pattern's instances have in common, by which it is found where it gives too few primitives.

A coarse template proposes places. A fine one measures each against the same picture's response round about, since
how well a template fits by chance depends on the texture under it.
"""

import functools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from motifind import geometry
from motifind.arrays import Array
from motifind.matching.canvas import Canvas
from motifind.matching.strokes import Taps, detail
from motifind.media.pyramid import Pyramid

COARSE, FINE = 48, 120  # template pixels across the pattern: more tells marks apart better, and takes longer
COARSE_TAPS, FINE_TAPS = 384, 2048  # the pixels that stand for each: more finds fainter marks, and takes longer
INNER = 0.85  # of the outline: the part that is measured, since different marks often share a frame
STEP = 0.1  # between the poses that are tried, in radians and in the logarithm of size: more misses faint marks
# Tried in one picture, the likeliest first: poses, and places in all of them. A crowd gets ten times the places.
MOST_POSES, MOST_PLACES = 100, 2.5e6
NUDGES = np.exp(STEP / 3 * np.array([0, -1, 1, -1j, 1j]))  # of a proposal's size and turn, at which it is measured
LEVEL_STEP = math.sqrt(2)  # between the reductions of a picture, each of which serves many poses
HOPEFUL = 1.0  # the lead before any nudge below which a place is given up: more is quicker, and loses faint marks
PEAK, SURROUNDINGS = 4, 24  # fine pixels: how far a shift still counts as the same place, and as a rival to it
CALM = 0.002  # of a perfect score: added to a response's standard deviation, so that a speck on a blank is no peak

Instances = Sequence[tuple[Pyramid, Array]]
"""Pictures, each with the map to it from the exemplar."""
Place = tuple[float, Array]
"""A score, and the map from the exemplar."""


@dataclass(frozen=True, eq=False)
class Strokes:
    """The detail that instances have in common, in one pose."""

    taps: Taps
    matrix: Array
    """From the exemplar's pixels to its own."""

    @classmethod
    def of(cls, weights: Array, canvas: Canvas, pose: complex, count: int, kept: Array | None = None) -> "Strokes":
        """`weights` lie on a canvas over the exemplar, and are enlarged and turned as if multiplied by `pose`.

        What lies beyond a polygon that is to be `kept` is cut off, so that the rest fits at the edge of a picture.
        """
        turn = np.array([[pose.real, -pose.imag, 0], [pose.imag, pose.real, 0], [0, 0, 1]])
        corners = geometry.transform_points(
            turn, geometry.rectangle(0, 0, *canvas.size) if kept is None else canvas.of(kept)
        )
        turn[:2, 2], size = -corners.min(0), np.ceil(np.ptp(corners, axis=0)).astype(int).tolist()
        posed = np.array([cv2.warpAffine(plane, turn[:2], size) for plane in weights])
        return cls(Taps.of(posed, count), turn @ geometry.inverse(canvas.matrix))

    def placed(self, corner: Sequence[int]) -> Array:
        """The map from the exemplar that puts the top left pixel at `corner`."""
        return np.asarray(geometry.scaling(1, np.array(corner)) @ self.matrix)


class Template:
    """Of some `instances` of an outline, which is in the exemplar's pixels."""

    def __init__(self, instances: Instances, outline: Array) -> None:
        self._instances, self._outline = instances, outline

    def proposals(self, picture: Pyramid, taken: Sequence[Array], count: int) -> list[Array]:
        """The maps to the likeliest `count` places of each pose, best first, in poses like those of the instances.

        The `taken` polygons are left blank: a plain mark of the same layout would outbid a faint one elsewhere.
        """

        @functools.cache
        def reduced(step: float) -> Array:
            width, height = (math.ceil(length / step) for length in picture.size)
            canvas = Canvas(geometry.scaling(step), (width, height))
            return np.asarray(detail(canvas.warp(picture, np.eye(3))[0]) * (canvas.mask(*taken) == 0))

        work = np.cumsum([math.prod(picture.size) / step**2 for step, _ in self._coarse])
        found = [
            (score, geometry.scaling(step) @ strokes.placed(corner))
            for step, strokes in self._coarse[: 1 + work.searchsorted(MOST_PLACES * min(count, 10))]
            if all(own * step <= whole for own, whole in zip(strokes.taps.size, picture.size, strict=True))
            for score, corner in _peaks(strokes.taps, reduced(step), count)
        ]
        return [matrix for _, matrix in sorted(found, key=_score, reverse=True)]

    def judged(self, picture: Pyramid, matrix: Array) -> Place:
        """The best place near a map from the exemplar, with its lead over its best rival in their standard deviations.

        Texture, or another mark of the same layout, fits about as well when it is shifted. What the mark itself
        scores when shifted, much for a simple one, is taken off first.
        """
        fine, window, echo = self._fine
        planes, found = detail(window.warp(picture, matrix)[0]), []
        shifts = 2 * SURROUNDINGS + 1
        for strokes in fine:
            scores = strokes.taps.response(planes)[:shifts, :shifts] / np.float32(strokes.taps.perfect)
            _, best, _, corner = cv2.minMaxLoc(scores)
            left, top = np.subtract(2 * SURROUNDINGS, corner)
            scores -= best * echo[top:, left:][: len(scores), : scores.shape[1]]
            rivals = cv2.circle(np.ones(scores.shape, np.uint8), corner, PEAK, 0, cv2.FILLED)
            lead = (best - cv2.minMaxLoc(scores, rivals)[1]) / (cv2.meanStdDev(scores, mask=rivals)[1].item() + CALM)
            found.append((lead, matrix @ window.matrix @ strokes.placed(corner)))
            if found[0][0] < HOPEFUL:
                break
        return max(found, key=_score)

    @functools.cached_property
    def _coarse(self) -> list[tuple[float, Strokes]]:
        """For each pose, the step of the reduction in which it is sought, and the strokes as they are there."""
        poses = _poses([matrix for _, matrix in self._instances], geometry.centre(self._outline))
        side = min(COARSE, math.sqrt(geometry.area(self._outline)) * float(np.abs(poses).mean()))
        canvas, common = self._in_common(side)
        weights = common**3 * canvas.mask(self._outline)  # few taps are best spent on the surest strokes
        levels = (LEVEL_STEP ** round(math.log(canvas.pitch * abs(pose), LEVEL_STEP)) for pose in poses)
        return [
            (level, Strokes.of(weights, canvas, pose * canvas.pitch / level, COARSE_TAPS, self._outline))
            for pose, level in zip(poses, levels, strict=True)
        ]

    @functools.cached_property
    def _fine(self) -> tuple[list[Strokes], Canvas, Array]:
        """The strokes at each nudge; a canvas for them and their surroundings; and the pattern's own echo.

        That is what it scores at each shift up to twice `SURROUNDINGS`, over what it scores in place.
        """
        canvas, common = self._in_common(FINE)
        weights = common * np.abs(common) * canvas.mask(geometry.grown(self._outline, INNER))
        fine = [Strokes.of(weights, canvas, nudge, FINE_TAPS) for nudge in NUDGES]
        width, height = (np.max([strokes.taps.size for strokes in fine], 0) + 2 * SURROUNDINGS).tolist()
        echo = fine[0].taps.response(np.pad(np.rint(common).astype(np.int8), [[0], *[[2 * SURROUNDINGS]] * 2]))
        window = Canvas(canvas.matrix @ geometry.scaling(1, -SURROUNDINGS), (width, height))
        return fine, window, (echo / max(echo.max(), 1)).astype(np.float32)

    def _in_common(self, side: float) -> tuple[Canvas, Array]:
        """A canvas on which the outline is `side` pixels across, and the mean detail there, in which grounds cancel."""
        step = math.sqrt(geometry.area(self._outline)) / side
        width, height = (np.ptp(self._outline, axis=0) / step).astype(int).tolist()
        canvas = Canvas(geometry.scaling(step, self._outline.min(0)), (max(width, 1), max(height, 1)))
        return canvas, np.array([detail(canvas.warp(*own)[0]) for own in self._instances], np.float32).mean(0)


def _poses(maps: Sequence[Array], middle: Array) -> list[complex]:
    """Sizes and turns as complex factors, on a grid round those of `maps`. What does not vary is not varied."""
    (a, b), (c, d) = np.array([geometry.jacobian(matrix, middle) for matrix in maps]).transpose(1, 2, 0)
    seen = np.log((a + d + 1j * (c - b)) / 2 + 1e-9)[a * d > b * c]  # a mirror image has no such factor
    if not len(seen):
        return [1]
    seen = seen[np.abs(seen.real - np.sort(seen.real)[len(seen) // 2]) < 1]
    axes = []
    for values in (seen.real, seen.imag):
        (low, centre, high), margin = np.quantile(values, (0.05, 0.5, 0.95)), values.std() + STEP / 2
        axes.append(centre + STEP * np.arange(-((centre - low + margin) // STEP), (high - centre + margin) // STEP + 1))
    grid = (axes[0][:, None] + 1j * axes[1]).ravel()
    poses: list[complex] = np.exp(grid[np.argsort(np.abs(grid[:, None] - seen).min(1))[:MOST_POSES]]).tolist()
    return poses


def _peaks(taps: Taps, planes: Array, count: int) -> Iterator[tuple[float, Sequence[int]]]:
    """The best places that lie apart, with their scores in standard deviations of the whole picture's."""
    scores = taps.response(planes)
    spread, first = cv2.meanStdDev(scores)[1].item() + CALM * taps.perfect, cv2.minMaxLoc(scores)[1::2]
    if count == 1:
        yield first[0] / spread, first[1]
        return
    highest = cv2.dilate(scores, np.ones(taps.size[::-1], np.uint8))
    rows, columns = np.nonzero((scores == highest) & (3 * scores.astype(int) > first[0]))
    for n in np.argsort(-scores[rows, columns], kind="stable")[:count].tolist():
        yield scores[rows[n], columns[n]] / spread, (columns[n], rows[n])


def _score(place: Place) -> float:
    return place[0]
