"""The `kernel` decorator: loops that Numba compiles once, and that later runs call without importing Numba.

Importing Numba and warming its cache takes longer than a whole small job. So a kernel is compiled to a
C function whose machine code is cached, loaded with llvmlite and called through ctypes, which also releases the GIL.

In return a kernel allocates nothing and raises nothing. It takes C-contiguous arrays, integers, floats and named
tuples of those, writes into arrays that its caller made, and returns an integer or nothing. It calls functions of
its own file, and those that the file imports by name from this package. The cache is keyed on the text of those files.
"""

import contextlib
import ctypes
import functools
import hashlib
import inspect
import itertools
import logging
import sys
import threading
import types
import zlib
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, ParamSpec, TypeVar, cast

import numpy as np

from motifind.execution.files import publish

P = ParamSpec("P")
R = TypeVar("R", int, None)
Signature = tuple[Any, ...]
"""For each argument: `int`, `float`, an array's type and dimensions, or a named tuple's class and signature."""

# Where NumPy's C struct of an array has the pointers to its data and to its shape, in words. Reading them in
# machine code is several times quicker than asking for them in Python.
_DATA, _SHAPE = (object.__basicsize__ // np.intp().itemsize + field for field in (0, 2))
_SCALARS: dict[Any, Any] = {int: ctypes.c_int64, float: ctypes.c_float}
_lock = threading.RLock()  # LLVM and Numba's compiler are not thread-safe
# Reordering sums lets loops vectorise. Infinities and NaN keep their meaning.
_OPTIONS = {"fastmath": {"reassoc", "contract", "arcp", "nsz", "afn"}, "error_model": "numpy"}
_UNWRAPPED = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True, "forceinline": True}


def kernel(function: Callable[P, R]) -> Callable[P, R]:
    """Compile `function` on first use, once for each combination of argument types."""
    loaded: dict[Signature, Any] = {}

    @functools.wraps(function)
    def call(*arguments: Any) -> Any:
        values: list[Any] = []
        if (signature := _flattened(arguments, values)) is None:
            raise ValueError(f"{function.__name__} needs C-contiguous arrays with an axis, in native byte order")
        if signature not in loaded:
            with _lock:
                if signature not in loaded:
                    loaded[signature] = _load(function, signature)
        return loaded[signature](*values)

    return cast("Callable[P, R]", call)


def _flattened(arguments: Iterable[Any], values: list[Any]) -> Signature | None:
    """Append the arrays and numbers to `values`. None if machine code would misread one."""
    kinds: list[Any] = []
    for argument in arguments:
        if isinstance(argument, np.ndarray):
            if not (argument.flags.c_contiguous and argument.ndim and argument.dtype.isnative):
                return None
            kinds.append((argument.dtype.char, argument.ndim))
        elif isinstance(argument, tuple):
            if (fields := _flattened(argument, values)) is None:
                return None
            kinds.append((type(argument), fields))
            continue
        else:
            kinds.append(float if isinstance(argument, (float, np.floating)) else int)
        values.append(argument)
    return tuple(kinds)


def _leaves(signature: Signature) -> list[Any]:
    """The kinds of the flattened values."""
    nested = (_leaves(kind[1]) if _is_named(kind) else [kind] for kind in signature)
    return list(itertools.chain(*nested))


def _is_named(kind: Any) -> bool:
    return isinstance(kind, tuple) and isinstance(kind[0], type)


def _load(function: Callable[..., Any], signature: Signature) -> Any:
    """The kernel as a ctypes function, from the cache if it is there and whole."""
    import llvmlite.binding as llvm
    from platformdirs import user_cache_path

    engine, _, host = _jit()
    key = repr((_digest(function.__module__), function.__name__, signature, host))
    symbol = f"{function.__name__.strip('_')}_{hashlib.sha256(key.encode()).hexdigest()[:24]}"
    path = user_cache_path("motifind") / "kernels" / symbol
    code = b""
    with contextlib.suppress(OSError, zlib.error):
        code = zlib.decompress(path.read_bytes())
    if not code:
        code = _compile(function, signature, symbol)
        with contextlib.suppress(OSError):  # with nowhere to write, every run compiles
            path.parent.mkdir(parents=True, exist_ok=True)
            publish(path, zlib.compress(code))
    engine.add_object_file(llvm.ObjectFileRef.from_data(code))
    engine.finalize_object()
    parameters = [_SCALARS.get(kind, ctypes.py_object) for kind in _leaves(signature)]
    return ctypes.CFUNCTYPE(ctypes.c_int64, *parameters)(engine.get_function_address(symbol))


def _compile(function: Callable[..., Any], signature: Signature, symbol: str) -> bytes:
    """Machine code that exports `symbol`, which takes the flattened values."""
    _announce()
    import llvmlite.binding as llvm
    import numba

    scope = {"carray": numba.carray, "np": np, "body": _jitted(function.__module__)[function.__name__]}
    parameters: dict[str, Any] = {}

    def argument(kind: Any) -> str:
        if _is_named(kind):
            scope[kind[0].__name__] = kind[0]
            return f"{kind[0].__name__}({', '.join(map(argument, kind[1]))})"
        name, scalar = f"a{len(parameters)}", {int: numba.int64, float: numba.float32}.get(kind)
        parameters[name] = scalar or numba.types.CPointer(numba.types.voidptr)
        if scalar:
            return name
        shape = "".join(f"carray({name}[{_SHAPE}], {kind[1]}, np.intp)[{axis}], " for axis in range(kind[1]))
        return f"carray({name}[{_DATA}], ({shape}), np.{np.dtype(kind[0]).type.__name__})"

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
    machine = _jit()[1]
    passes = llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options(speed_level=3))
    pruning = llvm.create_new_module_pass_manager()
    pruning.add_ipsccp_pass()  # proves that the entry point never takes its path for errors
    pruning.add_simplify_cfg_pass()
    pruning.add_global_dead_code_eliminate_pass()
    pruning.run(module, passes)
    if needs := [f.name for f in module.functions if f.is_declaration and f.name.startswith(("numba_", "NRT_", "Py"))]:
        raise TypeError(f"{function.__name__} may raise or allocate, for which it needs Numba's {needs}")
    return bytes(machine.emit_object(module))


@functools.cache
def _jitted(module_name: str) -> dict[str, Any]:
    """A module's globals, with the functions that a kernel may call replaced by Numba ones."""
    import numba

    scope = dict(vars(sys.modules[module_name]))
    for name, function in _callable_from(module_name).items():
        if function.__module__ == module_name:
            plain = types.FunctionType(inspect.unwrap(function).__code__, scope, name)
            # LLVM optimises a function again in each caller, so Numba itself puts a kernel's body into its entry.
            inline = "always" if hasattr(function, "__wrapped__") else "never"
            scope[name] = numba.njit(inline=inline, **_UNWRAPPED, **_OPTIONS)(plain)
        else:
            scope[name] = _jitted(function.__module__)[function.__name__]
    return scope


def _callable_from(module_name: str) -> dict[str, Any]:
    """The functions among a module's globals that are its own, or this package's."""
    return {
        name: value
        for name, value in vars(sys.modules[module_name]).items()
        if inspect.isfunction(value) and value.__module__.startswith((module_name, "motifind."))
    }


@functools.cache
def _jit() -> tuple[Any, Any, str]:
    """The engine that holds loaded code, the machine to compile for, and a description of that machine."""
    import llvmlite.binding as llvm

    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    target = llvm.Target.from_triple(llvm.get_process_triple())
    cpu, features = llvm.get_host_cpu_name(), llvm.get_host_cpu_features().flatten()
    owned, free = (target.create_target_machine(cpu, features, opt=3, jit=True) for _ in range(2))
    engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), owned)
    return engine, free, f"{target.triple} {cpu} {features} {llvm.llvm_version_info}"


@functools.cache
def _digest(module_name: str) -> str:
    """Of a module's text, and that of the modules whose functions it may call."""
    others = sorted({function.__module__ for function in _callable_from(module_name).values()} - {module_name})
    text = Path(inspect.getfile(sys.modules[module_name])).read_bytes()
    return hashlib.sha256(text + "".join(map(_digest, others)).encode()).hexdigest()


@functools.cache
def _announce() -> None:
    logging.getLogger("motifind").info("Compiling for this processor. It takes some seconds, on first use only.")
