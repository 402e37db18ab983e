"""The jobs as commands. Each function returns its job's words."""

import json
import subprocess
import time

from runner.trial import MOTIFIND, Cost, Trial, reaped

Words = list[object]


def measure(trial: Trial) -> Cost:
    """The whole process, from its start to its exit."""
    case = trial.case
    words = [*MOTIFIND, *globals()[case.job](trial), "--json"]
    if case.saves:
        words += ["--out", trial.out] + ([] if case.saves == "report" else ["--export", case.saves])
    with (trial.folder / "errors").open("w+") as errors:
        start = time.perf_counter()
        with subprocess.Popen(list(map(str, words)), stdout=subprocess.PIPE, stderr=errors, text=True) as process:
            printed, peak = process.stdout.read(), reaped(process)
        seconds = time.perf_counter() - start
        if process.returncode:
            errors.seek(0)
            raise RuntimeError(errors.read())
    return Cost(seconds, peak, {} if case.saves else json.loads(printed))


def _options(trial: Trial) -> Words:
    return [f"--{name}={value}" for name, value in trial.case.options.items()]


def discover(trial: Trial) -> Words:
    return ["discover", *trial.material.files, *_options(trial)]


def discover_index(trial: Trial) -> Words:
    return ["discover", "--index", trial.index]


export = discover_index


def index(trial: Trial) -> Words:
    return ["index", *trial.material.files, "--index", trial.index, *_options(trial)]


def add(trial: Trial) -> Words:
    return ["index", trial.spare, "--index", trial.index]


def remove(trial: Trial) -> Words:
    return ["remove", trial.spare, "--index", trial.index]


def search(trial: Trial) -> Words:
    queries = [{"image": q.picture[0], "page": q.picture[1], "box": q.box} for q in trial.material.queries]
    (file := trial.folder / "queries.json").write_text(json.dumps(queries))
    return ["search", "--queries", file, "--index", trial.index]


def irregular(trial: Trial) -> Words:
    return ["irregular", *trial.material.files, *_options(trial)]
