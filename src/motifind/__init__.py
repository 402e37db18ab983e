"""Find what recurs in unlabelled pictures, and where."""

import importlib
from typing import TYPE_CHECKING, Any

from motifind.errors import CancelledError, InputError, MotifindError, OutputError, UsageError

if TYPE_CHECKING:
    from motifind.api.demo import demo
    from motifind.api.discovery import Discovery, discover
    from motifind.api.features import extract
    from motifind.api.irregularity import Irregularity, irregular
    from motifind.features.primitives import Primitives
    from motifind.irregularity.results import Inspection, Verdict
    from motifind.options import PartitionConstants
    from motifind.results import Instance, Pattern, Picture, Region, Skipped

__all__ = [
    "CancelledError", "Discovery", "InputError", "Inspection", "Instance", "Irregularity", "MotifindError",
    "OutputError", "PartitionConstants", "Pattern", "Picture", "Primitives", "Region", "Skipped", "UsageError",
    "Verdict", "demo", "discover", "extract", "irregular",
]  # fmt: skip

# Names are imported on first use, so that `import motifind` and `--help` load neither NumPy nor OpenCV.
_HOMES = {
    "api.demo": ["demo"],
    "api.discovery": ["Discovery", "discover"],
    "api.features": ["extract"],
    "api.irregularity": ["Irregularity", "irregular"],
    "features.primitives": ["Primitives"],
    "irregularity.results": ["Inspection", "Verdict"],
    "options": ["PartitionConstants"],
    "results": ["Instance", "Pattern", "Picture", "Region", "Skipped"],
}


def __getattr__(name: str) -> Any:
    for module, names in _HOMES.items():
        if name in names:
            return getattr(importlib.import_module(f"motifind.{module}"), name)
    raise AttributeError(f"module 'motifind' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
