"""File names for pictures and categories that any file system accepts."""

import hashlib
import os
import re
from pathlib import Path

from motifind.results import Picture


def file_stem(picture: Picture) -> str:
    """Unique for each file, page and time, and the same in every run: the name, a digest of the path, the place."""
    if picture.image is None:
        return f"input-{picture.source}"
    stem = f"{slug(Path(picture.image).stem)}-{hashlib.sha256(os.fsencode(picture.image)).hexdigest()[:12]}"
    if picture.time is not None:
        return f"{stem}-{round(picture.time * 1000):08}ms"
    return stem if picture.page is None else f"{stem}-p{picture.page:04}"


def slug(text: str) -> str:
    """The first letters and digits of any script, with underscores for all else."""
    return re.sub(r"\W+", "_", text)[:40]
