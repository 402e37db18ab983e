"""The default method: what has no match elsewhere in this picture, by dense primitives and by sparse ones?"""

import contextlib
import functools
import math
import threading

import cv2
import numpy as np

from motifind.arrays import Array
from motifind.features.primitives import Extractor
from motifind.features.selection import DEFAULT, Features
from motifind.irregularity import dense, judging
from motifind.irregularity.results import NotJudgedError
from motifind.irregularity.strangers import repeats_in
from motifind.irregularity.surface import CELL, blurred

FULL_DETAIL_PIXELS = 26_000_000  # a larger picture is reduced to this, which bounds the memory that it takes
LARGE_PIXELS = 4_000_000  # only two pictures beyond this size are inspected at once, however many workers there are
REPEATING = 0.5  # the share of matched primitives from which a picture is one of like objects
COPIES = 0.75  # the same share from which that holds in an even texture, whose matches come and go by chance
HALO_REACH = 1 / 28  # a sigma, as a share of the picture's side
HALO_HALF = 0.02  # the blurred excess over the threshold at which a halo has half its height

_large = threading.Semaphore(2)


def full_detail(width: float, height: float) -> tuple[int, int]:
    """The size at which a picture is inspected."""
    zoom = min(math.sqrt(FULL_DETAIL_PIXELS / (width * height)), 1)
    return max(round(width * zoom), 1), max(round(height * zoom), 1)


def oddness(rgb: Array, features: Features = DEFAULT) -> Array:
    """A heat map in threshold units. Raises `NotJudgedError` for a picture that is blank or does not repeat."""
    shape = rgb.shape[0] // CELL, rgb.shape[1] // CELL
    objection = judging.why_no_texture(rgb)
    with _large if rgb[..., 0].size > LARGE_PIXELS else contextlib.nullcontext():
        maps = [_by_detail(features.posed(), rgb, shape, objection) if features.is_rigid else None]
        if features.unposed and objection != judging.BLANK:
            from motifind.irregularity.unlike import unlike_heat

            maps.append(unlike_heat(features.unposed, rgb, shape))
    if not (judged := [heat for heat in maps if heat is not None]):
        raise NotJudgedError(objection or judging.NOT_REPETITIVE)
    heat = functools.reduce(np.maximum, judged)
    return np.maximum(heat, _halo(heat))


def _by_detail(extractor: Extractor, rgb: Array, shape: tuple[int, int], objection: str | None) -> Array | None:
    """By the picture's own texture, and by the primitives of like objects. None if it has neither."""
    repeats = repeats_in(extractor, rgb)
    if repeats.share >= (REPEATING if objection else COPIES):
        return np.asarray(np.maximum(dense.dense_heat(rgb, shape, repeats.coverage), repeats.heat(shape)))
    return None if objection else dense.dense_heat(rgb, shape, None)


def _halo(heat: Array) -> Array:
    """A flaw's fringe is fainter than its core, yet likelier to be flawed than a ripple far from any flaw."""
    size = [math.ceil(side / 4) for side in heat.shape[::-1]]
    excess = cv2.resize(np.maximum(heat - 1, 0), size, interpolation=cv2.INTER_AREA)
    near = cv2.resize(blurred(excess, HALO_REACH * math.sqrt(excess.size)), heat.shape[::-1])
    halo: Array = dense.FRINGE * near / (near + HALO_HALF)
    return halo
