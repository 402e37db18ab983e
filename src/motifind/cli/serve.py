"""`motifind serve` and `motifind review`."""

import contextlib
import json
import signal
from pathlib import Path

from click import IntRange, command, option

import motifind
from motifind.cli import options, output

ENDINGS = [number for number in signal.Signals if number.name in ("SIGTERM", "SIGHUP", "SIGBREAK")]
"""Besides Ctrl+C: being told to stop, and a terminal that closes, on Unix and on Windows."""


@command
@options.paths(required=False)
@option("--index", type=Path, metavar="DIR", help="The index's folder.", show_default="one in your data folder")
@option("--port", type=IntRange(0, 65535), metavar="N", help="0 picks a free one.", show_default="8737")
@option(
    "--host", default="127.0.0.1", show_default=True, help="The address to listen on. Any but loopback needs a token."
)
@option("--token", is_flag=True, help="Ask for a token on loopback too, on a shared computer.")
@option("--no-browser", is_flag=True, help="Only print the address.")
@options.features
@options.workers
def serve(
    paths: tuple[str, ...],
    index: Path | None,
    port: int | None,
    host: str,
    token: bool,
    no_browser: bool,
    features: str | None,
    workers: int | None,
) -> None:
    """Open the browser app: see patterns, draw a box, see hits."""
    for ending in ENDINGS:
        if signal.getsignal(ending) != signal.SIG_IGN:  # as under nohup
            signal.signal(ending, _interrupt)
    server = motifind.Server(paths, index=index, features=features, host=host, port=port, token=token, workers=workers)
    with contextlib.suppress(KeyboardInterrupt), server:
        print(f"Index: {output.plain(server.index)}\nApp: {server.url}\nPress Ctrl+C to stop.", flush=True)
        if not no_browser:
            server.open_browser()
        server.wait()


def _interrupt(ending: int, _: object) -> None:
    """End as Ctrl+C does. A terminal that closes signals twice, and the second must not cut the tidying short."""
    if ending != signal.SIGTERM:
        signal.signal(ending, signal.SIG_IGN)
    raise KeyboardInterrupt


@command
@options.index
@option("--import", "load", type=Path, metavar="FILE", help="Add the decisions of this file.")
@option("--undo", metavar="ID", help="Withdraw a decision.")
@option("--json", "as_json", is_flag=True, help="Export: print the document that --import reads.")
def review(folder: Path, load: Path | None, undo: str | None, as_json: bool) -> None:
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
