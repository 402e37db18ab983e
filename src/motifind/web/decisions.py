"""Routes that take, list and undo review decisions."""

from collections.abc import Sequence
from typing import Annotated, Any

from fastapi import APIRouter, Body, HTTPException, Response

import motifind
from motifind.web import schemas
from motifind.web.patterns import patterns_of
from motifind.web.workspace import Space, Workspace

router = APIRouter(tags=["Review"])

THUMBNAIL_SIDE = 160
Ids = Annotated[list[int], Body(embed=True, min_length=1)]


@router.post("/patterns")
def create(space: Space, hits: list[schemas.Found]) -> schemas.Decision:
    """Make a pattern of two or more instances, such as those of a search."""
    review = space.review()
    return _described(review, [review.create(_found(space, hits))])[0]


@router.post("/patterns/hide")
def hide_all(space: Space, patterns: Ids) -> list[schemas.Decision]:
    """Leave several patterns out, all or none."""
    review = space.review()
    return _described(review, review.hide_all(patterns_of(review, patterns)))


@router.post("/patterns/merge")
def merge_all(space: Space, patterns: Ids) -> list[schemas.Decision]:
    """Merge several patterns into the first of them that has a name, or else into the first."""
    review = space.review()
    first, *others = sorted(patterns_of(review, patterns), key=lambda pattern: not pattern.name)
    if not others:
        raise HTTPException(400, "Choose two patterns or more to merge.")
    return _described(review, review.merge_all(first, others))


@router.post("/patterns/{id}/name")
def name(space: Space, id: int, name: Annotated[str, Body(embed=True)]) -> schemas.Decision:
    """Name a pattern. An empty name takes its name away."""
    review = space.review()
    return _described(review, [review.name(patterns_of(review, [id])[0], name)])[0]


@router.post("/patterns/{id}/hide")
def hide(space: Space, id: int) -> schemas.Decision:
    """Leave a pattern out."""
    return hide_all(space, [id])[0]


@router.post("/patterns/{id}/merge")
def merge(space: Space, id: int, other: Annotated[int, Body(embed=True)]) -> schemas.Decision:
    """Make the pattern `other` a part of this one."""
    review = space.review()
    patterns = patterns_of(review, [id, other])
    return _described(review, [review.merge(patterns[0], patterns[-1])])[0]


@router.post("/patterns/{id}/reject")
def reject(space: Space, id: int, places: schemas.Place | schemas.Places) -> schemas.Decision:
    """Take out the instance that has this picture and this box, or a list of such."""
    review = space.review()
    [pattern] = patterns_of(review, [id])
    instances = _instances(space, pattern, places if isinstance(places, list) else [places])
    return _described(review, [review.reject(pattern, *instances)])[0]


@router.post("/patterns/{id}/split")
def split(space: Space, id: int, places: list[schemas.Place]) -> schemas.Decision:
    """Move two or more instances into a new pattern."""
    review = space.review()
    [pattern] = patterns_of(review, [id])
    return _described(review, [review.split(pattern, _instances(space, pattern, places))])[0]


@router.post("/patterns/{id}/add")
def add_instances(space: Space, id: int, hits: list[schemas.Found]) -> schemas.Decision:
    """Give a pattern more instances, such as those of a search."""
    review = space.review()
    return _described(review, [review.add(patterns_of(review, [id])[0], _found(space, hits))])[0]


@router.get("/decisions")
def list_decisions(space: Space) -> list[schemas.Decision]:
    """Newest first."""
    review = space.review()
    return _described(review, review.decisions()[::-1])


@router.get("/decisions/export")
def export_decisions(space: Space, response: Response) -> dict[str, Any]:
    """The document that an import takes."""
    response.headers["content-disposition"] = 'attachment; filename="motifind-decisions.json"'
    return space.index.review().to_dict()


@router.post("/decisions/import")
def import_decisions(space: Space, document: Annotated[Any, Body()]) -> dict[str, int]:
    """Add the decisions of an exported document, all or none. Says how many were `new`."""
    return {"new": space.review().load(document if isinstance(document, dict) else {})}  # text would name a file


@router.post("/decisions/undo", status_code=204)
def undo_all(space: Space, decisions: Annotated[list[str], Body(embed=True, min_length=1)]) -> None:
    """Withdraw several decisions, all or none."""
    space.review().undo(*decisions)


@router.delete("/decisions/{id}", status_code=204)
def undo(space: Space, id: str) -> None:
    """Withdraw a decision."""
    space.review().undo(id)


def _instances(space: Workspace, pattern: motifind.Pattern, places: Sequence[schemas.Place]) -> list[motifind.Instance]:
    ids = space.review().collection.ids
    held = {(str(ids.get(instance.picture)), instance.box): instance for instance in pattern.instances}
    if any((place.picture, place.box) not in held for place in places):
        raise HTTPException(404, "The pattern no longer has that instance; choose again.")
    return [held[place.picture, place.box] for place in places]


def _found(space: Workspace, hits: Sequence[schemas.Found]) -> list[motifind.Instance]:
    pictures = {str(identity): picture for picture, identity in space.review().collection.ids.items()}
    if any(hit.picture not in pictures for hit in hits):
        raise HTTPException(404, "One of those pictures is not in the collection; search again.")
    return [motifind.Instance(hit.polygon, hit.score, pictures[hit.picture], hit.mirrored, hit.quad) for hit in hits]


def _described(review: motifind.Review, decisions: list[motifind.Decision]) -> list[schemas.Decision]:
    last = review.last()
    applied, names = (last.applied, {p.id: p.name for p in last.discovery.patterns}) if last else ({}, {})
    return [
        schemas.Decision(
            id=d.id,
            action=d.action,
            name=d.name,
            count=0 if d.action is motifind.Action.MERGE else len(d.other),
            pattern=(pattern := applied.get(d)),
            title=(names[pattern] or f"Pattern {pattern}") if pattern in names else None,
            crops=[crop for anchors in (d.pattern, d.other) if (crop := _thumbnail(review, anchors))],
        )
        for d in decisions
    ]


def _thumbnail(review: motifind.Review, anchors: tuple[motifind.Anchor, ...]) -> str | None:
    """Of the first anchor whose picture is in the collection."""
    for anchor in anchors:
        for picture in review.pictures_of(anchor):
            x0, y0, x1, y1 = anchor.box
            quad = (x0, y0), (x1, y0), (x1, y1), (x0, y1)
            size = motifind.Viewer.crop_size(motifind.Instance(quad, 0, picture, False, quad), THUMBNAIL_SIDE)
            return schemas.Picture.listed(picture, review.collection).crop(quad, size)
    return None
