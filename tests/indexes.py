"""What the tests of indexes share: small collections, and commands that stop at a chosen step."""

import ctypes
import os
import subprocess
import sys
from pathlib import Path

from scenes import clutter, paste, photo, save

import motifind
from motifind.storage import arrays, snapshot

SMALL = (160, 120)
PR_CAPBSET_DROP, CAP_DAC_OVERRIDE = 24, 1

KILLED = """
import os, pkgutil, sys, itertools
from motifind.cli import main
setup, owner, name, nth = sys.argv[1:5]
exec(setup)
owner, calls = pkgutil.resolve_name(owner), itertools.count(1)
step = getattr(owner, name)
def fatal(*arguments, **options):
    result = step(*arguments, **options)
    if next(calls) == int(nth):
        os._exit(9)
    return result
setattr(owner, name, fatal)
del sys.argv[1:5]
main()
"""


def record_calls(monkeypatch, owner, name):
    """A list that gains the arguments of each call of a function, which still does its work."""
    calls, function = [], getattr(owner, name)

    def recorded(*arguments, **options):
        calls.append(arguments)
        return function(*arguments, **options)

    monkeypatch.setattr(owner, name, recorded)
    return calls


def album(folder, seeds, size=SMALL, suffix="png"):
    """Unrelated pictures, named by their seeds."""
    return [save(clutter(seed, size), folder / f"{seed:04}.{suffix}") for seed in seeds]


def showing(name, seed, path):
    """Save clutter with a photograph on it, and return that photograph's corners."""
    canvas = clutter(seed, (320, 240))
    corners = paste(canvas, photo(name), (120 + 17 * (seed % 5), 120), degrees=25 * seed)
    save(canvas, path)
    return corners


def indexed(tmp_path, pictures, suffix="png"):
    """An index of pictures that are given by their names."""
    for name, pixels in pictures.items():
        save(pixels, tmp_path / "photos" / f"{name}.{suffix}")
    index = motifind.Index(tmp_path / "index")
    index.add(tmp_path / "photos")
    return index


def located(found):
    """The instances of each confirmed hit, by the stem of its file."""
    return {Path(hit.image).name.split(".")[0]: hit.instances for hit in found if hit.confirmed}


def confirmed(found):
    """The files in which a search located its object."""
    return {hit.image for hit in found if hit.confirmed}


def finds_itself(index, path):
    return confirmed(index.search(path)) == {str(path)}


def catalogued(index):
    """The file of each picture, in order."""
    state = snapshot.load(index.path)
    return [state[number].picture.image for number in range(len(state))]


def array_files(index, kind=""):
    return sorted((index.path / arrays.FOLDER).glob(f"{kind}*.arrays*"))


def killed_after(step, nth, *words, setup=""):
    """Run a command in a process that ends, with no cleaning up, as the `nth` call of the function `step` returns."""
    done = subprocess.run([sys.executable, "-c", KILLED, setup, *step.rsplit(".", 1), str(nth), *map(str, words)])
    assert done.returncode == 9


def tag(path):
    """Give a JPEG one more comment."""
    content = path.read_bytes()
    path.write_bytes(content[:2] + b"\xff\xfe\x00\x05tag" + content[2:])


def read_only(index):
    """Take all right to write from an index. Returns what makes a child of root obey that, as any other user does."""
    for path in (index.path, *index.path.rglob("*")):
        path.chmod(path.stat().st_mode & 0o555)
    return lambda: os.geteuid() or ctypes.CDLL(None).prctl(PR_CAPBSET_DROP, CAP_DAC_OVERRIDE, 0, 0, 0)
