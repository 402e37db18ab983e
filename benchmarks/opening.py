"""Time opening a large index, whose rows are made up and not extracted.

    python benchmarks/opening.py [--pictures 100000] [--rows 8]

Each picture gets `--rows` primitives. Segments are mapped and not read, so their size matters only below the 64 MB up
to which a file's checksum is verified at every opening. It exits with 1 if opening takes longer than the target.
"""

import argparse
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

import motifind
from motifind.storage import catalogue, listing, recording, snapshot
from motifind.storage.ingesting import Batch, ReadFile, ReadPicture
from motifind.storage.known import Sighting
from motifind.storage.segments import write_segment

TARGET = 0.3  # seconds
SEGMENT = 5000  # pictures, about as many as a merged segment holds


def make(index: Path, pictures: int, rows: int) -> None:
    motifind.Index(index).create()
    columns = {"codes": np.zeros((rows, 32), np.uint8), "poses": np.zeros((rows, 4), np.uint16)}
    for start in range(0, pictures, SEGMENT):
        files = []
        for n in range(start, min(start + SEGMENT, pictures)):
            address = str(index.parent / "archive" / f"box-{n % 997:03}" / f"scan-{n:07}.jpg")
            read = ReadPicture(motifind.Picture(address, 4000, 3000), (1095, 822), f"{n:032x}", extracted=True)
            seen = Sighting(3_000_000 + n, f"{3_000_000 + n}:{10**18 + n}:{10**18 + n}:{n}", "1:2", None, None)
            files.append(ReadFile(address, seen, f"{n:064x}", [read]))
        recording.record(index, Batch(files, [], write_segment(index, [columns] * len(files)), rows * len(files)))
    listing.store(index)


def timed(name: str, call: Callable[[], object]) -> float:
    """Prints the medians of five calls, and returns that on the clock."""
    spans = []
    for _ in range(5):
        clock, processor = time.perf_counter(), time.process_time()
        call()
        spans.append((time.perf_counter() - clock, time.process_time() - processor))
    clock, processor = map(statistics.median, zip(*spans, strict=True))
    print(f"{name:44}{clock:7.3f} s on the clock{processor:7.3f} s of the processor")
    return clock


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--pictures", type=int, default=100_000)
    parser.add_argument("--rows", type=int, default=8)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        make(index := Path(temporary) / "index", options.pictures, options.rows)
        opening = timed("Open, and name one picture", lambda: snapshot.load(index)[options.pictures // 2])
        timed("Info", motifind.Index(index).info)
        with catalogue.reading(index) as db:
            timed("Pack the tables, as each update does twice", lambda: listing.packed(index, db))
    sys.exit(opening > TARGET)


if __name__ == "__main__":
    main()
