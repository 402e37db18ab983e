"""Spatial verification by frequent items, and the fits that locate what it verifies (Gao et al., section 2.3)."""

from dataclasses import dataclass

import numpy as np

from motifind.arrays import Array
from motifind.matching.match_sets import Matches
from motifind.matching.ransac import Fit, Fits
from motifind.retrieval.apriori import mine
from motifind.retrieval.bag_of_words import spans
from motifind.retrieval.pairs import Pairs, Relation
from motifind.retrieval.patches import Patches
from motifind.retrieval.sightings import TRIES

MAX_TWINS = 8  # patches of the query that one found patch is matched to: more suits repetitive things, and is slower
POSE_BIN = 0.5  # of log size, radians and the query's side: wider suits slanted views, and collects more by chance
# The score that chance does not reach grows with the weight of the matches in a picture.
CHANCE_FLOOR, CHANCE_SLOPE = 2.0, 0.3


@dataclass(frozen=True, eq=False)
class Verification:
    """The pairs of `found` patches, in shortlisted pictures, whose item is frequent and also occurs in the query."""

    query: Patches
    found: Patches
    shared: Pairs

    @property
    def successes(self) -> Array:
        """For each found patch, the distinct items that verify it as their centre."""
        order = np.lexsort((self.shared.items, self.shared.centres))
        centres, items = self.shared.centres[order], self.shared.items[order]
        first = (np.diff(centres, prepend=-1) != 0) | (np.diff(items, prepend=-1) != 0)
        return np.bincount(centres[first], minlength=len(self.found))

    def clear_fits(self, pictures: int) -> list[tuple[Fit, float]]:
        """Affine fits to the patches of shared pairs, each matched to the query's patches of the same word.

        Each comes with its score over the most that chance gives in its picture, which is 1 or more.
        """
        verified = np.union1d(self.shared.centres, self.shared.neighbours)
        by_word = np.argsort(self.query.words, kind="stable")
        asked, words = self.query.words[by_word], self.found.words[verified]
        low, high = np.searchsorted(asked, words), np.searchsorted(asked, words, "right")
        places, owners = spans(low, np.minimum(high, low + MAX_TWINS))
        first, second = by_word[places], verified[owners]
        poses = np.stack([self.query.poses[first], self.found[verified].poses[owners]], 1)
        strength, groups = ((high - low)[owners] ** -0.5).astype(np.float32), self.found.pictures[second]
        matches = Matches(first, second, poses, np.zeros(len(first), bool), strength)
        fits = Fits(matches, groups, strength * _votes(matches, groups, self.query.xy), CHANCE_FLOOR / 2, TRIES)
        weights = np.bincount(groups, strength, pictures)
        leads = fits.scores / (CHANCE_FLOOR + CHANCE_SLOPE * np.log1p(weights[fits.groups]))
        return [(fits[n], float(leads[n])) for n in np.flatnonzero(leads >= 1).tolist()]


def verify(query: Patches, found: Patches, shortlist: Array, relation: Relation, min_support: int) -> Verification:
    """`found` are all the collection's patches that have one of the query's words, so supports are exact.

    Only an item of the query can verify anything, so no other is counted.
    """
    occurrences = mine(found, relation, min_support, among=relation(query).items).occurrences
    return Verification(query, found, occurrences[np.isin(found.pictures[occurrences.centres], shortlist)])


def _votes(matches: Matches, pictures: Array, query_xy: Array) -> Array:
    """For each match, how many put the query in about the same pose. The fits start from those with most."""
    (a, b), (log_scale, turn, _) = matches.poses.transpose(1, 2, 0), matches.changes.T
    x, y = query_xy.mean(0)
    centre = b[0] + 1j * b[1] + np.exp(log_scale + 1j * turn) * (x - a[0] + 1j * (y - a[1]))
    centre /= max(np.ptp(query_xy, axis=0).max(), 1) * np.exp(POSE_BIN * np.rint(log_scale / POSE_BIN))
    bins = np.rint(np.array([log_scale, turn % (2 * np.pi), centre.real, centre.imag]) / POSE_BIN).astype(np.int64)
    keys = np.ravel_multi_index((pictures, *bins), (pictures.max(initial=0) + 1, *[256] * 4), mode="wrap")
    _, numbers, counts = np.unique(keys, return_inverse=True, return_counts=True)
    return np.asarray(counts[numbers])
