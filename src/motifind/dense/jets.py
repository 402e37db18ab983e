"""A descriptor at every pixel: the local jet, turned to its gradient, and freed of mirroring, brightness and contrast.

The jet is the Gaussian derivatives up to some order. As circular harmonics they turn by a mere change of phase, like
the Zernike moments of Cozzolino et al., who keep only magnitudes. With the phases, one match gives a whole pose.

Koenderink and van Doorn, "Representation of local geometry in the visual system", 1987.
Cozzolino, Poggi and Verdoliva, "Efficient dense-field copy-move forgery detection", 2015.
"""

import functools
import math
from typing import NamedTuple

import cv2
import numpy as np

from motifind.arrays import Array
from motifind.execution.kernel import kernel

SIGMA = 2.2  # pixels: less finds smaller copies, and bears less noise
ORDER = 6  # of the highest derivative: more tells more places apart, and bears less change of scale
REACH = 8  # pixels that the filters extend to each side
FLATTEST = 0.25  # grey levels: the norm of a jet below which it is mere rounding
STEADY = 0.15  # the gradient's least share of the norm, without which the direction is noise
UNIT = 127  # the norm of a code
CHANNELS = (ORDER + 1) * (ORDER + 2) // 2 - 1
WIDTH = 32  # bytes of a code, padded


class Jets(NamedTuple):
    """Parallel arrays, with a row for each described place."""

    codes: Array
    """(n, WIDTH) int8."""
    poses: Array
    """(n, 4) float32: x, y, and the gradient's direction as a vector, whose length is 2 if the code was mirrored."""


class _Basis(NamedTuple):
    taps: Array
    """(ORDER + 1, 2 REACH + 1): the Gaussian's derivatives."""
    mixing: Array
    """(n, ORDER + 1): each channel's weights on the derivatives of its order, by their order in y."""
    orders: Array
    turns: Array
    """Each channel's angular frequency. Those that have one come in pairs, real and imaginary."""


def describe(grey: Array, stride: int, into: Jets) -> int:
    """Write the jets of a float32 picture's every `stride`th row and column, except flat ones. Returns their number."""
    basis, width = _basis(), grey.shape[1]
    padded = cv2.copyMakeBorder(grey, REACH, REACH, REACH, REACH, cv2.BORDER_REFLECT)
    lines, channels = np.empty((2, width + 2 * REACH), "f"), np.empty((len(basis.orders), width), "f")
    return _describe(padded.ravel(), basis, stride, lines, channels, np.empty((6, width), "f"), into)


@functools.cache
def _basis() -> _Basis:
    x = np.arange(-REACH, REACH + 1) / SIGMA
    window = np.exp(-x * x / 2) / np.exp(-x * x / 2).sum()
    # Polynomials that are orthogonal on the sampled window, so that no filter answers to a lower order.
    q, r = np.linalg.qr(np.sqrt(window)[:, None] * np.vander(x, ORDER + 1, increasing=True))
    taps = (q * np.sign(np.diag(r))).T * np.sqrt(window)
    rows = []
    for order in range(1, ORDER + 1):
        norms = np.sqrt([math.factorial(k) * math.factorial(order - k) for k in range(order + 1)])
        for turn in range(order, -1, -2):
            # The coefficients of (x + iy)^a (x - iy)^b, where a + b is the order and a - b the angular frequency.
            weights = np.poly([-1j] * ((order + turn) // 2) + [1j] * ((order - turn) // 2)) * norms
            for part in (weights.real, weights.imag)[: 1 + (turn > 0)]:
                # Natural pictures have less in the higher orders, which the factor `order` evens out.
                rows.append((np.pad(order * part / np.linalg.norm(part), (0, ORDER - order)), order, turn))
    mixing, orders, turns = map(np.array, zip(*sorted(rows, key=lambda row: (row[2] == 0, row[2])), strict=True))
    return _Basis(np.ascontiguousarray(taps, "f"), mixing.astype("f"), orders, turns)


@kernel
def _describe(padded: Array, basis: _Basis, stride: int, lines: Array, channels: Array, work: Array, into: Jets) -> int:
    count = 0
    for row in range((len(padded) // lines.shape[1] - 2 * REACH) // stride):
        y = row * stride + stride // 2
        _harmonics(padded, y, basis, lines, channels)
        _normalise(basis.turns, channels, work)
        for column in range(channels.shape[1] // stride):
            x = column * stride + stride // 2
            if work[4, x] > 0:
                for c in range(len(channels)):
                    into.codes[count, c] = np.int8(channels[c, x])
                length = np.float32(1.5 - 0.5 * work[5, x])
                into.poses[count, 0], into.poses[count, 1] = x, y
                into.poses[count, 2], into.poses[count, 3] = work[0, x] * length, work[1, x] * length
                count += 1
    return count


def _harmonics(padded: Array, y: int, basis: _Basis, lines: Array, channels: Array) -> None:
    """Filter one row: down the columns, along the row, and then mix the derivatives of each order."""
    for c in range(len(channels)):
        for x in range(channels.shape[1]):
            channels[c, x] = 0
    column, derivative = lines[0], lines[1]
    for down in range(ORDER + 1):
        _filter(padded[y * len(column) :], len(column), basis.taps[down], column, len(column))
        for across in range(down == 0, ORDER + 1 - down):
            _filter(column, 1, basis.taps[across], derivative, channels.shape[1])
            for c in range(len(channels)):
                weight = basis.mixing[c, down]
                if basis.orders[c] == down + across and abs(weight) > 1e-6:
                    for x in range(channels.shape[1]):
                        channels[c, x] += weight * derivative[x]


def _filter(values: Array, step: int, taps: Array, filtered: Array, count: int) -> None:
    for x in range(count):
        filtered[x] = 0
    for t in range(2 * REACH + 1):
        shifted, tap = values[t * step :], taps[t]
        for x in range(count):
            filtered[x] += tap * shifted[x]


def _normalise(turns: Array, channels: Array, work: Array) -> None:
    """Bring a row's jets to their canonical pose. `work` gets the direction, its power, the gain and the handedness."""
    width = channels.shape[1]
    cos, sin, real, imaginary, gain, hand = work[0], work[1], work[2], work[3], work[4], work[5]
    for x in range(width):
        gain[x], real[x], imaginary[x], hand[x] = 0, 1, 0, 1
    for c in range(len(channels)):
        for x in range(width):
            gain[x] += channels[c, x] * channels[c, x]
    for x in range(width):
        slope = np.sqrt(channels[0, x] * channels[0, x] + channels[1, x] * channels[1, x]) + np.float32(1e-9)
        norm = np.sqrt(gain[x])
        cos[x], sin[x] = channels[0, x] / slope, channels[1, x] / slope
        gain[x] = np.float32(UNIT) / norm if (norm > FLATTEST) & (slope > np.float32(STEADY) * norm) else np.float32(0)
    c = 0
    for turn in range(1, ORDER + 1):
        for x in range(width):
            real[x], imaginary[x] = real[x] * cos[x] + imaginary[x] * sin[x], imaginary[x] * cos[x] - real[x] * sin[x]
        while turns[c] == turn:
            a, b = channels[c], channels[c + 1]
            for x in range(width):
                a[x], b[x] = a[x] * real[x] - b[x] * imaginary[x], a[x] * imaginary[x] + b[x] * real[x]
            c += 2
    for x in range(width):
        # A mirror negates the imaginary parts. Two of low order, and so of little noise, say which way round this is.
        hand[x] = 1 if channels[3, x] + channels[7, x] >= 0 else -1
    for odd in range(1, c, 2):
        for x in range(width):
            channels[odd, x] *= hand[x]
    for c in range(len(channels)):
        for x in range(width):
            channels[c, x] *= gain[x]
