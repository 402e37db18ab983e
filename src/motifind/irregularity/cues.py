"""The ways in which a cell can differ from the rest of its picture. Each gives a positive map, higher being odder.

Each pools over about as many cells as the smallest flaw of its kind covers; the coarser scales see the larger ones.
"""

import cv2
import numpy as np

from motifind.arrays import Array
from motifind.irregularity.elsewhere import distances_elsewhere
from motifind.irregularity.surface import Surface, blurred

SAMPLE = 3000  # cells that a covariance is estimated from
USUAL_SHARE = 0.9  # of them: the rest may be flaws, and are left out of it
ENERGY_NOISE = 0.05  # differences of a component's amplitude that mean nothing, however regular the picture
COLOUR_NOISE = 0.01  # of the brightness: about the blotches that JPEG leaves
REFERENCES = 1500  # cells that the others are matched against: more matches rarer details, and takes longer
APART = 10  # cells between a place and its match, so that a flaw does not match itself


def detail(surface: Surface) -> Array:
    """Patches that the picture's own components explain badly: cuts, knots, holes."""
    return np.sqrt(_pooled(surface.energies.mean(2), 0.6) + ENERGY_NOISE)


def smoothness(surface: Surface) -> Array:
    """Places that lack the texture: glue, wear, blur."""
    return 1 / np.sqrt(blurred(surface.energies.mean(2), 2) + ENERGY_NOISE)


def tone(surface: Surface) -> Array:
    """Spots that are darker or lighter than the texture ever is."""
    return _departure(_whitened(_pooled(surface.tone, 0.7)[..., None], surface.noise))


def colour(surface: Surface) -> Array:
    """Stains, and things of another colour."""
    return _departure(_whitened(_pooled(surface.colour, 0.7), COLOUR_NOISE))


def mismatch(surface: Surface) -> Array:
    """Neighbourhoods whose texture and colour recur nowhere else, even if each is common alone."""
    parts = (
        np.sqrt(cv2.pyrDown(surface.energies)) / ENERGY_NOISE,
        cv2.pyrDown(surface.tone) / surface.noise,
        cv2.pyrDown(surface.colour) / COLOUR_NOISE,
    )
    grid = _whitened(blurred(np.dstack(parts), 0.6), 0.5)
    rows, columns, depth = grid.shape
    xy = 2 * np.indices((rows, columns)).reshape(2, -1).T
    references = np.random.default_rng(0).permutation(len(xy))[:REFERENCES]
    apart = min(APART, max(rows, columns) - 2)
    distances = distances_elsewhere(grid.reshape(-1, depth), xy, references, apart).reshape(rows, columns)
    return cv2.pyrUp(distances, dstsize=surface.tone.shape[::-1]) + 1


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
