"""Routes for single pictures: listing, pixels, uploads, search and irregularity."""

import base64
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from fastapi.concurrency import run_in_threadpool

import motifind
from motifind.web import schemas
from motifind.web.workspace import Space

router = APIRouter(tags=["Pictures"])

FARTHEST = 1e7  # of a crop's corner from the origin
Side = Annotated[int, Query(ge=1, le=4096)]
Box = Annotated[str | None, Query(description="x0,y0,x1,y1. By default, the whole picture.")]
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
) -> schemas.Pictures:
    """The collection in the order of its paths, or the pictures whose names hold `text`."""
    collection, wanted = space.review().collection, text.casefold()
    chosen = [picture for picture in collection.ids if not wanted or wanted in collection.name(picture).casefold()]
    page = [schemas.Picture.listed(picture, collection) for picture in chosen[offset : offset + limit]]
    return schemas.Pictures(total=len(chosen), pictures=page)


@router.post("/pictures", openapi_extra={"requestBody": {"content": {"application/octet-stream": BINARY}}})
async def upload(
    space: Space, request: Request, name: Annotated[str, Query(max_length=255)] = "Dropped picture"
) -> schemas.Picture:
    """Send a file as the body, to search with or to inspect. It does not join the collection."""
    held = await run_in_threadpool(space.uploads.add, name, await request.body())
    return describe(space, held.id)


@router.get("/pictures/{id}")
def describe(space: Space, id: str) -> schemas.Picture:
    """One picture's name and size."""
    picture = space.picture(id)
    if id.startswith("u"):
        return schemas.Picture.of(picture, id, space.uploads.get(id).name, id)
    return schemas.Picture.listed(picture, space.review().collection)


@router.get("/pictures/{id}/image", response_class=Jpeg)
def image(space: Space, id: str, size: Side = 1600) -> Jpeg:
    """The upright picture, no larger than `size` on either side."""
    picture = space.picture(id)
    return Jpeg(space.viewer.whole(picture, size))


@router.get("/pictures/{id}/crop", response_class=Jpeg)
def crop(space: Space, id: str, quad: str, width: Side, height: Side) -> Jpeg:
    """Four corners, as x,y,x,y,... from the crop's top left round to its bottom left, warped to a rectangle."""
    try:
        values = [float(value) for value in quad.split(",")]
    except ValueError:
        values = []
    if len(values) != 8 or not all(abs(value) < FARTHEST for value in values):
        raise motifind.UsageError("A quad is eight numbers: the x and y of each of four corners.")
    picture = space.picture(id)
    return Jpeg(space.viewer.crop(picture, tuple(zip(values[::2], values[1::2], strict=True)), (width, height)))


@router.get("/pictures/{id}/hits")
def search(space: Space, id: str, box: Box = None) -> list[schemas.Hit]:
    """Where else the object in `box` is: every confirmed hit, then some guesses."""
    picture = space.picture(id)
    found = space.index.search(picture.image or "", box, page=picture.page, time=picture.time)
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


@router.get("/pictures/{id}/irregularity")
def inspect(space: Space, id: str, sensitivity: float = 1.0, box: Box = None) -> schemas.Inspection:
    """What does not belong in the picture, or in `box` of it."""
    found = space.lens(space.picture(id), box).at(sensitivity)
    return schemas.Inspection(
        verdict=found.verdict,
        reason=found.reason,
        score=found.score,
        regions=[schemas.Region.of(region) for region in found.regions],
        heat=None if found.reason else f"data:image/jpeg;base64,{base64.b64encode(space.viewer.heat(found)).decode()}",
    )
