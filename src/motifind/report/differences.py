"""The picture of what is left when one copy is subtracted from another."""

import numpy as np

from motifind.arrays import Array

GAIN = 4  # so that compression's noise stays dark, and what is not copied stands out


def difference(first: Array, second: Array) -> Array:
    """Of two aligned RGB crops, once the second has the contrast and the colour of the first. Black is equal."""
    wanted, given = (crop.reshape(-1, 3).astype(float) for crop in (first, second))
    left = np.zeros(len(wanted))
    for _ in range(3):  # each round fits the half that agreed best, since a crop holds surroundings too
        a, b = (values[left <= np.median(left)] for values in (wanted, given))
        toned = (given - b.mean(0)) * (a.std(0) + 1) / (b.std(0) + 1) + a.mean(0)
        left = np.abs(wanted - toned).mean(1)
    return np.repeat(np.minimum(GAIN * left, 255).astype(np.uint8), 3).reshape(first.shape)
