"""The one score: how the cues add up, and the fitted coefficients that put its threshold at 1.

`scripts/calibrate_irregularity.py` writes `calibration.json`.
"""

import functools
import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from motifind.arrays import Array
from motifind.irregularity.evidence import Evidence

PATH = Path(__file__).with_suffix(".json")
ENOUGH_CELLS = 1500  # chance is less well known on a smaller grid


@dataclass(frozen=True)
class Calibration:
    """A cue's limit is the excess at which it alone would mark a place."""

    cues: dict[str, list[float]]
    """For each: its limit in a perfect pattern, the gain on its reach by chance, and its growth for each octave."""
    chance: list[float]
    """The weights of the three measures of chance."""
    few_cells: float
    """How much limits grow on a small grid."""
    scene: list[float]
    """A logistic model over `scene_measures`, with its intercept last."""

    def limits(self, cues: tuple[str, ...], chance: Array, octave: int | Array, cells: int | Array) -> Array:
        """(..., cues), for fields of `Evidence` that may have further axes in front."""
        floor, gain, growth = np.array([self.cues[cue] for cue in cues]).T
        doubt = 1 + self.few_cells * np.log(np.maximum(ENOUGH_CELLS / cells, 1))
        return np.asarray(
            (floor + gain * (chance.reshape(-1, 3) @ self.chance).reshape(chance.shape[:-1]))
            * np.exp(growth * octave)
            * doubt,
            np.float32,
        )

    def shares(self, evidence: Evidence) -> Array:
        """(rows, columns, cues): each cue as a share of its limit."""
        return evidence.excess / self.limits(evidence.cues, evidence.chance, evidence.octave, evidence.cells)

    def is_scene(self, measures: Array) -> bool:
        return bool(np.append(measures, 1) @ self.scene > 0)


def score(shares: Array) -> Array:
    """The 3-norm along the last axis: one cue at its limit makes 1, and so do two at four fifths of theirs."""
    return np.asarray(np.cbrt(np.einsum("...i,...i->...", np.square(shares), shares)))


def strongest(shares: Array, count: int) -> Array:
    """The numbers of the rows of (cells, cues) that could hold the peak under other limits: each cue's highest."""
    ranked = np.c_[shares, score(shares)]
    return np.unique(np.argpartition(-ranked, min(count, len(ranked) - 1), 0)[:count])


@functools.cache
def shipped() -> Calibration:
    return Calibration(**json.loads(PATH.read_text()))
