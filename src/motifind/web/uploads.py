"""Pictures that were dropped or pasted. They last while the app runs, unless they are added to the collection."""

import hashlib
import itertools
import os
import re
import shutil
import threading
from dataclasses import dataclass
from pathlib import Path

from fastapi import HTTPException

import motifind

KEPT = 16  # uploads; each may be as large as a request
LONGEST_STEM = 230  # bytes: with a number and a suffix, within the 255 of a file's name
LONGEST_SUFFIX = 8  # characters
_FORBIDDEN = re.compile(r'[\x00-\x1f/\\:*?"<>|]' if os.name == "nt" else r"[\x00-\x1f/]")
_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.IGNORECASE)


@dataclass(frozen=True)
class Upload:
    id: str
    name: str
    picture: motifind.Picture
    digest: str

    def twin_in(self, collection: motifind.Collection) -> motifind.Picture | None:
        """The first picture of a file with the same content."""
        return next((entry.picture for entry in collection.values() if entry.digest == self.digest), None)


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
        digest = hashlib.sha256(content).hexdigest()
        path = self._folder / f"u{digest[:20]}"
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
            upload = self._held[path.name] = Upload(path.name, name, picture, digest)
            while len(self._held) > KEPT:
                (self._folder / self._held.pop(next(iter(self._held))).id).unlink()
        return upload

    def forget(self, identity: str) -> None:
        with self._lock:
            (self._folder / self._held.pop(self.get(identity).id).id).unlink()

    def copy(self, upload: Upload, folder: Path) -> Path:
        """Put an upload in `folder`, under its own name as far as a file can have that, and over no other file."""
        name = _FORBIDDEN.sub("_", upload.name)
        name = f"_{name}" if _DEVICE.match(name) or not name.strip(". ") else name
        suffix = Path(name).suffix if len(Path(name).suffix) <= LONGEST_SUFFIX else ""
        stem = name.removesuffix(suffix).encode()[:LONGEST_STEM].decode(errors="ignore")
        folder.mkdir(exist_ok=True)
        numbered = (folder / f"{stem} ({n}){suffix}" for n in itertools.count(2))
        target = next(path for path in itertools.chain([folder / f"{stem}{suffix}"], numbered) if not path.exists())
        return Path(shutil.copyfile(self._folder / upload.id, target))
