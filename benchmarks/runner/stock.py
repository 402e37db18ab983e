"""The inputs and indexes that trials start from. Each is made once, when it is first needed."""

import contextlib
import shutil
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path

from runner.cases import GROWTH, Case
from runner.labels import Material
from runner.trial import Trial, apart

FROM_INDEX = {"discover_index": False, "search": False, "add": True, "remove": True, "export": True}
"""The jobs that start from an index, and whether it has been through discovery."""


class Stock:
    """`own` has the user's material for some kinds. The other kinds are drawn from `seed`."""

    def __init__(self, folder: Path, seed: int, own: Mapping[str, Material]) -> None:
        self._folder, self._seed, self._own = folder, seed, own

    def sizes(self, case: Case) -> tuple[int, int]:
        """The small one and the large one."""
        if own := self._own.get(case.material):
            return max(len(own.files) // GROWTH, 1), len(own.files)
        return case.size, GROWTH * case.size

    @contextlib.contextmanager
    def trial(self, case: Case, size: int) -> Iterator[Trial]:
        with tempfile.TemporaryDirectory(dir=self._folder) as folder:
            trial = Trial(case, self._material(case.material, size), Path(folder))
            if case.job in FROM_INDEX:
                shutil.copytree(self._index(trial, size, FROM_INDEX[case.job]), trial.index)
            if case.job in ("add", "remove"):
                trial.write_spare(trial.spare)
            if case.job == "remove":
                trial.write_spare(trial.spare.with_name("staying.jpg"))  # an index keeps the entries of an empty folder
                apart(_build, trial, trial.index, [trial.spare.parent], True)
            yield trial

    def _material(self, kind: str, size: int) -> Material:
        if kind in self._own:
            return self._own[kind].first(size)
        if not (folder := self._folder / f"{kind}-{size}").exists():
            apart(_draw, kind, size, self._seed, folder)
        return Material.read(folder)

    def _index(self, trial: Trial, size: int, discovered: bool) -> Path:
        case = trial.case
        folder = self._folder / "-".join(map(str, ("index", case.material, size, discovered, *case.options.values())))
        if not folder.exists():
            apart(_build, trial, folder, trial.material.files, discovered)
        return folder


def _draw(kind: str, size: int, seed: int, folder: Path) -> None:
    from runner.drawing import draw

    draw(kind, size, seed, folder)


def _build(trial: Trial, folder: Path, paths: list[Path], discovered: bool) -> None:
    import motifind

    with motifind.Index(folder, **trial.case.options) as index:
        index.add(paths)
        if discovered:
            index.discover()
