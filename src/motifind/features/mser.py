"""Maximally stable extremal regions as ellipses, each described by SIFT on its affine-normalised patch.

Matas, Chum, Urban and Pajdla, "Robust wide baseline stereo from maximally stable extremal regions", 2002.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from motifind.arrays import Array
from motifind.execution.kernel import kernel
from motifind.execution.runner import SERIAL, Runner
from motifind.features.description import histograms, oriented
from motifind.features.informative import informative
from motifind.features.primitives import Primitives
from motifind.features.scale_space import BASE_BLUR, LAYERS, SMALLEST_OCTAVE, STEPS, scale_space
from motifind.features.sift import DIMENSIONS, whitened
from motifind.features.tiles import tiled
from motifind.options import PatchFilter

DELTA = 2  # grey levels over which a region must be stable: fewer finds faint regions, and more noise
MAX_VARIATION = 0.5  # of its area, that a region may gain over those levels
MIN_AREA = 20  # pixels: smaller regions find smaller objects, and have less exact ellipses
MAX_AREA = 0.05  # of the picture: the patch of a larger region is mostly outside it
MAX_ELONGATION = 6.0  # of an ellipse's axes: longer ones are strips along an edge, which slide
ALIKE = 0.3  # radii and octaves: nested regions that differ by less are one patch
RADIUS = 2.5
"""Of a region's ellipse, in the units of its frame. Smaller describes more of the surroundings."""
BLUR = 0.7  # frame units: more resists aliasing along an ellipse, and loses detail across it
MAX_ZOOM = 2.0  # enlargement of a small picture: more finds finer regions, at its square in time
ZOOMED_PIXELS = 300_000  # enlargement stops at this size


@dataclass(frozen=True)
class Mser:
    """64-d whitened RootSIFT of elliptic regions. A frame maps the circle of `RADIUS` onto its region's ellipse."""

    patch_filter: PatchFilter | None = None
    """Drops background patches before they are described."""
    runner: Runner = SERIAL
    """Runs the tiles of a large picture."""

    name = "mser/1"

    def __call__(self, pixels: Array, budget: int) -> Primitives:
        grey = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY) if pixels.ndim == 3 else pixels
        return tiled(self._extract, grey, budget, self.runner)

    def _extract(self, grey: Array, budget: int) -> Primitives:
        zoom = float(np.clip(np.sqrt(ZOOMED_PIXELS / grey.size), 1, MAX_ZOOM))
        large = cv2.resize(grey, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_LINEAR)
        xy, axes = ellipses(large)
        frames = axes / np.float32(RADIUS)
        if self.patch_filter:
            kept = informative(large, xy, frames, self.patch_filter)
            xy, frames = xy[kept], frames[kept]
        found = _described(large, xy[:budget], frames[:budget])[:budget]
        return found.placed(np.divide(grey.shape, large.shape)[::-1], np.zeros(2))


def ellipses(grey: Array) -> tuple[Array, Array]:
    """The centres of the dark and light regions, largest first, and maps from the unit circle onto their ellipses."""
    if min(grey.shape) < SMALLEST_OCTAVE:
        return np.empty((0, 2), np.float32), np.empty((0, 2, 2), np.float32)
    detector = cv2.MSER.create(DELTA, MIN_AREA, max(int(MAX_AREA * grey.size), MIN_AREA), MAX_VARIATION, 0)
    regions = detector.detectRegions(grey)[0]
    xy, spreads = _moments([np.asarray(region) for region in regions])
    variances, directions = np.linalg.eigh(spreads)
    radii = 2 * np.sqrt(variances)  # of the filled ellipse that has these moments
    axes = (directions * radii[:, None]) @ directions.transpose(0, 2, 1)
    compact = np.flatnonzero(radii[:, 1] <= MAX_ELONGATION * radii[:, 0])
    kept = compact[_distinct(xy[compact], np.sqrt(radii[compact].prod(1)))]
    return xy[kept].astype(np.float32), axes[kept].astype(np.float32)


def _moments(regions: list[Array]) -> tuple[Array, Array]:
    """The mean and the covariance of each list of pixels, which count as filled squares."""
    areas = np.array([len(region) for region in regions], int)
    x, y = np.concatenate([np.empty((0, 2), np.int32), *regions]).T
    starts = areas.cumsum() - areas
    mx, my, xx, xy, yy = (np.add.reduceat(term, starts, dtype=np.int64) / areas for term in (x, y, x * x, x * y, y * y))
    spreads = np.stack([xx - mx * mx, xy - mx * my, xy - mx * my, yy - my * my], 1).reshape(-1, 2, 2)
    return np.stack([mx, my], 1), spreads + np.eye(2) / 12


def _distinct(xy: Array, radii: Array) -> Array:
    """The numbers of the regions that do not repeat a larger one, largest first."""
    order, kept = np.argsort(-radii, kind="stable"), np.empty(len(radii), bool)
    _drop_repeats(xy[order], radii[order], kept)
    return order[kept]


@kernel
def _drop_repeats(xy: Array, radii: Array, kept: Array) -> None:
    first = 0
    for n in range(len(radii)):
        while radii[first] > radii[n] * 2**ALIKE:
            first += 1
        repeats = False
        for m in range(first, n):
            repeats |= kept[m] & ((xy[m, 0] - xy[n, 0]) ** 2 + (xy[m, 1] - xy[n, 1]) ** 2 < (ALIKE * radii[n]) ** 2)
        kept[n] = not repeats


def _described(grey: Array, xy: Array, frames: Array) -> Primitives:
    """Each patch is sampled from the layer whose blur suits its frame, and stays in its place in the order."""
    parts = [Primitives(xy[:0], np.empty((0, DIMENSIONS), np.float32), frames[:0])]
    places = [np.empty(0, int)]
    octaves = scale_space(grey, 1) if len(xy) else []
    levels = np.rint(STEPS * np.log2(BLUR * np.sqrt(np.linalg.det(frames)) / BASE_BLUR)).clip(0).astype(np.int64)
    for number, octave in enumerate(octaves):
        own = np.flatnonzero(np.minimum(levels // STEPS, len(octaves) - 1) == number)
        layer, centres = np.minimum(levels[own] - number * STEPS, LAYERS - 1), xy[own] / octave.stride
        owners, turned = oriented(octave.layers, layer, centres, frames[own] / octave.stride)
        descriptors = whitened(histograms(octave.layers, layer[owners], centres[owners], turned))
        parts.append(Primitives(xy[own[owners]], descriptors, turned * octave.stride))
        places.append(own[owners])
    return Primitives.joined(parts)[np.argsort(np.concatenate(places), kind="stable")]
