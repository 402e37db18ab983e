"""An output folder that motifind shares with its user's own files, and never harms them."""

import contextlib
import itertools
import json
import os
import threading
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from motifind.errors import OutputError
from motifind.media.sources import MANIFEST, absolute, manifest_paths

DEFAULT_NAME = "motifind-results"
MAIN_FILES = ("result.json", "report.html")


class OutputFolder:
    """Keeps a manifest of what it writes. On opening, it deletes what an earlier run wrote, and nothing else.

    `names` are the files that must not be the user's. With `only`, it clears that subfolder and keeps the rest.
    """

    def __init__(self, path: str | os.PathLike[str] | None, names: Iterable[str] = MAIN_FILES, only: str = "") -> None:
        with _explained(path or DEFAULT_NAME):
            self.path = _numbered() if path is None else absolute(path)
            check(self.path, names)
            self.path.mkdir(parents=True, exist_ok=True)
            written = manifest_paths(self.path)
            stale = {file for file in written if file.is_relative_to(self.path / only)}
            for file in stale:
                file.unlink(missing_ok=True)
            for folder in sorted({p for file in stale for p in file.parents if self.path in p.parents}, reverse=True):
                with contextlib.suppress(OSError):  # it also holds files of the user's
                    folder.rmdir()
            kept = (file.relative_to(self.path) for file in written if file not in stale and self.path in file.parents)
            (self.path / MANIFEST).write_bytes(b"".join(os.fsencode(file) + b"\n" for file in kept))
        self._lock = threading.Lock()

    def write(self, name: str, content: bytes) -> Path:
        """Add a file, given by its relative path."""
        path = self.path / name
        with _explained(path):
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("xb") as file:
                with self._lock, (self.path / MANIFEST).open("ab") as manifest:
                    manifest.write(os.fsencode(name) + b"\n")
                file.write(content)
        return path

    def write_json(self, name: str, document: Any) -> Path:
        return self.write(name, json.dumps(document).encode())


def check(path: str | os.PathLike[str], names: Iterable[str] = MAIN_FILES) -> None:
    """Raise `OutputError` now if results could not be saved in `path`, so that no work is wasted."""
    folder = absolute(path)
    with _explained(folder):
        nearest = next(p for p in (folder, *folder.parents) if p.exists())
        if not nearest.is_dir() or not os.access(nearest, os.W_OK):
            raise OutputError(f"Cannot write to {folder}, since {nearest} is not a writable folder; choose another.")
        for name in names:
            if os.path.lexists(folder / name) and folder / name not in manifest_paths(folder):
                raise FileExistsError(0, "", str(folder / name))


def _numbered() -> Path:
    for number in itertools.count(1):
        with contextlib.suppress(FileExistsError):
            (path := absolute(f"{DEFAULT_NAME}-{number}")).mkdir()
            break
    return path


@contextlib.contextmanager
def _explained(path: str | os.PathLike[str]) -> Iterator[None]:
    try:
        yield
    except FileExistsError as error:
        raise OutputError(f"{error.filename} was not written by motifind; move it, or choose another folder.") from None
    except OSError as error:
        raise OutputError(f"Cannot write {os.fspath(path)} ({error.strerror}); choose another folder.") from error
