"""Routes for the app's state, and for the work that runs in the background."""

import functools
from typing import Annotated

from fastapi import APIRouter, Body, HTTPException
from fastapi.responses import FileResponse

from motifind.web import downloads, schemas
from motifind.web.guard import LARGEST_BODY
from motifind.web.workspace import Space

router = APIRouter(tags=["Status and jobs"])


@router.get("/status")
def status(space: Space) -> schemas.Status:
    """What the index holds, and the latest jobs. Poll this for progress."""
    jobs = [schemas.Job.of(job) for job in space.jobs.latest()]  # first, so that no count is older than a job's end
    collection = space.review().collection
    return schemas.Status(
        index=str(space.index.path),
        folders=list(collection.folders or map(str, space.paths)),
        pictures=len(collection),
        jobs=jobs,
        exports=downloads.TITLES,
        largest_upload=LARGEST_BODY,
    )


@router.post("/jobs/update", status_code=202)
def update(space: Space) -> schemas.Job:
    """Index what is new or changed in the known folders."""
    return schemas.Job.of(space.jobs.start("update", space.refresh))


@router.post("/jobs/add", status_code=202)
def add(space: Space, picture: Annotated[str, Body(embed=True)]) -> schemas.Job:
    """Add an uploaded picture to the collection. Its file is kept in the index's folder."""
    return schemas.Job.of(space.keep(picture))


@router.post("/jobs/discover", status_code=202)
def discover(space: Space) -> schemas.Job:
    """Look for patterns in the pictures that no run has seen."""
    return schemas.Job.of(space.jobs.start("discover", space.discover))


@router.post("/jobs/export", status_code=202)
def export(space: Space, format: Annotated[str, Body(embed=True)]) -> schemas.Job:
    """Make a file of the reviewed patterns. The finished job has its address."""
    if format not in downloads.TITLES:
        raise HTTPException(400, f"The format must be one of {', '.join(downloads.TITLES)}.")
    if (last := space.review().last()) is None:
        raise HTTPException(409, "There is nothing to export yet; find the patterns first.")
    work = functools.partial(downloads.prepare, last.discovery, format, space.scratch / "export")
    return schemas.Job.of(space.jobs.start("export", work))


@router.get("/jobs/{id}/download", response_class=FileResponse)
def download(space: Space, id: int) -> FileResponse:
    """The file that an export made."""
    if (file := space.jobs.get(id).file) is None:
        raise HTTPException(409, "That job has made no file; wait until an export is done.")
    return FileResponse(file, filename=file.name)


@router.delete("/jobs/{id}", status_code=202)
def cancel(space: Space, id: int) -> schemas.Job:
    """Ask a job to stop."""
    job = space.jobs.get(id)
    job.stop.set()
    return schemas.Job.of(job)
