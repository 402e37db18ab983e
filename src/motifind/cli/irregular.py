"""`motifind irregular`."""

import sys
from pathlib import Path
from typing import Any

from click import command, option

import motifind
from motifind.cli import options, output
from motifind.irregularity.constants import PUBLISHED
from motifind.options import Method

FOUND = 3
INCOMPLETE = 1


@command
@options.paths(required=True)
@options.out
@options.as_json
@options.export
@option("--reference", multiple=True, metavar="PATH", help="Good pictures, which say what is normal. Repeatable.")
@option("--sensitivity", default=1.0, show_default=True, help="More marks fainter flaws, and more clean pictures.")
@option("--box", metavar="X0,Y0,X1,Y1", help="Look only at this part of each picture.")
@option("--fail-on-find", is_flag=True, help="Exit 3 if anything is marked, or else 1 if any picture was not judged.")
@options.features
@options.seed
@options.workers
@options.method
@options.partition
def irregular(
    paths: tuple[str, ...],
    out: Path | None,
    as_json: bool,
    export: tuple[str, ...],
    reference: tuple[str, ...],
    sensitivity: float,
    box: str | None,
    fail_on_find: bool,
    features: str | None,
    seed: int,
    workers: int | None,
    method: str | None,
    **published: Any,
) -> None:
    """Mark the odd spot in something repetitive, or against good pictures."""
    constants = options.partition_constants(PUBLISHED, **published)
    output.check_out(out, as_json, export)
    with output.progress_bar() as progress:
        found = motifind.irregular(
            paths,
            reference=reference or None,
            method=method or Method.DEFAULT,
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
        sys.exit(FOUND)
    if fail_on_find and (found.skipped or unjudged):
        sys.exit(INCOMPLETE)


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
