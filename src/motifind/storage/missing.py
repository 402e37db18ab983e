"""Telling a file that has been deleted from one that is only out of reach, as on a disk that is not mounted."""

import contextlib
import functools
from collections.abc import Collection, Container, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from motifind.media import addresses, folders
from motifind.media.remote import Remote
from motifind.media.sources import source_of
from motifind.storage.known import Known, Sighting

AWAY = "It is missing or empty."
REPLACED = "Another folder has taken its place."


@dataclass(frozen=True)
class Found:
    """What listing the roots gave."""

    files: Mapping[str, Sighting]
    roots: Collection[str]
    """Those that hold any of the files."""
    complete: bool
    """Whether everything could be listed."""
    moved: Container[str]
    """Known files whose content has turned up under a new name."""


def judge_missing(
    held: Mapping[str, list[str]], known: Mapping[str, Known], found: Found
) -> tuple[set[str], dict[str, str]]:
    """Of the files that each root `held` and no longer lists: those to drop, and why some folders keep theirs."""
    judge, gone, absent = _Judge(known, found), set[str](), dict[str, str]()
    for root, files in held.items():
        for file in (file for file in files if file not in found.files):
            verdict = judge.listed(root, file) if known[file].seen.via else judge.on_disk(root, file)
            if verdict is True:
                gone.add(file)
            elif verdict and file not in found.moved:
                absent.setdefault(*verdict)
    inner = {folder for folder in absent for above in list(addresses.ancestry(folder))[1:] if above in absent}
    return gone, {folder: reason for folder, reason in absent.items() if folder not in inner}


def is_gone(address: str) -> bool:
    """Whether nothing is there. A file behind a closed folder may be."""
    try:
        Path(address).lstat()
    except (FileNotFoundError, NotADirectoryError):
        return True
    except OSError:
        pass
    return False


Verdict = bool | tuple[str, str]
"""True to drop a file, False to keep it quietly, or the place that is out of reach and why."""


class _Judge:
    def __init__(self, known: Mapping[str, Known], found: Found) -> None:
        self._known, self._found = known, found

    @functools.cached_property
    def _occupied(self) -> set[str]:
        """The folders that hold a picture, at any depth."""
        return _above(self._found.files).union(self._found.roots)

    @functools.cached_property
    def _familiar(self) -> set[str]:
        """The folders that still hold a known file."""
        return _above(file for file in self._found.files if file in self._known)

    @functools.cached_property
    def _identities(self) -> set[object]:
        return {folders.identity(file) for file, seen in self._found.files.items() if not seen.via}

    def listed(self, root: str, file: str) -> Verdict:
        """For a member, an object or a canvas, the listing is the evidence."""
        if root != self._known[file].seen.via and not isinstance(source_of(file), Remote):
            return False  # a folder's listing passes over the archives and manifests in it
        if root not in self._found.roots:
            return root, AWAY
        canvas = addresses.canvas_of(file)  # of a collection, some manifests may fail and others not
        return not canvas or self._found.complete or canvas[0] in self._occupied

    def on_disk(self, root: str, file: str) -> Verdict:
        """A file has been deleted only if its folder is there, is the same folder, and holds other pictures."""
        if not is_gone(file):  # the index holds it under a second name too, or it lies in a bin
            return folders.is_housekeeping(file[len(root) :]) or folders.identity(file) in self._identities
        folder = addresses.parent(file)
        if file == root:
            return _has_contents(folder) or (file, AWAY)
        if folder in self._familiar or folders.is_housekeeping(file[len(root) :]):
            return True
        if folder in self._occupied:
            return self._known[file].seen.folder == folders.folder_identity(Path(folder)) or (folder, REPLACED)
        for above in addresses.ancestry(folder):
            if above == root or addresses.parent(above) in self._occupied:
                return above, AWAY
        return root, AWAY


def _above(files: Iterable[str]) -> set[str]:
    return {above for folder in set(map(addresses.parent, files)) for above in addresses.ancestry(folder)}


def _has_contents(folder: str) -> bool:
    with contextlib.suppress(OSError):
        return any(Path(folder).iterdir())
    return False
