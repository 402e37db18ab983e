"""`motifind discover` and `motifind demo`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import motifind
from motifind.cli import options, output
from motifind.options import Method, PartitionConstants, Scope, require


def demo(out: options.Out = None) -> None:
    """Run the three jobs on the bundled sample, and write a report."""
    with output.progress_bar() as progress:
        report = motifind.demo(out, progress=progress)
    print(f"Report: {output.plain(report)}")


def discover(
    paths: Annotated[
        list[str] | None, Argument(metavar="PATH...", help="Files, or folders to read recursively.")
    ] = None,
    index: Annotated[Path | None, Option(metavar="DIR", help="An index to look through, in place of PATH.")] = None,
    out: options.Out = None,
    as_json: options.Json = False,
    export: options.Export = None,
    scope: Annotated[
        Scope | None,
        Option(help="Recur in two pictures, in two files, or within one picture.", show_default="pictures"),
    ] = None,
    min_images: Annotated[int | None, Option(min=1, help="The least pictures that a pattern must be in.")] = None,
    ignore: Annotated[list[str] | None, Option(metavar="IMAGE", help="A known thing to leave out; repeatable.")] = None,
    method: options.WhichMethod = Method.DEFAULT,
    features: options.Features = None,
    seed: options.Seed = 0,
    workers: options.Workers = None,
    cluster: options.Cluster = None,
    grid: options.Grid = None,
    partitions: options.Partitions = None,
    epsilon: options.Epsilon = None,
    min_shared: options.MinShared = None,
    unbroken: options.Unbroken = None,
    lsh: options.Lsh = None,
) -> None:
    """Find what recurs, and where."""
    constants = options.partition_constants(
        PartitionConstants(),
        grid,
        partitions=partitions,
        epsilon=epsilon,
        min_shared=min_shared,
        unbroken=unbroken,
        lsh=lsh,
    )
    require(bool(paths) != (index is not None), "Give either PATHs or --index DIR.")
    require(index is None or (method, constants) == (Method.DEFAULT, None), "--method paper reads PATHs, not an index.")
    output.check_out(out, as_json, export)
    with output.progress_bar() as progress:
        shared: dict[str, Any] = {
            "scope": scope,
            "min_images": min_images,
            "ignore": ignore or (),
            "seed": seed,
            "progress": progress,
        }
        if index is None:
            found = motifind.discover(
                paths or (),
                method=method,
                features=features,
                constants=constants,
                workers=workers,
                cluster=cluster,
                **shared,
            )
        else:
            found = motifind.Index(index, features=features, workers=workers, cluster=cluster).discover(**shared)
    output.warn_skipped(found.skipped)
    output.deliver(found, lambda: _summarise(found), out, as_json, workers, export)


def _summarise(found: "motifind.Discovery") -> None:
    from motifind.report.page import counted, namer

    print(f"{counted(len(found.patterns), 'pattern')} in {counted(len(found.pictures), 'picture')}.")
    if found.patterns:
        name = namer(found.pictures)
        rows = (
            (
                f"{p.id} {p.name}" if p.name else p.id,
                len(p.instances),
                len({i.picture for i in p.instances}),
                f"{p.score:.2f}",
                name(p.instances[0].picture),
            )
            for p in found.patterns
        )
        output.table(("Pattern", "Instances", "Pictures", "Score", "Example"), rows, len(found.patterns))
