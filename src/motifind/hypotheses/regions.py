"""A region that is sought, and a hypothesis of where it recurs."""

import functools
import math
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from motifind import geometry
from motifind.arrays import Array
from motifind.features import colour
from motifind.features.encoding import QuantizedFeatures
from motifind.features.primitives import Extractor
from motifind.hypotheses.template import Template
from motifind.hypotheses.views import View
from motifind.matching.alignment import Target
from motifind.matching.describing import Prepared, describe_part, with_text_last
from motifind.matching.ransac import Fit
from motifind.media.pyramid import Pyramid

# The primitives of a region, and the pixels that they are taken from: more finds fainter copies, and takes longer.
BUDGET, PIXELS = 700, 900_000
NEGATIVE_BUDGET, NEGATIVE_PIXELS = 200, 80_000
NO_POINTS = np.empty((0, 2), np.float32)


@dataclass(frozen=True, eq=False)
class Region:
    """A convex part of a picture's working copy."""

    polygon: Array
    primitives: QuantizedFeatures
    """Those inside it."""
    pixels: Pyramid | None = None
    """Of the whole picture. Without them, hits are judged by their primitives alone, and none is decoded."""
    negative: "Region | None" = None
    """The same with light and dark exchanged, as a logo often is."""
    template: Template | None = None
    """What its known instances have in common."""
    is_negative: bool = False
    is_support: bool = False
    """Whether it was drawn round the inliers of the fit that is to be judged, which flatters that fit."""

    @classmethod
    def described(cls, picture: Prepared, polygon: Array, extractor: Extractor, budget: int = BUDGET) -> Self:
        """With primitives of its own, which are denser than the whole picture's."""
        own = describe_part(extractor, picture.pixels, polygon, budget, PIXELS)
        if page := picture.page:
            own = with_text_last(own, page)
            if not any(geometry.overlap(polygon, figure.polygon) > 0.5 for figure in page.figures):
                return cls(polygon, own, picture)
        inverted = describe_part(extractor, picture.pixels, polygon, NEGATIVE_BUDGET, NEGATIVE_PIXELS, inverted=True)
        inverted = replace(inverted, colours=np.full_like(inverted.colours, colour.UNKNOWN))
        return cls(polygon, own, picture, cls(polygon, inverted, Pyramid(255 - picture.pixels), is_negative=True))

    @classmethod
    def within(
        cls, primitives: QuantizedFeatures, polygon: Array, pixels: Pyramid | None, is_support: bool = False
    ) -> Self:
        """With the most useful of a whole picture's `primitives`."""
        inside = np.flatnonzero(geometry.inside(polygon, primitives.xy))
        return cls(polygon, primitives[inside[:BUDGET]], pixels, is_support=is_support)

    def without_pixels(self) -> Self:
        return replace(self, pixels=None, negative=self.negative and self.negative.without_pixels())

    @functools.cached_property
    def target(self) -> Target | None:
        return Target(self.pixels, self.polygon) if self.pixels else None

    @functools.cached_property
    def weights(self) -> Array:
        """The primitives' burstiness weights over the greatest, so that a passage of text can be sought too."""
        return np.asarray(self.primitives.rarity / np.float32(self.primitives.rarity.max(initial=1)))


@dataclass(frozen=True, eq=False)
class Hypothesis:
    """A map from a region's picture to a view, and what proposed it."""

    view: View
    matrix: Array
    inliers: Array = field(default_factory=NO_POINTS.copy)
    """(n, 2): where the matches that fit it lie in the region's picture."""
    strength: float = 0.0
    """Their sum."""
    clutter: float = 0.0
    """The strength of all the matches in the view, with which that of chance fits grows."""
    votes: float = math.nan
    """The strength of the matches round it that the partitions vote for, whether they fit or not."""
    relayed: float = 0.0
    """If another hit proposed it: the strength of that hit's inliers, of which `strength` is on the shared part."""
    background: float = 0.0
    """How far those inliers shun the part that the hit shares with the region, in standard deviations."""
    premise: float = math.inf
    """The log odds of that hit."""
    fit: Fit | None = None

    @classmethod
    def of(cls, view: View, fit: Fit, clutter: float, votes: float = math.nan) -> Self:
        return cls(view, fit.matrix, fit.points[0], fit.score, clutter, votes, fit=fit)
