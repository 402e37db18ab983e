"""Kernels through Numba: to machine code that needs nothing of Numba's, or to an ordinary Numba function."""

import functools
import inspect
import sys
import types
from collections.abc import Callable
from typing import Any

import llvmlite.binding as llvm
import numba
import numpy as np

from motifind.execution.kernel_inputs import DATA, SHAPE, Signature, is_named, may_call

# Reordering sums lets loops vectorise. Infinities and NaN keep their meaning.
_OPTIONS = {"fastmath": {"reassoc", "contract", "arcp", "nsz", "afn"}, "error_model": "numpy"}
_UNWRAPPED = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True, "forceinline": True}


def plain(function: Callable[..., Any]) -> Any:
    """As `numba.njit` makes it, which heeds Numba's settings and compiles in every run."""
    return _jitted(function.__module__, inlined=False)[function.__name__]


def machine_code(function: Callable[..., Any], signature: Signature, symbol: str, machine: Any) -> bytes:
    """Machine code that exports `symbol`, which takes the flattened values."""
    scope = {"carray": numba.carray, "np": np, "body": _jitted(function.__module__, inlined=True)[function.__name__]}
    parameters: dict[str, Any] = {}

    def argument(kind: Any) -> str:
        if is_named(kind):
            scope[kind[0].__name__] = kind[0]
            return f"{kind[0].__name__}({', '.join(map(argument, kind[1]))})"
        name, scalar = f"a{len(parameters)}", {int: numba.int64, float: numba.float32}.get(kind)
        parameters[name] = scalar or numba.types.CPointer(numba.types.voidptr)
        if scalar:
            return name
        shape = "".join(f"carray({name}[{SHAPE}], {kind[1]}, np.intp)[{axis}], " for axis in range(kind[1]))
        return f"carray({name}[{DATA}], ({shape}), np.{np.dtype(kind[0]).type.__name__})"

    call = f"body({', '.join(map(argument, signature))})"
    statement = f"return {call}" if function.__annotations__["return"] is int else f"{call}; return 0"
    exec(f"def entry({', '.join(parameters)}): {statement}", scope)
    compiled = numba.cfunc(numba.int64(*parameters.values()), **_OPTIONS)(scope["entry"])

    module = llvm.parse_assembly(compiled.inspect_llvm())
    for value in (*module.functions, *module.global_variables):
        if value.name == compiled.native_name:
            value.name = symbol
        elif not value.is_declaration:
            value.linkage = "internal"
    passes = llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options(speed_level=3))
    pruning = llvm.create_new_module_pass_manager()
    pruning.add_ipsccp_pass()  # proves that the entry point never takes its path for errors
    pruning.add_simplify_cfg_pass()
    pruning.add_global_dead_code_eliminate_pass()
    pruning.run(module, passes)
    if needs := [f.name for f in module.functions if f.is_declaration and f.name.startswith(("numba_", "NRT_", "Py"))]:
        raise RuntimeWarning(f"{function.__name__} may raise or allocate, for which it needs Numba's {needs}")
    return bytes(machine.emit_object(module))


@functools.cache
def _jitted(module_name: str, *, inlined: bool) -> dict[str, Any]:
    """A module's globals, with the functions that a kernel may call replaced by Numba ones."""
    scope = dict(vars(sys.modules[module_name]))
    for name, function in [item for item in scope.items() if may_call(item[1], module_name)]:
        if function.__module__ != module_name:
            scope[name] = _jitted(function.__module__, inlined=inlined)[function.__name__]
            continue
        # LLVM optimises a function again in each caller, so Numba itself puts a kernel's body into its entry.
        inline = "always" if hasattr(function, "__wrapped__") else "never"
        options = {"inline": inline, **_UNWRAPPED} if inlined else {"nogil": True}
        scope[name] = numba.njit(**options, **_OPTIONS)(
            types.FunctionType(inspect.unwrap(function).__code__, scope, name)
        )
    return scope
