"""Routes for the app's state, and for the work that runs in the background."""

import functools
from pathlib import Path
from typing import Annotated, Literal

from fastapi import APIRouter, Body, HTTPException
from fastapi.responses import FileResponse

from motifind.api.irregularity import MOST_REFERENCES
from motifind.web import downloads, schemas, tasks, unfinished
from motifind.web.guard import LARGEST_BODY
from motifind.web.workspace import Space

router = APIRouter(tags=["Status and jobs"])

PictureId = Annotated[str, Body(embed=True)]


@router.get("/status")
def status(space: Space) -> schemas.Status:
    """What the index holds, and the latest jobs. Poll this for progress, and to learn that something has changed."""
    jobs = [schemas.Job.of(job) for job in space.jobs.latest()]  # first, so that no count is older than a job's end
    review = space.review()
    collection, left = review.collection, unfinished.recall(review.collection)
    return schemas.Status(
        run=space.run,
        index=str(space.index.path),
        folders=list(collection.folders or space.paths),
        pictures=len(collection),
        pictures_state=collection.state,
        patterns_state=review.state,
        unfinished=None if left is None else schemas.Unfinished(**left._asdict()),
        jobs=jobs,
        exports=downloads.TITLES,
        most_references=MOST_REFERENCES,
        largest_upload=LARGEST_BODY,
    )


@router.post("/jobs/update", status_code=202)
def update(space: Space) -> schemas.Job:
    """Index what is new or changed in the known folders. This also resumes an update that was cancelled."""
    return schemas.Job.of(space.jobs.start("update", functools.partial(tasks.refresh, space)))


@router.post("/jobs/add", status_code=202)
def add(space: Space, picture: PictureId) -> schemas.Job:
    """Add an uploaded picture to the collection, unless it is there. Its file is kept in the index's folder."""
    upload, collection = space.uploads.get(picture), space.review().collection
    if twin := upload.twin_in(collection):
        raise HTTPException(409, f"That picture is in the collection already, as {collection.name(twin)}.")
    return schemas.Job.of(space.jobs.start("update", functools.partial(tasks.keep, space, upload)))


@router.post("/jobs/remove", status_code=202)
def remove(space: Space, picture: PictureId) -> schemas.Removal:
    """Take a picture that was added in the app out of the collection. It becomes an upload again."""
    if not space.is_added(added := space.picture(picture)):
        raise HTTPException(409, "Only a picture that was added here can be removed; move others out of their folder.")
    file = Path(added.image or "")
    upload = space.uploads.add(file.name, file.read_bytes())
    job = space.jobs.start("update", functools.partial(tasks.discard, space, file))
    return schemas.Removal(**dict(schemas.Job.of(job)), upload=upload.id)


@router.post("/jobs/drop", status_code=202)
def drop(space: Space) -> schemas.Job:
    """Take the files that the last update counted as `lost` out of the collection."""
    if not (lost := [file for job in space.jobs.latest() for file in job.lost]):
        raise HTTPException(409, "No file is known to be missing; look for new pictures first.")
    return schemas.Job.of(space.jobs.start("update", functools.partial(tasks.drop, space, lost)))


@router.post("/jobs/discover", status_code=202)
def discover(
    space: Space, scope: Annotated[Literal["pictures", "files", "within"] | None, Body(embed=True)] = None
) -> schemas.Job:
    """Look for patterns in the pictures that no run has seen. The scope is by default that of the last run."""
    last = space.review().last()
    work = functools.partial(tasks.discover, space, scope or (last.scope if last else None))
    return schemas.Job.of(space.jobs.start("discover", work))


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
