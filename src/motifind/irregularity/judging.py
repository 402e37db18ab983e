"""Whether a picture can be judged by itself: it must show a surface, and not a scene."""

import math

import cv2
import numpy as np

from motifind.arrays import Array
from motifind.irregularity.surface import DARK, blurred, chroma, evenly_lit, log_brightness

BLANK = "It is blank."
NOT_REPETITIVE = "Nothing in it repeats; if one part does, inspect that part with a box, or give good pictures."
UNLIKE = "A large part of it is unlike the rest: a flaw, or the edge of the part. Give a box, or good pictures."

FAINTEST = 1.5  # grey levels of local contrast: less is sensor noise or banding, not a texture
BLOCKS = 12  # along a side, in which contrast is measured: fewer accept coarser textures, and more scenes
SMALLEST_BLOCK = 12  # pixels: in a smaller one, the contrast of a texture varies by chance
EXAMINED_SIDE = 384  # pixels: a larger picture is reduced to tell whether it is a scene
SAMPLED_SIDE = 1024  # and thinned out to this, to tell whether it is blank
PLAIN_LINE = 0.2  # of the variation in the median row or column: one that varies less may be padding
MEASURED_ALONG = 512  # pixels of a row or a column that tell whether it is plain


def without_padding(rgb: Array) -> tuple[slice, slice]:
    """The rows and columns inside a plain frame, or between like bars. A bar along one edge alone may be a flaw."""
    grey = cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY)
    bars = np.array([_bars(grey), _bars(grey.T)])
    if not bars.all():
        bars = np.minimum(bars, 2 * bars[:, ::-1])
    (top, bottom), (left, right) = bars.tolist()
    return slice(top, grey.shape[0] - bottom), slice(left, grey.shape[1] - right)


def _bars(lines: Array) -> tuple[int, int]:
    """How many plain lines there are at the start, and at the end."""
    sample = lines[:, :: max(lines.shape[1] // MEASURED_ALONG, 1)]
    means, deviations = sample.mean(1), sample.std(1, dtype=np.float32)
    tolerance = max(PLAIN_LINE * np.median(deviations), 0.5)
    first, last = ((deviations <= tolerance) & (abs(means - edge) <= tolerance) for edge in (means[0], means[-1]))
    return int(first.argmin()), int(last[::-1].argmin())


def is_blank(rgb: Array) -> bool:
    step = max(int(np.sqrt(rgb[..., 0].size) / SAMPLED_SIDE), 1)
    sample = np.ascontiguousarray(rgb[::step, ::step])  # not averaged, which would wipe out a fine weave
    return bool(np.sqrt(_block_means(np.square(evenly_lit(sample))).max()) * max(sample.mean(), DARK) < FAINTEST)


def scene_measures(rgb: Array) -> Array:
    """What tells a scene from a surface, as logarithms. The margins, where a part may end, are left out.

    They are how much the blocks differ in fine contrast, in coarse contrast and in chroma; how much a block differs
    from its neighbours in brightness; and the usual coarse contrast.
    """
    top, left = np.array(rgb.shape[:2]) // 10
    inner = rgb[top:-top, left:-left]
    zoom = min(EXAMINED_SIDE / math.sqrt(inner[..., 0].size), 1)
    inner = cv2.resize(inner, [math.ceil(side * zoom) for side in inner.shape[1::-1]], interpolation=cv2.INTER_AREA)
    plane = log_brightness(inner)
    bands = plane - blurred(plane, 1.5), blurred(plane, 4) - blurred(plane, 8)
    fine, coarse = (np.log(np.sqrt(_block_means(band**2)) + 0.005) for band in bands)
    colour, tone = chroma(_block_means(inner).astype(np.float32)), _block_means(plane)
    patchiness = np.quantile(abs(tone - cv2.blur(tone, (3, 3))), 0.75)
    ranges = _range(fine) + 0.1, _range(coarse) + 0.1, _range(colour).sum() + 0.03, patchiness + 0.01
    return np.append(np.log(ranges), np.median(coarse))


def _block_means(values: Array) -> Array:
    side = max(math.sqrt(math.prod(values.shape[:2])) / BLOCKS, SMALLEST_BLOCK)
    grid = [max(round(length / side), 2) for length in values.shape[1::-1]]
    return cv2.resize(values, grid, interpolation=cv2.INTER_AREA)


def _range(blocks: Array) -> Array:
    low, high = np.quantile(blocks, (0.15, 0.85), (0, 1))
    return np.asarray(high - low)
