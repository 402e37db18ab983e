"""Samples of any depth to 8 bits, scaled by the range that they really use."""

import math

import cv2
import numpy as np
from PIL import Image

from motifind.arrays import Array
from motifind.errors import InputError

OUTLIERS = 0.001  # the share of samples at either end that may be hot pixels, or stand for missing data
MEASURED = 250_000  # samples from which the range is estimated
OVERSHOOT = 16  # floats up to this are 0 to 1 with highlights above; beyond it they count whole levels
_BAND = 1 << 20  # samples that are converted at once, so that a large scan is never copied whole


def from_array(array: Array) -> Image.Image:
    """A grey, RGB or RGBA array of any real type as an image."""
    if array.ndim == 3 and array.shape[2] == 1:
        array = array[..., 0]
    if array.dtype.kind not in "buif" or not (array.ndim == 2 or (array.ndim == 3 and array.shape[2] in (3, 4))):
        raise InputError(f"A {array.dtype} array of shape {array.shape} is not a grey, RGB or RGBA picture.")
    if not array.size:
        raise InputError("It has no pixels.")
    return image_of(array)


def image_of(samples: Array) -> Image.Image:
    """Grey or RGB samples, with alpha after them or without. Alpha has a range of its own."""
    if samples.ndim == 2 or samples.shape[2] == 3 or samples.dtype == np.uint8:
        return Image.fromarray(levels(samples))
    return Image.fromarray(np.dstack([levels(samples[..., :-1]), levels(samples[..., -1])]))


@np.errstate(all="ignore")  # floats may hold any bits
def levels(values: Array) -> Array:
    """Bytes. The range is the narrowest usual one that holds all but the outliers: 0 to 1, or whole bits."""
    if values.dtype == np.uint8:
        return values
    black, white = _range(values)
    gain, rows = 255 / max(white - black, 1e-30), max(_BAND // values[0].size, 1)
    result = np.empty(values.shape, np.uint8)
    for top in range(0, len(values), rows):
        band = values[top : top + rows]
        if band.dtype == np.uint16 and not black:  # as in large scans, where it is several times quicker
            result[top : top + rows] = cv2.convertScaleAbs(band, alpha=gain).reshape(band.shape)
        else:
            result[top : top + rows] = np.fmin(np.fmax((band - np.float64(black)) * gain, 0), 255).round()
    return result


def bulk(values: Array) -> tuple[float, float]:
    """The least and the greatest of the finite samples, less the outliers."""
    step = math.ceil(math.sqrt(values.size / MEASURED))
    measured = values[::step, ::step].astype(np.float64).ravel()
    measured = np.sort(measured[np.isfinite(measured)])
    if not measured.size:
        return 0, 1
    skipped = math.ceil(OUTLIERS * measured.size) if measured.size * OUTLIERS > 0.1 else 0
    return float(measured[skipped]), float(measured[-1 - skipped])


def _range(values: Array) -> tuple[float, float]:
    low, high = bulk(values)
    if low == high and np.isfinite(extremes := (float(values.min()), float(values.max()))).all():
        low, high = extremes  # the few other samples are all that it shows
    if low < 0:
        return low, high
    if high <= 1 or (values.dtype.kind == "f" and high <= OVERSHOOT):
        return 0, max(high, 1)
    white = max(float(np.exp2(math.ceil(math.log2(high + 1)))) - 1, 255)
    has_highlights = values.dtype.kind != "f" and white > 255 and white < values.max() <= 2 * white + 1
    return 0, 2 * white + 1 if has_highlights else white
