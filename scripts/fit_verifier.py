"""Fit the verifier's coefficients and its threshold on labelled suites, and write `verification/model.json`.

    python scripts/fit_verifier.py SUITE.json... [--without NAME] [--without-votes] [--out FILE] [--cache FOLDER]

A suite for discovery is {"complete": bool, "sets": [{picture: [{"label": name or null, "polygon": [[x, y], ...]}]}]}.
One for search is {"images": [picture], "queries": [{"image", "box", "good": {picture: ...}, "junk": [picture]}]}.
Pictures are named from the folder above the suite's own. The cases of `composed_cases.py` are always added.
"""

import argparse
import functools
import json
import pickle
from pathlib import Path

import numpy as np
from composed_cases import composed_suites
from labelled_hypotheses import Samples, samples_of
from scipy.optimize import minimize

from motifind.verification.model import STORED, combined, linear

# The measurements of each factor of each stage, with the sign that a coefficient must have, or 0 for either.
FACTORS = {
    "primitives": {
        # The agreement is beyond chance.
        "real": {"strength": 1, "clutter": -1, "voted": 0, "votes": 1, "relayed": 0, "bare": 0, "possible": 0,
                 "present": 0, "cells": 1, "mirrored": -1, "negative": -1, "support": 0},
        # It is of the region itself, and not of its edge or a hit's background.
        "central": {"offset": -1, "rim": -1, "background": -1, "visible": 1, "relayed": 0, "support": 0},
        # It is of the whole, and no look-alike.
        "same": {"strength": 1, "clutter": -1, "possible": 0, "patchy": -1, "drawn_shortfall": -1, "drawn_small": -1,
                 "bursty_shortfall": -1, "rival": -1, "bare": 0, "support": 0},
    },
    "pixels": {
        "real": {"real": 1, "windows": 1, "support": 0},
        "central": {"central": 1, "extent": 1},
        "same": {"same": 1, "correlation": 1, "hole": -1},
    },
    "template": {"strokes": {"lead": 1}},
}  # fmt: skip
FALSE_ALARMS = 0.045  # of the wrong hypotheses, that may pass. Most of those are true parts, or were never labelled
MISSED = 0.01  # the share of the matches that may be lost by not comparing the pixels of hopeless hypotheses
NOISE = 0.02  # the share of labels that may be wrong: a logo that nobody boxed, or a wrong map that lands on one
COMPOSED = 0.5  # the weight of a suite whose name starts with "composed", against a real one
RIDGE = 1e-4


def fit_stage(factors: list[dict[str, int]], evidence: dict, right: np.ndarray, weights: np.ndarray) -> list[dict]:
    """Maximum likelihood for a product of logistic factors."""
    tables = [np.column_stack([*(evidence[name] for name in factor), np.ones(len(right))]) for factor in factors]
    splits, weights = np.cumsum([table.shape[1] for table in tables])[:-1], weights / weights.sum()

    def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
        odds = [table @ own for table, own in zip(tables, np.split(flat, splits), strict=True)]
        chance = np.exp(-sum(np.logaddexp(0, -own) for own in odds))
        labelled = NOISE + (1 - 2 * NOISE) * np.where(right, chance, 1 - chance)
        slope = weights * np.where(right, -1, 1) * (1 - 2 * NOISE) * chance / labelled
        gradient = [(slope * np.exp(-np.logaddexp(0, own))) @ table for table, own in zip(tables, odds, strict=True)]
        return RIDGE * flat @ flat / 2 - weights @ np.log(labelled), np.concatenate(gradient) + RIDGE * flat

    signs = [sign for factor in factors for sign in (*factor.values(), 0)]
    bounds = [(0 if sign > 0 else None, 0 if sign < 0 else None) for sign in signs]
    fitted = np.split(minimize(loss, 0.3 * np.array(signs), jac=True, bounds=bounds).x.round(3), splits)
    return [
        dict(zip([*factor, "bias"], own.tolist(), strict=True)) for factor, own in zip(factors, fitted, strict=True)
    ]


def through(stage: str, factors: dict, evidence: dict) -> dict:
    """The evidence with a stage's factors, and with their joint log odds under its name; NaN where it has none."""
    found = {name: linear(factor, evidence) for name, factor in factors.items()}
    with np.errstate(invalid="ignore"):
        return evidence | found | {stage: combined(*found.values())}


def fit(suites: dict[str, Samples], dropped: tuple[str, ...] = ()) -> dict:
    """Each stage is fitted on the hypotheses that have its evidence. A suite weighs as the root of its size."""
    evidence = {key: np.concatenate([suite[key] for suite in suites.values()]) for key in next(iter(suites.values()))}
    weights = np.concatenate(
        [
            np.full(len(own["right"]), len(own["right"]) ** -0.5 * (COMPOSED if name.startswith("composed") else 1))
            for name, own in suites.items()
        ]
    )
    right, stages, final = evidence["right"] > 0, {}, np.zeros(len(weights))
    for stage, named in FACTORS.items():
        factors = [{name: sign for name, sign in factor.items() if name not in dropped} for factor in named.values()]
        has = np.isfinite(sum(evidence[name] for factor in factors for name in factor))
        chosen = {name: values[has] for name, values in evidence.items()}
        stages[stage] = dict(zip(named, fit_stage(factors, chosen, right[has], weights[has]), strict=True))
        evidence = through(stage, stages[stage], evidence)
        final[has] = evidence[stage][has]
    threshold = np.quantile(final[~right], 1 - FALSE_ALARMS, weights=weights[~right], method="inverted_cdf")
    hopeless = np.quantile(
        evidence["primitives"][(evidence["pixels"] >= threshold) & (evidence["support"] == 0)], MISSED
    )
    return {"stages": stages, "threshold": round(float(threshold), 3), "hopeless": round(float(hopeless), 3)}


def report(name: str, model: dict, samples: Samples) -> str:
    """Precision and recall among a suite's hypotheses, after each stage."""
    evidence, right, cells = dict(samples), samples["right"] > 0, [f"{name:20}{len(samples['right']):6}"]
    for stage, factors in model["stages"].items():
        evidence = through(stage, factors, evidence)
        has, passed = np.isfinite(evidence[stage]), evidence[stage] >= model["threshold"]
        found = (passed & right).sum()
        if has.any():
            cells.append(f"{stage} {found / max(passed.sum(), 1):.3f} at {found / max((right & has).sum(), 1):.3f}")
    return "  ".join(cells)


def read_suite(path: Path) -> dict:
    def absolute(node):
        if isinstance(node, dict):
            return {absolute(key): absolute(value) for key, value in node.items()}
        if isinstance(node, list):
            return list(map(absolute, node))
        return path.resolve().parents[1] / node if isinstance(node, str) and node.endswith((".jpg", ".png")) else node

    return absolute(json.loads(path.read_text()))


def gathered(paths: list[Path], cache: Path | None) -> dict[str, Samples]:
    suites = {
        path.parent.name if path.stem == "suite" else path.stem: functools.partial(read_suite, path) for path in paths
    }
    found = {}
    for name, load in (suites | composed_suites()).items():
        kept = cache and cache / f"{name}.pickle"
        found[name] = pickle.loads(kept.read_bytes()) if kept and kept.exists() else samples_of(load())
        if kept:
            kept.write_bytes(pickle.dumps(found[name]))
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("suites", nargs="+", type=Path)
    parser.add_argument("--without", action="append", default=[], help="a suite to leave out of the fit")
    parser.add_argument("--without-votes", action="store_true", help="leave the partitions' votes out of the evidence")
    parser.add_argument("--out", type=Path, default=STORED)
    parser.add_argument("--cache", type=Path, help="a folder that keeps each suite's evidence")
    args = parser.parse_args()
    suites = gathered(args.suites, args.cache)
    chosen = {name: samples for name, samples in suites.items() if name not in args.without}
    model = fit(chosen, ("votes",) if args.without_votes else ())
    args.out.write_text(json.dumps(model, indent=1) + "\n")
    print(*(report(name, model, samples) for name, samples in suites.items()), sep="\n")


if __name__ == "__main__":
    main()
