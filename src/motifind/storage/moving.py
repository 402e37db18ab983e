"""Finding the pictures again after an index has been moved together with them."""

import os
from collections.abc import Callable
from pathlib import Path

from motifind.storage import catalogue
from motifind.storage.catalogue import Connection


def relocator(db: Connection, index: Path) -> Callable[[bytes], bytes]:
    """Maps a stored path to where it is now. A root has moved if it exists in the same place relative to the index."""
    home, here = catalogue.setting(db, "home"), os.fsencode(index)
    moves = {}
    for (root,) in db.execute("SELECT path FROM roots") if home != here else ():
        if os.path.lexists(new := os.path.normpath(here + os.sep.encode() + os.path.relpath(root, home))):
            moves[root] = new

    def relocated(path: bytes) -> bytes:
        above = path
        while moves and above not in moves and above != (above := os.path.split(above)[0]):
            pass
        return moves[above] + path[len(above) :] if above in moves else path

    return relocated


def settle(db: Connection, index: Path) -> None:
    """Store the paths as they are now."""
    if catalogue.setting(db, "home") != os.fsencode(index):
        db.create_function("relocated", 1, relocator(db, index))
        db.execute("UPDATE OR IGNORE files SET path = relocated(path)")
        db.execute("UPDATE OR IGNORE roots SET path = relocated(path)")
        db.execute("UPDATE settings SET value = ? WHERE name = 'home'", [os.fsencode(index)])
