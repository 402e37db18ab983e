"""K random partitions of a picture into G x H subimages (Yuan and Wu, section 2.2)."""

import functools
import zlib
from dataclasses import dataclass

import numpy as np

from motifind.arrays import Array
from motifind.execution.kernel import kernel
from motifind.geometry import Size

Grid = tuple[int, int]
"""G and H: subimages along the picture's longer side, and along its shorter one."""
GRID: Grid = (4, 3)
PARTITIONS = 24  # K: more steadies the votes, at a cost in proportion


@dataclass(frozen=True, eq=False)
class Partitions:
    """Subimages are numbered row by row within a partition. Lines run between pixels: 0 is the picture's edge."""

    xs: Array
    """(K, columns + 1) float32: the vertical lines of each partition, both edges included."""
    ys: Array
    """(K, rows + 1)."""

    def __len__(self) -> int:
        return len(self.xs)

    @functools.cached_property
    def areas(self) -> Array:
        """(K, G * H): each subimage's share of the picture."""
        widths, heights = (np.diff(lines) / (lines[0, -1] - lines[0, 0]) for lines in (self.xs, self.ys))
        areas: Array = (heights[:, :, None] * widths[:, None, :]).reshape(len(self), -1)
        return areas

    @property
    def boxes(self) -> Array:
        """(K, G * H, 4): each subimage's x0, y0, x1, y1."""
        xs, ys = self.xs[:, None, :], self.ys[:, :, None]
        corners = np.broadcast_arrays(xs[..., :-1], ys[:, :-1], xs[..., 1:], ys[:, 1:])
        return np.stack(corners, -1).reshape(len(self), -1, 4)

    def cells(self, xy: Array) -> tuple[Array, Array]:
        """(K, n): the subimage that holds each point; and (K, G * H): the number of points in each subimage."""
        cells = np.zeros((len(self), len(xy)), np.int32)
        counts = np.zeros((len(self), (self.xs.shape[1] - 1) * (self.ys.shape[1] - 1)), np.int32)
        _count(self.xs, self.ys, np.ascontiguousarray(xy.T, np.float32), cells, counts)
        return cells, counts


def random_partitions(size: Size, grid: Grid, count: int, rng: np.random.Generator) -> Partitions:
    """`count` independent partitions by uniformly placed lines. The grid is turned for a portrait picture."""
    lines = []
    for length, cells in zip(size, grid if size[0] >= size[1] else grid[::-1], strict=True):
        cuts = np.empty((count, cells + 1), np.float32)
        cuts[:, 0], cuts[:, 1:-1], cuts[:, -1] = 0, np.sort(rng.uniform(0, length, (count, cells - 1))), length
        lines.append(cuts)
    return Partitions(*lines)


def content_rng(seed: int, descriptors: Array) -> np.random.Generator:
    """Randomness that follows a picture's content, so that neither its name nor its place in the input matters."""
    return np.random.default_rng([seed, zlib.crc32(descriptors[:64].tobytes())])


def default_partitions(size: Size, seed: int, descriptors: Array) -> Partitions:
    """Those of the default method, for a picture with these descriptors."""
    return random_partitions(size, GRID, PARTITIONS, content_rng(seed, descriptors))


def unbroken_probability(pattern: Size, size: Size, grid: Grid) -> float:
    """Eq. 1: the chance that no line of one partition crosses a pattern's bounding box."""
    columns, rows = grid if size[0] >= size[1] else grid[::-1]
    return (1 - pattern[0] / size[0]) ** (columns - 1) * (1 - pattern[1] / size[1]) ** (rows - 1)


@kernel
def _count(xs: Array, ys: Array, points: Array, cells: Array, counts: Array) -> None:
    for k in range(len(xs)):
        locate(xs[k], ys[k], points, cells[k])
        for cell in cells[k]:
            counts[k, np.uint32(cell)] += 1


def locate(xs: Array, ys: Array, points: Array, cells: Array) -> None:
    """For kernels: add to `cells` the subimage of one partition that holds each of the (2, n) `points`."""
    _add_beyond(points[0], xs[1:-1], 1, cells)
    _add_beyond(points[1], ys[1:-1], len(xs) - 1, cells)


def _add_beyond(positions: Array, lines: Array, step: int, cells: Array) -> None:
    for line in lines:
        for n in range(len(positions)):
            cells[n] += np.int32(step) if positions[n] + np.float32(0.5) >= line else np.int32(0)
