"""Finding a faint, upright overlay by its strokes, where it is too weak to give primitives of its own."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from motifind import geometry
from motifind.arrays import Array
from motifind.matching.canvas import Canvas, Pyramid

SIDE = 72  # template pixels across the pattern: more tells marks apart better, and needs finer steps of scale
FLAT = 2.0  # squared gradient at which an edge's direction counts for half
INNER = 0.85  # of the outline: the part that is compared, since different marks often share a frame
SCALE_STEP = 1.05


@dataclass(frozen=True, eq=False)
class Template:
    """The edge directions that instances have in common. Their backgrounds cancel out."""

    strokes: Array
    """(height, width, 2), scaled so that a perfect copy scores 1."""
    matrix: Array
    """From its pixels to the exemplar's."""

    @classmethod
    def of(cls, instances: Sequence[tuple[Pyramid, Array]], outline: Array) -> "Template":
        """From pictures, each with the map to it from the exemplar, in whose pixels `outline` is."""
        step = math.sqrt(geometry.area(outline)) / SIDE
        width, height = (np.ptp(outline, axis=0) / step).astype(int).tolist()
        canvas = Canvas(geometry.scaling(step, outline.min(0)), (max(width, 1), max(height, 1)))
        common = np.mean([_directions(canvas.warp(*instance)[0]) for instance in instances], 0)
        common *= ((common * common).sum(2) * canvas.mask(geometry.grown(outline, INNER)))[..., None]
        return cls(common / max(np.linalg.norm(common, axis=2).sum(), 1e-6), canvas.matrix)

    def best_place(self, picture: Pyramid, smallest: float, largest: float) -> tuple[float, Array]:
        """The best score in a picture, at sizes within these multiples of the exemplar's; and the map to it."""
        best = 0.0, np.eye(3)
        for size in np.exp(np.arange(math.log(smallest), math.log(largest), math.log(SCALE_STEP))):
            step = size * self.matrix[0, 0]
            width, height = (np.array(picture.size) / step).astype(int).tolist()
            if height < self.strokes.shape[0] or width < self.strokes.shape[1] or step < 0.5:
                continue
            canvas = Canvas(geometry.scaling(step), (width, height))
            scores = cv2.matchTemplate(_directions(canvas.warp(picture, np.eye(3))[0]), self.strokes, cv2.TM_CCORR)
            _, score, _, place = cv2.minMaxLoc(scores)
            if score > best[0]:
                best = score, canvas.matrix @ geometry.scaling(1, np.array(place)) @ np.linalg.inv(self.matrix)
        return best


def _directions(pixels: Array) -> Array:
    """Gradients shortened to about unit length, so that a faint edge counts like a strong one."""
    grey = cv2.GaussianBlur(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY).astype(np.float32), (3, 3), 0.6)
    dx, dy = (cv2.Sobel(grey, -1, x, 1 - x, scale=1 / 8) for x in (1, 0))
    weight = 1 / np.sqrt(dx * dx + dy * dy + np.float32(3 * FLAT))
    return cv2.merge([dx * weight, dy * weight])
