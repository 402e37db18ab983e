"""Pixel by pixel, the evidence that aligned pictures show the same thing and not their own backgrounds."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from motifind.arrays import Array
from motifind.execution.kernel import kernel

SAMPLES = 32  # background colours against which a pixel's agreement is judged
TOLERANCES = np.array([24, 9, 9], np.float32)  # luma and chroma levels by which one surface differs between pictures
CHANCE = 0.02  # the least chance of agreeing by accident, which caps the evidence of one pixel
COLOUR_BIAS = 0.3  # subtracted, so that like backgrounds, such as two grey walls, count against
FLAT = 6.0  # squared gradient below which a pixel has no texture
TEXTURE_WEIGHT = 2.0
STRONG_EDGE = 0.35  # tolerances a pixel, at which an edge counts half
OPAQUE = 0.9  # the most of a pattern's pixels that are expected to agree, which caps the evidence against
BEST_SHARE = 0.4  # of the pairs of pictures, heard at each pixel: fewer see past more occlusion, and more chance
OWN_BIAS = 0.15  # as COLOUR_BIAS, where one picture is judged alone
MAX_SPILL = 0.12  # of the canvas's border, on which a pair may agree more than the others do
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
    sameness: float
    """The share of the texture that agrees, over the whole canvas."""
    strokes: Array
    """1 where nearly all pictures have an edge that faces one way: all that a see-through pattern shows."""


@dataclass(frozen=True, eq=False)
class _Patch:
    colours: Array
    """(3, pixels), in tolerances."""
    background: Array
    """(3, SAMPLES)."""
    gradient: Array
    energy: Array
    edges: Array
    reached: Array


def agreement(patches: Sequence[tuple[Array, Array]], rarities: Sequence[Array], known: Array) -> Agreement:
    """Compare warped pictures, each given with where it reaches. `known` masks what is taken to be the pattern."""
    luma_chroma = [_luma_chroma(pixels) for pixels, _ in patches]
    reference = _statistics(luma_chroma[0], known & patches[0][1])
    prepared = [_prepared(p, reached, known, reference) for p, (_, reached) in zip(luma_chroma, patches, strict=True)]
    pairs = [(0, n) for n in range(1, len(patches))] + list(itertools.pairwise(range(1, len(patches))))
    evidence, edges, sameness = zip(
        *(_compared(prepared[a], prepared[b], np.minimum(rarities[a], rarities[b]), known) for a, b in pairs),
        strict=True,
    )
    # Two pictures that also share their surroundings, as copies do, cannot tell where the pattern ends.
    spill = np.array([np.mean(np.concatenate([e[2], e[-3], e[:, 2], e[:, -3]]) > 0.5) for e in evidence])
    heard = np.flatnonzero(spill <= spill.min() + MAX_SPILL).tolist()
    strokes = _strokes(prepared if len(heard) == len(pairs) else prepared[:1]) & (np.mean(rarities, 0) > 0.5)
    return Agreement(
        _upper_mean([evidence[n] for n in heard]), _upper_mean([edges[n] for n in heard]), min(sameness), strokes
    )


def belonging(pixels: Array, reached: Array, known: Array) -> Agreement:
    """The same maps from one picture alone: whether a pixel has the known part's colours, not its surroundings'."""
    colours = _luma_chroma(pixels)
    patch = _prepared(colours, reached, known, _statistics(colours, known & reached))
    inner, outer = (_likelihood(patch.colours, s) + CHANCE for s in (_samples(patch.colours, known), patch.background))
    evidence = np.log(inner / outer).reshape(known.shape) - OWN_BIAS
    return Agreement(
        np.where(known, 2, np.where(reached, evidence, -1)).astype(np.float32), patch.edges, 1, np.zeros_like(known)
    )


def _luma_chroma(pixels: Array) -> Array:
    return cv2.GaussianBlur(cv2.cvtColor(pixels, cv2.COLOR_RGB2YCrCb).astype(np.float32), (5, 5), 0.8)


def _strokes(patches: Sequence[_Patch]) -> Array:
    if len(patches) <= STROKE:
        return np.zeros_like(patches[0].reached)
    directions = [
        p.gradient * (p.reached / np.sqrt((p.gradient * p.gradient).sum(0) + np.float32(STROKE_FLAT))) for p in patches
    ]
    coherence = np.hypot(*np.mean(directions, 0))
    return np.asarray(len(patches) * coherence**2 > STROKE, np.uint8)


def _upper_mean(maps: Sequence[Array]) -> Array:
    """The mean of the best maps at each pixel: a part that one picture hides is still seen in the others."""
    count, best = math.ceil(BEST_SHARE * len(maps)), list[Array]()
    for rest in maps:  # an insertion sort of whole maps, which is far quicker than sorting each pixel's few values
        for place, held in enumerate(best):
            best[place], rest = np.maximum(held, rest), np.minimum(held, rest)
        best = [*best, rest][:count]
    return np.asarray(sum(best) / count)


def _statistics(colours: Array, mask: Array) -> tuple[Array, Array]:
    mean, deviation = cv2.meanStdDev(colours, mask=mask)
    return mean.ravel(), deviation.ravel()


def _prepared(colours: Array, reached: Array, known: Array, reference: tuple[Array, Array]) -> _Patch:
    """A patch under the reference's light: its colours over the known part get the same mean and contrast."""
    mean, deviation = _statistics(colours, known & reached)
    brighter, stronger = (reference[0][0] + 10) / (mean[0] + 10), (reference[1][0] + 4) / (deviation[0] + 4)
    gain = float(np.clip(np.sqrt(brighter * stronger), 0.4, 2.5))
    offset = reference[0] - gain * mean
    planes = np.ascontiguousarray(colours.transpose(2, 0, 1)) * (np.float32(gain) / TOLERANCES)[:, None, None]
    planes += (offset / TOLERANCES).astype(np.float32)[:, None, None]
    dx, dy = (np.stack([cv2.Sobel(p, -1, x, 1 - x, scale=1 / 8) for p in planes]) for x in (1, 0))
    gradient = np.stack([dx[0], dy[0]]) * TOLERANCES[0]
    edges = 1 - np.float32(STRONG_EDGE) / (np.sqrt((dx * dx + dy * dy).sum(0)) + np.float32(STRONG_EDGE))
    flat = planes.reshape(3, -1)
    return _Patch(
        flat, _samples(flat, reached > known), gradient, _pooled((gradient * gradient).sum(0)), edges, reached
    )


def _samples(colours: Array, mask: Array) -> Array:
    places = np.flatnonzero(mask) if mask.any() else np.arange(mask.size)
    # Steps of the golden ratio scatter the samples, whatever the canvas's width.
    return np.asarray(colours.take(places[(np.arange(SAMPLES) * 0.618034 % 1 * len(places)).astype(int)], 1))


def _likelihood(colours: Array, samples: Array) -> Array:
    """How alike each colour is to the samples, on average."""
    total = np.zeros(colours.shape[1], np.float32)
    _add_likeness(colours, samples, total)
    return total


def _pooled(values: Array) -> Array:
    return cv2.GaussianBlur(values, (7, 7), 1.5)


def _compared(a: _Patch, b: _Patch, rarity: Array, known: Array) -> tuple[Array, Array, float]:
    both = (a.reached & b.reached).astype(np.float32)
    likeness = _alike(*(a.colours - b.colours)).reshape(known.shape)
    chance = (_likelihood(a.colours, b.background) + _likelihood(b.colours, a.background)).reshape(known.shape) / 2
    # Inside a see-through pattern colours often disagree, so there a disagreement says little.
    opaque = float(np.clip(1.3 * cv2.mean((likeness > 0.25).astype(np.float32), known)[0] - 0.25, 0.15, OPAQUE))
    colour = np.log(opaque * likeness / (chance + np.float32(CHANCE)) + (1 - opaque)) - COLOUR_BIAS * opaque
    energy = a.energy + b.energy
    correlation = 2 * _pooled((a.gradient * b.gradient).sum(0)) / (energy + np.float32(1e-3))
    textured = energy / (energy + np.float32(2 * FLAT)) * both
    texture = TEXTURE_WEIGHT * textured * np.maximum(correlation - 0.55, -0.4 * opaque) / 0.45
    # A shared border correlates for a few pixels beyond the pattern; shrinking takes that back.
    texture = np.minimum(texture, np.maximum(cv2.erode(cv2.dilate(texture, _SMALL), _LARGE), 0))
    sameness = float((textured * (correlation > 0.6)).sum() / max(textured.sum(), 1))
    evidence = (colour + texture) * both - 0.3 * (1 - both)
    trust = np.maximum(rarity, 0.5 * known.astype(np.float32))  # any two lines of text agree a little
    return np.minimum(evidence, evidence * trust - (1 - trust)), np.minimum(a.edges, b.edges) * both * trust, sameness


@kernel
def _add_likeness(colours: Array, samples: Array, total: Array) -> None:
    for s in range(SAMPLES):
        y, u, v = samples[0, s], samples[1, s], samples[2, s]
        for n in range(len(total)):
            total[n] += _alike(colours[0, n] - y, colours[1, n] - u, colours[2, n] - v) * np.float32(1 / SAMPLES)


def _alike(y: Array, u: Array, v: Array) -> Array:
    """1 for no difference, with a heavier tail than a Gaussian."""
    spread = np.float32(1) + (y * y + u * u + v * v) * np.float32(0.25)
    likeness: Array = np.float32(1) / (spread * spread * spread)
    return likeness
