"""The array type of the package's signatures, whose docstrings give shapes and element types."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array: TypeAlias = NDArray[Any]


def rows(table: Array, chosen: Array | slice) -> Array:
    """`table[chosen]`, several times as quick where the rows are short."""
    if isinstance(chosen, slice):
        return table[chosen]
    return table.compress(chosen, 0) if chosen.dtype == bool else table.take(chosen, 0)


def median(values: ArrayLike) -> float:
    """Of one or more values. `np.median` takes ten times as long for a few, and imports `numpy.ma`."""
    ordered = np.sort(values)
    return float(ordered[len(ordered) // 2] + ordered[(len(ordered) - 1) // 2]) / 2
