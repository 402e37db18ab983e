"""Whether a picture can be judged at all: it must show something, and that something must repeat."""

import cv2
import numpy as np

from motifind.arrays import Array
from motifind.irregularity.surface import evenly_lit

BLANK = "It is blank."
NOT_REPETITIVE = "Nothing in it repeats; if one part does, inspect that part with a box."

FAINTEST = 1.5  # grey levels of local contrast: less is sensor noise or banding, not a texture
BLOCKS = 14  # along a side, in which contrast is measured: fewer accept coarser textures, and more scenes
SMALLEST_BLOCK = 16  # pixels: in a smaller one, the contrast of a texture varies by chance
UNEVEN = 0.75  # log of the contrast of a busy block over a calm one: textures stay below, and scenes lie above
EXAMINED_SIDE = 1024  # pixels: a larger picture is reduced to tell whether it is a texture
PLAIN_LINE = 0.2  # of the variation in the median row or column: one that varies less may be padding
MEASURED_ALONG = 512  # pixels of a row or a column that tell whether it is plain


def without_padding(rgb: Array) -> tuple[slice, slice]:
    """The rows and columns inside any plain bars along the edges."""
    grey = cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY)
    return _between_bars(grey), _between_bars(grey.T)


def _between_bars(lines: Array) -> slice:
    sample = lines[:, :: max(lines.shape[1] // MEASURED_ALONG, 1)]
    means, deviations = sample.mean(1), sample.std(1, dtype=np.float32)
    tolerance = max(PLAIN_LINE * np.median(deviations), 0.5)
    bars = [(deviations <= tolerance) & (abs(means - edge) <= tolerance) for edge in (means[0], means[-1])]
    return slice(int(bars[0].argmin()), len(lines) - int(bars[1][::-1].argmin()))


def why_no_texture(rgb: Array) -> str | None:
    """None if the picture has contrast, and about as much of it everywhere; else the reason not to judge it."""
    step = max(int(np.sqrt(rgb[..., 0].size) / EXAMINED_SIDE), 1)
    sample = np.ascontiguousarray(rgb[::step, ::step])  # not averaged, which would wipe out a fine weave
    squares = np.square(evenly_lit(sample))
    side = max(np.sqrt(squares.size) / BLOCKS, SMALLEST_BLOCK)
    grid = [max(round(length / side), 1) for length in squares.shape[::-1]]
    contrast = np.sqrt(cv2.resize(squares, grid, interpolation=cv2.INTER_AREA))
    calm, busy = np.quantile(contrast, (0.1, 0.9))
    if contrast.max() * max(sample.mean(), 1) < FAINTEST:
        return BLANK
    if busy > calm * np.exp(UNEVEN) or calm * sample.mean() < FAINTEST / 2:
        return NOT_REPETITIVE
    return None
