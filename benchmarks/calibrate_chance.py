"""Count the confirmations that chance gives a search, in indexes of several sizes.

    python benchmarks/calibrate_chance.py FOLDER

FOLDER holds unrelated photographs, so every confirmed hit other than the query's own picture is false.
"""

import argparse
import functools
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

import motifind
from motifind.execution.runner import running
from motifind.media import decoder
from motifind.media.sources import gather
from motifind.results import Box

SIZES = (1, 2, 8, 30)
INDEXES = 20  # of each size, at most
BOX_SIDES = (0.2, 0.6)  # of the picture's


@dataclass(frozen=True)
class Probe:
    """A query that is asked of many indexes."""

    path: Path
    kind: str
    box: Box | None


def probes_of(path: Path, seed: tuple[int, int]) -> list[Probe]:
    """The whole picture and a random box."""
    rng, picture = np.random.default_rng(seed), decoder.read_at(path)[0]
    sides = rng.uniform(*BOX_SIDES, 2)
    corner = rng.uniform(0, 1 - sides)
    box = tuple(np.r_[corner, corner + sides] * np.tile((picture.width, picture.height), 2))
    return [Probe(path, "whole", None), Probe(path, "box", box)]


def trials(paths: list[Path], probes: list[Probe], size: int) -> Iterator[tuple[motifind.Index, list[Probe]]]:
    """Indexes of `size` pictures. Each probe goes to one that lacks its picture, and to any that holds it."""
    groups = [paths[start : start + size] for start in range(0, len(paths) - size + 1, size)][:INDEXES]
    asked: list[list[Probe]] = [[] for _ in groups]
    for number, probe in enumerate(probes):
        lacking = [n for n, group in enumerate(groups) if probe.path not in group]
        holding = [n for n in range(len(groups)) if n not in lacking and size > 1]
        for n in holding + ([lacking[number % len(lacking)]] if lacking else []):
            asked[n].append(probe)
    for group, own in zip(groups, asked, strict=True):
        with tempfile.TemporaryDirectory() as folder, motifind.Index(folder, workers=1) as index:
            index.add(group)
            yield index, own


def false_hits(index: motifind.Index, probe: Probe) -> list[str] | None:
    """The other pictures in which a probe is confirmed. None for a blank probe."""
    try:
        hits = index.search(probe.path, probe.box)
    except motifind.QueryError:
        return None
    return [str(hit.image) for hit in hits if hit.confirmed and hit.image != str(probe.path)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seed", type=int, default=0, help="draws other indexes and boxes")
    parser.add_argument("--list", action="store_true", help="name each false hit, to check that it is one")
    args = parser.parse_args()
    paths = [path for path in gather(args.folder)[0] if isinstance(path, Path)]
    if len(paths) <= max(SIZES):
        parser.error(f"the folder must hold more than {max(SIZES)} photographs")
    paths = [paths[n] for n in np.random.default_rng(args.seed).permutation(len(paths))]
    with running() as runner:
        drawn = runner.map(lambda n: probes_of(paths[n], (args.seed, n)), range(len(paths)))
        probes = [probe for own in drawn for probe in own]
        print("pictures  query  asked  with a false hit  false hits a query")
        for size in (*SIZES, len(paths)):
            outcomes = [
                outcome
                for index, asked in trials(paths, probes, size)
                for outcome in zip(asked, runner.map(functools.partial(false_hits, index), asked), strict=True)
                if outcome[1] is not None
            ]
            for kind in ("whole", "box"):
                counts = np.array([len(hits) for probe, hits in outcomes if probe.kind == kind])
                print(f"{size:8}  {kind:5}  {len(counts):5}  {np.count_nonzero(counts):16}  {counts.mean():18.4f}")
            for probe, hits in outcomes if args.list else ():
                if hits:
                    print(f"    {probe.path.name} ({probe.kind}):", *(Path(hit).name for hit in hits))


if __name__ == "__main__":
    main()
