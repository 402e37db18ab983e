"""`motifind.demo`."""

import os
from pathlib import Path

from motifind.api.discovery import discover
from motifind.execution.runner import Progress

SAMPLE = Path(__file__).parents[1] / "sample"


def demo(folder: str | os.PathLike[str] | None = None, *, progress: Progress | None = None) -> Path:
    """Run on the bundled sample and save the report in `folder`, by default a new numbered one. Returns its path."""
    return discover(SAMPLE / "scenes", progress=progress).save(folder, progress=progress)
