"""The array type of the package's signatures. Docstrings give shapes and element types."""

from typing import Any, TypeAlias

from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
