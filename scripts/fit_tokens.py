"""Fit the stage of the verifier that judges tokens, and write `verification/tokens.json`.

    python scripts/fit_tokens.py GROUNDS SUITE.json... [--without NAME] [--out FILE] [--cache FOLDER]

The suites are for discovery, with complete labels, as `fit_verifier.py` takes them. Each is seen by "sift,dino" and by
"sift,colour". Two are added, of drawn things on the photographs in the folder GROUNDS: plain pebbles for "colour", and
redrawn things for "dino". The threshold is not fitted here: it is that of `model.json`.
"""

import argparse
import functools
import json
import pickle
import sys
from collections.abc import Callable
from pathlib import Path

import cv2
import numpy as np
from fit_verifier import COMPOSED, fit_stage, read_suite
from labelled_likenesses import Row, rows_of

from motifind.features.selection import Features
from motifind.verification.model import fitted, linear
from motifind.verification.tokens import STORED

sys.path.append(str(Path(__file__).resolve().parents[1] / "tests"))
from drawings import backdrop, bicycle, blob, cat, placed

# The measurements, with the sign that a coefficient must have, or 0 for either.
SIGNS = {
    "closeness": 1,
    "object_closeness": 1,
    "shortfall": -1,
    "blends_in": -1,
    "copies": -1,
    "cut_out": 0,
    "sees_objects": 0,
}
Painter = Callable[[int], np.ndarray]


def composed(painters: list[tuple[str, Painter]], grounds: list[Path], rng: np.random.Generator) -> dict:
    """Five pictures, most on photographs. Three show the first thing, two the second, and one neither."""
    pictures = {}
    for number, shown in enumerate([[0], [0, 1], [0], [1], []]):
        photo = cv2.imread(str(grounds[rng.integers(len(grounds))]), cv2.IMREAD_COLOR_RGB)
        canvas = backdrop(rng.integers(100, 10**6))
        canvas = cv2.resize(photo, canvas.shape[1::-1], interpolation=cv2.INTER_AREA) if rng.random() < 0.7 else canvas
        centres, marks = rng.permutation([(125, 180), (355, 180)]) + rng.uniform(-25, 25, (2, 2)), []
        for thing, centre in zip(shown, centres, strict=False):
            label, painter = painters[thing]
            layer = painter(rng.integers(100, 10**6))
            outline = placed(canvas, layer, centre, rng.uniform(-20, 20), rng.uniform(0.6, 0.95))
            marks.append({"label": label, "polygon": outline.astype(float)})
        pictures[number] = {"pixels": canvas, "marks": marks}
    return pictures


def plain_sets(grounds: list[Path]) -> list[dict]:
    """In every other set, the two pebbles have one of their colours in common."""
    rng = np.random.default_rng(0)
    palettes = rng.uniform(20, 240, (24, 2, 2, 3))
    palettes[::2, 1, 0] = palettes[::2, 0, 0]
    return [
        composed([(str(own), functools.partial(blob, colours=own)) for own in two], grounds, rng) for two in palettes
    ]


def redrawn_sets(grounds: list[Path]) -> list[dict]:
    rng = np.random.default_rng(1)
    painters = [("cat", cat), ("bicycle", bicycle)]
    return [composed(order, grounds, rng) for order in 3 * [painters, painters[::-1]]]


def gathered(paths: list[Path], grounds: list[Path], cache: Path | None) -> dict[str, list[Row]]:
    suites = {"composed-plain": ("colour", plain_sets(grounds)), "composed-redrawn": ("dino", redrawn_sets(grounds))}
    suites |= {f"{p.stem}-{own}": (f"sift,{own}", read_suite(p)["sets"]) for p in paths for own in ("dino", "colour")}
    found = {}
    for name, (features, sets) in suites.items():
        if (kept := cache and cache / f"{name}.tokens.pickle") and kept.exists():
            found[name] = pickle.loads(kept.read_bytes())
            continue
        found[name] = rows_of(sets, Features.of(features))
        if kept:
            kept.write_bytes(pickle.dumps(found[name]))
    return found


def table(rows: list[Row]) -> tuple[dict[str, np.ndarray], np.ndarray]:
    """Each measurement as a column, and which rows are right."""
    measured = [row.standard.evidence(row.spot) for row in rows]
    return {name: np.array([own[name] for own in measured], float) for name in SIGNS}, np.array([r.right for r in rows])


def fit(suites: dict[str, list[Row]]) -> dict[str, float]:
    """A suite weighs as in the other stages."""
    weights = [
        len(rows) ** -0.5 * (COMPOSED if name.startswith("composed") else 1)
        for name, rows in suites.items()
        for _ in rows
    ]
    return fit_stage([SIGNS], *table([row for rows in suites.values() for row in rows]), np.array(weights))[0]


def report(name: str, factor: dict[str, float], rows: list[Row]) -> str:
    """Precision and recall among a suite's regions."""
    evidence, right = table(rows)
    passed = linear(factor, evidence) >= fitted().threshold
    found = (passed & right).sum()
    return f"{name:28}{len(rows):6}  {found / max(passed.sum(), 1):.3f} at {found / max(right.sum(), 1):.3f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("grounds", type=Path)
    parser.add_argument("suites", nargs="+", type=Path)
    parser.add_argument("--without", action="append", default=[], help="a suite to leave out of the fit")
    parser.add_argument("--out", type=Path, default=STORED)
    parser.add_argument("--cache", type=Path, help="a folder that keeps each suite's evidence")
    args = parser.parse_args()
    suites = gathered(args.suites, sorted(args.grounds.glob("*.jpg")), args.cache)
    factor = fit({name: rows for name, rows in suites.items() if name not in args.without})
    args.out.write_text(json.dumps(factor, indent=1) + "\n")
    print(*(report(name, factor, rows) for name, rows in suites.items()), sep="\n")


if __name__ == "__main__":
    main()
