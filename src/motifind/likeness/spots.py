"""Where a picture shows a thing of some kind, and how alike the two are."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from motifind import geometry
from motifind.arrays import Array
from motifind.likeness.extent import Sought, completed
from motifind.likeness.field import Field
from motifind.likeness.voting import regions_like

LOOK_TOKENS = 160  # that stand for a kind in the voting
SEEDS = 6  # regions of one picture that are completed and judged
FEWEST = 4  # tokens of an instance: fewer are alike by chance


@dataclass(frozen=True, eq=False)
class Spot:
    """A region of one picture."""

    polygon: Array
    look: Array
    """The vectors of its tokens."""
    likeness: float
    blends_in: bool = False
    """Whether it has been found to be no object, but a piece of its surroundings."""


def likeness(first: Array, second: Array) -> float:
    """Eq. 4 made soft and mutual: the mean cosine of each token to its best match in the other region."""
    cosines = first @ second.T
    return float(cosines.max(0).mean() + cosines.max(1).mean()) / 2


def usual_likeness(examples: Sequence[Array]) -> float:
    """How like its best fellow an example is; 0 for one that has none."""
    best = [max((likeness(own, other) for other in examples if other is not own), default=0) for own in examples]
    return float(np.median(best or [0]))


def spots_like(field: Field, examples: Sequence[Array], open_tokens: Array, taken: Sequence[Array] = ()) -> list[Spot]:
    """The separate regions that are like any of `examples`, the most alike first.

    Each starts from some of the `open_tokens`, and keeps clear of the places `taken`.
    """
    look = np.concatenate(examples)
    seeds = regions_like(field, look[:: len(look) // LOOK_TOKENS + 1], open_tokens & field.outside(taken))
    seeds = [seed for seed in seeds if geometry.is_free(seed, taken)][:SEEDS]
    if not seeds:
        return []
    judged, sought = [], Sought.of(field, examples)
    for polygon in (completed(field, seed, sought) for seed in seeds):
        if len(own := field.look(polygon)) >= FEWEST:
            judged.append(Spot(polygon, own, max(likeness(own, example) for example in examples)))
    found: list[Spot] = []
    for spot in sorted(judged, key=lambda spot: -spot.likeness):
        if spot.likeness >= field.alike and geometry.is_free(spot.polygon, [*taken, *(s.polygon for s in found)]):
            found.append(spot)
    return found
