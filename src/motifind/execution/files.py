"""Writing a file so that nobody ever sees half of it."""

import contextlib
import os
import secrets
from pathlib import Path


def publish(path: Path, *parts: bytes | memoryview) -> None:
    """Write beside `path`, flush to the disk, rename into place, and flush the folder so that the name lasts too."""
    draft = path.with_name(f".{path.name}.{secrets.token_hex(4)}.part")
    try:
        with draft.open("xb") as file:
            file.writelines(parts)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
    with contextlib.suppress(OSError):  # Windows and some network file systems cannot flush a folder
        folder = os.open(path.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)
