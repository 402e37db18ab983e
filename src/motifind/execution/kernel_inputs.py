"""What a kernel is compiled from: the types of its arguments, and the functions and constants that it reaches."""

import functools
import hashlib
import inspect
import itertools
import sys
import types
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

Signature = tuple[Any, ...]
"""For each argument: `int`, `float`, an array's type and dimensions, or a named tuple's class and signature."""

# Where NumPy's C struct of an array has the pointers to its data and to its shape, in words. Reading them in
# machine code is several times quicker than asking for them in Python.
DATA, SHAPE = (object.__basicsize__ // np.intp().itemsize + field for field in (0, 2))


def flattened(arguments: Iterable[Any], values: list[Any]) -> Signature | None:
    """Append the arrays and numbers to `values`. None if machine code would misread one."""
    kinds: list[Any] = []
    for argument in arguments:
        if isinstance(argument, np.ndarray):
            if not (argument.flags.c_contiguous and argument.ndim and argument.dtype.isnative):
                return None
            kinds.append((argument.dtype.char, argument.ndim))
        elif isinstance(argument, tuple):
            if (fields := flattened(argument, values)) is None:
                return None
            kinds.append((type(argument), fields))
            continue
        else:
            kinds.append(float if isinstance(argument, (float, np.floating)) else int)
        values.append(argument)
    return tuple(kinds)


def rebuilt(signature: Signature, values: Iterator[Any]) -> Iterator[Any]:
    """The arguments again from their flattened values, with numbers of the widths that machine code takes."""
    for kind in signature:
        if is_named(kind):
            yield kind[0](*rebuilt(kind[1], values))
        else:
            yield np.float32(next(values)) if kind is float else int(next(values)) if kind is int else next(values)


def leaves(signature: Signature) -> list[Any]:
    """The kinds of the flattened values."""
    nested = (leaves(kind[1]) if is_named(kind) else [kind] for kind in signature)
    return list(itertools.chain(*nested))


def is_named(kind: Any) -> bool:
    """Whether a signature's entry stands for a named tuple."""
    return isinstance(kind, tuple) and isinstance(kind[0], type)


def may_call(value: object, module_name: str) -> bool:
    """Whether one of a module's globals is a function of its own, or of this package."""
    return inspect.isfunction(value) and value.__module__.startswith((module_name, "motifind."))


def digest(function: Callable[..., Any], signature: Signature) -> str:
    """Changes whenever the machine code would. Numba freezes the constants that a function reads, wherever from."""
    own = [_text(f"{__package__}.{name}") for name in ("kernel_inputs", "compiling")]
    parts = [*own, function.__name__, _described(signature), *_reached(function, set())]
    return hashlib.sha256("\n".join(parts).encode()).hexdigest()


def _reached(function: Callable[..., Any], seen: set[object]) -> Iterator[str]:
    """The text of a function's file, the value of each constant that it names, and the same for all that it calls."""
    seen.add(function := inspect.unwrap(function))
    yield _text(function.__module__)
    names = sorted(_names(function.__code__))
    scopes = [function.__globals__]
    for scope in scopes:
        for name in (name for name in names if name in scope):
            if may_call(value := scope[name], function.__module__):
                yield from () if inspect.unwrap(value) in seen else _reached(value, seen)
            elif not inspect.ismodule(value):
                yield f"{name} = {_described(value)}"
            elif value.__name__.startswith("motifind.") and all(vars(value) is not other for other in scopes):
                scopes.append(vars(value))


def _names(code: types.CodeType) -> set[str]:
    inner = (_names(constant) for constant in code.co_consts if isinstance(constant, types.CodeType))
    return set(code.co_names).union(*inner)


def _described(value: object) -> str:
    """A constant as text that is the same in every run."""
    if isinstance(value, np.ndarray):
        return f"{value.dtype}{value.shape}{hashlib.sha256(value.tobytes()).hexdigest()}"
    if isinstance(value, tuple):
        return f"({', '.join(map(_described, value))})"
    if callable(value):
        return f"{getattr(value, '__name__', '')}{getattr(value, '_fields', '')}"
    return repr(value) if isinstance(value, int | float | complex | str | np.generic | np.dtype) else ""


@functools.cache
def _text(module_name: str) -> str:
    """A digest of a module's file, which is not imported for that."""
    module = sys.modules.get(module_name)
    path = inspect.getfile(module) if module else Path(__file__).with_name(f"{module_name.rpartition('.')[2]}.py")
    return hashlib.sha256(Path(path).read_bytes()).hexdigest()
