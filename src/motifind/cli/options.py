"""Options that several commands share."""

import dataclasses
from collections.abc import Callable
from enum import StrEnum
from pathlib import Path
from typing import Any, TypeVar

from click import Choice, IntRange, argument, option

from motifind.errors import UsageError
from motifind.export.formats import Format
from motifind.options import Method, PartitionConstants, RerankConstants, WordConstants

Constants = TypeVar("Constants", PartitionConstants, RerankConstants, WordConstants)
Command = TypeVar("Command", bound=Callable[..., Any])


def one_of(kind: type[StrEnum]) -> "Choice[str]":
    """The type of an option that names a member of `kind`."""
    return Choice([member.value for member in kind])


def paths(required: bool) -> Callable[[Command], Command]:
    """Files, or folders to read recursively."""
    return argument("paths", nargs=-1, required=required, metavar="PATH..." if required else "[PATH]...")


def constant(name: str, text: str, default: object = None, **settings: Any) -> Callable[[Command], Command]:
    """One of a paper's constants. It is None unless it is given."""
    return option(name, help=f"Paper: {text}", default=None, show_default=default and str(default), **settings)


index = option("--index", "folder", type=Path, required=True, metavar="DIR", help="The index's folder.")
out = option("--out", type=Path, metavar="DIR", help="Where the report goes.", show_default="a new folder")
as_json = option("--json", "as_json", is_flag=True, help="Print one JSON document; write files only with --out.")
export = option("--export", multiple=True, metavar="FORMATS", help=f"Also write any of {', '.join(Format)}.")
seed = option("--seed", type=IntRange(0), default=0, metavar="N", help="Draws other random partitions.")
workers = option("--workers", type=IntRange(1), metavar="N", help="Threads.", show_default="one for each core")
cluster = option("--cluster", metavar="ADDRESS", help="A Dask scheduler, whose workers do the work.")
method = option(
    "--method", type=one_of(Method), help="'paper' runs the published algorithm, with the options marked so."
)
features = option(
    "--features",
    metavar="NAMES",
    help="Any of sift,mser,colour,dino; dino=MODEL takes a folder or a hub name.",
    show_default="sift, or the index's",
)


def partition(command: Command) -> Command:
    """Yuan and Wu's constants, which `partition_constants` takes."""
    own: list[Callable[[Command], Command]] = [
        constant("--grid", "subimages in a partition.", metavar="GxH"),
        constant("--partitions", "K, the random partitions of each picture.", type=int),
        constant("--epsilon", "the radius of a match-set.", type=float),
        constant("--min-shared", "lambda, the primitives that matching subimages share.", type=int),
        constant("--unbroken", "p, the chance that a pattern is left whole.", type=float),
        constant("--lsh", "find match-sets by hashing.", is_flag=True),
    ]
    for decorate in reversed(own):
        command = decorate(command)
    return command


def partition_constants(published: PartitionConstants, grid: str | None, **given: Any) -> PartitionConstants | None:
    """The `published` constants with those that were given, or None if none was."""
    if grid is not None:
        try:
            given["grid"] = tuple(map(int, grid.lower().split("x")))
        except ValueError:
            raise UsageError(f"--grid takes two counts, such as 4x3, not {grid!r}.") from None
    return changed(published, **given)


def changed(constants: Constants, **given: Any) -> Constants | None:
    """`constants` with those that were given, or None if none was."""
    changes = {name: value for name, value in given.items() if value is not None}
    return dataclasses.replace(constants, **changes) if changes else None
