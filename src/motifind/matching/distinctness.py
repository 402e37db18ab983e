"""Whether a region made of common parts (letters, bricks, dots) really recurs, or only looks alike from afar."""

import numpy as np

from motifind import geometry
from motifind.arrays import Array
from motifind.features.encoding import Encoded
from motifind.matching.neighbours import nearest

MOSTLY_RARE = 0.55  # the mean rarity from which a region needs no further proof
CONTEXT = 40  # primitives: a region with fewer is judged with its neighbours, as a word is with its line
SHARED = 0.3  # squared distance within which primitives at matching places are the same
MIN_SHARE, MIN_COUNT = 0.3, 50  # of its primitives, that a copy shares: more than a word has, or two like textures
SAMPLE = 300  # primitives judged


def is_distinct(first: Encoded, second: Encoded, matrix: Array, region: Array) -> bool:
    """Whether `region` and its image under `matrix` are mostly rare, or else match primitive for primitive."""
    projected = geometry.moved(matrix, region)
    here, there = geometry.inside(region, first.xy), geometry.inside(projected, second.xy)
    if _mostly_rare(first, here, region) and _mostly_rare(second, there, projected):
        return True
    if not there.any():
        return False
    own, other = first[here], second[there]
    own = own[np.arange(0, len(own), len(own) // SAMPLE + 1)]
    found = nearest(own.codes, other.codes, 4)
    partners = other.poses[found.labels >> 1]
    errors = np.linalg.norm(partners[..., :2] - geometry.moved(matrix, own.xy)[:, None], axis=2)
    shared = ((errors < 3 + partners[..., 2]) & (found.distances < SHARED)).any(1).sum()
    return bool(shared >= max(MIN_SHARE * len(own), MIN_COUNT))


def _mostly_rare(every: Encoded, within: Array, region: Array) -> bool:
    rarity = every.rarity[within]
    if len(rarity) < CONTEXT:
        rarity = every.rarity[np.argsort(np.linalg.norm(every.xy - region.mean(0), axis=1))[:CONTEXT]]
    return bool(rarity.sum() >= MOSTLY_RARE * 255 * len(rarity))
