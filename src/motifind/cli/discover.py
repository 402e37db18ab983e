"""`motifind discover` and `motifind demo`."""

from pathlib import Path
from typing import Any

from click import IntRange, command, option

import motifind
from motifind.cli import options, output
from motifind.options import Method, PartitionConstants, Scope, require


@command
@options.out
def demo(out: Path | None) -> None:
    """Run the three jobs on the bundled sample, and write a report."""
    with output.progress_bar() as progress:
        report = motifind.demo(out, progress=progress)
    print(f"Report: {output.plain(report)}")


@command
@options.paths(required=False)
@option("--index", type=Path, metavar="DIR", help="An index to look through, in place of PATH.")
@options.out
@options.as_json
@options.export
@option(
    "--scope",
    type=options.one_of(Scope),
    help="Recur in two pictures, in two files, or within one picture.",
    show_default="pictures",
)
@option("--min-images", type=IntRange(1), metavar="N", help="The least pictures that a pattern must be in.")
@option("--ignore", multiple=True, metavar="IMAGE", help="A known thing to leave out; repeatable.")
@options.features
@options.seed
@options.workers
@options.cluster
@options.method
@options.partition
def discover(
    paths: tuple[str, ...],
    index: Path | None,
    out: Path | None,
    as_json: bool,
    export: tuple[str, ...],
    scope: str | None,
    min_images: int | None,
    ignore: tuple[str, ...],
    features: str | None,
    seed: int,
    workers: int | None,
    cluster: str | None,
    method: str | None,
    **published: Any,
) -> None:
    """Find what recurs in files and folders, and where."""
    method, constants = method or Method.DEFAULT, options.partition_constants(PartitionConstants(), **published)
    require(bool(paths) != (index is not None), "Give either PATHs or --index DIR.")
    require(index is None or (method, constants) == (Method.DEFAULT, None), "--method paper reads PATHs, not an index.")
    output.check_out(out, as_json, export)
    with output.progress_bar() as progress:
        rules: dict[str, Any] = {"scope": scope, "min_images": min_images, "ignore": ignore, "seed": seed}
        means: dict[str, Any] = {"features": features, "workers": workers, "cluster": cluster}
        if index is None:
            found = motifind.discover(paths, method=method, constants=constants, progress=progress, **rules, **means)
        else:
            found = motifind.Index(index, **means).discover(progress=progress, **rules)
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
