"""Pixel by pixel, the evidence that aligned pictures show the same thing and not their own backgrounds."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from motifind.arrays import Array
from motifind.outlining.patches import Patch, alike, likelihood, pooled, prepared, samples

# Colours
CHANCE = 0.02  # the least chance of agreeing by accident, which caps the evidence of one pixel
COLOUR_BIAS = 0.3  # subtracted, so that like backgrounds, such as two grey walls, count against
OWN_BIAS = 0.15  # the same, where one picture is judged alone
OWN_KNOWN, OWN_UNSEEN = 2, -1  # the evidence there for the known part, and for what lies beyond the picture
SAME_COLOUR = 0.25  # the likeness from which a pixel agrees
# The share of a pattern's pixels that are expected to agree, which caps the evidence against; and the shares of the
# known part that agree at those two ends. Between them a pattern is taken to be partly see-through.
OPACITIES, AGREEING = (0.15, 0.9), (0.308, 0.885)
# Texture
FLAT = 6.0  # squared gradient below which a pixel has no texture
NEUTRAL = 0.55  # the correlation of gradients that counts neither way
TEXTURE_WEIGHT = 2.0  # the evidence of a perfect correlation
MAX_SHORTFALL = 0.4  # of correlation that counts against: more cuts glare and blur out of a pattern
UNSEEN = -0.3  # the evidence where a picture does not reach
KNOWN_TRUST = 0.5  # the least rarity put down to the known part, so that a pattern made of letters stays whole
# Pairs of pictures
FEW = 3  # pictures
BEST_SHARE = 0.4  # of them, heard at each pixel: fewer see past more occlusion, and more chance
MAX_SPILL = 0.12  # of the canvas's border, on which a pair may agree more than the others do
CLEAR = 0.5  # the evidence, and the rarity, from which a pixel counts as having it
STROKE = 3.8  # minus the log of the chance that so many edges face one way by accident
STROKE_FLAT = 1.5  # as FLAT: low, since strokes may be faint
_SMALL, _LARGE = np.ones((3, 3), np.uint8), np.ones((7, 7), np.uint8)


@dataclass(frozen=True, eq=False)
class Agreement:
    """Maps over a canvas."""

    evidence: Array
    """About a log-likelihood ratio: positive where the pictures show one thing."""
    edges: Array
    """0 to 1: whether all pictures have an edge here, as they do at a pattern's border."""
    strokes: Array
    """1 where nearly all pictures have an edge that faces one way: all that a see-through pattern shows."""


def agreement(warped: Sequence[tuple[Array, Array]], rarities: Sequence[Array], known: Array) -> Agreement:
    """Compare warped pictures, each given with where it reaches. `known` masks what is taken to be the pattern."""
    reference = prepared(*warped[0], known)
    patches = [reference, *(prepared(*other, known, reference) for other in warped[1:])]
    pairs = [(0, n) for n in range(1, len(patches))]
    if len(patches) > FEW:  # the others see past what hides the reference; but two alone may share a neighbour
        pairs += itertools.pairwise(range(1, len(patches)))
    evidence, edges = zip(
        *(_compared(patches[a], patches[b], np.minimum(rarities[a], rarities[b]), known) for a, b in pairs),
        strict=True,
    )
    # Two pictures that also share their surroundings, as copies do, cannot tell where the pattern ends.
    spill = np.array([np.mean(np.concatenate([e[2], e[-3], e[:, 2], e[:, -3]]) > CLEAR) for e in evidence])
    heard = np.flatnonzero(spill <= spill.min() + MAX_SPILL).tolist()
    strokes = _strokes(patches if len(heard) == len(pairs) else patches[:1]) & (sum(rarities) > CLEAR * len(rarities))
    return Agreement(_upper_mean([evidence[n] for n in heard]), _upper_mean([edges[n] for n in heard]), strokes)


def belonging(pixels: Array, reached: Array, known: Array) -> Agreement:
    """The same maps from one picture alone: whether a pixel has the known part's colours, not its surroundings'."""
    patch = prepared(pixels, reached, known)
    inner, outer = (likelihood(patch.colours, s) + CHANCE for s in (samples(patch.colours, known), patch.background))
    evidence = np.where(known, OWN_KNOWN, np.where(reached, np.log(inner / outer) - OWN_BIAS, OWN_UNSEEN))
    return Agreement(evidence.astype(np.float32), patch.edges, np.zeros_like(known))


def _strokes(patches: Sequence[Patch]) -> Array:
    if len(patches) <= STROKE:
        return np.zeros_like(patches[0].reached)
    x, y = np.add.reduce([p.gradient * (p.reached / np.sqrt(_dot(p, p) + np.float32(STROKE_FLAT))) for p in patches])
    return np.asarray(x * x + y * y > STROKE * len(patches), np.uint8)


def _upper_mean(maps: Sequence[Array]) -> Array:
    """The mean of the best maps at each pixel: a part that one picture hides is still seen in the others."""
    count, best = max(math.ceil(BEST_SHARE * len(maps)), min(len(maps), 2)), list[Array]()
    for rest in maps:  # an insertion sort of whole maps, which is far quicker than sorting each pixel's few values
        for place, held in enumerate(best):
            best[place], rest = np.maximum(held, rest), np.minimum(held, rest)
        best = [*best, rest][:count]
    return np.asarray(sum(best) / count)


def _compared(a: Patch, b: Patch, rarity: Array, known: Array) -> tuple[Array, Array]:
    """The evidence and the edges of one pair."""
    both = (a.reached & b.reached).astype(np.float32)
    colour, opacity = _by_colour(a, b, known)
    texture = _by_texture(a, b, both, opacity)
    evidence = (colour + texture - UNSEEN) * both + UNSEEN
    trust = np.maximum(rarity, known * np.float32(KNOWN_TRUST))  # any two lines of text agree a little
    return np.minimum(evidence, (evidence + 1) * trust - 1), np.minimum(a.edges, b.edges) * both * trust


def _by_colour(a: Patch, b: Patch, known: Array) -> tuple[Array, float]:
    """Also gives the opacity. Inside a see-through pattern colours often disagree, so there that says little."""
    likeness = alike(*(a.colours - b.colours))
    chance = (likelihood(a.colours, b.background) + likelihood(b.colours, a.background)) / 2 + CHANCE
    agreeing = cv2.mean((likeness > SAME_COLOUR).view(np.uint8), known)[0]
    opacity = float(np.interp(agreeing, AGREEING, OPACITIES))
    return np.log(opacity * likeness / chance + (1 - opacity)) - COLOUR_BIAS * opacity, opacity


def _by_texture(a: Patch, b: Patch, both: Array, opacity: float) -> Array:
    energy = a.energy + b.energy + np.float32(1e-3)
    correlation, textured = 2 * pooled(_dot(a, b)) / energy, energy / (energy + np.float32(2 * FLAT)) * both
    evidence = TEXTURE_WEIGHT / (1 - NEUTRAL) * textured * np.maximum(correlation - NEUTRAL, -MAX_SHORTFALL * opacity)
    # A shared border correlates for a few pixels beyond the pattern; shrinking takes that back.
    shrunk = np.maximum(cv2.erode(cv2.dilate(evidence, _SMALL), _LARGE), 0)
    return np.asarray(np.minimum(evidence, shrunk))


def _dot(a: Patch, b: Patch) -> Array:
    return np.asarray(a.gradient[0] * b.gradient[0] + a.gradient[1] * b.gradient[1])
