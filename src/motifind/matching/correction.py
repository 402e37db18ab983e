"""The small homography that best explains the shifts of many windows, by iteratively reweighted least squares."""

import math

import numpy as np

from motifind.arrays import Array
from motifind.execution.kernel import kernel

TOLERANCES = np.array([3.0, 1.5, 1.0, 0.8])  # pixels of error at which a window's weight has fallen, round by round
STIFFNESS = np.array([0.002, 0.005, 0.005, 0.002, 0.005, 0.005, 0.01, 0.01])  # against changes that few windows ask for


@kernel
def correct(places: Array, peaks: Array, table: Array, system: Array, errors: Array) -> None:
    """Fit a change in pixels to the eight free entries of a homography of `places`, which lie within -1 to 1.

    A row of `peaks` starts with a window's shift (x, y), how firmly that is fixed (xx, xy, yy), and its weight.
    The change is left in the last column of the (8, 9) `system`, as dx, xx, xy, dy, yx, yy, wx, wy, and what remains of
    each shift in `errors`. `table` has 11 rows, and two columns for each window.
    """
    count = 0
    for n in range(len(places)):
        if peaks[n, 5] > 0:
            _equations(places[n], peaks[n], table, count)
            count += 2
    quality, weights = table[9], table[10]
    for i in range(8):
        system[i, 8] = 0
    for tolerance in TOLERANCES:
        _residuals(table, system, count, weights)
        for n in range(0, count, 2):
            error = 2 * (weights[n] ** 2 + weights[n + 1] ** 2) / tolerance**2
            weights[n] = weights[n + 1] = quality[n] / (1 + error) ** 2
        for i in range(len(system)):
            for j in range(i, system.shape[1]):
                total = np.float32(0)
                for n in range(np.uint64(count)):
                    total += weights[n] * table[i, n] * table[j, n]
                system[i, j] = total
        _solve(system)
    for n in range(len(places)):
        along_x, along_y = _derivatives(places[n])
        errors[n, 0], errors[n, 1] = peaks[n, 0], peaks[n, 1]
        for i in range(8):
            errors[n, 0] -= along_x[i] * system[i, 8]
            errors[n, 1] -= along_y[i] * system[i, 8]


def _equations(place: Array, peak: Array, table: Array, n: int) -> None:
    """A window's two, in columns `n` and `n + 1`. A Cholesky factor of its firmness makes them independent."""
    trace = peak[2] + peak[4]
    a = math.sqrt(peak[2] / trace)
    b = peak[3] / trace / a
    c = math.sqrt(max(peak[4] / trace - b * b, 0))
    along_x, along_y = _derivatives(place)
    for i in range(8):
        table[i, n], table[i, n + 1] = a * along_x[i] + b * along_y[i], c * along_y[i]
    table[8, n], table[8, n + 1], table[9, n] = a * peak[0] + b * peak[1], c * peak[1], peak[5]


def _derivatives(place: Array) -> tuple[tuple[float, ...], tuple[float, ...]]:
    x, y = np.float64(place[0]), np.float64(place[1])
    return (1.0, x, y, 0.0, 0.0, 0.0, -x * x, -x * y), (0.0, 0.0, 0.0, 1.0, x, y, -x * y, -y * y)


def _residuals(table: Array, system: Array, count: int, out: Array) -> None:
    for n in range(np.uint64(count)):
        out[n] = table[8, n]
    for i in range(len(system)):
        change = np.float32(system[i, 8])
        for n in range(np.uint64(count)):
            out[n] -= change * table[i, n]


def _solve(system: Array) -> None:
    """Gauss-Jordan elimination, which leaves the solution in the last column. Stiffness keeps each pivot positive."""
    for i in range(len(system)):
        system[i, i] += STIFFNESS[i]
        for j in range(i):
            system[i, j] = system[j, i]
    for i in range(len(system)):
        for row in range(len(system)):
            factor = system[row, i] / system[i, i] if row != i else 0.0
            for j in range(9):
                system[row, j] -= factor * system[i, j]
    for i in range(len(system)):
        system[i, 8] /= system[i, i]
