"""`motifind.demo`."""

import os
import tempfile
from pathlib import Path

from motifind.api.discovery import discover
from motifind.api.index import Index
from motifind.api.irregularity import irregular
from motifind.execution.runner import SERIAL, Progress
from motifind.export.folder import OutputFolder
from motifind.report.page import Page

SAMPLE = Path(__file__).parents[1] / "sample"
QUERY = SAMPLE / "scenes" / "sky.jpg", (330, 240, 570, 420)


def demo(folder: str | os.PathLike[str] | None = None, *, progress: Progress | None = None) -> Path:
    """Run the three jobs on the bundled sample. Returns the path of a page in `folder` that leads to their reports."""
    out = OutputFolder(folder, ["report.html"])
    found = discover(SAMPLE / "scenes", progress=progress)
    with tempfile.TemporaryDirectory() as scratch, Index(scratch) as index:
        index.add(SAMPLE / "scenes", progress=progress)
        hits = index.search(*QUERY)
    odd = irregular(SAMPLE / "inspection", progress=progress)
    for name, result in {"discover": found, "search": hits, "irregular": odd}.items():
        result.save(out.path / name, progress=progress)
    page = Page(found._pixels, SERIAL, out)
    shown = found.patterns[0].instances[0].picture, hits.hits[1].picture, odd.images[0].picture
    sources = [page.picture(f"job-{n}", page.load(picture)) for n, picture in enumerate(shown)]
    html = page.render("demo.html", shown, found=found, hits=hits, odd=odd, shown=shown, sources=sources, skipped=())
    return out.write("report.html", html.encode())
