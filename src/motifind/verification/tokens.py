"""The stage of the model that judges a likeness by tokens. `scripts/fit_tokens.py` fits `tokens.json`."""

import functools
import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from motifind.arrays import Array
from motifind.features.fusion import Blend
from motifind.likeness.field import matching_cosine
from motifind.likeness.spots import Spot, usual_likeness
from motifind.verification.model import Factor, fitted, linear

STORED = Path(__file__).with_name("tokens.json")


@dataclass(frozen=True)
class Standard:
    """What is known of the examples with which regions are compared, and so what a likeness to them is worth."""

    alike: float
    """The cosine from which two tokens match."""
    sees_objects: bool
    usual: float
    """How like each other the examples are; 0 for a lone one."""
    copies: bool
    """Whether geometry has confirmed them, in which case it would have found most true instances too."""
    cut_out: bool
    """Whether one is a query, which was described without its surroundings and so matches less well."""

    @classmethod
    def of(cls, extractor: Blend, examples: Sequence[Array] = (), copies: bool = False, cut_out: bool = False) -> Self:
        """Without `examples`, the standard for two regions that would start a kind."""
        return cls(matching_cosine(extractor.radius), extractor.sees_objects, usual_likeness(examples), copies, cut_out)

    def evidence(self, spot: Spot) -> dict[str, float]:
        """Cosines count on the way from a bare match, 0, to identity, 1, so that they compare across extractors.

        Only copies set a level to fall short of. A kind's founders were picked for being the most alike, and what
        could start a kind must be able to join one, or kinds would split.
        """
        closeness = (spot.likeness - self.alike) / (1 - self.alike)
        return {
            "closeness": closeness,
            "object_closeness": closeness * self.sees_objects,
            "shortfall": max(self.usual - spot.likeness, 0) / (1 - self.alike) * self.copies,
            "blends_in": spot.blends_in and not self.sees_objects,
            "copies": self.copies,
            "cut_out": self.cut_out,
            "sees_objects": self.sees_objects,
        }

    def log_odds(self, spot: Spot) -> float:
        """That a region shows what the examples show."""
        return float(linear(factor(), self.evidence(spot)))

    def accepts(self, spot: Spot) -> bool:
        """By the threshold of every other match."""
        return self.log_odds(spot) >= fitted().threshold


@functools.cache
def factor() -> Factor:
    return dict(json.loads(STORED.read_text()))
