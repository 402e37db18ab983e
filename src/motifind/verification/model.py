"""From evidence to log odds. `scripts/fit_verifier.py` fits the coefficients in `model.json`."""

import functools
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from motifind.arrays import Array
from motifind.hypotheses.regions import Hypothesis, Region

Factor = Mapping[str, float]
"""A logistic model: a coefficient for each measurement, and the "bias"."""
Evidence = Mapping[str, Array | float]
STORED = Path(__file__).with_name("model.json")


@dataclass(frozen=True)
class Model:
    """A hypothesis is a match if several things all hold, and each has a logistic factor of its own.

    So one factor can ask whether the agreement is beyond chance, and another whether it is of the whole thing: no
    amount of the first makes up for a lack of the second. A later stage of evidence revises the factors.
    """

    stages: Mapping[str, Mapping[str, Factor]]
    threshold: float
    """The log odds from which a hypothesis is a match."""
    hopeless: float
    """The log odds by primitives below which pixels are not compared."""

    def factors(self, stage: str, evidence: Evidence, region: Region, hypotheses: Sequence[Hypothesis]) -> Evidence:
        """The log odds of each, for some `hypotheses` about a `region`. Only the script that fits looks at those."""
        return {name: linear(factor, evidence) for name, factor in self.stages[stage].items()}


def combined(*log_odds: Array | float) -> Array:
    """The log odds that several independent things all hold."""
    return np.asarray(-np.log(np.expm1(np.logaddexp(0, -np.array(log_odds).clip(-30, 30)).sum(0))))


def linear(factor: Factor, evidence: Evidence) -> Array:
    """The log odds of one factor."""
    return np.asarray(sum(weight * (1 if name == "bias" else evidence[name]) for name, weight in factor.items()))


@functools.cache
def fitted() -> Model:
    return Model(**json.loads(STORED.read_text()))
