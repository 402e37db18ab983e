"""A result as one file to download."""

import json
import shutil
from pathlib import Path

import motifind
from motifind.web.jobs import Job

TITLES = {"report": "Report (HTML)", "json": "JSON"}


def prepare(found: motifind.Discovery, kind: str, folder: Path, job: Job) -> None:
    """Make the file in `folder`, in place of the last one."""
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    made = folder / f"motifind-{kind}"
    if kind == "json":
        (file := folder / "motifind-patterns.json").write_text(json.dumps(found.to_dict()))
    else:
        found.save(made, progress=job.progress)
        file = Path(shutil.make_archive(str(made), "zip", made))
    job.file, job.message = file, f"{file.name} is ready."
