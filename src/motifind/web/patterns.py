"""Routes that show the patterns of the last discovery, as reviewed."""

import contextlib
from collections import Counter
from typing import Annotated

from fastapi import APIRouter, HTTPException, Query

import motifind
from motifind.options import Kind
from motifind.web import filtering, schemas
from motifind.web.workspace import Space

router = APIRouter(tags=["Patterns"])

PREVIEWED = 4  # instances of each pattern in a list


@router.get("/patterns")
def list_patterns(
    space: Space,
    text: Annotated[str, Query(description="Words of the name, or the id.")] = "",
    kind: Kind | None = None,
    score: Annotated[float, Query(ge=0, description="The least `sureness`.")] = 0,
    size: Annotated[float, Query(ge=0, description="The least `size`.")] = 0,
    against: Annotated[str, Query(description="One of `/folders`: keeps what is both in it and outside it.")] = "",
    order: filtering.Order = "best",
    offset: Annotated[int, Query(ge=0)] = 0,
    limit: Annotated[int, Query(ge=1, le=500)] = 24,
) -> schemas.Patterns:
    """By default all of them, by kind, and best first within each."""
    review, named = space.review(), filtering.matcher(text)
    last, collection = review.last(), review.collection
    patterns = last.discovery.patterns if last else ()
    passing = [
        pattern
        for pattern in patterns
        if (named(pattern.name or "") or filtering.folded(text) in (str(pattern.id), f"pattern {pattern.id}"))
        and (not score or filtering.sureness(pattern) >= score)
        and (not size or pattern.size >= size)
        and (not against or filtering.straddles(pattern, against, collection))
    ]
    counts, chosen = Counter(p.kind for p in passing), [p for p in passing if kind in (None, p.kind)]
    chosen = filtering.ordered(chosen, order)
    return schemas.Patterns(
        discovered=last is not None,
        unexamined=last.unexamined if last else len(collection),
        scope=last.scope if last else None,
        unfiltered=len(patterns),
        kinds={own: counts[own] for own in Kind},
        total=len(chosen),
        ids=[pattern.id for pattern in chosen],
        patterns=[schemas.Pattern.of(p, collection, p.instances[:PREVIEWED]) for p in chosen[offset : offset + limit]],
    )


@router.get("/patterns/{id}")
def describe_pattern(space: Space, id: int) -> schemas.Pattern:
    """One pattern with all its instances."""
    review = space.review()
    [pattern] = patterns_of(review, [id])
    return schemas.Pattern.of(pattern, review.collection, pattern.instances)


@router.get("/patterns/{id}/timelines")
def timelines(space: Space, id: int) -> list[schemas.Timeline]:
    """When the pattern is on screen, in each video that shows it."""
    review = space.review()
    [pattern], lines = patterns_of(review, [id]), dict[str, schemas.Timeline]()
    places = {(i.image, i.picture.time): n for n, i in reversed(list(enumerate(pattern.instances)))}
    ends = {p.image: p.until or p.time for p in review.collection.ids if p.time is not None}
    for span in pattern.spans:
        if span.image not in lines:
            duration = ends[span.image]
            with contextlib.suppress(motifind.InputError):  # a video that is away lasts as far as it was indexed
                duration = max(duration, space.viewer.seconds(span.video))
            lines[span.image] = schemas.Timeline(name=review.collection.name(span.video), duration=duration, spans=[])
        instance = places[span.image, span.start]
        lines[span.image].spans.append(schemas.Span(start=span.start, end=span.end, instance=instance))
    return list(lines.values())


@router.get("/pictures/{id}/patterns")
def patterns_in_picture(space: Space, id: str) -> list[schemas.Pattern]:
    """Everything that recurs in a picture: each pattern, with its instances there."""
    review, picture = space.review(), space.picture(id)
    patterns = last.discovery.patterns if (last := review.last()) else ()
    here = ((pattern, [i for i in pattern.instances if i.picture == picture]) for pattern in patterns)
    return [schemas.Pattern.of(pattern, review.collection, instances) for pattern, instances in here if instances]


def patterns_of(review: motifind.Review, ids: list[int]) -> list[motifind.Pattern]:
    """Each once, in the order of `ids`."""
    known = {pattern.id: pattern for pattern in last.discovery.patterns} if (last := review.last()) else {}
    for identity in set(ids) - known.keys():
        raise HTTPException(
            404, f"There is no pattern {identity} now. If it was hidden or merged, Review can undo that."
        )
    return [known[identity] for identity in dict.fromkeys(ids)]
