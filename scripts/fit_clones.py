"""Fit the weights of the clone check, and write them into the package.

    python scripts/fit_clones.py PHOTOS [MORE ...]

It plants copies in every other JPEG of each folder, up to 40; in pictures that scikit-image ships; and in drawn blots
and cells. Give it untouched photographs that have look-alikes in them, such as house fronts and shelves. Logistic
models are fitted for which pixels are copied, for the same from their neighbours' votes, and for the verdict.
"""

import itertools
import json
import subprocess
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from forgeries import Planted, blot, captioned, cells, chart, forged, printed
from scipy.optimize import minimize
from scipy.special import expit
from skimage import data

from motifind import geometry
from motifind.arrays import Array
from motifind.dense import copied, copies, weights
from motifind.dense.evidence import Evidence
from motifind.dense.examining import GROWTH, MARGIN, Comparison
from motifind.dense.overlay import Overlay, painted
from motifind.dense.proposing import Proposal, propose
from motifind.features.panels import grey_of
from motifind.verification import copying

SAMPLES = ["immunohistochemistry", "cell", "hubble_deep_field", "retina", "moon", "coins"]
FILES, SIDE = 40, 640
RIDGE = 0.3
# The cues of each factor of the verdict. A sign says that one may only speak for a copy, or only against, which keeps
# the factors to their questions, and sensible beyond their examples.
FACTORS = {
    "substance": "+log_strength +log_area +corners +fine_residual +middle_residual coarse_residual"
    " +rim_middle +rim_coarse -retouch shifted zoom -stretch -overlap -hinged -bare +amount",
    "fidelity": "+log_strength log_area +middle +quiet_fine +quiet_middle -fine_residual -middle_residual"
    " -coarse_residual uneven +rim_coarse shifted zoom -stretch -overlap -hinged",
    "tones": "-drawn +midtones -bare +amount log_area +quiet_middle",
}
Bound = tuple[float | None, float | None]


class Example(NamedTuple):
    pixels: Array
    planted: list[Planted]
    proposals: list[Proposal]


def examples(folders: list[Path], random: np.random.Generator) -> Iterator[Example]:
    files = [path for folder in folders for path in sorted(folder.rglob("*.jpg"))[1::2][:FILES]]
    photos = [cv2.imread(str(path), cv2.IMREAD_COLOR_RGB) for path in files]
    samples = [np.atleast_3d(getattr(data, name)()) * np.ones(3, np.uint8) for name in SAMPLES]
    zoomed = [
        cv2.resize(p, None, None, *[min(SIDE / max(p.shape), 1)] * 2, cv2.INTER_AREA) for p in photos + 3 * samples
    ]
    blots, charts = [blot(random) for _ in range(30)], [chart(random) for _ in range(12)]
    blots += [blot(random, darkest=0.05) for _ in range(14)] + [cells(random) for _ in range(20)]
    lettered = [captioned(pixels, random) for pixels in zoomed[::12]]
    for pictures, count in (zoomed + blots, 3), (charts + lettered, 0):
        for pixels, planted in (forged(picture, count, random) for picture in pictures):
            yield Example(pixels, planted, list(itertools.islice(propose([grey_of(pixels)]), 100)))


def logistic(cues: Array, truth: Array, bounds: list[list[Bound]] | None = None) -> list[tuple[float, ...]]:
    """A model for each list of `bounds`: its factors, and then its intercept. The models' chances multiply."""
    mean, spread = cues.mean(0, float), cues.std(0, float)
    design = np.c_[(cues - mean) / spread, np.ones(len(cues))]
    start = np.zeros((len(bounds) if bounds else 1, design.shape[1]))

    def loss(flat: Array) -> tuple[float, Array]:
        factors = flat.reshape(start.shape)
        odds, penalised = factors @ design.T, RIDGE * factors * (np.arange(start.shape[1]) < cues.shape[1])
        log_chance = np.minimum(-np.logaddexp(0, -odds).sum(0), -1e-12)
        doubt = -np.expm1(log_chance)
        total = -np.where(truth, log_chance, np.log(doubt)).sum() + (penalised * factors).sum() / 2
        slope = (np.where(truth, -1, (1 - doubt) / doubt) * expit(-odds)) @ design + penalised
        return total / len(design), slope.ravel() / len(design)

    limits = bounds and [bound for own in bounds for bound in (*own, (None, None))]
    fitted = minimize(loss, start.ravel(), jac=True, method="L-BFGS-B", bounds=limits, tol=1e-9).x.reshape(start.shape)
    return [tuple(np.append(f[:-1] / spread, f[-1] - f[:-1] / spread @ mean).round(3).tolist()) for f in fitted]


def overlays(example: Example, random: np.random.Generator) -> Iterator[tuple[Overlay, Array]]:
    """Each planted copy with its true mask, fitted on a core that is too small, right, or too large."""
    for planted in example.planted:
        enlarged = geometry.magnification(planted.matrix, geometry.ORIGIN) > 0.9
        matrix, truth = (
            (planted.matrix, planted.source) if enlarged else (geometry.inverse(planted.matrix), planted.copy)
        )
        change, side = random.choice([cv2.erode, cv2.erode, cv2.dilate]), random.choice([1, 3, 7, 15])
        for ring in cv2.findContours(change(truth, np.ones((side, side))), cv2.RETR_EXTERNAL, 2)[0][:1]:
            margin = MARGIN + GROWTH * truth.sum() ** 0.5
            if overlay := Overlay.fitted(example.pixels, example.pixels, matrix, ring[:, 0], margin, 0.8):
                x, y, width, height = overlay.window
                yield overlay, truth[y : y + height, x : x + width]


def fit_pixels(every: list[Example], random: np.random.Generator) -> None:
    cases = [
        (copied.pixel_cues(overlay), truth, random.choice(np.flatnonzero(overlay.visible), 600))
        for example in every
        for overlay, truth in overlays(example, random)
    ]
    truths = np.concatenate([truth.take(at) for _, truth, at in cases])
    [weights.PIXEL] = logistic(np.hstack([[cue.take(at) for cue in cues] for cues, _, at in cases]).T, truths)
    context = ((copied.context_cues(copied.weighed(cues, weights.PIXEL)), at) for cues, _, at in cases)
    [weights.CONTEXT] = logistic(np.hstack([[cue.take(at) for cue in cues] for cues, at in context]).T, truths)


def label(found: Comparison, example: Example) -> bool | None:
    """None where it lies on a planted copy under another map, which is neither right nor wrong."""
    window, middle = (0, 0, *example.pixels.shape[1::-1]), found.ring.mean(0)[None]
    here, there = (painted(ring, window) > 0 for ring in (found.ring, found.other_ring))
    for planted in example.planted:
        both = planted.source | planted.copy
        if min(both[here].sum() / max(here.sum(), 1), both[there].sum() / max(there.sum(), 1)) > 0.1:
            maps = planted.matrix, geometry.inverse(planted.matrix)
            miss = min(
                np.abs(geometry.transform_points(m, middle) - geometry.transform_points(found.matrix, middle)).max()
                for m in maps
            )
            return True if miss < 2 and both[here].mean() > 0.55 else None
    return False


def comparisons(every: list[Example]) -> list[tuple[Comparison, bool]]:
    found = ((comparison, e) for e in every for comparison in compared(e.proposals, e.pixels, e.pixels))
    return [(comparison, truth) for comparison, e in found if (truth := label(comparison, e)) is not None]


def compared(proposals: Iterable[Proposal], first: Array, second: Array) -> list[Comparison]:
    return [pair.comparison for pair in copies.examined(proposals, lambda _: (first, second))]


def reused_panels(random: np.random.Generator) -> Iterator[tuple[Comparison, bool]]:
    """A row of bands against another print of itself, and against the lanes beside it."""
    for _ in range(70):
        row = blot(random)[:70]
        own, beside = np.array_split(row, 2, axis=1)
        (first, there), (second, here), (third, _) = (printed(part, random) for part in (own, own, beside))
        for other, matrix in (second, here @ geometry.inverse(there)), (third, np.zeros((3, 3))):
            proposals = itertools.islice(propose([first[..., 0]], [other[..., 0]]), 6)
            for found in compared(proposals, first, other):
                miss = np.abs(geometry.transform_points(matrix, found.ring) - found.other_ring).mean()
                if miss < 1 or other is third:
                    yield found, other is second


def fit_verdict(labelled: list[tuple[Comparison, bool]]) -> None:
    signs = {"+": (0, None), "-": (None, 0)}
    allowed = [{cue.lstrip("+-"): signs.get(cue[0], (None, None)) for cue in cues.split()} for cues in FACTORS.values()]
    bounds = [[own.get(name, (0, 0)) for name in Evidence._fields] for own in allowed]
    models = logistic(np.array([c.evidence for c, _ in labelled]), np.array([truth for _, truth in labelled]), bounds)
    factors = [{name: w for name, w in zip([*Evidence._fields, "bias"], model, strict=True) if w} for model in models]
    copying.STORED.write_text(json.dumps(dict(zip(FACTORS, factors, strict=True)), indent=1) + "\n")


def save_pixel_weights() -> None:
    lines = ['"""A factor for each cue, and then the intercept. `scripts/fit_clones.py` writes this file."""', ""]
    lines += [f"{name} = {getattr(weights, name)}" for name in ("PIXEL", "CONTEXT")]
    Path(weights.__file__).write_text("\n".join(lines) + "\n")
    subprocess.run(["ruff", "format", weights.__file__], check=True)


if __name__ == "__main__":
    generator = np.random.default_rng(0)
    all_examples = list(examples([Path(name) for name in sys.argv[1:]], generator))
    fit_pixels(all_examples, generator)
    save_pixel_weights()
    copies.PATIENCE *= 2  # for more look-alikes
    fit_verdict(comparisons(all_examples) + list(reused_panels(generator)))
