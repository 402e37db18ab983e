"""Options that several commands share."""

import dataclasses
from pathlib import Path
from typing import Annotated, Any, TypeVar

from typer import Option

from motifind.errors import UsageError
from motifind.options import Method, PartitionConstants, RerankConstants, WordConstants

Constants = TypeVar("Constants", PartitionConstants, RerankConstants, WordConstants)
PAPER = "With --method paper"

Out = Annotated[Path | None, Option("--out", metavar="DIR", help="Where the report goes.", show_default="a new folder")]
Json = Annotated[bool, Option("--json", help="Print one JSON document; write files only with --out.")]
Export = Annotated[
    list[str] | None, Option("--export", metavar="FORMATS", help="Also write any of coco,yolo,csv,masks,crops.")
]
Seed = Annotated[int, Option(min=0, help="Draws other random partitions.")]
Workers = Annotated[int | None, Option(min=1, help="Threads.", show_default="one for each core")]
Cluster = Annotated[str | None, Option(metavar="ADDRESS", help="A Dask scheduler, whose workers do the work.")]
WhichMethod = Annotated[Method, Option("--method", help="'paper' runs the published algorithm.")]
Features = Annotated[
    str | None,
    Option(
        metavar="NAMES",
        help="Any of sift,mser,colour,dino; dino=MODEL takes a folder or a hub name.",
        show_default="sift, or the index's",
    ),
]

Grid = Annotated[str | None, Option(metavar="GxH", help="Subimages in a partition.", rich_help_panel=PAPER)]
Partitions = Annotated[int | None, Option(help="K: random partitions of each picture.", rich_help_panel=PAPER)]
Epsilon = Annotated[float | None, Option(help="The radius of a match-set.", rich_help_panel=PAPER)]
MinShared = Annotated[
    int | None, Option(help="Lambda: primitives that matching subimages share.", rich_help_panel=PAPER)
]
Unbroken = Annotated[float | None, Option(help="p: the chance that a pattern is left whole.", rich_help_panel=PAPER)]
Lsh = Annotated[bool | None, Option("--lsh", help="Find match-sets by hashing.", rich_help_panel=PAPER)]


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
