"""`motifind irregular`."""

import sys
from typing import Annotated

from typer import Argument, Exit, Option

import motifind
from motifind.cli import options, output
from motifind.irregularity.constants import PUBLISHED
from motifind.options import Method

FOUND = 3
INCOMPLETE = 1


def irregular(
    paths: Annotated[list[str], Argument(metavar="PATH...", help="Files, or folders to read recursively.")],
    out: options.Out = None,
    as_json: options.Json = False,
    export: options.Export = None,
    sensitivity: Annotated[float, Option(help="More marks fainter flaws, and more clean pictures.")] = 1.0,
    box: Annotated[str | None, Option(metavar="X0,Y0,X1,Y1", help="Inspect only this part of each picture.")] = None,
    fail_on_find: Annotated[
        bool, Option("--fail-on-find", help="Exit 3 if anything is marked, or else 1 if any picture was not judged.")
    ] = False,
    method: options.WhichMethod = Method.DEFAULT,
    features: options.Features = None,
    seed: options.Seed = 0,
    workers: options.Workers = None,
    grid: options.Grid = None,
    partitions: options.Partitions = None,
    epsilon: options.Epsilon = None,
    min_shared: options.MinShared = None,
    unbroken: options.Unbroken = None,
    lsh: options.Lsh = None,
) -> None:
    """Mark the odd spot in each single picture of something repetitive."""
    constants = options.partition_constants(
        PUBLISHED, grid, partitions=partitions, epsilon=epsilon, min_shared=min_shared, unbroken=unbroken, lsh=lsh
    )
    output.check_out(out, as_json, export)
    with output.progress_bar() as progress:
        found = motifind.irregular(
            paths,
            method=method,
            features=features,
            sensitivity=sensitivity,
            box=box,
            constants=constants,
            seed=seed,
            workers=workers,
            progress=progress,
        )
    output.warn_skipped(found.skipped)
    unjudged = found.having(motifind.Verdict.NOT_JUDGED)
    _warn_not_judged(unjudged)
    output.deliver(found, lambda: _summarise(found), out, as_json, workers, export)
    if fail_on_find and found.having(motifind.Verdict.IRREGULAR):
        raise Exit(FOUND)
    if fail_on_find and (found.skipped or unjudged):
        raise Exit(INCOMPLETE)


def _warn_not_judged(images: "tuple[motifind.Inspection, ...]") -> None:
    if not images:
        return
    from motifind.report.page import namer

    name = namer([image.picture for image in images])
    for image in images[: output.ROWS]:
        print(output.plain(f"Not judged {name(image.picture)}: {image.reason}"), file=sys.stderr)
    if len(images) > output.ROWS:
        print(f"Not judged: {len(images) - output.ROWS} more pictures; the JSON lists them all.", file=sys.stderr)


def _summarise(found: "motifind.Irregularity") -> None:
    from motifind.report.irregularity import tally
    from motifind.report.page import namer

    print(f"{tally(found)}.")
    name = namer(found.pictures)
    rows = (
        (name(image.picture), image.verdict, "" if image.reason else f"{image.score:.2f}", len(image.regions) or "")
        for image in found.images
    )
    output.table(("Picture", "Verdict", "Score", "Regions"), rows, len(found.images))
