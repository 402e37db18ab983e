"""Fit the coefficients of the irregularity score, and report on materials that the fit has not seen.

    python scripts/calibrate_irregularity.py leather/ fabric/ parts/ --scenes photos/ [--held-out] [--write]

A material is a folder of pictures. A flawed picture `NAME.jpg` has a mask `NAME-mask.png` beside it. Folders that
agree up to a hyphen, such as `parts` and `parts-good`, are one material. Each clean picture is also measured at 0.7 and
2 times its size, and as a small crop, so that one threshold holds for all of those; and with a planted flaw, so that
every material has flaws of every kind.

The fit keeps the peaks of clean pictures below 1 and lifts those on flaws above it. It is drawn towards `PRIOR`, so a
cue that no flaw here needs still counts. All limits are then scaled together, until `FALSE_ALARMS` of the clean
pictures are marked. With `--features`, only the tokens' limits change: they rise until at most `TOKEN_ALARMS` are.
"""

import argparse
import copy
import dataclasses
import json
import pickle
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from scipy.optimize import minimize
from scipy.special import expit
from skimage import data

from motifind.features.selection import DEFAULT, Features
from motifind.irregularity import calibration, judging
from motifind.irregularity.calibration import Calibration, score, strongest
from motifind.irregularity.evidence import Evidence
from motifind.irregularity.pipeline import evidence_in

FALSE_ALARMS = 0.015  # of the clean pictures, with every material weighing the same
TOKEN_ALARMS = 0.01
PRIOR = 0.4, 1.8, 0.0  # a cue's floor, gain and growth
SHRINKAGE = 0.0005  # towards it: more does better on new materials, and worse on these
PLANTED_WEIGHT = 0.25  # of planted flaws against real ones
LOWEST_FLOOR = 0.1  # or a ripple in a perfect pattern would be a flaw
ABSOLUTE = "stranger", "unmatched token"  # cues that have a floor alone
TOKENS = "unusual token", "unmatched token"
SHARPNESS = 12  # of the soft step at the threshold, by which errors are counted


@dataclass
class Measured:
    """The cells of one picture that could be its peak."""

    material: str
    name: str
    variant: str
    flawed: bool
    scene: np.ndarray
    layers: list[tuple[Evidence, int, np.ndarray]]
    """Those cells as one row of a grid, the size of their own grid, and which of them lie on the flaw."""


def read(path: Path) -> np.ndarray:
    return cv2.cvtColor(cv2.imread(str(path)), cv2.COLOR_BGR2RGB)


def variants(rgb: np.ndarray, rng: np.random.Generator) -> Iterator[tuple[str, np.ndarray]]:
    yield "0.7x", cv2.resize(rgb, None, fx=0.7, fy=0.7, interpolation=cv2.INTER_AREA)
    yield "2x", cv2.resize(rgb, None, fx=2, fy=2, interpolation=cv2.INTER_CUBIC)
    size = np.minimum(rng.integers(64, 257, 2), rgb.shape[:2])
    top, left = rng.integers(0, rgb.shape[:2] - size + 1)
    yield "crop", np.ascontiguousarray(rgb[top : top + size[0], left : left + size[1]])


def planted(rgb: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """A copy with a spot, a patch or a band that is darker, lighter, blurred, tinted or turned; and its mask."""
    height, width = rgb.shape[:2]
    mask = np.zeros((height, width), np.uint8)
    if rng.random() < 0.25:
        mask[:, : round(rng.uniform(0.05, 0.3) * width)] = 1
    else:
        axes = np.exp(rng.uniform(np.log(8), np.log(0.5 * min(height, width)))) * np.array([1, rng.uniform(0.5, 1)])
        cv2.ellipse(mask, ((rng.uniform(0.25, 0.75, 2) * (width, height)).tolist(), axes.tolist(), 30), 1, cv2.FILLED)
    turned = cv2.warpAffine(rgb, cv2.getRotationMatrix2D((width / 2, height / 2), 45, 1), (width, height), None, 2, 2)
    changed = [rgb * 0.55, rgb * 1.6, cv2.blur(rgb, (7, 7)), rgb * (1.1, 0.95, 0.8), turned][rng.integers(5)]
    return np.where(mask[..., None], changed.clip(0, 255), rgb).astype(np.uint8), mask > 0


def measured(folder: Path, features: Features) -> Iterator[Measured]:
    rng, material = np.random.default_rng(0), folder.name.partition("-")[0]
    posed = features.posed() if features.is_rigid else None
    for path in sorted(path for path in folder.iterdir() if path.suffix == ".jpg"):
        rgb, mask_path = read(path), path.with_name(f"{path.stem}-mask.png")
        mask = read(mask_path)[..., 0] > 0 if mask_path.exists() else None
        shown = [("1x", rgb, mask)]
        if mask is None and features == DEFAULT:
            shown += [*((*own, None) for own in variants(rgb, rng)), ("planted", *planted(rgb, rng))]
        objects = False
        for variant, pixels, mask in shown:
            if objects and variant in ("crop", "planted"):  # either might hold a single object, or none
                continue
            scene = judging.scene_measures(pixels)
            evidence = list(evidence_in(pixels, posed, features.unposed, calibration.shipped().is_scene(scene)))
            objects |= any("stranger" in own.cues for own in evidence)
            layers = [candidates(own, mask) for own in evidence]
            name = f"{folder.name}/{path.name}"
            yield Measured(material, name, variant, mask is not None, scene, layers)


def candidates(evidence: Evidence, mask: np.ndarray | None) -> tuple[Evidence, int, np.ndarray]:
    excess = evidence.excess.reshape(evidence.cells, -1)
    on_flaw = np.zeros(evidence.cells, bool)
    if mask is not None:
        touched = cv2.resize(mask.astype(np.float32), evidence.excess.shape[1::-1], interpolation=cv2.INTER_AREA)
        on_flaw = cv2.dilate(touched, np.ones((3, 3))).ravel() > 0
    rough = excess / (evidence.chance[:, :2].sum(1) + 0.2)
    parts = [cells for cells in map(np.flatnonzero, (on_flaw, ~on_flaw)) if len(cells)]
    chosen = np.concatenate([cells[strongest(rough[cells], 2)] for cells in parts])
    return dataclasses.replace(evidence, excess=excess[None, chosen]), evidence.cells, on_flaw[chosen]


class Table:
    """Many pictures' candidates, in arrays that one call scores."""

    def __init__(self, pictures: list[Measured]) -> None:
        self.flawed = np.array([picture.flawed for picture in pictures])
        self.materials = np.array([picture.material for picture in pictures])
        self.variants = np.array([picture.variant for picture in pictures])
        layers = [(number, *layer) for number, picture in enumerate(pictures) for layer in picture.layers]
        self.cues = tuple(sorted({cue for _, evidence, _, _ in layers for cue in evidence.cues}))
        self._chance, excess = np.zeros((len(layers), len(self.cues), 3)), []
        for chance, (_, evidence, _, on_flaw) in zip(self._chance, layers, strict=True):
            columns = [self.cues.index(cue) for cue in evidence.cues]
            excess.append(np.zeros((len(on_flaw), len(self.cues)), np.float32))
            chance[columns], excess[-1][:, columns] = evidence.chance, evidence.excess[0]
        self._excess, self._layers = np.concatenate(excess), np.arange(len(layers)).repeat(list(map(len, excess)))
        self._octaves, self._cells = np.array([(own.octave, cells) for _, own, cells, _ in layers]).T[..., None]
        self._slots = np.concatenate([2 * number + on_flaw for number, _, _, on_flaw in layers])
        kinds = np.unique(np.c_[self.materials, self.flawed, self.variants == "planted"], axis=0, return_inverse=True)[
            1
        ]
        self.weights = np.where(self.variants == "planted", PLANTED_WEIGHT, 1) / np.bincount(kinds)[kinds]

    def peaks(self, model: Calibration) -> np.ndarray:
        """(2, pictures): the logarithm of the highest score off the flaw, and on it."""
        peaks = np.full(2 * len(self.flawed), 0.01, np.float32)
        np.maximum.at(peaks, self._slots, self._scores(model))
        return np.log(peaks.reshape(-1, 2).T, dtype=float)

    def near_peaks(self, model: Calibration) -> "Table":
        """Without the cells that are far below their picture's peak, which a fit need not score again and again."""
        kept, pruned = self._scores(model) > 0.7 * np.exp(self.peaks(model).T.ravel())[self._slots], copy.copy(self)
        used, pruned._layers = np.unique(self._layers[kept], return_inverse=True)
        pruned._chance, pruned._octaves, pruned._cells = self._chance[used], self._octaves[used], self._cells[used]
        pruned._excess, pruned._slots = self._excess[kept], self._slots[kept]
        return pruned

    def _scores(self, model: Calibration) -> np.ndarray:
        limits = model.limits(self.cues, self._chance, self._octaves, self._cells)
        return score(self._excess / limits.take(self._layers, 0))

    def threshold(self, model: Calibration, rate: float) -> float:
        """The score that `rate` of the clean pictures reach."""
        off, weights = self.peaks(model)[0, ~self.flawed], self.weights[~self.flawed]
        return float(np.exp(np.quantile(off, 1 - rate, weights=weights, method="inverted_cdf"))) * 1.002

    def report(self, model: Calibration, title: str) -> None:
        off, on = self.peaks(model)
        for material in np.unique(self.materials):
            own = self.materials == material
            found = self._counted((on >= 0) & (on >= off), own & self.flawed)
            print(f"{title} {material:12} found {found}; false alarms {self._counted(off >= 0, own & ~self.flawed)}")

    def _counted(self, marked: np.ndarray, among: np.ndarray) -> str:
        kinds = {name: marked[among & (self.variants == name)] for name in dict.fromkeys(self.variants[among])}
        return ", ".join(f"{name} {own.sum()}/{len(own)}" for name, own in kinds.items())


def fitted(table: Table, start: Calibration) -> Calibration:
    free = np.array([(True, cue not in ABSOLUTE, cue not in ABSOLUTE) for cue in table.cues])

    def model_of(steps: np.ndarray) -> Calibration:
        own = np.zeros(free.shape)
        own[free] = steps[3:]
        values = np.c_[PRIOR[:2] * np.exp(own[:, :2]), own[:, 2] / 4] * free
        cues = start.cues | dict(zip(table.cues, values.tolist(), strict=True))
        return Calibration(cues, [1, *(np.exp(steps[:2]) * (1, 0.5)).tolist()], 0.1 * np.exp(steps[2]), start.scene)

    def loss(steps: np.ndarray, near: Table) -> float:
        off, on = SHARPNESS * near.peaks(model_of(steps))
        missed = expit(np.maximum(off - 0.3, 0) - on) + 0.1 * np.logaddexp(0, -on).clip(max=9)
        errors = np.where(table.flawed, missed, 3 * np.logaddexp(0, off))
        return float(np.average(errors, weights=table.weights) + SHRINKAGE * (steps**2).sum())

    lowest = np.broadcast_to([np.log(LOWEST_FLOOR / PRIOR[0]), -3, -3], free.shape)[free]
    bounds = [(low, 3) for low in (-3, -3, -3, *lowest)]
    steps = np.zeros(len(bounds))
    for _ in range(3):
        near = table.near_peaks(model_of(steps))
        steps = minimize(loss, steps, near, bounds=bounds, options={"eps": 1e-3, "maxiter": 20}).x
    model = model_of(steps)
    return scaled(model, table.cues, table.threshold(model, FALSE_ALARMS))


def scaled(model: Calibration, cues: tuple[str, ...], factor: float) -> Calibration:
    changed = {cue: np.multiply(model.cues[cue], (factor, factor, 1)).round(3).tolist() for cue in cues}
    return dataclasses.replace(model, cues=model.cues | changed)


def scene_model(pictures: list[Measured], folder: Path) -> list[float]:
    """Logistic regression of photographs, in colour and in grey, against surfaces. Every other one is held out."""
    photos = [read(path) for path in sorted(folder.glob("*.jpg"))]
    greys = [np.dstack([cv2.cvtColor(photo, cv2.COLOR_RGB2GRAY)] * 3) for photo in photos]
    scenes = np.array([[judging.scene_measures(own) for own in pair] for pair in zip(photos, greys, strict=True)])
    plain = [
        own.scene for own in pictures if not own.flawed and not any("stranger" in layer[0].cues for layer in own.layers)
    ]
    rng = np.random.default_rng(0)
    coarse = [np.dstack([texture] * 3) for texture in (data.brick(), data.grass(), data.gravel())] * 8
    surfaces = np.array(plain + [judging.scene_measures(own) for rgb in coarse for _, own in variants(rgb, rng)])
    measures = np.concatenate([*scenes[::2], surfaces])
    measures, signs = np.c_[measures, np.ones(len(measures))], np.repeat([1, -1], (2 * len(scenes[::2]), len(surfaces)))

    def loss(weights: np.ndarray) -> float:
        return float(np.logaddexp(0, -signs * (measures @ weights)).sum() + 0.2 * (weights[:-1] ** 2).sum())

    weights = minimize(loss, np.zeros(measures.shape[1])).x.round(3)
    judged = (scenes[1::2] @ weights[:-1] + weights[-1] <= 0).sum(0)
    print(f"Of {len(scenes[1::2])} other photographs, {judged[0]} pass for surfaces, and {judged[1]} in grey.")
    print(f"Of {len(surfaces)} surfaces, {(measures[signs < 0] @ weights > 0).sum()} pass for scenes.")
    return list(weights.tolist())


def cached(folder: Path, features: Features, cache: Path | None) -> list[Measured]:
    if cache is None:
        return list(measured(folder, features))
    path = cache / f"{folder.name}-{'-'.join(features.spelling)}.pickle"
    if not path.exists():
        cache.mkdir(parents=True, exist_ok=True)
        path.write_bytes(pickle.dumps(list(measured(folder, features))))
    return list(pickle.loads(path.read_bytes()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("materials", nargs="+", type=Path)
    parser.add_argument("--scenes", type=Path, help="ordinary photographs, to fit what is not judged")
    parser.add_argument("--features", help="tokens, such as dino: set their limits, and nothing else")
    parser.add_argument("--held-out", action="store_true", help="also fit without each material, and report on it")
    parser.add_argument("--cache", type=Path, help="a folder of your own that keeps the measurements for the next run")
    parser.add_argument("--write", action="store_true", help="replace the package's coefficients")
    args = parser.parse_args()
    features, model = Features.of(args.features), calibration.shipped()
    pictures = [picture for folder in args.materials for picture in cached(folder, features, args.cache)]
    table = Table(pictures)
    if args.features:
        model = scaled(model, TOKENS, max(table.threshold(model, TOKEN_ALARMS), 1))
    else:
        for material in np.unique(table.materials) if args.held_out else ():
            others = fitted(Table([own for own in pictures if own.material != material]), model)
            Table([own for own in pictures if own.material == material]).report(others, "held out")
        model = fitted(table, model)
    table.report(model, "fitted")
    if args.scenes:
        model = dataclasses.replace(model, scene=scene_model(pictures, args.scenes))
    if args.write:
        text = json.dumps(dataclasses.asdict(model), default=float)
        rounded = json.loads(text, parse_float=lambda number: round(float(number), 3))
        calibration.PATH.write_text(json.dumps(rounded).replace("], ", "],\n  ").replace("}, ", "},\n  ") + "\n")


if __name__ == "__main__":
    main()
