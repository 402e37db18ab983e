"""Find what recurs in unlabelled pictures, and where."""

import importlib
from typing import TYPE_CHECKING, Any

from motifind.errors import CancelledError, InputError, MotifindError, OutputError, QueryError, StorageError, UsageError

if TYPE_CHECKING:
    from motifind.api.demo import demo
    from motifind.api.discovery import Discovery, discover
    from motifind.api.features import extract
    from motifind.api.index import Index, IndexInfo
    from motifind.api.search import Query, Search, read_queries
    from motifind.features.primitives import Primitives
    from motifind.options import PartitionConstants, RerankConstants, WordConstants
    from motifind.results import Instance, Pattern, Picture, Region, Skipped
    from motifind.search.results import Answer, Hit
    from motifind.storage.updating import Changes

__all__ = [
    "Answer",
    "CancelledError",
    "Changes",
    "Discovery",
    "Hit",
    "Index",
    "IndexInfo",
    "InputError",
    "Instance",
    "MotifindError",
    "OutputError",
    "PartitionConstants",
    "Pattern",
    "Picture",
    "Primitives",
    "Query",
    "QueryError",
    "Region",
    "RerankConstants",
    "Search",
    "Skipped",
    "StorageError",
    "UsageError",
    "WordConstants",
    "demo",
    "discover",
    "extract",
    "read_queries",
]  # fmt: skip

# Names are imported on first use, so that `import motifind` and `--help` load neither NumPy nor OpenCV.
_HOMES = {
    "api.demo": ["demo"],
    "api.discovery": ["Discovery", "discover"],
    "api.features": ["extract"],
    "api.index": ["Index", "IndexInfo"],
    "api.search": ["Query", "Search", "read_queries"],
    "search.results": ["Answer", "Hit"],
    "storage.updating": ["Changes"],
    "features.primitives": ["Primitives"],
    "options": ["PartitionConstants", "RerankConstants", "WordConstants"],
    "results": ["Instance", "Pattern", "Picture", "Region", "Skipped"],
}


def __getattr__(name: str) -> Any:
    for module, names in _HOMES.items():
        if name in names:
            return getattr(importlib.import_module(f"motifind.{module}"), name)
    raise AttributeError(f"module 'motifind' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
