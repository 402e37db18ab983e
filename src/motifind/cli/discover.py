"""`motifind discover` and `motifind demo`."""

from collections import Counter
from pathlib import Path
from typing import Any

from click import FloatRange, IntRange, command, option

import motifind
from motifind.cli import options, output
from motifind.options import Kind, Method, PartitionConstants, Scope, require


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
@option("--against", multiple=True, metavar="PATH", help="A second side: only patterns that are on both; repeatable.")
@option("--kind", metavar="KINDS", help=f"Only these kinds, with commas between: {', '.join(Kind)}.")
@option("--min-score", type=FloatRange(0, 1), metavar="S", help="Only instances at least this sure, from 0 to 1.")
@option("--min-size", type=FloatRange(0), metavar="PIXELS", help="Only patterns whose instances are mostly this large.")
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
    against: tuple[str, ...],
    kind: str | None,
    min_score: float | None,
    min_size: float | None,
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
    require(index is None or not against, "--against compares PATHs, not an index.")
    output.check_out(out, as_json, export)
    with output.progress_bar() as progress:
        rules: dict[str, Any] = {"scope": scope, "min_images": min_images, "ignore": ignore, "seed": seed}
        rules |= {"kind": kind, "min_score": min_score, "min_size": min_size}
        means: dict[str, Any] = {"features": features, "workers": workers, "cluster": cluster}
        if index is None:
            found = motifind.discover(
                paths, against=against, method=method, constants=constants, progress=progress, **rules, **means
            )
        else:
            found = motifind.Index(index, **means).discover(progress=progress, **rules)
    output.warn_skipped(found.skipped)
    output.deliver(found, lambda: _summarise(found, kind is None), out, as_json, workers, export)


def _summarise(found: "motifind.Discovery", folded: bool) -> None:
    """If `folded`, only the patterns of the first kind that there is, and the counts of the others."""
    from motifind.report.page import counted, namer

    print(f"{counted(len(found.patterns), 'pattern')} in {counted(len(found.pictures), 'picture')}.")
    if not found.patterns:
        return
    name, counts = namer(found.pictures), Counter(pattern.kind for pattern in found.patterns)
    rows = [
        (
            f"{p.id} {p.name}" if p.name else p.id,
            p.kind.value,
            len(p.instances),
            len({i.picture for i in p.instances}),
            f"{p.score:.2f}",
            " = ".join(name(i.picture) for i in _examples(p)),
        )
        for p in found.patterns
        if not folded or p.kind is found.patterns[0].kind
    ]
    output.table(("Pattern", "Kind", "Instances", "Pictures", "Score", "Example"), rows, len(rows))
    for kind, count in list(counts.items())[1:] if folded else ():
        print(f"Also {counted(count, f'{kind.value} pattern')}; --kind {kind.value} lists them.")


def _examples(pattern: "motifind.Pattern") -> list["motifind.Instance"]:
    """The exemplar; or, of two sides, the best instance on each."""
    return sorted({i.side: i for i in pattern.instances[::-1]}.values(), key=lambda i: i.side == "against")
