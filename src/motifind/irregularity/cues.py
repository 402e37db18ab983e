"""The ways in which a cell can differ from the rest of its picture. Each gives a positive map, higher being odder.

Each pools over about as many cells as the smallest flaw of its kind covers; the coarser scales see the larger ones.
"""

import cv2
import numpy as np

from motifind.arrays import Array
from motifind.irregularity.lines import along_strokes
from motifind.irregularity.surface import Surface, blurred, cell_peaks

SAMPLE = 3000  # cells that a covariance is estimated from
USUAL_SHARE = 0.9  # of them: the rest may be flaws, and are left out of it
ENERGY_NOISE = 0.05  # differences of a component's amplitude that mean nothing, however regular the picture
COLOUR_NOISE = 0.01  # of the brightness: about the blotches that JPEG leaves
WIDEST = 9  # pixels: a wider spot is left to a coarser scale
STROKE_REACH = 7  # pixels each way: longer sees fainter cracks, but only straighter ones
DEPTH_NOISE = 0.02  # of the brightness


def detail(surface: Surface) -> Array:
    """Patches that the picture's own components explain badly: cuts, knots, holes."""
    return np.sqrt(_pooled(surface.energies.mean(2), 0.6) + ENERGY_NOISE)


def smoothness(surface: Surface) -> Array:
    """Places that lack the texture: glue, wear, blur."""
    capped = np.minimum(surface.energies.mean(2), 1.5)  # or the rim of a small patch would fill it
    return 1 / np.sqrt(blurred(capped, 2) + ENERGY_NOISE)


def colour(surface: Surface) -> Array:
    """Stains, and things of another colour."""
    return _departure(_whitened(_pooled(surface.colour, 0.7), COLOUR_NOISE))


def relief(surface: Surface, sign: int) -> tuple[Array, Array]:
    """Spots, and short strokes, that are darker than all round them: pits, cracks. With a `sign` of -1, lighter.

    Depth is measured from the lower of a morphological closing and a local median. The closing follows a step, such as
    the part's own edge, and the median keeps the gap between two bright lines of grain from passing for a crack.
    """
    plane, margin = sign * surface.smoothed, WIDEST // 2
    framed = np.pad(plane, margin, constant_values=plane.min())  # so that what is open to the border is no pit
    closed = cv2.morphologyEx(framed, cv2.MORPH_CLOSE, np.ones((WIDEST, WIDEST), np.uint8))
    depth = np.maximum(np.minimum(closed[margin:-margin, margin:-margin], sign * surface.ground) - plane, 0)
    spots, strokes = blurred(depth, 1.5, cv2.BORDER_CONSTANT), along_strokes(depth, STROKE_REACH)
    return cell_peaks(spots) + DEPTH_NOISE, cell_peaks(strokes) + DEPTH_NOISE


def _pooled(values: Array, sigma: float) -> Array:
    """A blur with usual values beyond the edges. Mirroring would count an edge cell twice, and make it seem odd."""
    usual = np.median(values[::2, ::2], (0, 1))
    pooled: Array = blurred(values - usual, sigma, cv2.BORDER_CONSTANT) + usual
    return pooled


def _whitened(grid: Array, noise: float) -> Array:
    """Descriptors in deviations from the usual cell, so that their length is a Mahalanobis distance."""
    cells = grid.reshape(-1, grid.shape[2])
    sample = usual = cells[:: len(cells) // SAMPLE | 1]
    for _ in range(2):
        mean = usual.mean(0)
        variances, axes = np.linalg.eigh((usual - mean).T @ (usual - mean) / len(usual))
        axes /= np.sqrt(np.maximum(variances, 0) + noise**2)
        distances = _length((sample - mean) @ axes)
        usual = sample[np.argsort(distances)[: int(USUAL_SHARE * len(sample))]]
    whitened: Array = (cells @ axes - mean @ axes).reshape(grid.shape)
    return whitened


def _length(vectors: Array) -> Array:
    lengths: Array = np.sqrt(np.einsum("...i,...i->...", vectors, vectors))
    return lengths


def _departure(whitened: Array) -> Array:
    """The length of a few whitened values, kept from falling to 0 where they happen to cross their mean."""
    departure: Array = np.sqrt(blurred(_length(whitened) ** 2, 0.7) + 3)
    return departure
