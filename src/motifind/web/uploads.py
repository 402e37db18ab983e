"""Pictures that were dropped or pasted. They last while the app runs, unless they are added to the collection."""

import hashlib
import itertools
import re
import shutil
import threading
from dataclasses import dataclass
from pathlib import Path

from fastapi import HTTPException

import motifind

KEPT = 16  # uploads; each may be as large as a request


@dataclass(frozen=True)
class Upload:
    id: str
    name: str
    picture: motifind.Picture


class Uploads:
    """Each is stored under its content's hash. The name that came with it is only a label."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._held: dict[str, Upload] = {}
        self._lock = threading.Lock()

    def get(self, identity: str) -> Upload:
        if upload := self._held.get(identity):
            return upload
        raise HTTPException(404, "A dropped picture is kept only for a while; drop it again.")

    def add(self, name: str, content: bytes) -> Upload:
        path = self._folder / f"u{hashlib.sha256(content).hexdigest()[:20]}"
        with self._lock:
            if known := self._held.pop(path.name, None):
                picture = known.picture
            else:
                path.write_bytes(content)
                try:
                    picture = motifind.Viewer.picture(path)
                except motifind.InputError as error:
                    path.unlink()
                    raise motifind.InputError(f"Cannot use {name}. {error}") from None
            upload = self._held[path.name] = Upload(path.name, name, picture)
            while len(self._held) > KEPT:
                (self._folder / self._held.pop(next(iter(self._held))).id).unlink()
        return upload

    def copy(self, upload: Upload, folder: Path) -> Path:
        """Put an upload in `folder`, under a plain and unused form of its name."""
        plain = Path(re.sub(r"[^\w .-]", "_", upload.name)[-60:].strip(". ") or "picture")
        folder.mkdir(exist_ok=True)
        numbered = (folder / f"{plain.stem}-{n}{plain.suffix}" for n in itertools.count(2))
        target = next(path for path in itertools.chain([folder / plain], numbered) if not path.exists())
        return Path(shutil.copyfile(self._folder / upload.id, target))
