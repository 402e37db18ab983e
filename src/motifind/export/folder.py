"""An output folder that motifind shares with its user's own files, and never harms them."""

import contextlib
import hashlib
import itertools
import json
import os
import threading
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from motifind.errors import OutputError
from motifind.execution.files import publish
from motifind.export.formats import FOLDER
from motifind.media.sources import absolute
from motifind.media.written import MANIFEST, manifest_line, manifest_paths

DEFAULT_NAME = "motifind-results"
MAIN_FILES = ("result.json", "report.html")
WRITING_TIME = 2  # seconds after a manifest without digests within which its last file was written

_UNKNOWN = "0" * 64


class OutputFolder:
    """Keeps a manifest of what it writes. On opening, it deletes what an earlier run wrote and nobody has changed.

    `names` are files that will be written, and `inputs` those that the result was made from. With `only`, it clears
    that subfolder and keeps the rest. Nothing is deleted if `OutputError` is raised.
    """

    def __init__(
        self,
        path: str | os.PathLike[str] | None,
        names: Sequence[str] = MAIN_FILES,
        only: str = "",
        inputs: Iterable[str] = (),
    ) -> None:
        with _explained(path or DEFAULT_NAME):
            self.path = _numbered() if path is None else absolute(path)
            stale, kept = _sorted_out(self.path, names, only, inputs)
            self.path.mkdir(parents=True, exist_ok=True)
            for file in stale:
                file.unlink(missing_ok=True)
                _draft(file).unlink(missing_ok=True)
            for folder in sorted({p for file in stale for p in file.parents if self.path in p.parents}, reverse=True):
                with contextlib.suppress(OSError):  # it also holds files of the user's
                    folder.rmdir()
            lines = (manifest_line(file.relative_to(self.path).as_posix(), digest) for file, digest in kept.items())
            publish(self.path / MANIFEST, *lines)
        self._lock = threading.Lock()

    def write(self, name: str, content: bytes) -> Path:
        """Add a file, given by its relative path. It is listed first, and appears whole or not at all."""
        path = self.path / name
        with _explained(path):
            if os.path.lexists(path):
                raise _not_ours(path)
            with self._lock, (self.path / MANIFEST).open("ab") as manifest:
                manifest.write(manifest_line(name, hashlib.sha256(content).hexdigest()))
            path.parent.mkdir(parents=True, exist_ok=True)
            try:
                _draft(path).write_bytes(content)
                _draft(path).replace(path)
            finally:
                _draft(path).unlink(missing_ok=True)
        return path

    def write_json(self, name: str, document: Any) -> Path:
        return self.write(name, json.dumps(document).encode())


def check(path: str | os.PathLike[str], names: Sequence[str] = MAIN_FILES) -> None:
    """Raise `OutputError` now if results could not be saved in `path`, so that no work is wasted."""
    with _explained(path):
        _sorted_out(absolute(path), names, "", ())


def _sorted_out(
    folder: Path, names: Sequence[str], only: str, inputs: Iterable[str]
) -> tuple[list[Path], dict[Path, str]]:
    """The listed files that may go, and the digests of those that stay. Raises `OutputError` if one is in the way.

    An export that was edited or used as input stays whole, since its labels mean nothing without its other files.
    """
    nearest = next(p for p in (folder, *folder.parents) if p.exists())
    if not nearest.is_dir() or not os.access(nearest, os.W_OK):
        raise OutputError(f"Cannot write to {folder}, since {nearest} is not a writable folder; choose another.")
    listed, export = manifest_paths(folder), folder / FOLDER
    for name in names:
        if os.path.lexists(folder / name) and folder / name not in listed and name != FOLDER:
            raise _not_ours(folder / name)
    digests = {file: digest or _digest_if_untouched(file, folder) for file, digest in listed.items()}
    going = [file for file in listed if file.is_relative_to(folder / only)]
    used = {_identity(path) for path in set(inputs)} - {None} if going else set()
    for file in going:
        if why := "is an input of this run" if _identity(file) in used else _change(file, digests[file]):
            if FOLDER in names or not file.is_relative_to(export):
                raise OutputError(f"{file} {why}, and would be replaced; move it, or choose another folder.")
            going = [other for other in going if not other.is_relative_to(export)]
    return going, {file: digests[file] for file in sorted(listed.keys() - set(going)) if folder in file.parents}


def _change(file: Path, digest: str) -> str | None:
    """What has become of a file since it was written, if that matters."""
    is_same = not os.path.lexists(file) or (file.is_file() and not file.is_symlink() and _digest(file) == digest)
    return None if is_same else "was changed after motifind wrote it"


def _digest_if_untouched(file: Path, folder: Path) -> str:
    """For a manifest that lists no digests, where only its time tells that a file was edited."""
    written = (folder / MANIFEST).stat().st_mtime + WRITING_TIME
    return _digest(file) if file.is_file() and file.stat().st_mtime <= written else _UNKNOWN


def _digest(file: Path) -> str:
    with file.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest()


def _identity(path: str | Path) -> tuple[int, int] | None:
    """The same for all names of one file. None for an address, or a file that is gone."""
    with contextlib.suppress(OSError, ValueError):
        status = Path(path).stat()
        return status.st_dev, status.st_ino
    return None


def _draft(path: Path) -> Path:
    """Its name follows from the file's, so that the next run clears it after a crash."""
    return path.with_name(f".{path.name}.part")


def _numbered() -> Path:
    for number in itertools.count(1):
        with contextlib.suppress(FileExistsError):
            (path := absolute(f"{DEFAULT_NAME}-{number}")).mkdir()
            break
    return path


def _not_ours(path: object) -> OutputError:
    return OutputError(f"{path} was not written by motifind; move it, or choose another folder.")


@contextlib.contextmanager
def _explained(path: str | os.PathLike[str]) -> Iterator[None]:
    try:
        yield
    except FileExistsError as error:
        raise _not_ours(error.filename) from None
    except OSError as error:
        raise OutputError(f"Cannot write {os.fspath(path)} ({error.strerror}); choose another folder.") from error
