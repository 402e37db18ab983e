"""The list that an output folder keeps of the files that motifind wrote in it. They are never input.

A line is a file's SHA-256, two spaces and its path, as `sha256sum` prints. Release 0.1 listed the path alone.
"""

import os
import re
from pathlib import Path

MANIFEST = ".motifind-files"

_LINE = re.compile(rb"^(?:([0-9a-f]{64})  )?(.+)$", re.MULTILINE)


def manifest_paths(folder: Path) -> dict[Path, str | None]:
    """The files that a folder's manifest lists, with their digests; less any line that leads out of the folder."""
    if not (folder / MANIFEST).is_file():
        return {}
    lines = _LINE.findall((folder / MANIFEST).read_bytes())
    listed = {folder / os.fsdecode(name): digest.decode() or None for digest, name in lines}
    real = folder.resolve()
    inner = {parent for parent in {path.parent for path in listed} if parent.resolve().is_relative_to(real)}
    return {path: digest for path, digest in listed.items() if path.parent in inner and path.name != ".."}


def manifest_line(name: str, digest: str) -> bytes:
    """For a file, by its path from the folder."""
    return f"{digest}  ".encode() + os.fsencode(name) + b"\n"
