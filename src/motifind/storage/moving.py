"""Finding the pictures again after an index has been moved together with them."""

import contextlib
import os
from collections.abc import Callable
from pathlib import Path

from motifind.storage import catalogue
from motifind.storage.catalogue import Connection

SEPARATOR = os.sep.encode()
WITNESSES = 64  # files of a root that are looked for in its new place


def relocator(db: Connection, index: Path) -> Callable[[bytes], bytes]:
    """Maps a stored path to where it is now. A root has moved if its files have kept their place by the index."""
    home, here = catalogue.setting(db, "home"), os.fsencode(index)
    moves = {}
    for (root,) in db.execute("SELECT path FROM roots") if home != here else ():
        if _holds_files_of(db, new := os.path.normpath(here + SEPARATOR + os.path.relpath(root, home)), root):
            moves[root] = new

    def relocated(path: bytes) -> bytes:
        above = path
        while moves and above not in moves and above != (above := os.path.split(above)[0]):
            pass
        return moves[above] + path[len(above) :] if above in moves else path

    return relocated


def _holds_files_of(db: Connection, new: bytes, root: bytes) -> bool:
    """Whether a file of `root` is under `new` with its name and size, so that a namesake folder is not taken for it."""
    below = root.rstrip(SEPARATOR) + SEPARATOR
    query = "SELECT path, size FROM files WHERE path = ? OR path BETWEEN ? AND ? LIMIT ?"
    for path, size in db.execute(query, [root, below, below + b"\xff", WITNESSES]).fetchall():
        file = Path(os.fsdecode(new + SEPARATOR + path[len(below) :]))
        with contextlib.suppress(OSError):
            if file.stat().st_size == size:
                return True
    return False


def settle(db: Connection, index: Path) -> None:
    """Store the paths as they are now."""
    if catalogue.setting(db, "home") != os.fsencode(index):
        db.create_function("relocated", 1, relocator(db, index))
        db.execute("UPDATE OR IGNORE files SET path = relocated(path)")
        db.execute("UPDATE OR IGNORE roots SET path = relocated(path)")
        db.execute("UPDATE settings SET value = ? WHERE name = 'home'", [os.fsencode(index)])
