"""The array type of the package's signatures, whose docstrings give shapes and element types."""

from typing import Any, TypeAlias

from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]


def rows(table: Array, chosen: Array | slice) -> Array:
    """`table[chosen]`, several times as quick where the rows are short."""
    if isinstance(chosen, slice):
        return table[chosen]
    return table.compress(chosen, 0) if chosen.dtype == bool else table.take(chosen, 0)
