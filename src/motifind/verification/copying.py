"""The stage of the model that tells a copy of pixels from a look-alike. `scripts/fit_clones.py` fits `dense.json`."""

import functools
import json
from collections.abc import Mapping
from pathlib import Path

from motifind.verification.model import Factor, combined, linear

STORED = Path(__file__).with_name("dense.json")


def copy_log_odds(evidence: Mapping[str, float]) -> float:
    """One factor asks whether the two parts show enough, one whether they agree, and one whether they are not drawn."""
    return float(combined(*(linear(factor, evidence) for factor in factors().values())))


@functools.cache
def factors() -> dict[str, Factor]:
    return dict(json.loads(STORED.read_text()))
