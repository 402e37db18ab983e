"""Routes for single pictures: listing, pixels, uploads, search and irregularity."""

import base64
from typing import Annotated

from fastapi import APIRouter, HTTPException, Query, Request, Response
from fastapi.concurrency import run_in_threadpool

import motifind
from motifind.api.irregularity import MOST_REFERENCES
from motifind.media import addresses
from motifind.results import Polygon
from motifind.review.anchors import FARTHEST
from motifind.web import filtering, schemas
from motifind.web.workspace import Space

router = APIRouter(tags=["Pictures"])

CLONE_SIDE = 160
Side = Annotated[int, Query(ge=1, le=4096)]
Box = Annotated[str | None, Query(description="x0,y0,x1,y1. By default, the whole picture.")]
Outline = Annotated[str | None, Query(description="x,y,x,y,... round a polygon, in place of a box.")]
Good = Annotated[str, Query(description="Ids of good pictures, with commas between them.")]
BINARY = {"schema": {"type": "string", "format": "binary"}}


class Jpeg(Response):
    """Its address holds the picture's version, so a browser may keep it."""

    media_type = "image/jpeg"

    def __init__(self, content: bytes, status_code: int = 200) -> None:
        super().__init__(content, status_code, {"cache-control": "private, max-age=86400"})


@router.get("/pictures")
def list_pictures(
    space: Space,
    text: str = "",
    offset: Annotated[int, Query(ge=0)] = 0,
    limit: Annotated[int, Query(ge=1, le=500)] = 60,
    ids: bool = False,
) -> schemas.Pictures:
    """The collection in the order of its paths, or the pictures whose names hold the words of `text`."""
    collection, named = space.review().collection, filtering.matcher(text)
    chosen = [picture for picture in collection.ids if not text or named(collection.name(picture))]
    page = [schemas.Picture.listed(picture, collection) for picture in chosen[offset : offset + limit]]
    every = [str(collection.ids[picture]) for picture in chosen] if ids else None
    return schemas.Pictures(total=len(chosen), ids=every, pictures=page)


@router.get("/folders")
def list_folders(space: Space) -> list[schemas.Text]:
    """The folders in the pictures' names."""
    collection = space.review().collection
    one_each = {addresses.parent(picture.image or ""): picture for picture in collection.ids}.values()
    return sorted({folder for picture in one_each for folder in filtering.folders_of(collection.name(picture))})


@router.post("/pictures", openapi_extra={"requestBody": {"content": {"application/octet-stream": BINARY}}})
async def upload(
    space: Space, request: Request, name: Annotated[str, Query(max_length=255)] = "Dropped picture"
) -> schemas.Subject:
    """Send a file as the body, to search with or to inspect. It does not join the collection."""
    held = await run_in_threadpool(space.uploads.add, name, await request.body())
    return await run_in_threadpool(describe, space, held.id)


@router.get("/pictures/{id}")
def describe(space: Space, id: str) -> schemas.Subject:
    """One picture's name and size. If an update has read its file anew, the answer has its new id."""
    collection, id = space.review().collection, space.successor(id)
    picture, version = space.on_disk(id)
    if id.startswith("u"):
        held = space.uploads.get(id)
        subject, twin = schemas.Subject.of(picture, id, held.name, version), held.twin_in(collection)
        subject.twin = None if twin is None else schemas.Picture.listed(twin, collection)
    else:
        listed = space.picture(id)
        subject = schemas.Subject.of(picture, id, collection.name(listed), version)
        subject.added, subject.changed = space.is_added(listed), collection.changed(listed)
    return subject


@router.delete("/pictures/{id}", status_code=204)
def forget(space: Space, id: str) -> None:
    """Delete an upload."""
    space.uploads.forget(id)


@router.get("/pictures/{id}/image", response_class=Jpeg)
def image(space: Space, id: str, size: Side = 1600) -> Jpeg:
    """The upright picture, no larger than `size` on either side."""
    picture, _ = space.on_disk(id)
    return Jpeg(space.viewer.whole(picture, size))


@router.get("/pictures/{id}/crop", response_class=Jpeg)
def crop(space: Space, id: str, quad: str, width: Side, height: Side, detail: bool = False) -> Jpeg:
    """Four corners, as x,y,x,y,... from the crop's top left round to its bottom left, warped to a rectangle.

    With `detail` it is drawn from the picture at its full size, and not from the working copy.
    """
    if len(corners := _corners(quad)) != 4:
        raise motifind.UsageError("A quad is eight numbers: the x and y of each of four corners.")
    picture, _ = space.on_disk(id)
    return Jpeg(space.viewer.crop(picture, corners, (width, height), detail=detail))


@router.get("/pictures/{id}/hits")
def search(space: Space, id: str, box: Box = None, outline: Outline = None) -> list[schemas.Hit]:
    """Where else the object in `box`, or in `outline`, is: every confirmed hit, then some guesses."""
    if outline is not None and len(_corners(outline)) < 3:
        raise motifind.UsageError("An outline is the x and y of each of three corners or more.")
    picture, region = space.picture(id), box if outline is None else _corners(outline)
    found = space.index.search(picture.image or "", region, page=picture.page, time=picture.time)
    collection = space.review().collection
    return [
        schemas.Hit(
            picture=schemas.Picture.listed(hit.picture, collection),
            score=hit.score,
            instances=[schemas.Region.of(instance) for instance in hit.instances],
        )
        for hit in found
        if hit.picture in collection.ids  # an update may have dropped it since
    ]


@router.get("/pictures/{id}/clones")
def clones(space: Space, id: str) -> list[schemas.Clones]:
    """What repeats within the picture: discovery in the scope "within", of this picture alone."""
    (picture, _), subject = space.on_disk(id), describe(space, id)
    return [
        schemas.Clones(
            crop=subject.crop(pattern.instances[0].quad, motifind.Viewer.crop_size(pattern.instances[0], CLONE_SIDE)),
            instances=[schemas.Region.of(instance) for instance in pattern.instances],
        )
        for pattern in space.clones(picture)
    ]


@router.get("/pictures/{id}/irregularity")
def inspect(
    space: Space, id: str, sensitivity: float = 1.0, box: Box = None, reference: Good = ""
) -> schemas.Inspection:
    """What does not belong in the picture, or in `box` of it. It is never among its own references."""
    picture, _ = space.on_disk(id)
    if len(named := set(filter(None, reference.split(",")))) > MOST_REFERENCES:
        raise motifind.UsageError(f"Choose at most {MOST_REFERENCES} good pictures.")
    try:
        good = tuple(space.on_disk(other)[0] for other in sorted(set(map(space.successor, named)) - {id}))
    except HTTPException:
        raise HTTPException(404, "One of the good pictures has left the collection; choose them again.") from None
    if named and not good:
        raise motifind.UsageError("This is the only good picture; choose others to compare it with.")
    found = space.lens(picture, box, space.references(good) if good else None).at(sensitivity)
    return schemas.Inspection(
        src=describe(space, id).src,
        verdict=found.verdict,
        reason=found.reason,
        score=found.score,
        regions=[schemas.Region.of(region) for region in found.regions],
        heat=None if found.reason else f"data:image/jpeg;base64,{base64.b64encode(space.viewer.heat(found)).decode()}",
    )


def _corners(text: str) -> Polygon:
    """None at all, unless the text is pairs of numbers that could be places in a picture."""
    try:
        values = [float(value) for value in text.split(",")]
        corners = tuple(zip(values[::2], values[1::2], strict=True))
    except ValueError:
        return ()
    return corners if all(abs(value) < FARTHEST for value in values) else ()
