"""The colour round each primitive, which grey descriptors leave out."""

import cv2
import numpy as np

from motifind.arrays import Array

UNKNOWN = -128
"""Stands for the colour of a primitive in a grey picture, which may be a copy of a coloured one."""
GREY = 2.5  # the spread of chroma levels below which a picture is grey or toned, not coloured
LEVELS = 5  # halvings of the picture; each primitive reads the one that suits its size
UNIT = 100
CONTRAST = 0.7  # relative difference of chroma at which two colours are wholly unlike
UNKNOWN_UNLIKENESS = 0.3


def colours_at(pixels: Array, poses: Array) -> Array:
    """(n, 2) int8 chroma relative to brightness, so that shade changes it little."""
    found = np.full((len(poses), 2), UNKNOWN, np.int8)
    levels = np.clip(np.rint(np.log2(2.5 * poses[:, 2])), 1, LEVELS)
    reduced = cv2.cvtColor(cv2.pyrDown(pixels), cv2.COLOR_RGB2YCrCb)
    if cv2.meanStdDev(reduced)[1][1:].max() < GREY:
        return found
    for level in range(1, LEVELS + 1):
        x, y = (
            np.clip(np.rint(poses[levels == level, :2] / 2**level), 0, np.subtract(reduced.shape[1::-1], 1))
            .astype(int)
            .T
        )
        values = reduced[y, x].astype(np.float32)
        found[levels == level] = np.clip(UNIT * (values[:, 1:] - 128) / (values[:, :1] + 60), -127, 127)
        reduced = cv2.pyrDown(reduced)
    return found


def unlikeness(first: Array, second: Array) -> Array:
    """From 0 for the same colours to 1 for unlike ones."""
    (a, b), (c, d) = first.T.astype(np.float32), second.T.astype(np.float32)
    difference = np.sqrt((a - c) ** 2 + (b - d) ** 2) / (np.sqrt(a * a + b * b) + np.sqrt(c * c + d * d) + UNIT / 10)
    return np.where(
        (a == UNKNOWN) | (c == UNKNOWN), np.float32(UNKNOWN_UNLIKENESS), np.minimum(difference / CONTRAST, 1) ** 2
    )
