"""Where in a collection a set of primitives appears: selective matching, then RANSAC in each picture."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from motifind.arrays import Array
from motifind.execution.runner import SERIAL, Runner
from motifind.features.colour import unlikeness
from motifind.features.encoding import QuantizedFeatures
from motifind.matching.ransac import Fits
from motifind.retrieval.inverted import Effort, InvertedFile

COLOUR_PENALTY = 0.7  # of the strength of a match between unlike colours: higher is harsher on recoloured copies
MIRROR_PENALTY = 0.15  # so that a symmetric thing is not called mirrored
LEAST = 0.4  # the strength from which a fit helps to rank guesses
TRIES = 3  # fits that may fail in one picture
CLEAR = 1.7  # the strength from which a fit is seldom chance
CROWDED = 0.9  # clear fits for each neighbour sought, beyond which more neighbours are sought
DEEP_MATCHES = 24_000  # neighbours sought in all by a deeper search
FEWEST = 80  # primitives that it asks for
MAX_NEIGHBOURS = 4000
UNSEEN = 2.5  # neighbours sought next for each clear fit: a crowded search sees about half of the copies


@dataclass(frozen=True, eq=False)
class Sightings:
    """Fits from a query to the pictures of a collection. A fit's group is its picture."""

    fits: Fits
    clutter: Array
    """For each picture, the total strength of the matches in it."""


def sightings(
    index: InvertedFile,
    query: QuantizedFeatures,
    effort: Effort,
    least: float = LEAST,
    barred: Sequence[int] = (),
    runner: Runner = SERIAL,
) -> Sightings:
    """Search with a fixed effort, for fits of `least` strength in pictures other than the `barred` ones."""
    matches, pictures = index.matches(query, effort, runner)
    if barred:
        allowed = ~np.isin(pictures, barred)
        matches, pictures = matches[allowed], pictures[allowed]
    unlike = unlikeness(query.colours[matches.first], index.colours(matches.second))
    strength = matches.strength * (1 - COLOUR_PENALTY * unlike) * (1 - np.float32(MIRROR_PENALTY) * matches.mirrored)
    strength *= query.rarity[matches.first] / np.float32(255)
    fits = Fits(replace(matches, strength=strength), pictures, strength, least, TRIES)
    return Sightings(fits, np.bincount(pictures, strength, index.pictures))


def all_sightings(
    index: InvertedFile, query: QuantizedFeatures, effort: Effort, runner: Runner = SERIAL
) -> Iterator[Sightings]:
    """Search, and then search ever deeper for as long as clear fits crowd out the neighbours.

    A deeper search asks only for the primitives that took part in most of those fits.
    """
    while True:
        yield (found := sightings(index, query, effort, runner=runner))
        clear = found.fits.scores >= CLEAR
        if clear.sum() <= CROWDED * effort.neighbours or effort.neighbours >= MAX_NEIGHBOURS:
            return
        effort = replace(
            effort, neighbours=max(4 * effort.neighbours, min(round(UNSEEN * clear.sum()), MAX_NEIGHBOURS))
        )
        uses = np.bincount(found.fits.inliers_of(clear), minlength=len(query))
        query = query[np.sort(np.argsort(-uses, kind="stable")[: max(DEEP_MATCHES // effort.neighbours, FEWEST)])]
