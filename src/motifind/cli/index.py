"""`motifind index`, `remove`, `info` and `search`."""

import json
import sys
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import motifind
from motifind.cli import options, output
from motifind.options import Method, Rerank, RerankConstants, WordConstants, require

Folder = Annotated[Path, Option("--index", metavar="DIR", help="The index's folder.")]
IndexMethod = Annotated[Method | None, Option(help="'paper' runs the published algorithm.", show_default="the index's")]


def _paper(text: str, default: object) -> Any:
    return Option(help=text, show_default=str(default), rich_help_panel=options.PAPER)


def index(
    folder: Folder,
    paths: Annotated[
        list[str] | None, Argument(metavar="[PATH]...", help="With none, all that the index knows.")
    ] = None,
    as_json: options.Json = False,
    method: IndexMethod = None,
    features: options.Features = None,
    workers: options.Workers = None,
    cluster: options.Cluster = None,
    entropy_low: Annotated[float | None, _paper("Drop patches with fewer bits.", WordConstants.entropy_low)] = None,
    entropy_high: Annotated[float | None, _paper("Keep texture with as many bits.", WordConstants.entropy_high)] = None,
    self_similarity_low: Annotated[
        float | None, _paper("Texture changes less with scale.", WordConstants.self_similarity_low)
    ] = None,
    grey_levels: Annotated[int | None, _paper("The bins of a patch's histogram.", WordConstants.grey_levels)] = None,
    words: Annotated[int | None, _paper("The vocabulary's size.", "grows with the index")] = None,
) -> None:
    """Create an index, or bring it up to date."""
    constants = options.changed(
        motifind.Index(folder).constants or WordConstants(),
        entropy_low=entropy_low,
        entropy_high=entropy_high,
        self_similarity_low=self_similarity_low,
        grey_levels=grey_levels,
        words=words,
    )
    collection = motifind.Index(
        folder, method=method, features=features, constants=constants, workers=workers, cluster=cluster
    )
    with output.progress_bar() as progress:
        changes = collection.add(paths or (), progress=progress)
    _show(changes, as_json)


def remove(
    paths: Annotated[list[str], Argument(metavar="PATH...", help="Files or folders.")],
    folder: Folder,
    as_json: options.Json = False,
) -> None:
    """Drop files from an index. The files themselves are not touched."""
    _show(motifind.Index(folder).remove(paths), as_json)


def info(folder: Folder, as_json: options.Json = False) -> None:
    """Say what an index holds."""
    facts = motifind.Index(folder).info().to_dict()
    if as_json:
        print(json.dumps(facts))
        return
    for name, value in facts.items():
        for item in value[: output.ROWS] if isinstance(value, list) else [value]:
            print(f"{name:11}{output.plain(f'{item:,}' if isinstance(item, int) else item)}")


def search(
    folder: Folder,
    image: Annotated[str | None, Argument(metavar="[IMAGE]", help="The picture that shows the object.")] = None,
    box: Annotated[str | None, Option(metavar="X0,Y0,X1,Y1", help="The object's place in it.")] = None,
    page: Annotated[int | None, Option(min=1, help="The page of a PDF or TIFF.")] = None,
    time: Annotated[float | None, Option(min=0, help="The moment of a video, in seconds.")] = None,
    queries: Annotated[Path | None, Option(metavar="FILE", help="A JSON list of queries, in place of IMAGE.")] = None,
    top: Annotated[
        int | None, Option(min=1, help="The best so many.", show_default="all confirmed, and 20 guesses")
    ] = None,
    out: Annotated[Path | None, Option(metavar="DIR", help="Write a report here.")] = None,
    export: options.Export = None,
    as_json: options.Json = False,
    method: IndexMethod = None,
    features: options.Features = None,
    rerank: Annotated[
        Rerank | None, Option(help="How to re-rank.", show_default="sfi", rich_help_panel=options.PAPER)
    ] = None,
    reach: Annotated[float | None, _paper("R: a neighbourhood, in its patch's radii.", RerankConstants.reach)] = None,
    min_support: Annotated[
        int | None, _paper("Pictures that make a pair frequent.", RerankConstants.min_support)
    ] = None,
    gain: Annotated[float | None, _paper("The weight that verifying adds to a patch.", RerankConstants.gain)] = None,
    shortlist: Annotated[int | None, _paper("N: pictures that are re-ranked.", RerankConstants.shortlist)] = None,
    workers: options.Workers = None,
) -> None:
    """Find where else an object is."""
    require((image is None) != (queries is None), "Give either an IMAGE or --queries FILE.")
    require(
        queries is None or (box, page, time) == (None, None, None),
        "With --queries, the file gives each box, page and time.",
    )
    constants = options.changed(RerankConstants(), reach=reach, min_support=min_support, gain=gain, shortlist=shortlist)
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
