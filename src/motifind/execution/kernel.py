"""The `kernel` decorator: loops that Numba compiles once, and that later runs call without importing Numba.

Importing Numba and warming its cache takes longer than a whole small job. So a kernel is compiled to a
C function whose machine code is cached, loaded with llvmlite and called through ctypes, which also releases the GIL.
Where that fails, or one of Numba's switches for debugging is set, it runs as an ordinary Numba function.

In return a kernel allocates nothing and raises nothing. It takes C-contiguous arrays, integers, floats and named
tuples of those, writes into arrays that its caller made, and returns an integer or nothing. It calls functions of
its own file, and those that the file imports by name from this package. The cache is keyed on the text of those
files, and on the constants that the functions read.
"""

import contextlib
import ctypes
import functools
import hashlib
import logging
import os
import threading
import warnings
import zlib
from collections.abc import Callable
from typing import Any, ParamSpec, TypeVar, cast

import numpy as np

from motifind.execution.files import publish
from motifind.execution.kernel_inputs import DATA, SHAPE, Signature, digest, flattened, leaves, rebuilt

P = ParamSpec("P")
R = TypeVar("R", int, None)

SWITCHES = ("NUMBA_DISABLE_JIT", "NUMBA_BOUNDSCHECK")

_SCALARS: dict[Any, Any] = {int: ctypes.c_int64, float: ctypes.c_float}
_lock = threading.RLock()  # LLVM and Numba's compiler are not thread-safe


def kernel(function: Callable[P, R]) -> Callable[P, R]:
    """Compile `function` on first use, once for each combination of argument types."""
    loaded: dict[Signature, Any] = {}

    @functools.wraps(function)
    def call(*arguments: Any) -> Any:
        values: list[Any] = []
        if (signature := flattened(arguments, values)) is None:
            raise ValueError(f"{function.__name__} needs C-contiguous arrays with an axis, in native byte order")
        if signature not in loaded:
            with _lock:
                if signature not in loaded:
                    loaded[signature] = _load(function, signature)
        return loaded[signature](*values)

    return cast("Callable[P, R]", call)


def _load(function: Callable[..., Any], signature: Signature) -> Any:
    """What to call with the flattened values."""
    if switch := next((name for name in SWITCHES if os.environ.get(name, "").strip() not in ("", "0")), None):
        _announce(f"{switch} is set, which makes motifind much slower.")
        return _plain(function, signature)
    try:
        return _quick(function, signature)
    except RuntimeWarning as broken_rule:
        warnings.warn(broken_rule, stacklevel=3)
    except Exception:  # if the kernel itself is at fault, Numba says so again
        logging.getLogger("motifind").debug("%s cannot be loaded the quick way.", function.__name__, exc_info=True)
    _announce("Compiled code cannot be kept on this computer, so every run compiles for some seconds.")
    return _plain(function, signature)


def _plain(function: Callable[..., Any], signature: Signature) -> Any:
    from motifind.execution.compiling import plain

    jitted = plain(function)

    def call(*values: Any) -> int:
        with np.errstate(all="ignore"):  # as in machine code, for a kernel that Python interprets
            return int(jitted(*rebuilt(signature, iter(values))) or 0)

    return call


def _quick(function: Callable[..., Any], signature: Signature) -> Any:
    """The kernel as a ctypes function, from the cache if it is there and whole."""
    import llvmlite.binding as llvm
    from platformdirs import user_cache_path

    engine, machine, host = _jit()
    key = hashlib.sha256(f"{digest(function, signature)} {host}".encode()).hexdigest()
    symbol = f"{function.__name__.strip('_')}_{key[:24]}"
    path = user_cache_path("motifind") / "kernels" / symbol
    code = b""
    with contextlib.suppress(OSError, zlib.error):
        code = zlib.decompress(path.read_bytes())
    if not code:
        _announce("Compiling for this processor. It takes some seconds, on first use only.")
        from motifind.execution.compiling import machine_code

        code = machine_code(function, signature, symbol, machine)
        with contextlib.suppress(OSError):  # with nowhere to write, every run compiles
            path.parent.mkdir(parents=True, exist_ok=True)
            publish(path, zlib.compress(code))
    engine.add_object_file(llvm.ObjectFileRef.from_data(code))
    engine.finalize_object()
    if not (address := engine.get_function_address(symbol)):
        raise LookupError(f"The machine code lacks {symbol}.")
    parameters = [_SCALARS.get(kind, ctypes.py_object) for kind in leaves(signature)]
    return ctypes.CFUNCTYPE(ctypes.c_int64, *parameters)(address)


@functools.cache
def _jit() -> tuple[Any, Any, str]:
    """The engine that holds loaded code, the machine to compile for, and a description of that machine."""
    import llvmlite.binding as llvm

    _check_layout()
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    target = llvm.Target.from_triple(llvm.get_process_triple())
    cpu, features = llvm.get_host_cpu_name(), ""
    with contextlib.suppress(RuntimeError):  # LLVM cannot list them on some processors, and then goes by the name
        features = llvm.get_host_cpu_features().flatten()
    owned, free = (target.create_target_machine(cpu, features, opt=3, jit=True) for _ in range(2))
    llvm.check_jit_execution()  # some systems forbid memory that can be both written and run
    engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), owned)
    return engine, free, f"{target.triple} {cpu} {features} {llvm.llvm_version_info} {DATA}"


def _check_layout() -> None:
    """Raise unless an array's struct is laid out as the machine code expects."""
    array = np.empty((2, 3))
    words = (ctypes.c_size_t * (SHAPE + 1)).from_address(id(array))
    if words[DATA] != array.ctypes.data or list((ctypes.c_ssize_t * 2).from_address(words[SHAPE])) != [2, 3]:
        raise TypeError("This NumPy lays out its arrays in another way.")


@functools.cache
def _announce(message: str) -> None:
    logging.getLogger("motifind").info(message)
