"""Finding a faint, upright overlay by its strokes, where it is too weak to give primitives of its own.

A coarse template proposes places. A fine one judges each against the same picture's response round about, since how
well a template fits by chance depends on the texture under it.
"""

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

COARSE, FINE = 64, 120  # template pixels across the pattern: more tells marks apart better, and takes longer
COARSE_TAPS, FINE_TAPS = 384, 2048  # the pixels that stand for each: more finds fainter marks, and takes longer
INNER = 0.85  # of the outline: the part that is judged, since different marks often share a frame
SCALE_STEP = 1.075  # between the sizes that are tried: more is quicker, and misses faint marks between two
MIN_STEP = 0.66  # picture pixels to a coarse one: less finds smaller marks, at a cost that grows as its square
ZOOMS = SCALE_STEP ** np.array([0, -1 / 3, 1 / 3])  # at which a proposal is judged
LEVEL_STEP = math.sqrt(2)  # between the reductions of a picture, each of which serves many sizes of every template
PROPOSALS = 3  # places in a picture that are judged: more finds fainter marks, and gives chance more tries
HOPEFUL = 1.5  # the lead at its first zoom below which a proposal is given up: more is quicker, and loses faint marks
PEAK, SURROUNDINGS = 4, 24  # fine pixels: how far a shift still counts as the same place, and as a rival to it
CALM = 0.002  # of a perfect score: added to a response's standard deviation, so that a speck on a blank is no peak

Instances = Sequence[tuple[Pyramid, Array]]
"""Pictures, each with the map to it from the exemplar."""
Place = tuple[float, Array]
"""A score, and the map from the exemplar."""
NOWHERE: Place = 0.0, np.eye(3)


class Ground:
    """A picture in which templates are sought, with the detail of the reductions that they have asked for."""

    def __init__(self, picture: Pyramid, taken: Sequence[Array] = ()) -> None:
        """The `taken` polygons are left blank: a plain mark of the same layout would outbid a faint one elsewhere."""
        self.picture, self._taken = picture, taken
        self._details: dict[float, Array] = {}

    def detail(self, step: float) -> Array:
        """With one pixel for `step` of the picture's."""
        if step not in self._details:
            width, height = (math.ceil(length / step) for length in self.picture.size)
            canvas = Canvas(geometry.scaling(step), (width, height))
            self._details[step] = planes = detail(canvas.warp(self.picture, np.eye(3))[0])
            for polygon in self._taken:
                planes *= canvas.mask(polygon) == 0
        return self._details[step]


@dataclass(frozen=True, eq=False)
class Strokes:
    """The detail that instances have in common, at one size."""

    taps: Taps
    matrix: Array
    """From the exemplar's pixels to its own."""

    @classmethod
    def of(cls, weights: Array, canvas: Canvas, zoom: float, count: int) -> "Strokes":
        """`weights` lie on a canvas over the exemplar, and are enlarged by `zoom`."""
        size = [math.ceil(length * zoom) for length in canvas.size]
        enlarged = np.array([cv2.warpAffine(plane, geometry.scaling(zoom)[:2], size) for plane in weights])
        return cls(Taps.of(enlarged, count), geometry.scaling(zoom) @ np.linalg.inv(canvas.matrix))

    def placed(self, corner: Sequence[int]) -> Array:
        """The map from the exemplar that puts the top left pixel at `corner`."""
        return np.asarray(geometry.scaling(1, np.array(corner)) @ self.matrix)


@dataclass(frozen=True, eq=False)
class Template:
    """An overlay's strokes at two resolutions."""

    coarse: list[tuple[float, Strokes]]
    """For each size, the step of the reduction in which it is sought, and the strokes as large as they are there."""
    fine: list[Strokes]
    """At each of `ZOOMS`."""
    window: Canvas
    """Over the exemplar: the fine strokes with their surroundings."""
    echo: Array
    """What the pattern itself scores at each shift up to twice `SURROUNDINGS`, over what it scores in place."""

    @classmethod
    def of(cls, instances: Instances, outline: Array, smallest: float, largest: float) -> "Template":
        """For sizes within these multiples of `outline`, which is in the exemplar's pixels."""
        canvas, common = _in_common(instances, outline, COARSE)
        weights = common**3 * canvas.mask(outline)  # few taps are best spent on the surest strokes
        steps = canvas.matrix[0, 0] * np.exp(np.arange(*np.log([smallest, largest, SCALE_STEP])))
        coarse = []
        for step in steps[steps >= MIN_STEP]:
            level = LEVEL_STEP ** round(math.log(step, LEVEL_STEP))
            coarse.append((level, Strokes.of(weights, canvas, step / level, COARSE_TAPS)))
        canvas, common = _in_common(instances, outline, FINE)
        weights = common * np.abs(common) * canvas.mask(geometry.grown(outline, INNER))
        fine = [Strokes.of(weights, canvas, zoom, FINE_TAPS) for zoom in ZOOMS]
        width, height = (length + 2 * SURROUNDINGS for length in max(strokes.taps.size for strokes in fine))
        echo = fine[0].taps.response(np.pad(np.rint(common).astype(np.int8), [[0], *[[2 * SURROUNDINGS]] * 2]))
        window = Canvas(canvas.matrix @ geometry.scaling(1, -SURROUNDINGS), (width, height))
        return cls(coarse, fine, window, (echo / max(echo.max(), 1)).astype(np.float32))

    def best_place(self, ground: Ground) -> Place:
        """The place with the greatest lead in a picture."""
        proposals = sorted(self._proposals(ground), key=_score, reverse=True)[:PROPOSALS]
        return max((self.judged(ground.picture, matrix) for _, matrix in proposals), key=_score, default=NOWHERE)

    def judged(self, picture: Pyramid, matrix: Array) -> Place:
        """The best place near a map from the exemplar, with its lead over its best rival in their standard deviations.

        Texture, or another mark of the same layout, fits about as well when it is shifted. What the mark itself
        scores when shifted, much for a simple one, is taken off first.
        """
        planes, found = detail(self.window.warp(picture, matrix)[0]), []
        shifts = 2 * SURROUNDINGS + 1
        for strokes in self.fine:
            scores = strokes.taps.response(planes)[:shifts, :shifts] / np.float32(strokes.taps.perfect)
            _, best, _, corner = cv2.minMaxLoc(scores)
            left, top = np.subtract(2 * SURROUNDINGS, corner)
            scores -= best * self.echo[top:, left:][: len(scores), : scores.shape[1]]
            rivals = cv2.circle(np.ones(scores.shape, np.uint8), corner, PEAK, 0, cv2.FILLED)
            lead = (best - cv2.minMaxLoc(scores, rivals)[1]) / (cv2.meanStdDev(scores, mask=rivals)[1].item() + CALM)
            found.append((lead, matrix @ self.window.matrix @ strokes.placed(corner)))
            if found[0][0] < HOPEFUL:
                break
        return max(found, key=_score)

    def _proposals(self, ground: Ground) -> Iterator[Place]:
        """The best place at each size, with its score in standard deviations of the whole picture's."""
        for step, strokes in self.coarse:
            if all(own * step <= whole for own, whole in zip(strokes.taps.size, ground.picture.size, strict=True)):
                scores = strokes.taps.response(ground.detail(step))
                _, best, _, corner = cv2.minMaxLoc(scores)
                spread = cv2.meanStdDev(scores)[1].item() + CALM * strokes.taps.perfect
                yield best / spread, geometry.scaling(step) @ strokes.placed(corner)


def _in_common(instances: Instances, outline: Array, side: int) -> tuple[Canvas, Array]:
    """A canvas on which `outline` is `side` pixels across, and the instances' mean detail, in which grounds cancel."""
    step = math.sqrt(geometry.area(outline)) / side
    width, height = (np.ptp(outline, axis=0) / step).astype(int).tolist()
    canvas = Canvas(geometry.scaling(step, outline.min(0)), (max(width, 1), max(height, 1)))
    return canvas, np.array([detail(canvas.warp(*instance)[0]) for instance in instances], np.float32).mean(0)


def _score(place: Place) -> float:
    return place[0]
