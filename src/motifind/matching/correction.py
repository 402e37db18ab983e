"""The small homography that best explains the shifts of many windows, by iteratively reweighted least squares."""

import numpy as np

from motifind.arrays import Array
from motifind.execution.kernel import kernel

TOLERANCES = np.array([3.0, 1.5, 1.0, 0.8])  # pixels of error at which a window's weight has fallen, round by round
STIFFNESS = np.array([0.002, 0.005, 0.005, 0.002, 0.005, 0.005, 0.01, 0.01])  # against changes that few windows ask for


def correction(places: Array, peaks: Array) -> tuple[Array, Array]:
    """The change in pixels to each entry of a homography of `places`, which lie within -1 to 1; and the errors left.

    A row of `peaks` starts with a window's shift (x, y), how firmly that is fixed (xx, xy, yy), and its weight.
    """
    errors, system = peaks[:, :2].astype(float), np.empty((10, 9))
    _fit(places, peaks, system, errors)
    dx, xx, xy, dy, yx, yy, wx, wy = system[:8, 8].tolist()
    return np.array([[xx, xy, dx], [yx, yy, dy], [wx, wy, 0]]), errors


@kernel
def _fit(places: Array, peaks: Array, system: Array, errors: Array) -> None:
    """The first eight rows of `system` are the normal equations; the next two, a window's derivatives."""
    along_x, along_y = system[8], system[9]
    for tolerance in TOLERANCES:
        for i in range(8):
            for j in range(9):
                system[i, j] = STIFFNESS[i] if i == j else 0.0
        for n in range(len(places)):
            if peaks[n, 5] > 0:
                trace = peaks[n, 2] + peaks[n, 4]
                xx, xy, yy, ex, ey = (
                    peaks[n, 2] / trace,
                    peaks[n, 3] / trace,
                    peaks[n, 4] / trace,
                    errors[n, 0],
                    errors[n, 1],
                )
                weight = peaks[n, 5] / (1 + 2 * (xx * ex * ex + 2 * xy * ex * ey + yy * ey * ey) / tolerance**2) ** 2
                _derivatives(places[n, 0], places[n, 1], along_x, along_y)
                along_x[8], along_y[8] = peaks[n, 0], peaks[n, 1]
                for i in range(8):
                    a, b = weight * (xx * along_x[i] + xy * along_y[i]), weight * (xy * along_x[i] + yy * along_y[i])
                    for j in range(9):
                        system[i, j] += a * along_x[j] + b * along_y[j]
        _solve(system)
        for n in range(len(places)):
            _derivatives(places[n, 0], places[n, 1], along_x, along_y)
            errors[n, 0], errors[n, 1] = peaks[n, 0], peaks[n, 1]
            for i in range(8):
                errors[n, 0] -= along_x[i] * system[i, 8]
                errors[n, 1] -= along_y[i] * system[i, 8]


def _derivatives(x: float, y: float, along_x: Array, along_y: Array) -> None:
    along_x[0], along_x[1], along_x[2], along_x[3], along_x[4], along_x[5] = 1, x, y, 0, 0, 0
    along_y[0], along_y[1], along_y[2], along_y[3], along_y[4], along_y[5] = 0, 0, 0, 1, x, y
    along_x[6], along_x[7], along_y[6], along_y[7] = -x * x, -x * y, -x * y, -y * y


def _solve(system: Array) -> None:
    """Gauss-Jordan elimination, which leaves the solution in the last column. Stiffness keeps each pivot positive."""
    for i in range(8):
        for row in range(8):
            factor = system[row, i] / system[i, i] if row != i else 0.0
            for j in range(9):
                system[row, j] -= factor * system[i, j]
    for i in range(8):
        system[i, 8] /= system[i, i]
