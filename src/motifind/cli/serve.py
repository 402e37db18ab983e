"""`motifind serve` and `motifind review`."""

import contextlib
import json
import signal
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import motifind
from motifind.cli import options, output
from motifind.cli.index import Folder


def serve(
    paths: Annotated[
        list[str] | None, Argument(metavar="[PATH]...", help="Files, or folders to read recursively.")
    ] = None,
    index: Annotated[
        Path | None, Option(metavar="DIR", help="The index's folder.", show_default="one in your data folder")
    ] = None,
    port: Annotated[int | None, Option(min=0, max=65535, help="0 picks a free one.", show_default="8737")] = None,
    host: Annotated[str, Option(help="The address to listen on. Any but loopback needs a token.")] = "127.0.0.1",
    token: Annotated[bool, Option("--token", help="Ask for a token on loopback too, on a shared computer.")] = False,
    no_browser: Annotated[bool, Option("--no-browser", help="Only print the address.")] = False,
    features: options.Features = None,
    workers: options.Workers = None,
) -> None:
    """Open the browser app: browse patterns, draw a box, see the hits."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    server = motifind.Server(
        paths or (), index=index, features=features, host=host, port=port, token=token, workers=workers
    )
    with contextlib.suppress(KeyboardInterrupt), server:
        print(f"Index: {output.plain(server.index)}\nApp: {server.url}\nPress Ctrl+C to stop.", flush=True)
        if not no_browser:
            server.open_browser()
        server.wait()


def review(
    folder: Folder,
    load: Annotated[Path | None, Option("--import", metavar="FILE", help="Add the decisions of this file.")] = None,
    undo: Annotated[str | None, Option(metavar="ID", help="Withdraw a decision.")] = None,
    as_json: Annotated[bool, Option("--json", help="Export: print the document that --import reads.")] = False,
) -> None:
    """List, export, import or undo the review decisions of an index."""
    from motifind.report.page import counted

    kept = motifind.Index(folder).review()
    imported = "" if load is None else f", {kept.load(load):,} of them new"
    if undo is not None:
        kept.undo(undo)
    if as_json:
        print(json.dumps(kept.to_dict()))
        return
    decisions, last = kept.decisions(), kept.last()
    print(f"{counted(len(decisions), 'decision')}{imported}.")
    if decisions:
        applied = last.applied if last else {}
        rows = ((d.id, d.action, applied.get(d, "none yet"), d.name) for d in reversed(decisions))
        output.table(("Id", "Action", "Pattern", "Name"), rows, len(decisions))
