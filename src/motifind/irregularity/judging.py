"""Whether a picture can be judged at all: it must show something, and that something must repeat."""

import cv2
import numpy as np

from motifind.arrays import Array
from motifind.irregularity.results import NotJudgedError
from motifind.irregularity.surface import evenly_lit

BLANK = "It is blank."
NOT_REPETITIVE = "Nothing in it repeats; if one part does, inspect that part with a box."

FAINTEST = 1.5  # grey levels of local contrast: less is sensor noise or banding, not a texture
BLOCKS = 14  # along a side, in which contrast is measured: fewer accept coarser textures, and more scenes
UNEVEN = 0.75  # log of the contrast of a busy block over a calm one: textures stay below, and scenes lie above
EXAMINED_SIDE = 1024  # pixels: a larger picture is reduced to tell whether it is a texture
PLAIN_LINE = 2  # grey levels: a row or a column that varies by no more is padding


def without_padding(rgb: Array) -> tuple[slice, slice]:
    """The rows and columns inside any plain bars along the edges."""
    grey = cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY)
    rows, columns = (np.flatnonzero(np.ptp(grey, axis) > PLAIN_LINE) for axis in (1, 0))
    if not len(rows) or not len(columns):  # stripes are plain along their length
        return slice(0, grey.shape[0]), slice(0, grey.shape[1])
    return slice(rows[0], rows[-1] + 1), slice(columns[0], columns[-1] + 1)


def require_texture(rgb: Array) -> None:
    """Raise `NotJudgedError` unless the picture has contrast, and about as much of it everywhere."""
    zoom = min(EXAMINED_SIDE / np.sqrt(rgb[..., 0].size), 1)
    step = int(1 / zoom)
    sample = np.ascontiguousarray(rgb[::step, ::step])  # not averaged, which would wipe out a fine weave
    squares = np.square(evenly_lit(sample))
    side = max(np.sqrt(squares.size) / BLOCKS, 16)
    grid = [max(round(length / side), 1) for length in squares.shape[::-1]]
    contrast = np.sqrt(cv2.resize(squares, grid, interpolation=cv2.INTER_AREA))
    calm, busy = np.quantile(contrast, (0.1, 0.9))
    if contrast.max() * max(sample.mean(), 1) < FAINTEST:
        raise NotJudgedError(BLANK)
    if busy > calm * np.exp(UNEVEN) or calm * sample.mean() < FAINTEST / 2:
        raise NotJudgedError(NOT_REPETITIVE)
