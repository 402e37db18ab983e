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
STORED = Path(__file__).with_name("model.json")


@dataclass(frozen=True)
class Model:
    """A stage of evidence multiplies the probabilities of its factors, and hands its log odds to the next stage.

    So one factor can ask whether the agreement is beyond chance, and another whether it is of the whole thing: no
    amount of the first makes up for a lack of the second.
    """

    stages: Mapping[str, Sequence[Factor]]
    threshold: float
    """The log odds from which a hypothesis is a match."""
    hopeless: float
    """The log odds by primitives below which pixels are not compared."""

    def log_odds(
        self, stage: str, evidence: Mapping[str, Array | float], region: Region, hypotheses: Sequence[Hypothesis]
    ) -> Array:
        """Of the `hypotheses` about a `region`. Only the script that fits the model looks at those two."""
        return combined([_linear(factor, evidence) for factor in self.stages[stage]])


def combined(log_odds: Sequence[Array]) -> Array:
    """The log odds that several independent things all hold."""
    if len(log_odds) == 1:
        return log_odds[0]
    return np.asarray(-np.log(np.expm1(sum(np.logaddexp(0, -own.clip(-30, 30)) for own in log_odds))))


def _linear(factor: Factor, evidence: Mapping[str, Array | float]) -> Array:
    return np.asarray(sum(weight * (1 if name == "bias" else evidence[name]) for name, weight in factor.items()))


@functools.cache
def fitted() -> Model:
    return Model(**json.loads(STORED.read_text()))
