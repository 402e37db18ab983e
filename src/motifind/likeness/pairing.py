"""The objects that two pictures share, when neither is known yet."""

from collections.abc import Iterator, Sequence

from motifind import geometry
from motifind.arrays import Array
from motifind.likeness.extent import Sought, completed
from motifind.likeness.field import Field
from motifind.likeness.objectness import FOUNDER, MEMBER, is_object
from motifind.likeness.spots import SEEDS, Spot, likeness, spots_like
from motifind.likeness.voting import shared_regions


def shared_objects(
    own: Field, other: Field, taken: tuple[Sequence[Array], Sequence[Array]]
) -> Iterator[tuple[Spot, Spot]]:
    """Pairs of objects that may be alike, clear of the places `taken` in each. A field may be its own `other`."""
    open_tokens = own.figure & own.outside(taken[0]), other.figure & other.outside(taken[1])
    partners = other.vectors[open_tokens[1]]
    for seed in shared_regions(own, other, open_tokens)[:SEEDS]:
        support = (own.look(seed) @ partners.T).max(0)
        rough = completed(own, seed, Sought.of(own, [partners[support >= min(own.alike, support.max())]]))
        if not is_object(own, rough, MEMBER):
            continue
        for there in spots_like(other, [own.look(rough)], other.figure, [*taken[1], *[rough] * (own is other)])[:1]:
            polygon = completed(own, rough, Sought.of(own, [there.look]))
            here = Spot(polygon, look := own.look(polygon), likeness(look, there.look))
            if (
                here.likeness >= own.alike
                and is_object(own, here.polygon, FOUNDER)
                and is_object(other, there.polygon, FOUNDER)
                and (own is not other or geometry.is_free(here.polygon, [there.polygon]))
            ):
                yield here, there
