"""The `kernel` decorator: loops that Numba compiles once, and that later runs call without importing Numba.

Importing Numba and warming its cache takes longer than a whole small job. So a kernel is compiled to a
C function whose machine code is cached, loaded with llvmlite and called through ctypes, which also releases the GIL.

In return a kernel allocates nothing and raises nothing. It takes C-contiguous arrays, integers and floats, writes
into arrays that its caller made, and returns an integer or nothing. It calls only functions of its own file,
because that file's text is what the cache is keyed on.
"""

import contextlib
import ctypes
import functools
import hashlib
import inspect
import logging
import threading
import types
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, ParamSpec, TypeVar, cast

import numpy as np

from motifind.execution.files import publish

P = ParamSpec("P")
R = TypeVar("R", int, None)
Signature = tuple[tuple[str, int], ...]  # each argument's element type and dimensions; 0 dimensions is a scalar

_lock = threading.RLock()  # LLVM and Numba's compiler are not thread-safe
# Reordering sums lets loops vectorise. Infinities and NaN keep their meaning.
_OPTIONS = {"fastmath": {"reassoc", "contract", "arcp", "nsz", "afn"}, "error_model": "numpy"}


def kernel(function: Callable[P, R]) -> Callable[P, R]:
    """Compile `function` on first use, once for each combination of argument types."""
    loaded: dict[Signature, Any] = {}

    @functools.wraps(function)
    def call(*arguments: Any) -> Any:
        argument: Any
        kinds: list[tuple[str, int]] = []
        values: list[Any] = []
        for argument in arguments:
            if isinstance(argument, np.ndarray):
                if not (argument.flags.c_contiguous and argument.ndim and argument.dtype.isnative):
                    raise ValueError(
                        f"{function.__name__} needs C-contiguous arrays with an axis, in native byte order"
                    )
                kinds.append((argument.dtype.char, argument.ndim))
                values += [argument.ctypes.data, *argument.shape]
            else:
                kinds.append(("f" if isinstance(argument, (float, np.floating)) else "q", 0))
                values.append(argument)
        signature = tuple(kinds)
        if signature not in loaded:
            with _lock:
                if signature not in loaded:
                    loaded[signature] = _load(function, signature)
        return loaded[signature](*values)

    return cast("Callable[P, R]", call)


def _load(function: Callable[..., Any], signature: Signature) -> Any:
    """The kernel as a ctypes function, from the cache if it is there and whole."""
    import llvmlite.binding as llvm
    from platformdirs import user_cache_path

    engine, _, host = _jit()
    key = repr((_digest(__file__), _digest(inspect.getfile(function)), function.__name__, signature, host))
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
    parameters: list[Any] = []
    for char, dimensions in signature:
        scalar = ctypes.c_float if char == "f" else ctypes.c_int64
        parameters += [ctypes.c_void_p, *[ctypes.c_int64] * dimensions] if dimensions else [scalar]
    return ctypes.CFUNCTYPE(ctypes.c_int64, *parameters)(engine.get_function_address(symbol))


def _compile(function: Callable[..., Any], signature: Signature, symbol: str) -> bytes:
    """Machine code that exports `symbol`, which takes each array as a pointer followed by its shape."""
    _announce()
    import llvmlite.binding as llvm
    import numba

    parameters, arguments = {}, []
    for n, (char, dimensions) in enumerate(signature):
        element, shape = numba.from_dtype(np.dtype(char)), [f"a{n}_{axis}" for axis in range(dimensions)]
        parameters[f"a{n}"] = numba.types.CPointer(element) if dimensions else element
        parameters |= dict.fromkeys(shape, numba.int64)
        arguments.append(f"carray(a{n}, ({', '.join(shape)},))" if dimensions else f"a{n}")
    call = f"body({', '.join(arguments)})"
    statement = f"return {call}" if function.__annotations__["return"] is int else f"{call}; return 0"
    scope = {"carray": numba.carray, "body": _jitted(function.__module__)[function.__name__]}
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
    """A module's globals, with each of its own functions replaced by a Numba one, so that they can call each other."""
    import importlib

    import numba

    scope = dict(vars(importlib.import_module(module_name)))
    for name, value in list(scope.items()):
        if inspect.isfunction(value) and value.__module__ == module_name:
            plain = types.FunctionType(inspect.unwrap(value).__code__, scope, name)
            scope[name] = numba.njit(no_cpython_wrapper=True, no_cfunc_wrapper=True, forceinline=True, **_OPTIONS)(
                plain
            )
    return scope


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
def _digest(path: str) -> str:
    return hashlib.sha256(Path(path).read_bytes()).hexdigest()


@functools.cache
def _announce() -> None:
    logging.getLogger("motifind").info("Compiling for this processor. It takes some seconds, on first use only.")
