"""Finding the pictures again after an index has been moved together with them."""

import contextlib
import os
from collections.abc import Callable
from pathlib import Path

from motifind.media import addresses
from motifind.media.sources import source_of
from motifind.storage import catalogue
from motifind.storage.catalogue import Connection
from motifind.storage.known import is_current

WITNESSES = 9  # files of a root that are looked for in its new place


def relocator(db: Connection, index: Path) -> Callable[[str], str]:
    """Maps a stored path to where it is now. A root has moved if its files have kept their place by the index."""
    home, moves = os.fsdecode(catalogue.setting(db, "home")), {}
    for (stored,) in db.execute("SELECT path FROM roots") if home != str(index) else ():
        if not addresses.is_remote(root := os.fsdecode(stored)):
            with contextlib.suppress(ValueError):  # they were on different drives
                new = os.path.normpath(index / os.path.relpath(root, home))
                if new != root and _holds_files_of(db, new, root):
                    moves[root] = new

    def relocated(path: str) -> str:
        above = next(filter(moves.__contains__, addresses.ancestry(path)), None) if moves else None
        return moves[above] + path[len(above) :] if above else path

    return relocated


def _holds_files_of(db: Connection, new: str, root: str) -> bool:
    """Whether most of some files of `root` are under `new` with their content, so that no namesake is taken for it."""
    stored, below = os.fsencode(root), [os.fsencode(root.rstrip(os.sep) + mark) for mark in (os.sep, "#")]
    query = "SELECT path, size, stamp, digest FROM files WHERE path = ? OR path BETWEEN ? AND ? LIMIT 256"
    rows = [row for start in below for row in db.execute(query, [stored, start, start + b"\xff"])]
    witnesses = sorted(rows, key=lambda row: row[1])[:WITNESSES]  # the quickest to read
    there = (is_current(source_of(new + os.fsdecode(path)[len(root) :]), *version) for path, _, *version in witnesses)
    return 2 * sum(there) > len(witnesses)


def settle(db: Connection, index: Path) -> None:
    """Store the paths as they are now."""
    if catalogue.setting(db, "home") != os.fsencode(index):
        relocated = relocator(db, index)
        db.create_function("relocated", 1, lambda path: path and os.fsencode(relocated(os.fsdecode(path))))
        db.execute("UPDATE OR IGNORE files SET path = relocated(path), via = relocated(via)")
        db.execute("UPDATE OR IGNORE roots SET path = relocated(path)")
        db.execute("UPDATE settings SET value = ? WHERE name = 'home'", [os.fsencode(index)])
