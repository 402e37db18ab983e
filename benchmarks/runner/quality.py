"""How right a job's JSON is. Everything is judged by boxes."""

import statistics
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from runner.labels import Box, Json, Label, Material

OBJECT_OVERLAP = 0.5  # intersection over union, from which an instance is located
FLAW_OVERLAP = 0.25  # less, since a flaw has no sharp edge


def judged(document: Json, material: Material) -> dict[str, float]:
    """The measure that suits the document, by name. Empty if it has none, or the labels allow none."""
    if "patterns" in document and material.recurring:
        return {"pattern F1": _pattern_f1(document["patterns"], material.recurring)}
    if "queries" in document and material.recurring:
        answers = zip(material.queries, document["queries"], strict=True)
        precisions = [_average_precision(query, answer["hits"], material) for query, answer in answers]
        return {"mAP": statistics.fmean(known)} if (known := [p for p in precisions if p is not None]) else {}
    if "images" in document and material.labels:
        found = [Label.of(i["image"], i, region["box"], 0) for i in document["images"] for region in i["regions"]]
        right = len(list(_located(found, material.labels, FLAW_OVERLAP)))
        return {"region F1": 2 * right / (len(found) + len(material.labels))}
    return {}


def _pattern_f1(patterns: list[Json], truth: Sequence[Label]) -> float:
    """An instance counts only in the one pattern that stands for its category."""
    found = [Label.of(i["image"], i, i["box"], pattern["id"]) for pattern in patterns for i in pattern["instances"]]
    votes = Counter((own.category, true.category) for own, true in _located(found, truth, OBJECT_OVERLAP))
    right, standing = 0, {}
    for (pattern, category), count in votes.most_common():
        if pattern not in standing and category not in standing.values():
            right, standing[pattern] = right + count, category
    return 2 * right / (len(found) + len(truth))


def _average_precision(query: Label, hits: list[Json], material: Material) -> float | None:
    """Over the pictures other than the query's own."""
    good = {label.picture for label in material.labels if label.category == query.category} - {query.picture}
    listed = (Label.of(hit["image"], hit, query.box, 0).picture for hit in hits)
    ranking = [picture for picture in listed if picture != query.picture]
    ranks = [rank for rank, picture in enumerate(ranking, 1) if picture in good]
    return sum(count / rank for count, rank in enumerate(ranks, 1)) / len(good) if good else None


def _located(found: Sequence[Label], truth: Sequence[Label], least: float) -> Iterator[tuple[Label, Label]]:
    """Each found box with the true one that it overlaps most. A true one is given once."""
    free = defaultdict(list)
    for label in truth:
        free[label.picture].append(label)
    for own in found:
        best = max(free[own.picture], key=lambda true: _overlap(own.box, true.box), default=None)
        if best and _overlap(own.box, best.box) >= least:
            free[own.picture].remove(best)
            yield own, best


def _overlap(a: Box, b: Box) -> float:
    def area(x0: float, y0: float, x1: float, y1: float) -> float:
        return max(x1 - x0, 0) * max(y1 - y0, 0)

    shared = area(*map(max, a[:2], b[:2]), *map(min, a[2:], b[2:]))
    return shared / max(area(*a) + area(*b) - shared, 1e-9)
