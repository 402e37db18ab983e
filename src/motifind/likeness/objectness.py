"""Whether a region is an object. Skies, lawns and table tops recur too, and nobody is looking for them."""

from dataclasses import dataclass

from motifind import geometry
from motifind.arrays import Array
from motifind.likeness.field import Field

VARIED = 0.55  # the least coherence that blending is measured against: opposite parts must not count against a thing
RING = 1.0, 2.5  # spacings from an outline, between which lies what is next to it


@dataclass(frozen=True)
class Demands:
    """What is asked of a region's tokens."""

    fewest: int
    rim: float
    """The most that may lie along the picture's edges: more admits hands, trees and roads."""
    figure: float
    """The least that must be unlike those edges."""
    blending: float
    """The most that they may be like what is next to them, over how like each other they are."""
    coherence: float
    """The most that they may be like each other: a patch of one colour is no pattern."""


FOUNDER = Demands(fewest=7, rim=0.1, figure=0.8, blending=0.55, coherence=0.7)
MEMBER = Demands(fewest=4, rim=0.3, figure=0.5, blending=0.65, coherence=0.9)


def is_object(field: Field, polygon: Array, demands: Demands) -> bool:
    """Whether a region lies within its picture, stands out from what is next to it, and has parts."""
    held = field.inside(polygon)
    inner, outer = (field.inside(geometry.padded(polygon, reach * field.spacing)) for reach in RING)
    middle, ring = field.vectors[held].mean(0), field.vectors[outer & ~inner]
    coherence = middle @ middle
    return bool(
        held.sum() >= demands.fewest
        and field.rim[held].mean() <= demands.rim
        and field.figure[held].mean() >= demands.figure
        and coherence <= demands.coherence
        and (ring @ middle).sum() <= demands.blending * max(coherence, VARIED) * len(ring)
    )
