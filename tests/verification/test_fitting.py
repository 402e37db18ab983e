"""The script that fits the verifier, on evidence whose labels a known model drew."""

import importlib
from pathlib import Path

import numpy as np
import pytest
from scipy.special import expit

from motifind.verification.model import Model, combined, fitted

PLANTED = [{"a": 2.5, "b": -1.5, "bias": 1.0}, {"c": -2.0, "d": 0.0, "bias": 2.0}]
SIGNS = {
    "primitives": {"first": {"a": 1, "b": 0}, "second": {"c": -1, "d": 1}},
    "pixels": {"first": {"first": 1}, "second": {"second": 1}},
}


@pytest.fixture
def script(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "scripts")
    return importlib.import_module("fit_verifier")


def drawn(script, seed, count=12_000):
    """Evidence with labels, of which as many are wrong as the script allows for."""
    rng = np.random.default_rng(seed)
    evidence = dict(zip("abcd", rng.normal(size=(4, count)), strict=True))
    chance = np.prod([expit(sum(w * evidence.get(name, 1) for name, w in own.items())) for own in PLANTED], 0)
    right = (rng.random(count) < chance) ^ (rng.random(count) < script.NOISE)
    return evidence | {"right": 1.0 * right, "support": np.zeros(count)}


def test_a_planted_model_is_recovered_and_its_threshold_holds_on_other_evidence(script, monkeypatch):
    monkeypatch.setattr(script, "FACTORS", SIGNS)
    model = Model(**script.fit({"first": drawn(script, 0), "second": drawn(script, 1)}))
    for found, planted in zip(model.stages["primitives"].values(), PLANTED, strict=True):
        assert found == pytest.approx(planted, rel=0.12, abs=0.08)
    other = drawn(script, 2)
    factors = model.factors("pixels", model.factors("primitives", other, None, []), None, [])
    passed = combined(*factors.values()) >= model.threshold
    assert passed[other["right"] == 0].mean() == pytest.approx(script.FALSE_ALARMS, rel=0.5)


def test_a_coefficient_keeps_its_sign_whatever_the_labels_say(script):
    evidence = drawn(script, 0, 2000)
    [factor] = script.fit_stage([{"a": 1, "b": 1}], evidence, evidence["right"] > 0, np.ones(2000))
    assert factor["a"] > 0 == factor["b"]


def test_the_stored_model_has_the_measurements_and_signs_that_the_script_fits(script):
    assert fitted().stages.keys() == script.FACTORS.keys()
    for stage, factors in script.FACTORS.items():
        for stored, signs in zip(fitted().stages[stage].values(), factors.values(), strict=True):
            assert stored.keys() == {*signs, "bias"}
            assert all(stored[name] * sign >= 0 for name, sign in signs.items())


def test_factors_multiply_as_probabilities_however_sure_they_are():
    first, second = np.array([[-3.0, 0, 2, 8, 900, -900], [1, 0, 5, 9, 900, 900]])
    both = combined(first, second)
    assert np.isfinite(both).all()
    np.testing.assert_allclose(expit(both), expit(first) * expit(second), atol=1e-9)
