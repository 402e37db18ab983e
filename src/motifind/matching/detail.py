"""The detail that a picture shows on a canvas: its luma and chroma, without their noise and their shading.

A canvas is cut into blocks of STEP x STEP pixels. A plane is kept by phases: the first pixel of every block, then the
second of every block, and so on. Each loop then does one thing to all blocks, and vectorises.
"""

import functools
import math
from typing import NamedTuple

import cv2
import numpy as np

from motifind.arrays import Array
from motifind.media.pyramid import Pyramid

STEP = 6
NOISE_BLUR, SHADE_BLUR = 0.8, 2.2  # pixels: detail is what lies between these
CHROMA_GAIN = 2.5  # more tells inks apart, and is harsher on recoloured copies
RADIUS = 4  # of the wider blur
LANES = 16  # of the widest vectors
BLOCKS = 35 * LANES  # the room for a phase. It is constant so that the compiler knows which rows cannot overlap
PLANE = STEP * STEP * BLOCKS

_FINE, _WIDE = (cv2.getGaussianKernel(*blur, cv2.CV_32F).ravel() for blur in ((5, NOISE_BLUR), (9, SHADE_BLUR)))


class Blocks(NamedTuple):
    """Of a canvas, row by row."""

    origins: Array
    """(2, BLOCKS): each block's first pixel, measured from the middle of the canvas."""
    across: int
    used: int


class Shown(NamedTuple):
    """An RGB picture of 2 x 2 pixels or more, under a canvas."""

    pixels: Array
    """Flat."""
    width: int
    height: int
    matrix: Array
    """From the middle of the canvas."""

    @classmethod
    def of(cls, picture: Pyramid, matrix: Array) -> "Shown":
        pixels, matrix = picture.for_warp(matrix)
        if min(pixels.shape[:2]) < 2:
            pixels = np.pad(pixels, ((0, 1), (0, 1), (0, 0)), "edge")
        return cls(pixels.ravel(), pixels.shape[1], pixels.shape[0], matrix)


class Room(NamedTuple):
    """For work in progress."""

    planes: Array
    """(2, PLANE)."""
    starts: Array
    """(BLOCKS,) uint32."""
    shares: Array
    """(2, BLOCKS)."""
    corners: Array
    """(4, BLOCKS) uint32."""

    @classmethod
    def new(cls) -> "Room":
        words = np.empty((5, BLOCKS), np.uint32)
        return cls(np.empty((2, PLANE), np.float32), words[0], np.empty((2, BLOCKS), np.float32), words[1:])


@functools.lru_cache(4096)
def blocks_of(size: tuple[int, int]) -> Blocks:
    """For a canvas of about 100 x 100, or as many pixels in another shape."""
    across, down = (math.ceil((side + 2 * RADIUS) / STEP) for side in size)
    if (down + 2) * across + LANES > BLOCKS:  # loops read two rows of blocks, and a vector, past the last
        raise ValueError(f"A canvas of {size[0]} x {size[1]} is too large to correlate.")
    row, column = np.divmod(np.arange(BLOCKS), across)
    origins = np.array([STEP * column - (size[0] - 1) / 2, STEP * row - (size[1] - 1) / 2], np.float32)
    return Blocks(origins, across, across * down)


def at(y: int, x: int, across: int) -> np.uint64:
    """Where a plane has the pixel that is (x, y) from the first block's corner. Those of the other blocks follow."""
    return np.uint64((y % STEP * STEP + x % STEP) * BLOCKS + y // STEP * across + x // STEP)


def lanes(count: int) -> range:
    """So many blocks, and as many more as fill the last vector."""
    return range(np.uint64((count + LANES - 1) // LANES * LANES))


def band_pass(shown: Shown, blocks: Blocks, room: Room, planes: Array) -> None:
    """Fill the (3, PLANE) `planes`."""
    for phase in range(STEP * STEP):
        first = phase * BLOCKS
        for n in range(np.uint64(first + blocks.used), np.uint64(first + blocks.used + 2 * blocks.across + LANES)):
            planes[0, n] = planes[1, n] = planes[2, n] = room.planes[0, n] = room.planes[1, n] = 0
        _aim(shown, phase, blocks, room)
        _fetch(shown, blocks.used, room)
        _interpolate(room, blocks.used, planes[0, first:], planes[1, first:], planes[2, first:])
    for plane in range(len(planes)):  # a constant count would be unrolled, which is slow to compile
        _blur_difference(planes[plane], room.planes[0], room.planes[1], blocks.across, blocks.used)


def _aim(shown: Shown, phase: int, blocks: Blocks, room: Room) -> None:
    """The four pixels that each sample lies between, and its place among them. Beyond the picture, its border."""
    (a, b, c), (d, e, f), (g, h, i) = _floats(shown.matrix[0]), _floats(shown.matrix[1]), _floats(shown.matrix[2])
    right, bottom, zero = np.float32(shown.width - 1.01), np.float32(shown.height - 1.01), np.float32(0)
    dx, dy = np.float32(phase % STEP - RADIUS), np.float32(phase // STEP - RADIUS)
    for n in lanes(blocks.used):
        x, y = blocks.origins[0, n] + dx, blocks.origins[1, n] + dy
        nearness = np.float32(1) / (g * x + h * y + i)
        u, v = (a * x + b * y + c) * nearness, (d * x + e * y + f) * nearness
        u, v = min(u, right) if u > 0 else zero, min(v, bottom) if v > 0 else zero  # which takes NaN to 0
        column, row = np.int32(u), np.int32(v)
        room.starts[n] = np.uint32(row * np.int32(3 * shown.width) + column * np.int32(3))
        room.shares[0, n], room.shares[1, n] = u - np.float32(column), v - np.float32(row)


def _floats(row: Array) -> tuple[np.float32, np.float32, np.float32]:
    return np.float32(row[0]), np.float32(row[1]), np.float32(row[2])


def _fetch(shown: Shown, count: int, room: Room) -> None:
    """A pixel as one word. An eastern one is read with the byte before it, so that no word leaves the picture."""
    flat, south = shown.pixels, np.uint64(3 * shown.width)
    for n in lanes(count):
        west = np.uint64(room.starts[n])
        east = west + np.uint64(2)
        room.corners[0, n], room.corners[1, n] = _word(flat, west), _word(flat, east)
        room.corners[2, n], room.corners[3, n] = _word(flat, west + south), _word(flat, east + south)


def _word(flat: Array, start: np.uint64) -> np.uint32:
    word = np.uint32(0)
    for n in range(4):
        word |= np.uint32(flat[start + np.uint64(n)]) << np.uint32(8 * n)
    return word


def _interpolate(room: Room, count: int, luma: Array, red: Array, blue: Array) -> None:
    """Into YCrCb, less its offsets."""
    for n in lanes(count):
        r, g, b = _channel(room, n, 0), _channel(room, n, 8), _channel(room, n, 16)
        y = np.float32(0.299) * r + np.float32(0.587) * g + np.float32(0.114) * b
        luma[n] = y
        red[n], blue[n] = (r - y) * np.float32(0.713 * CHROMA_GAIN), (b - y) * np.float32(0.564 * CHROMA_GAIN)


def _channel(room: Room, n: int, shift: int) -> np.float32:
    nw, ne = _byte(room.corners[0, n], shift), _byte(room.corners[1, n], shift + 8)
    sw, se = _byte(room.corners[2, n], shift), _byte(room.corners[3, n], shift + 8)
    top, low = nw + room.shares[0, n] * (ne - nw), sw + room.shares[0, n] * (se - sw)
    return np.float32(top + room.shares[1, n] * (low - top))


def _byte(word: np.uint32, shift: int) -> np.float32:
    return np.float32(np.int32(word >> np.uint32(shift) & np.uint32(255)))


def _blur_difference(plane: Array, fine: Array, wide: Array, across: int, count: int) -> None:
    """In place. The result is moved by RADIUS up and to the left, which takes the margin back."""
    for phase in range(STEP * STEP):
        y, x = divmod(phase, STEP)
        for n in lanes(count):
            narrow = broad = np.float32(0)
            for t in range(len(_FINE)):
                narrow += _FINE[t] * plane[at(y + t + 2, x, across) + n]
            for t in range(len(_WIDE)):
                broad += _WIDE[t] * plane[at(y + t, x, across) + n]
            fine[at(y, x, across) + n], wide[at(y, x, across) + n] = narrow, broad
    for phase in range(STEP * STEP):
        y, x = divmod(phase, STEP)
        for n in lanes(count):
            total = np.float32(0)
            for t in range(len(_FINE)):
                total += _FINE[t] * fine[at(y, x + t + 2, across) + n]
            for t in range(len(_WIDE)):
                total -= _WIDE[t] * wide[at(y, x + t, across) + n]
            plane[at(y, x, across) + n] = total
