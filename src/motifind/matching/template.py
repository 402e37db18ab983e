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
from motifind.media.pyramid import Pyramid

COARSE, FINE = 72, 120  # template pixels across the pattern: more tells marks apart better, and takes longer
FLAT = np.array([0.5, 0.15], np.float32)  # the squared contrast of brightness, and of saturation, that counts for half
INNER = 0.85  # of the outline: the part that is compared, since different marks often share a frame
SCALE_STEP = 1.05
PROPOSALS = 3  # places in a picture that are judged: more finds fainter marks, and gives chance more tries
PEAK, SURROUNDINGS = 4, 24  # fine pixels: how far a shift still counts as the same place, and as a rival to it
CALM = 0.002  # added to a response's standard deviation, so that a speck on a blank picture is no peak

Instances = Sequence[tuple[Pyramid, Array]]
"""Pictures, each with the map to it from the exemplar."""


@dataclass(frozen=True, eq=False)
class Strokes:
    """The detail that instances have in common. Their backgrounds cancel out."""

    weights: Array
    """(height, width, 2), scaled so that a perfect copy scores 1."""
    matrix: Array
    """From its pixels to the exemplar's."""
    echo: Array
    """What the pattern itself scores at each shift up to twice `SURROUNDINGS`, over what it scores in place."""

    @classmethod
    def of(cls, instances: Instances, outline: Array, side: int) -> "Strokes":
        """With `outline`, which is in the exemplar's pixels, about `side` pixels across."""
        step = math.sqrt(geometry.area(outline)) / side
        width, height = (np.ptp(outline, axis=0) / step).astype(int).tolist()
        canvas = Canvas(geometry.scaling(step, outline.min(0)), (max(width, 1), max(height, 1)))
        common = np.mean([_detail(canvas.warp(*instance)[0]) for instance in instances], 0)
        weights = common * np.abs(common) * canvas.mask(geometry.grown(outline, INNER))[..., None]
        echo = cv2.matchTemplate(np.pad(common, [[2 * SURROUNDINGS]] * 2 + [[0]]), weights, cv2.TM_CCORR)
        return cls(weights / max(np.abs(weights).sum(), 1e-6), canvas.matrix, echo / max(echo.max(), 1e-6))

    def response(self, picture: Pyramid, canvas: Canvas) -> Array:
        """The score of each place on a canvas over the picture, by the place's top left pixel."""
        return _correlated(_detail(canvas.warp(picture, np.eye(3))[0]), self.weights)

    def placed(self, canvas: Canvas, corner: Sequence[int]) -> Array:
        """The map from the exemplar that puts the top left pixel at `corner` of a canvas."""
        return np.asarray(canvas.matrix @ geometry.scaling(1, np.array(corner)) @ np.linalg.inv(self.matrix))


@dataclass(frozen=True, eq=False)
class Template:
    """An overlay's strokes at two resolutions."""

    coarse: Strokes
    fine: Strokes

    @classmethod
    def of(cls, instances: Instances, outline: Array) -> "Template":
        """`outline` is in the exemplar's pixels."""
        return cls(Strokes.of(instances, outline, COARSE), Strokes.of(instances, outline, FINE))

    def best_place(self, picture: Pyramid, smallest: float, largest: float) -> tuple[float, Array]:
        """The greatest lead in a picture, at sizes within these multiples of the exemplar's; and the map to it."""
        proposals = sorted(self._proposals(picture, smallest, largest), key=lambda proposal: -proposal[0])
        zooms = SCALE_STEP ** np.array([-1 / 3, 0, 1 / 3])
        judged = (self._judged(picture, matrix, zoom) for _, matrix in proposals[:PROPOSALS] for zoom in zooms)
        return max(judged, key=lambda place: place[0], default=(0.0, np.eye(3)))

    def _proposals(self, picture: Pyramid, smallest: float, largest: float) -> Iterator[tuple[float, Array]]:
        """The best place at each size, with its score in standard deviations of the whole picture's."""
        for size in np.exp(np.arange(math.log(smallest), math.log(largest), math.log(SCALE_STEP))):
            step = size * self.coarse.matrix[0, 0]
            width, height = (np.array(picture.size) / step).astype(int).tolist()
            if height >= self.coarse.weights.shape[0] and width >= self.coarse.weights.shape[1] and step >= 0.5:
                scores = self.coarse.response(picture, canvas := Canvas(geometry.scaling(step), (width, height)))
                _, best, _, corner = cv2.minMaxLoc(scores)
                yield best / (cv2.meanStdDev(scores)[1].item() + CALM), self.coarse.placed(canvas, corner)

    def _judged(self, picture: Pyramid, matrix: Array, zoom: float) -> tuple[float, Array]:
        """The lead of the best place near a proposal over the best of its rivals, in their standard deviations.

        Texture, or another mark of the same layout, fits about as well when it is shifted. What the mark itself
        scores when shifted, much for a simple one, is taken off first.
        """
        size = np.array(self.fine.weights.shape[1::-1])
        window = geometry.scaling(zoom, size / 2 - zoom * (size / 2 + SURROUNDINGS))
        canvas = Canvas(matrix @ self.fine.matrix @ window, tuple((size + 2 * SURROUNDINGS).tolist()))
        scores = self.fine.response(picture, canvas)
        _, best, _, corner = cv2.minMaxLoc(scores)
        left, top = np.subtract(2 * SURROUNDINGS, corner)
        scores -= best * self.fine.echo[top : top + len(scores), left : left + len(scores)]
        rivals = scores[cv2.circle(np.ones(scores.shape, np.uint8), corner, PEAK, 0, cv2.FILLED) > 0]
        return float((best - rivals.max()) / (rivals.std() + CALM)), self.fine.placed(canvas, corner)


def _correlated(planes: Array, weights: Array) -> Array:
    """What `cv2.matchTemplate` gives with TM_CCORR, by whole real transforms, which are two to eight times as quick."""
    (height, width), (down, across) = planes.shape[:2], weights.shape[:2]
    rows, columns = cv2.getOptimalDFTSize(height), cv2.getOptimalDFTSize(width)

    def spectra(values: Array) -> Iterator[Array]:
        margins = 0, rows - values.shape[0], 0, columns - values.shape[1]
        return (cv2.dft(cv2.copyMakeBorder(plane, *margins, cv2.BORDER_CONSTANT)) for plane in cv2.split(values))

    luma, saturation = (
        cv2.mulSpectrums(a, b, 0, conjB=True) for a, b in zip(*map(spectra, (planes, weights)), strict=True)
    )
    return np.asarray(cv2.idft(luma + saturation, flags=cv2.DFT_SCALE)[: height - down + 1, : width - across + 1])


def _detail(pixels: Array) -> Array:
    """Fine contrast, limited so that a faint stroke counts like a strong one.

    Where a mark is as bright as its background, it still changes the saturation.
    """
    luma, red, blue = cv2.split(cv2.cvtColor(pixels, cv2.COLOR_RGB2YCrCb).astype(np.float32))
    planes = luma, cv2.magnitude(red - 128, blue - 128)
    bands = (cv2.GaussianBlur(plane, (5, 5), 0.6) - cv2.GaussianBlur(plane, (9, 9), 1.5) for plane in planes)
    return np.asarray(cv2.merge([band / np.sqrt(band * band + flat) for band, flat in zip(bands, FLAT, strict=True)]))
