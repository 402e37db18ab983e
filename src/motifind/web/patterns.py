"""Routes for the patterns of the last discovery, and for the decisions about them."""

from typing import Annotated, Any

from fastapi import APIRouter, Body, HTTPException, Query, Response

import motifind
from motifind.web import schemas
from motifind.web.workspace import Space

router = APIRouter(tags=["Patterns and review"])

PREVIEWED = 4  # instances of each pattern in a list
THUMBNAIL_SIDE = 160


@router.get("/patterns")
def list_patterns(
    space: Space,
    text: str = "",
    offset: Annotated[int, Query(ge=0)] = 0,
    limit: Annotated[int, Query(ge=1, le=500)] = 24,
) -> schemas.Patterns:
    """Best first, as reviewed. `text` keeps those whose name holds it, or whose id it is."""
    review, wanted = space.review(), text.casefold()
    last = review.last()
    patterns = last.discovery.patterns if last else ()
    chosen = [pattern for pattern in patterns if wanted in (pattern.name or "").casefold() or wanted == str(pattern.id)]
    return schemas.Patterns(
        discovered=last is not None,
        unexamined=last.unexamined if last else len(review.collection),
        total=len(chosen),
        patterns=[schemas.Pattern.of(p, review.collection, PREVIEWED) for p in chosen[offset : offset + limit]],
    )


@router.get("/patterns/{id}")
def describe_pattern(space: Space, id: int) -> schemas.Pattern:
    """One pattern with all its instances."""
    review = space.review()
    return schemas.Pattern.of(_pattern(review, id), review.collection)


@router.get("/patterns/{id}/timelines")
def timelines(space: Space, id: int) -> list[schemas.Timeline]:
    """When the pattern is on screen, in each video that shows it."""
    review = space.review()
    pattern, lines = _pattern(review, id), dict[str, schemas.Timeline]()
    places = {(i.image, i.picture.time): n for n, i in reversed(list(enumerate(pattern.instances)))}
    ends = {p.image: p.until or p.time for p in review.collection.ids if p.time is not None}
    for span in pattern.spans:
        name = review.collection.name(span.video)
        line = lines.setdefault(span.image, schemas.Timeline(name=name, duration=ends[span.image], spans=[]))
        line.spans.append(schemas.Span(start=span.start, end=span.end, instance=places[span.image, span.start]))
    return list(lines.values())


@router.post("/patterns/{id}/name")
def name(space: Space, id: int, name: Annotated[str, Body(embed=True)]) -> schemas.Decision:
    """Name a pattern. An empty name takes its name away."""
    review = space.review()
    return _described(review, [review.name(_pattern(review, id), name)])[0]


@router.post("/patterns/{id}/hide")
def hide(space: Space, id: int) -> schemas.Decision:
    """Leave a pattern out."""
    review = space.review()
    return _described(review, [review.hide(_pattern(review, id))])[0]


@router.post("/patterns/{id}/merge")
def merge(space: Space, id: int, other: Annotated[int, Body(embed=True)]) -> schemas.Decision:
    """Make the pattern `other` a part of this one."""
    review = space.review()
    return _described(review, [review.merge(_pattern(review, id), _pattern(review, other))])[0]


@router.post("/patterns/{id}/reject")
def reject(
    space: Space, id: int, picture: Annotated[str, Body()], box: Annotated[schemas.Box, Body()]
) -> schemas.Decision:
    """Take out the instance that has this picture and this box."""
    review, shown = space.review(), space.picture(picture)
    pattern = _pattern(review, id)
    for instance in pattern.instances:
        if (instance.picture, instance.box) == (shown, box):
            return _described(review, [review.reject(pattern, instance)])[0]
    raise HTTPException(404, "The pattern no longer has that instance; reload it.")


@router.get("/decisions")
def list_decisions(space: Space) -> list[schemas.Decision]:
    """Newest first."""
    review = space.review()
    return _described(review, review.decisions()[::-1])


@router.get("/decisions/export")
def export_decisions(space: Space, response: Response) -> dict[str, Any]:
    """The document that an import takes."""
    response.headers["content-disposition"] = 'attachment; filename="motifind-decisions.json"'
    return space.review().to_dict()


@router.post("/decisions/import")
def import_decisions(space: Space, document: dict[str, Any]) -> dict[str, int]:
    """Add the decisions of an exported document, all or none. Says how many were `new`."""
    return {"new": space.review().load(document)}


@router.delete("/decisions/{id}", status_code=204)
def undo(space: Space, id: str) -> None:
    """Withdraw a decision."""
    space.review().undo(id)


def _pattern(review: motifind.Review, identity: int) -> motifind.Pattern:
    last = review.last()
    if pattern := last and next((p for p in last.discovery.patterns if p.id == identity), None):
        return pattern
    raise HTTPException(404, f"There is no pattern {identity} now. If it was hidden or merged, Review can undo that.")


def _described(review: motifind.Review, decisions: list[motifind.Decision]) -> list[schemas.Decision]:
    applied = last.applied if (last := review.last()) else {}
    return [
        schemas.Decision(
            id=d.id,
            action=d.action,
            name=d.name,
            pattern=applied.get(d),
            crops=[crop for anchors in (d.pattern, d.other) if (crop := _thumbnail(review.collection, anchors))],
        )
        for d in decisions
    ]


def _thumbnail(collection: motifind.Collection, anchors: tuple[motifind.Anchor, ...]) -> str | None:
    """Of the first anchor whose picture is in the collection."""
    for anchor in anchors:
        if picture := collection.by_content.get(anchor.content):
            x0, y0, x1, y1 = anchor.box
            quad = (x0, y0), (x1, y0), (x1, y1), (x0, y1)
            size = motifind.Viewer.crop_size(motifind.Instance(quad, 0, picture, False, quad), THUMBNAIL_SIDE)
            return schemas.Picture.listed(picture, collection).crop(quad, size)
    return None
