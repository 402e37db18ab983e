"""Second copies, outside the catalogue, of the documents that no run can work out again."""

import contextlib
from pathlib import Path

from motifind.execution.files import publish
from motifind.storage import arrays, checksums

NAMES = ("decisions", "word-constants")


def write(index: Path, name: str, body: str) -> None:
    """Copy a document, if it is one of those. The file is its checksum on a line, and then its JSON."""
    if name in NAMES:
        (index / arrays.FOLDER).mkdir(exist_ok=True)
        publish(_path(index, name), f"{checksums.of_document(name, body.encode())}\n{body}".encode())


def read(index: Path, name: str) -> str | None:
    """The document's JSON, if it has a sound copy."""
    if name in NAMES:
        with contextlib.suppress(OSError):
            checksum, _, body = _path(index, name).read_bytes().partition(b"\n")
            if checksum == checksums.of_document(name, body).encode():
                return body.decode()
    return None


def delete(index: Path) -> None:
    """Delete them all."""
    for name in NAMES:
        _path(index, name).unlink(missing_ok=True)


def _path(index: Path, name: str) -> Path:
    return index / arrays.FOLDER / f"{name}.copy"
