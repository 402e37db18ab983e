"""Dominant orientations and gradient histograms of affine patches (Lowe 2004, sections 5 and 6).

A patch is sampled through its frame, so the same kernels serve round and elliptic regions. Layers are uint16.
"""

import math

import numpy as np

from motifind.arrays import Array
from motifind.execution.kernel import kernel

SIDE = 16  # gradient samples across a descriptor's patch: one vector of the widest processors
GRID = SIDE + 2
CELLS, BINS = 4, 8
CELL_STEP, CELL_SPAN = 3, 7  # samples between the starts of cells, and that a cell reaches
DESCRIPTOR_STEP = 1.0  # frame units between samples: wider is more distinctive, and takes in more background
COMPASS_SIDE = 10
COMPASS_GRID = COMPASS_SIDE + 2
COMPASS_STEP = 0.75
COMPASS_BINS = 36
SECOND_PEAK = 0.8  # of the highest: a direction this strong gives the point a second primitive
CLIP = 0.2  # of the norm, which keeps one strong edge from dominating a descriptor


def _lattice(grid: int, step: float) -> Array:
    """(2, grid * grid) offsets of a square of samples."""
    offsets = (np.arange(grid) - (grid - 1) / 2) * step
    return np.array(np.meshgrid(offsets, offsets), np.float32).reshape(2, -1)


def _pooling() -> Array:
    """(CELLS, SIDE): each sample's share in each cell along one axis, under a Gaussian window."""
    position = (np.arange(SIDE) - (SIDE - 1) / 2) * (CELLS + 0.5) / SIDE
    shares = np.maximum(1 - np.abs(position - (np.arange(CELLS)[:, None] - (CELLS - 1) / 2)), 0)
    return np.asarray(shares * np.exp(-0.5 * (position / (CELLS / 2)) ** 2), np.float32)


_PATCH, _COMPASS, _POOLING = _lattice(GRID, DESCRIPTOR_STEP), _lattice(COMPASS_GRID, COMPASS_STEP), _pooling()
_WINDOW = np.exp(-0.5 * (_COMPASS**2).sum(0) / 1.7**2)[COMPASS_GRID + 1 :].astype(np.float32)


def oriented(layers: Array, layer: Array, xy: Array, frames: Array) -> tuple[Array, Array]:
    """Turn each frame to its patch's dominant gradient directions, at most two.

    Returns which input each turned frame came from, and the turned frames.
    """
    owners, turned = np.empty(2 * len(xy), np.int64), np.empty((2 * len(xy), 2, 2), np.float32)
    work, corners = np.zeros((5, COMPASS_GRID**2), np.float32), np.empty((3, COMPASS_GRID**2), np.uint32)
    count = _orient(
        layers.reshape(len(layers), -1),
        layers.shape[2],
        layer,
        xy,
        frames,
        _COMPASS,
        _WINDOW,
        work,
        corners,
        owners,
        turned,
    )
    return owners[:count], turned[:count]


def histograms(layers: Array, layer: Array, xy: Array, frames: Array) -> Array:
    """(n, 128) SIFT descriptors of unit length, ordered by cell row, direction and cell column."""
    found = np.empty((len(xy), CELLS * BINS * CELLS), np.float32)
    work, corners = np.zeros((5, GRID**2), np.float32), np.empty((3, GRID**2), np.uint32)
    _describe(
        layers.reshape(len(layers), -1),
        layers.shape[2],
        layer,
        xy,
        frames,
        _PATCH,
        _POOLING,
        work,
        corners,
        np.empty(CELLS * BINS * SIDE, np.float32),
        found,
    )
    return found


def mirror_order() -> Array:
    """The permutation of a descriptor's bins that describes the mirror image of its patch."""
    bins = np.arange(CELLS * BINS * CELLS).reshape(CELLS, BINS, CELLS)
    return bins[::-1, -np.arange(BINS)].ravel()


def _gradients(
    flat: Array, width: int, xy: Array, frame: Array, lattice: Array, grid: int, work: Array, corners: Array
) -> None:
    """Sample a patch. work[0] gets its gradients' lengths and work[1] their directions in turns, `grid` to a row."""
    height = len(flat) // width
    x0, y0, a, b, c, d = xy[0], xy[1], frame[0, 0], frame[0, 1], frame[1, 0], frame[1, 1]
    right, bottom, zero = np.float32(width - 1.01), np.float32(height - 1.01), np.float32(0)
    us, vs, fx, fy, patch = lattice[0], lattice[1], work[2], work[3], work[4]
    for n in range(grid * grid):
        x, y = min(max(x0 + a * us[n] + b * vs[n], zero), right), min(max(y0 + c * us[n] + d * vs[n], zero), bottom)
        column, row = np.int32(x), np.int32(y)
        fx[n], fy[n], corners[0, n] = x - np.float32(column), y - np.float32(row), row * np.int32(width) + column
    for n in range(grid * grid):
        corners[1, n], corners[2, n] = _pair(flat, corners[0, n]), _pair(flat[width:], corners[0, n])
    for n in range(grid * grid):
        top, low = _between(corners[1, n], fx[n]), _between(corners[2, n], fx[n])
        patch[n] = top + fy[n] * (low - top)
    lengths, turns = work[0], work[1]
    up, left, after, down = patch[1:], patch[grid:], patch[grid + 2 :], patch[2 * grid + 1 :]
    for n in range(grid * (grid - 2) - 2):
        dx, dy = after[n] - left[n], down[n] - up[n]
        lengths[n], turns[n] = math.sqrt(dx * dx + dy * dy), _turns(dx, dy)


def _pair(flat: Array, at: np.uint32) -> np.uint32:
    """A pixel and the next, which one load fetches."""
    return np.uint32(np.uint32(flat[np.uint64(at)]) | np.uint32(flat[np.uint64(at) + np.uint64(1)]) << np.uint32(16))


def _between(pair: np.uint32, share: np.float32) -> np.float32:
    left, right = np.float32(np.int32(pair & np.uint32(0xFFFF))), np.float32(np.int32(pair >> np.uint32(16)))
    return left + share * (right - left)


def _turns(dx: np.float32, dy: np.float32) -> np.float32:
    """The direction of a vector, from 0 to 1, by a polynomial that is within 0.3 degrees."""
    ax, ay = abs(dx), abs(dy)
    ratio = min(ax, ay) / (max(ax, ay) + np.float32(1e-12))
    turn = ratio * (np.float32(0.125) + np.float32(0.0435) * (np.float32(1) - ratio))
    turn = np.float32(0.25) - turn if ay > ax else turn
    turn = np.float32(0.5) - turn if dx < 0 else turn
    return np.float32(1) - turn if dy < 0 else turn


@kernel
def _orient(
    layers: Array, width: int, layer: Array, xy: Array, frames: Array, lattice: Array, window: Array, work: Array,
    corners: Array, owners: Array, turned: Array,
) -> int:  # fmt: skip
    count = 0
    lengths, turns, raw, smooth, ranks = work[0], work[1], work[2], work[3], corners[0]
    for n in range(len(xy)):
        frame = frames[n]
        _gradients(layers[layer[n]], width, xy[n], frame, lattice, COMPASS_GRID, work, corners)
        for b in range(COMPASS_BINS + 8):
            raw[b] = 0
        for row in range(COMPASS_SIDE):
            for at in range(row * COMPASS_GRID, row * COMPASS_GRID + COMPASS_SIDE):
                position, weight = turns[at] * np.float32(COMPASS_BINS), lengths[at] * window[at]
                low = np.uint32(position)
                share = weight * (position - np.float32(low))
                raw[low + 3] += weight - share
                raw[low + 4] += share
        raw[3] += raw[COMPASS_BINS + 3]
        raw[4] += raw[COMPASS_BINS + 4]
        for b in range(3):
            raw[b], raw[COMPASS_BINS + 3 + b] = raw[COMPASS_BINS + b], raw[3 + b]
        highest = np.float32(0)
        for b in range(COMPASS_BINS + 2):  # smooth[b + 1] is direction b, with one wrapped bin at each end
            smooth[b] = raw[b] + raw[b + 4] + np.float32(2) * (raw[b + 1] + raw[b + 3]) + np.float32(2.5) * raw[b + 2]
            highest = max(highest, smooth[b])
        for b in range(COMPASS_BINS):  # a peak's height and its direction in one number, so that `max` finds both
            height = smooth[b + 1]
            counts = (height > highest * np.float32(SECOND_PEAK)) & (height > smooth[b]) & (height >= smooth[b + 2])
            ranks[b] = np.uint32(height / highest * np.float32(2**20)) << 8 | 255 - b if counts else 0
        for _ in range(2):
            rank = np.uint32(0)
            for b in range(COMPASS_BINS):
                rank = max(rank, ranks[b])
            if not rank:
                break
            best = 255 - (rank & 255)
            height, ranks[best] = smooth[best + 1], 0
            before, after = smooth[best], smooth[best + 2]
            angle = (best + (before - after) / (2 * (before - 2 * height + after))) * (2 * math.pi / COMPASS_BINS)
            cosine, sine = math.cos(angle), math.sin(angle)
            for axis in range(2):
                turned[count, axis, 0] = frame[axis, 0] * cosine + frame[axis, 1] * sine
                turned[count, axis, 1] = frame[axis, 1] * cosine - frame[axis, 0] * sine
            owners[count] = n
            count += 1
    return count


@kernel
def _describe(
    layers: Array, width: int, layer: Array, xy: Array, frames: Array, lattice: Array, pooling: Array, work: Array,
    corners: Array, strips: Array, found: Array,
) -> None:  # fmt: skip
    """Pools down the columns into `strips`, a (CELLS, BINS, SIDE) block, and then along them."""
    lengths, turns, shares = work[0], work[1], work[2]
    one, zero, half = np.float32(1), np.float32(0), np.float32(BINS / 2)
    for n in range(len(xy)):
        _gradients(layers[layer[n]], width, xy[n], frames[n], lattice, GRID, work, corners)
        for b in range(BINS):
            for at in range(SIDE * GRID):
                away = abs(turns[at] * np.float32(BINS) - np.float32(b))
                shares[at] = lengths[at] * max(one - (half - abs(half - away)), zero)
            for cell in range(CELLS):
                strip, weights = strips[(cell * BINS + b) * SIDE :], pooling[cell]
                for column in range(len(weights)):
                    total = zero
                    for row in range(CELL_STEP * cell, CELL_STEP * cell + CELL_SPAN):
                        total += weights[row] * shares[row * GRID + column]
                    strip[column] = total
        out = found[n]
        for s in range(CELLS * BINS):
            for cell in range(CELLS):
                total = zero
                for column in range(CELL_STEP * cell, CELL_STEP * cell + CELL_SPAN):
                    total += strips[s * SIDE + column] * pooling[cell, column]
                out[s * CELLS + cell] = total
        _normalise(out, np.float32(CLIP))
        _normalise(out, one)


def _normalise(vector: Array, ceiling: np.float32) -> None:
    total = np.float32(1e-12)
    for n in range(len(vector)):
        total += vector[n] * vector[n]
    scale = np.float32(1) / math.sqrt(total)
    for n in range(len(vector)):
        vector[n] = min(vector[n] * scale, ceiling)
