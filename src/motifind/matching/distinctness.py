"""Whether a match rests on primitives of its own, or on parts that are everywhere: letters, bricks, dots."""

import numpy as np

from motifind import geometry
from motifind.arrays import Array
from motifind.features.encoding import Encoded
from motifind.matching.match_sets import NEIGHBOURS
from motifind.matching.neighbours import nearest

ALIKE = 0.25  # squared distance within which two primitives of one picture show the same part
SHARED = 0.5  # the same, between two pictures and at matching places
MIN_SHARE = 0.55  # of the shared primitives that must be distinct...
ENOUGH = 60  # ...unless this many are, as in two copies of a page of text
SAMPLE = 400  # primitives judged


def is_distinct(first: Encoded, second: Encoded, matrix: Array, region: Array) -> bool:
    """Judge the primitives that `region` of the first picture shares with the second, under the map `matrix`.

    A real pattern's primitives recur once for each of its copies. A word's fine primitives recur with every letter,
    far more often than its coarse ones; a texture's recur within the region itself.
    """
    own = first[np.flatnonzero(geometry.inside(region, first.xy))[:SAMPLE]]
    other = second[geometry.inside(geometry.moved(matrix, region), second.xy)]
    if not len(own) or not len(other):
        return False
    found = nearest(own.codes, other.codes, 8, first.mirrors)
    partners = other.poses[found.labels >> 1]
    errors = np.linalg.norm(partners[..., :2] - geometry.moved(matrix, own.xy)[:, None], axis=2)
    shared = own[((errors < 3 + 1.5 * partners[..., 2]) & (found.distances < SHARED)).any(1)]
    if not len(shared):
        return True
    found = nearest(shared.codes, first.codes, NEIGHBOURS, first.mirrors)
    places = first.xy[found.labels >> 1]
    alike = (found.distances < ALIKE) & (np.linalg.norm(places - shared.xy[:, None], axis=2) > 2 * shared.poses[:, 2:3])
    within = alike & geometry.inside(region, places.reshape(-1, 2)).reshape(alike.shape)
    elsewhere = (alike & ~within).sum(1)
    copies = np.median(elsewhere[shared.poses[:, 2] >= np.quantile(shared.poses[:, 2], 0.75)])
    distinct = (elsewhere < min(2 * copies + 4, NEIGHBOURS - 3)) & (within.sum(1) < 4)
    return bool(distinct.sum() >= min(MIN_SHARE * len(shared), ENOUGH))
