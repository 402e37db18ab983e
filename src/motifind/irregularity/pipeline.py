"""The default method for a picture alone: what has no match elsewhere in it?"""

import contextlib
import math
import threading
from collections.abc import Iterator
from dataclasses import replace

import cv2
import numpy as np

from motifind.arrays import Array
from motifind.features.fusion import Blend
from motifind.features.primitives import Extractor
from motifind.features.selection import DEFAULT, Features
from motifind.irregularity import judging
from motifind.irregularity.areas import area_evidence, is_doubtful
from motifind.irregularity.calibration import score, shipped
from motifind.irregularity.dense import dense_evidence
from motifind.irregularity.evidence import Evidence
from motifind.irregularity.heat import Layer, heat_map
from motifind.irregularity.results import NotJudgedError
from motifind.irregularity.strangers import repeats_in
from motifind.irregularity.unlike import token_evidence

FULL_DETAIL_PIXELS = 26_000_000  # a larger picture is reduced to this, which bounds the memory that it takes
LARGE_PIXELS = 4_000_000  # only two pictures beyond this size are inspected at once, however many workers there are
REPEATING = 0.5  # the share of matched primitives from which a picture is one of like objects
COPIES = 0.75  # the same share from which that holds in a surface, whose matches come and go by chance
MOST_ALIKE = 8  # among like objects, what stands out equally in this many places is part of the pattern

_large = threading.Semaphore(2)


def full_detail(width: float, height: float) -> tuple[int, int]:
    """The size at which a picture is inspected."""
    zoom = min(math.sqrt(FULL_DETAIL_PIXELS / (width * height)), 1)
    return max(round(width * zoom), 1), max(round(height * zoom), 1)


def room_for(rgb: Array) -> contextlib.AbstractContextManager[object]:
    """Held while a picture is measured, to bound the memory of all workers together."""
    return _large if rgb[..., 0].size > LARGE_PIXELS else contextlib.nullcontext()


def oddness(rgb: Array, features: Features = DEFAULT) -> Array:
    """A heat map in threshold units. Raises `NotJudgedError` for a picture that is blank or does not repeat."""
    if judging.is_blank(rgb):
        raise NotJudgedError(judging.BLANK)
    calibration = shipped()
    with room_for(rgb):
        posed = features.posed() if features.is_rigid else None
        evidence = evidence_in(rgb, posed, features.unposed, calibration.is_scene(judging.scene_measures(rgb)))
        layers, doubtful = [], False
        for own in evidence:
            layers.append(Layer(score(calibration.shares(own)), own.cell))
            doubtful |= own.cues == ("area",) and is_doubtful(own)
    if not layers:
        raise NotJudgedError(judging.NOT_REPETITIVE)
    heat = heat_map(layers, rgb.shape)
    if doubtful and heat.max() < 1:
        raise NotJudgedError(judging.UNLIKE)
    return heat


def evidence_in(rgb: Array, posed: Extractor | None, unposed: Blend | None, is_scene: bool) -> Iterator[Evidence]:
    """All that the picture says of itself. Nothing for a scene, unless it is one of like objects."""
    if posed:
        repeats = repeats_in(posed, rgb)
        repeating = repeats.share >= (REPEATING if is_scene else COPIES)
        if not is_scene:
            yield from dense_evidence(rgb)
            yield from map(_beyond_recurring, area_evidence(rgb)) if repeating else area_evidence(rgb)
        elif repeating:
            yield from map(_beyond_recurring, dense_evidence(rgb, repeats.coverage))
        if repeating:
            yield repeats.strangers()
    if unposed:
        yield from token_evidence(unposed, rgb)


def _beyond_recurring(evidence: Evidence) -> Evidence:
    """Less, for each cue, half of the height that `MOST_ALIKE` separate peaks reach."""
    excess = np.array(evidence.excess)
    for cue in np.moveaxis(excess, 2, 0):
        own = np.ascontiguousarray(cue)
        peaks = np.sort(own[own == cv2.dilate(own, np.ones((9, 9), np.uint8))])
        cue[:] = np.maximum(own - peaks[-MOST_ALIKE:][0] / 2, 0)
    return replace(evidence, excess=excess)
