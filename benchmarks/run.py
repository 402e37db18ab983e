"""Time every feature through every interface, on a small input and on one ten times as large.

docs/benchmarks.md describes the cases and the figures.
"""

import argparse
import fnmatch
import importlib.util
import json
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from platformdirs import user_cache_path
from runner import command, http, python, quality, results
from runner.cases import CASES, COMMAND, EVERYWHERE, PYTHON, Case
from runner.labels import LABELS, Material
from runner.results import Point, Row
from runner.stock import Stock


def main() -> None:
    options = parser().parse_args()
    folders = {"scenes": options.folder, "surfaces": options.flaws}
    own = {kind: material(folder) for kind, folder in folders.items() if folder}
    cases = [case for case in named(options.cases) if not own or case.material in own]
    if options.list:
        print(*(f"{case.name:21}{', '.join(case.interfaces)}" for case in cases), sep="\n")
        return
    print(results.HEADING)
    rows, failed = [], []
    with tempfile.TemporaryDirectory(prefix="motifind-") as scratch:
        stock = Stock(Path(scratch), options.seed, own)
        for case in cases:
            try:
                for row in rows_of(case, options.interface or EVERYWHERE, stock, options.repeat):
                    print(row, flush=True)
                    rows.append(row)
            except Exception as error:
                print(f"{case.name:21}failed: {str(error).strip()}", flush=True)
                failed.append(case.name)
    if speed_up := results.speed_up(rows):
        print(f"Two workers extract {speed_up:.2f} times as fast as one. The target is {results.TARGET_SPEED_UP}.")
    if options.json:
        options.json.write_text(json.dumps(results.document(rows, failed, options.seed), indent=1))
    if failed:
        sys.exit(f"Failed: {', '.join(failed)}.")


def parser() -> argparse.ArgumentParser:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("cases", nargs="*", metavar="CASE", help="names, or patterns such as 'export-*'")
    arguments.add_argument("--list", action="store_true", help="name the cases, and run none")
    arguments.add_argument("--interface", action="append", choices=EVERYWHERE, help="only this one; repeatable")
    arguments.add_argument("--folder", type=Path, metavar="DIR", help=f"your pictures of objects, with a {LABELS}")
    arguments.add_argument("--flaws", type=Path, metavar="DIR", help=f"your pictures to inspect, with a {LABELS}")
    arguments.add_argument("--repeat", type=int, default=1, metavar="N", help="keep the quickest of so many runs")
    arguments.add_argument("--seed", type=int, default=0, metavar="N", help="draws other pictures")
    arguments.add_argument("--json", type=Path, metavar="FILE", help="write the figures here too")
    return arguments


def material(folder: Path) -> Material:
    try:
        return Material.read(folder)
    except (OSError, ValueError, LookupError, TypeError) as error:
        sys.exit(f"Cannot read {folder / LABELS} ({error!r}); it needs COCO's images and annotations.")


def named(patterns: list[str]) -> list[Case]:
    for pattern in patterns:
        if not fnmatch.filter((case.name for case in CASES), pattern):
            sys.exit(f"No case matches {pattern!r}; --list names them.")
    return [case for case in CASES if any(fnmatch.fnmatch(case.name, pattern) for pattern in patterns or ["*"])]


def rows_of(case: Case, interfaces: list[str], stock: Stock, repeat: int) -> Iterator[Row]:
    if case.needs_torch and not importlib.util.find_spec("torch"):
        print(f"{case.name:21}skipped: PyTorch is not installed")
        return
    for interface in (name for name in case.interfaces if name in interfaces):
        small, large = (
            min((point(case, interface, size, stock) for _ in range(max(repeat, 1))), key=lambda p: p.seconds)
            for size in stock.sizes(case)
        )
        yield Row(case.name, interface, small, large)


def point(case: Case, interface: str, size: int, stock: Stock) -> Point:
    """A run during which a kernel was compiled is made again."""
    kernels = user_cache_path("motifind") / "kernels"
    with stock.trial(case, size) as trial:
        compiled = set(kernels.glob("*"))
        if interface == PYTHON:
            with stock.trial(case, stock.sizes(case)[0]) as rehearsal:
                cost = python.measure(trial, rehearsal)
        else:
            cost = (command if interface == COMMAND else http).measure(trial)
    if set(kernels.glob("*")) != compiled:
        return point(case, interface, size, stock)
    return Point(size, cost.seconds, cost.megabytes, quality.judged(cost.document, trial.material))


if __name__ == "__main__":
    main()
