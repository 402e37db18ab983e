"""`motifind index`, `remove`, `info` and `search`."""

import json
import sys
from pathlib import Path
from typing import Any

from click import FloatRange, IntRange, argument, command, option

import motifind
from motifind.cli import options, output
from motifind.cli.options import constant
from motifind.options import Rerank, RerankConstants, WordConstants, require


@command
@options.paths(required=False)
@options.index
@options.as_json
@options.features
@options.workers
@options.cluster
@options.method
@constant("--entropy-low", "drop patches with fewer bits.", WordConstants.entropy_low, type=float)
@constant("--entropy-high", "keep texture with as many bits.", WordConstants.entropy_high, type=float)
@constant("--self-similarity-low", "texture changes less with scale.", WordConstants.self_similarity_low, type=float)
@constant("--grey-levels", "the bins of a patch's histogram.", WordConstants.grey_levels, type=int)
@constant("--words", "the vocabulary's size.", "grows with the index", type=int)
def index(
    paths: tuple[str, ...],
    folder: Path,
    as_json: bool,
    features: str | None,
    workers: int | None,
    cluster: str | None,
    method: str | None,
    **published: Any,
) -> None:
    """Create an index, or bring it up to date.

    With no PATH, refresh all that it knows.
    """
    constants = options.changed(motifind.Index(folder).constants or WordConstants(), **published)
    collection = motifind.Index(
        folder, method=method, features=features, constants=constants, workers=workers, cluster=cluster
    )
    with output.progress_bar() as progress:
        changes = collection.add(paths, progress=progress)
    _show(changes, as_json)


@command
@options.paths(required=True)
@options.index
@options.as_json
def remove(paths: tuple[str, ...], folder: Path, as_json: bool) -> None:
    """Drop files from an index. The files themselves are not touched."""
    _show(motifind.Index(folder).remove(paths), as_json)


@command
@options.index
@option("--check", is_flag=True, help="Read every stored byte, and report damage.")
@options.as_json
def info(folder: Path, check: bool, as_json: bool) -> None:
    """Say what an index holds."""
    facts = motifind.Index(folder).info(check=check).to_dict()
    if as_json:
        print(json.dumps(facts))
        return
    for name, value in facts.items():
        for item in value[: output.ROWS] if isinstance(value, list) else [value]:
            print(f"{name:11}{output.plain(f'{item:,}' if isinstance(item, int) else item)}")
    if check:
        print(f"No damage was found{', as far as format 1 can show: it has no checksums' * (facts['format'] == 1)}.")


@command
@argument("image", required=False)
@options.index
@option("--box", metavar="X0,Y0,X1,Y1", help="The object's place in IMAGE.")
@option("--page", type=IntRange(1), metavar="N", help="The page of a PDF or TIFF.")
@option("--time", type=FloatRange(0), metavar="SECONDS", help="The moment of a video.")
@option("--queries", type=Path, metavar="FILE", help="A JSON list of queries, in place of IMAGE.")
@option("--top", type=IntRange(1), metavar="N", help="The best so many.", show_default="all confirmed, and 20 guesses")
@option("--out", type=Path, metavar="DIR", help="Write a report here.")
@options.as_json
@options.export
@options.features
@options.workers
@options.method
@constant("--rerank", "how to re-rank.", Rerank.SFI, type=options.one_of(Rerank))
@constant("--reach", "R, a neighbourhood in its patch's radii.", RerankConstants.reach, type=float)
@constant("--min-support", "the pictures that make a pair frequent.", RerankConstants.min_support, type=int)
@constant("--gain", "the weight that verifying adds to a patch.", RerankConstants.gain, type=float)
@constant("--shortlist", "N, the pictures that are re-ranked.", RerankConstants.shortlist, type=int)
def search(
    image: str | None,
    folder: Path,
    box: str | None,
    page: int | None,
    time: float | None,
    queries: Path | None,
    top: int | None,
    out: Path | None,
    as_json: bool,
    export: tuple[str, ...],
    features: str | None,
    workers: int | None,
    method: str | None,
    rerank: str | None,
    **published: Any,
) -> None:
    """Find where else the object in IMAGE is."""
    require((image is None) != (queries is None), "Give either an IMAGE or --queries FILE.")
    require(
        queries is None or (box, page, time) == (None, None, None),
        "With --queries, the file gives each box, page and time.",
    )
    constants = options.changed(RerankConstants(), **published)
    output.check_out(out, as_json, export)
    collection = motifind.Index(folder, method=method, features=features, workers=workers)
    if queries is None:
        found = collection.search(image or "", box, page=page, time=time, top=top, rerank=rerank, constants=constants)
    else:
        with output.progress_bar() as progress:
            found = collection.search_all(
                motifind.read_queries(queries), top=top, rerank=rerank, constants=constants, progress=progress
            )
    output.warn_skipped(found.skipped)
    if not found.hits and not collection.info().pictures:
        print("The index holds no pictures; add some with `motifind index`.", file=sys.stderr)
    if cut := sum(answer.cut for answer in found.queries):
        print(f"--top {top} leaves out {cut} confirmed hit{'s' * (cut > 1)}.", file=sys.stderr)
    if out is None and not as_json and not export:
        _summarise(found)
    else:
        output.deliver(found, lambda: _summarise(found), out, as_json, workers, export)


def _show(changes: "motifind.Changes", as_json: bool) -> None:
    output.warn_skipped(changes.skipped)
    counts = (
        f"{changes.added} added, {changes.updated} updated, {changes.removed} removed, {changes.unchanged} unchanged."
    )
    print(json.dumps(changes.to_dict()) if as_json else counts)


def _summarise(found: "motifind.Search") -> None:
    from motifind.report.page import counted, namer

    name = namer([hit.picture for hit in found.hits])
    for answer in found.queries:
        confirmed = sum(hit.confirmed for hit in answer.hits) + answer.cut
        verdict = (
            f"found in {counted(confirmed, 'picture')}" if confirmed else "not found" if answer.picture else "skipped"
        )
        print(output.plain(f"{answer.image}: {verdict}."))
        rows = [
            (
                name(hit.picture),
                f"{hit.score:.1f}",
                "; ".join(",".join(f"{v:.0f}" for v in i.box) for i in hit.instances) or "guess",
            )
            for hit in answer.hits
        ]
        if rows:
            output.table(("Picture", "Score", "Where"), rows, len(rows))
