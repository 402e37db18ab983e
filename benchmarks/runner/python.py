"""The jobs as calls in Python. Each function sets its job up, and returns the call to time."""

import contextlib
import functools
import resource
import time
from collections.abc import Callable
from typing import Any

import motifind
from runner.trial import Cost, Trial, apart, megabytes

Call = Callable[[], Any]


def measure(trial: Trial, rehearsal: Trial) -> Cost:
    """The call alone, in a new process that has been through the rehearsal and so has loaded what it needs."""
    return apart(_measure, trial, rehearsal)


def _measure(trial: Trial, rehearsal: Trial) -> Cost:
    _call(rehearsal)()
    call, start = _call(trial), time.perf_counter()
    result = call()
    seconds = time.perf_counter() - start
    peak = max(megabytes(resource.getrusage(who)) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return Cost(seconds, peak, result.to_dict() if hasattr(result, "to_dict") else {})


def _call(trial: Trial) -> Call:
    call: Call = globals()[trial.case.job](trial)
    if trial.case.saves == "report":
        return functools.partial(call().save, trial.out)
    return functools.partial(call().export, trial.case.saves, trial.out) if trial.case.saves else call


def extract(trial: Trial) -> Call:
    """Discovery's first stage alone, which decodes each picture and extracts its primitives."""

    def stop_after_it(_: str, done: int, total: int) -> None:
        if done == total:
            raise motifind.CancelledError

    def call() -> None:
        with contextlib.suppress(motifind.CancelledError):
            motifind.discover(trial.material.files, progress=stop_after_it, **trial.case.options)

    return call


def discover(trial: Trial) -> Call:
    return lambda: motifind.discover(trial.material.files, **trial.case.options)


def discover_index(trial: Trial) -> Call:
    return motifind.Index(trial.index).discover


export = discover_index


def index(trial: Trial) -> Call:
    return lambda: motifind.Index(trial.index, **trial.case.options).add(trial.material.files)


def add(trial: Trial) -> Call:
    return lambda: motifind.Index(trial.index).add(trial.spare)


def remove(trial: Trial) -> Call:
    return lambda: motifind.Index(trial.index).remove(trial.spare)


def search(trial: Trial) -> Call:
    queries = [motifind.Query(label.picture[0], label.box, label.picture[1]) for label in trial.material.queries]
    return lambda: motifind.Index(trial.index).search_all(queries)


def irregular(trial: Trial) -> Call:
    return lambda: motifind.irregular(trial.material.files, **trial.case.options)
