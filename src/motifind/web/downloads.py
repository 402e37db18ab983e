"""A result as one file to download."""

import json
import shutil
import zipfile
from pathlib import Path

import motifind
from motifind.export.formats import Format
from motifind.web.jobs import Job

WORDS = {"report": "Report (HTML)", "masks": "Masks", "crops": "Crops", "label-studio": "Label Studio"}
TITLES = {name: WORDS.get(name, name.upper()) for name in ("report", "json", *map(str, Format))}


def prepare(found: motifind.Discovery, kind: str, folder: Path, job: Job) -> None:
    """Make the file in `folder`, in place of the last one."""
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    made = folder / f"motifind-{kind}"
    if kind == "json":
        (file := folder / "motifind-patterns.json").write_text(json.dumps(found.to_dict()))
    elif kind == "csv":
        [table] = found.export(kind, made, progress=job.progress).glob("*.csv")
        file = table.rename(folder / "motifind-patterns.csv")
    elif kind == "report":
        file = _zipped(found.save(made, progress=job.progress).parent, made.with_suffix(".zip"), job)
    else:
        exported = found.export(kind, made, progress=job.progress)
        root = exported / kind if kind == "cvat" else exported  # CVAT imports an archive only with its files at the top
        file = _zipped(root, made.with_suffix(".zip"), job)
    job.file, job.message = file, f"{file.name} is ready."


def _zipped(source: Path, target: Path, job: Job) -> Path:
    """Move the files of a folder into an archive, so that the disk never holds them twice."""
    files = sorted(path for path in source.rglob("*") if path.is_file())
    with zipfile.ZipFile(target, "w") as archive:  # stored as they are, since pictures do not compress
        for done, file in enumerate(files):
            job.progress("Packing", done, len(files))
            archive.write(file, file.relative_to(source))
            file.unlink()
    return target
