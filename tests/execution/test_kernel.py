"""The `kernel` decorator and its cache of machine code."""

import os
import shutil
import subprocess
import sys
from typing import NamedTuple

import numpy as np
import pytest

from motifind.execution.kernel import kernel

SCRIPT = """
import sys
import numpy as np
from motifind.execution.kernel import kernel

@kernel
def total(values: np.ndarray) -> int:
    return values[0] + values[1]

print(total(np.array([5, 2])), "numba" in sys.modules)
"""


def _term(value, factor, offset):
    return value * factor + offset


@kernel
def _rescale(table: np.ndarray, factor: float, offset: int, out: np.ndarray) -> int:
    for y in range(table.shape[0]):
        for x in range(table.shape[1]):
            out[y, x] = _term(table[y, x], factor, offset)
    return table.size


class _Line(NamedTuple):
    factor: float
    offsets: np.ndarray


@kernel
def _follow(line: _Line, out: np.ndarray) -> None:
    for n in range(len(out)):
        out[n] = _term(n, line.factor, line.offsets[n])


@kernel
def _allocate(out: np.ndarray) -> None:
    out[0] = np.ones(len(out))[out[1]]


@kernel
def _raise(count: int) -> None:
    if count > 3:
        raise ValueError("too many")


def run(folder, **settings):
    """What the folder's script prints, with the folder as its home."""
    caches = dict.fromkeys(["XDG_CACHE_HOME", "WIN_PD_OVERRIDE_LOCAL_APPDATA"], str(folder / "cache"))
    environment = os.environ | {"HOME": str(folder)} | caches | settings
    command = [sys.executable, folder / "script.py"]
    return subprocess.run(command, env=environment, capture_output=True, text=True, check=True).stdout.strip()


@pytest.fixture(scope="module")
def first_run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("compiled")
    (folder / "script.py").write_text(SCRIPT)
    assert run(folder) == "7 True"
    return folder


@pytest.fixture
def compiled(first_run, tmp_path):
    return shutil.copytree(first_run, tmp_path / "copy")


def test_a_cache_hit_does_not_import_numba(compiled):
    assert run(compiled) == "7 False"


def test_a_damaged_cache_file_is_compiled_again(compiled):
    [path] = compiled.rglob("total_*")
    path.write_bytes(path.read_bytes()[:-20])
    assert [run(compiled), run(compiled)] == ["7 True", "7 False"]


def test_an_edited_kernel_is_compiled_again(compiled):
    (compiled / "script.py").write_text(SCRIPT.replace("+", "-"))
    assert run(compiled) == "3 True"


@pytest.mark.parametrize("dtype", [np.uint8, np.float32])
@pytest.mark.parametrize("rows", [0, 2])
def test_arrays_shapes_and_scalars_arrive_as_given(dtype, rows):
    table, out = np.arange(rows * 3, dtype=dtype).reshape(rows, 3), np.zeros((rows, 3))
    assert _rescale(table, np.float64(0.5), np.int32(-7), out) == rows * 3
    np.testing.assert_array_equal(out, table * 0.5 - 7)


def test_a_named_tuple_arrives_whole_and_is_checked():
    _follow(_Line(0.5, np.array([3, 2, 1])), out := np.zeros(3))
    assert out.tolist() == [3, 2.5, 2]
    with pytest.raises(ValueError, match="C-contiguous"):
        _follow(_Line(0.5, np.arange(6)[::2]), out)


def test_a_kernel_is_compiled_again_when_a_file_that_it_calls_is_edited(tmp_path):
    script = SCRIPT.replace("@kernel", "from motifind.extra import mix\n@kernel")
    script = script.replace("import sys", "import sys, motifind; motifind.__path__.append(sys.path[0])")
    (tmp_path / "script.py").write_text(script.replace("values[0] + values[1]", "mix(values[0], values[1])"))
    for body, printed in (("a * b", "10 True"), ("a // b", "2 True")):
        (tmp_path / "extra.py").write_text(f"def mix(a, b): return {body}")
        assert run(tmp_path) == printed


@pytest.mark.parametrize(
    ("statement", "name"), [("from motifind.extra import GAIN", "GAIN"), ("from motifind import extra", "extra.GAIN")]
)
def test_a_kernel_is_compiled_again_when_a_constant_that_it_imports_is_edited(tmp_path, statement, name):
    script = SCRIPT.replace("@kernel", f"{statement}\n@kernel")
    script = script.replace("import sys", "import sys, motifind; motifind.__path__.append(sys.path[0])")
    (tmp_path / "script.py").write_text(script.replace("values[1]", name))
    for gain, printed in ((1, "6 True"), (20, "25 True"), (1, "6 False")):
        (tmp_path / "extra.py").write_text(f"GAIN = {gain}")
        assert run(tmp_path) == printed


def test_numbas_switches_are_heeded_even_with_a_full_cache(compiled):
    assert run(compiled, NUMBA_DISABLE_JIT="1") == "7 True"
    (compiled / "script.py").write_text(SCRIPT.replace("[5, 2]", "[5]"))
    with pytest.raises(subprocess.CalledProcessError) as failure:
        run(compiled, NUMBA_BOUNDSCHECK="1")
    assert "IndexError" in failure.value.stderr


def test_a_processor_whose_features_cannot_be_listed_keeps_the_quick_way(tmp_path):
    unlisted = "import llvmlite.binding as llvm\ndef fail(): raise RuntimeError\nllvm.get_host_cpu_features = fail"
    (tmp_path / "script.py").write_text(unlisted + SCRIPT)
    assert [run(tmp_path), run(tmp_path)] == ["7 True", "7 False"]


def test_plain_numba_takes_over_where_machine_code_cannot_be_loaded(monkeypatch):
    monkeypatch.delattr("llvmlite.binding.ObjectFileRef")
    kernel(_follow.__wrapped__)(_Line(0.5, np.array([3, 2, 1])), out := np.zeros(3))
    assert out.tolist() == [3, 2.5, 2]


@pytest.mark.parametrize(("function", "argument"), [(_allocate, np.zeros(2, int)), (_raise, 1)])
def test_a_kernel_that_allocates_or_raises_runs_with_a_warning(function, argument):
    with pytest.warns(RuntimeWarning, match="may raise or allocate"):
        function(argument)


@pytest.mark.parametrize(
    "table", [np.ones((2, 6))[:, ::2], np.ones((3, 2)).T, np.array(1.0), np.ones((2, 3), np.dtype("f").newbyteorder())]
)
def test_an_array_that_machine_code_would_misread_is_refused(table):
    with pytest.raises(ValueError, match="_rescale needs C-contiguous arrays"):
        _rescale(table, 1.0, 0, np.zeros((2, 3)))
