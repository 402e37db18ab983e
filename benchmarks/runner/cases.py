"""What is timed."""

from collections.abc import Mapping
from dataclasses import dataclass, field

GROWTH = 10  # the large input, in small ones
PYTHON, COMMAND, HTTP = EVERYWHERE = "python", "command", "http"
NOT_HTTP = PYTHON, COMMAND
PAPER = {"method": "paper"}
ONE_WORKER, TWO_WORKERS = "extract-1-worker", "extract-2-workers"


@dataclass(frozen=True)
class Case:
    """One job on one kind of input."""

    name: str
    job: str
    """The name of a function in each of the modules `python`, `command` and `http` that offers it."""
    material: str
    """A key of `drawing.MATERIALS`."""
    size: int
    """Of the small input: pictures, pages, seconds or megapixels."""
    interfaces: tuple[str, ...] = EVERYWHERE
    options: Mapping[str, str | int] = field(default_factory=dict)
    """Keywords in Python, which are the command line's options too."""
    saves: str | None = None
    """"report" or an export's format, if writing that is what is timed."""

    @property
    def needs_torch(self) -> bool:
        return "dino" in str(self.options.get("features"))


def _with_extractor(features: str, pictures: int) -> list[Case]:
    name, options = features.replace(",", "+"), {"features": features}
    return [
        Case(f"discover-{name}", "discover", "scenes", max(pictures, 2), NOT_HTTP, options),
        Case(f"index-{name}", "index", "scenes", pictures, NOT_HTTP, options),
        Case(f"search-{name}", "search", "scenes", pictures, EVERYWHERE, options),
        Case(f"irregular-{name}", "irregular", "surfaces", 1, NOT_HTTP, options),
    ]


CASES = [
    Case(ONE_WORKER, "extract", "scenes", 20, (PYTHON,), {"workers": 1}),
    Case(TWO_WORKERS, "extract", "scenes", 20, (PYTHON,), {"workers": 2}),
    Case("discover", "discover", "scenes", 20),
    Case("discover-few", "discover", "scenes", 2, NOT_HTTP),
    Case("discover-common", "discover", "branded", 20, NOT_HTTP),
    Case("discover-megapixels", "discover", "scans", 2, NOT_HTTP),
    Case("discover-index", "discover_index", "scenes", 20),
    Case("discover-paper", "discover", "scenes", 2, NOT_HTTP, PAPER),
    Case("index", "index", "scenes", 20),
    Case("index-paper", "index", "scenes", 8, NOT_HTTP, PAPER),
    Case("add", "add", "scenes", 20),
    Case("remove", "remove", "scenes", 20),
    Case("search", "search", "scenes", 20),
    Case("search-common", "search", "branded", 20),
    Case("search-paper", "search", "scenes", 8, EVERYWHERE, PAPER),
    Case("irregular", "irregular", "surfaces", 2),
    Case("irregular-paper", "irregular", "surfaces", 2, NOT_HTTP, PAPER),
    Case("pdf", "discover", "pdf", 5),
    Case("video", "discover", "video", 5),
    Case("report-discover", "export", "scenes", 20, saves="report"),
    Case("report-search", "search", "branded", 20, NOT_HTTP, saves="report"),
    Case("report-irregular", "irregular", "surfaces", 2, NOT_HTTP, saves="report"),
    *(Case(f"export-{kind}", "export", "scenes", 20, saves=kind) for kind in ("coco", "yolo", "csv", "masks", "crops")),
    *_with_extractor("mser", 3),
    *_with_extractor("colour", 3),
    *_with_extractor("dino", 1),
    Case("discover-sift+dino", "discover", "scenes", 2, NOT_HTTP, {"features": "sift,dino"}),
]
