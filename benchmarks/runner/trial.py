"""One run of one case: what it starts from, and what it cost."""

import multiprocessing
import os
import resource
import subprocess
import sys
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from runner.cases import Case
from runner.labels import Json, Material

R = TypeVar("R")

MOTIFIND = sys.executable, "-m", "motifind"


@dataclass(frozen=True)
class Trial:
    """It may change anything in `folder`, and nothing outside."""

    case: Case
    material: Material
    folder: Path

    @property
    def index(self) -> Path:
        """Already made, for a job that starts from an index."""
        return self.folder / "index"

    @property
    def out(self) -> Path:
        return self.folder / "out"

    @property
    def spare(self) -> Path:
        """The picture to add or to remove."""
        return self.folder / "spare" / "spare.jpg"

    def write_spare(self, path: Path) -> None:
        """The first file, with bytes after its end that make it a new one."""
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(Path(self.material.files[0]).read_bytes() + path.name.encode())


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float
    """The peak resident memory of the largest process."""
    document: Json
    """What the job answered, where that can be judged."""


def megabytes(usage: resource.struct_rusage) -> float:
    return usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6


def reaped(process: subprocess.Popen[str]) -> float:
    """Wait for a process, and return its peak memory."""
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    return megabytes(usage)


def apart(function: Callable[..., R], *arguments: Any) -> R:
    """Call a function in a new interpreter."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()
