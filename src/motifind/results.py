"""What the jobs return, as plain data. Coordinates are those of the full-size, upright picture."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field, replace
from typing import Any, Self

import numpy as np

from motifind import geometry
from motifind.arrays import Array
from motifind.options import Kind

Json = dict[str, Any]
Polygon = tuple[tuple[float, float], ...]
Box = tuple[float, float, float, float]

COLUMNS = (
    "image", "page", "time", "source", "width", "height", "category", "name", "score", "mirrored",
    "x0", "y0", "x1", "y1", "polygon", "kind", "side",
)  # fmt: skip


@dataclass(frozen=True)
class Picture:
    """An image, a page or a video frame."""

    image: str | None
    """The file's absolute path; None for an array."""
    width: float
    height: float
    page: int | None = None
    """From 1."""
    time: float | None = None
    """In seconds."""
    until: float | None = None
    """When the next keyframe of the same video takes over, or the screen goes blank."""
    shot: int | None = None
    """Frames of one shot of one video never match each other."""
    source: int | None = None
    """An array's place in the input."""
    label: str | None = None
    """What its IIIF manifest calls the canvas."""

    def to_dict(self) -> Json:
        optional = {"page": self.page, "time": self.time, "source": self.source, "label": self.label}
        stated = {key: value for key, value in optional.items() if value is not None}
        return {"image": self.image, "width": self.width, "height": self.height} | stated

    def from_working(self, size: geometry.Size) -> Array:
        """The homography from the pixel centres of a working copy of `size` to this picture's coordinates."""
        zoom = np.divide((self.width, self.height), size)
        return geometry.scaling(zoom, zoom / 2)

    @property
    def setting(self) -> tuple[object, ...]:
        """Equal for pictures that match trivially: a picture and itself, or frames of one shot."""
        return self.image, self.source, self.page, self.shot

    def outline(self, polygon: Array, size: geometry.Size) -> Polygon:
        """A polygon of a working copy of `size`, in this picture's coordinates and within its edges."""
        return _corners(
            np.clip(geometry.transform_points(self.from_working(size), polygon), 0, (self.width, self.height))
        )


def _corners(points: Array) -> Polygon:
    return tuple((x, y) for x, y in points.round(1).tolist())


@dataclass(frozen=True)
class Skipped:
    """A file that could not be read."""

    path: str
    reason: str

    def to_dict(self) -> Json:
        return {"path": self.path, "reason": self.reason}


@dataclass(frozen=True)
class Region:
    """An outlined part of a picture."""

    polygon: Polygon
    score: float

    @property
    def box(self) -> Box:
        """x0, y0, x1, y1."""
        xs, ys = zip(*self.polygon, strict=True)
        return min(xs), min(ys), max(xs), max(ys)

    def to_dict(self) -> Json:
        return {"box": list(self.box), "polygon": [list(p) for p in self.polygon], "score": round(self.score, 3)}


@dataclass(frozen=True)
class Instance(Region):
    """One place where a pattern, or a searched object, appears."""

    picture: Picture
    mirrored: bool
    quad: Polygon
    """Where the corners of the pattern's upright crop fall, from its top left. They may lie outside the picture."""
    exact: bool | None = None
    """In the scope "within": whether it is a copy of pixels, and not only a look-alike."""
    side: str | None = None
    """Where two sides are compared: "inputs" or "against"."""

    @classmethod
    def at(
        cls, picture: Picture, size: geometry.Size, polygon: Array, quad: Array, score: float, mirrored: bool
    ) -> Self:
        """From a polygon and a quadrilateral in a working copy of `size`."""
        corners = _corners(geometry.transform_points(picture.from_working(size), quad))
        return cls(picture.outline(polygon, size), score, picture, mirrored, corners)

    @property
    def image(self) -> str | None:
        return self.picture.image

    def to_dict(self) -> Json:
        stated = {key: value for key, value in {"exact": self.exact, "side": self.side}.items() if value is not None}
        return self.picture.to_dict() | {"mirrored": self.mirrored} | super().to_dict() | stated


@dataclass(frozen=True)
class Span:
    """A stretch of a video, in seconds."""

    image: str
    start: float
    end: float

    @property
    def video(self) -> Picture:
        """The file as a whole, for naming it."""
        return Picture(self.image, 0, 0)

    def to_dict(self) -> Json:
        return asdict(self)


def spans_of(pictures: Iterable[Picture]) -> tuple[Span, ...]:
    """The stretches that the keyframes among `pictures` stand for, joined where they meet, by video and time."""
    spans: list[Span] = []
    for image, start, end in sorted(
        (p.image, p.time, p.until or p.time) for p in pictures if p.image and p.time is not None
    ):
        if spans and spans[-1].image == image and start <= spans[-1].end:
            spans[-1] = replace(spans[-1], end=max(end, spans[-1].end))
        else:
            spans.append(Span(image, start, end))
    return tuple(spans)


@dataclass(frozen=True)
class Pattern:
    """Something that recurs. Its first instance is the exemplar, against which the others are aligned."""

    id: int
    score: float
    instances: tuple[Instance, ...]
    name: str | None = None
    """What a person called it in review."""
    kind: Kind = Kind.OBJECT

    @property
    def size(self) -> float:
        """The longer side of its instances' boxes, at the median."""
        return float(np.median([max(x1 - x0, y1 - y0) for x0, y0, x1, y1 in (i.box for i in self.instances)]))

    @property
    def rank(self) -> tuple[int, float]:
        """The key that lists patterns by kind, and best first within each."""
        return list(Kind).index(self.kind), -self.score

    @property
    def spans(self) -> tuple[Span, ...]:
        """When it is on screen, in each video."""
        return spans_of(instance.picture for instance in self.instances)

    def to_dict(self) -> Json:
        return {
            "id": self.id,
            "name": self.name,
            "kind": self.kind.value,
            "score": round(self.score, 3),
            "instances": [i.to_dict() for i in self.instances],
            "spans": [span.to_dict() for span in self.spans],
        }


@dataclass(frozen=True)
class Label:
    """A region with its category: what every job's results come to in an export."""

    picture: Picture
    category: int
    """From 1."""
    name: str
    """The category's."""
    region: Region
    kind: Kind | None = None
    """Of a pattern."""

    def to_record(self) -> Json:
        """A row of a table, with the keys of `COLUMNS`."""
        mirrored = isinstance(self.region, Instance) and self.region.mirrored
        known = self.picture.to_dict() | self.region.to_dict() | {"mirrored": mirrored}
        known |= {"category": self.category, "name": self.name, "kind": self.kind and self.kind.value}
        known |= zip(("x0", "y0", "x1", "y1"), self.region.box, strict=True)
        return {column: known.get(column) for column in COLUMNS}


@dataclass(frozen=True)
class Findings:
    """The outcome of discovery."""

    patterns: tuple[Pattern, ...] = ()
    pictures: tuple[Picture, ...] = field(default=(), repr=False)
    skipped: tuple[Skipped, ...] = ()
    votes: Mapping[Picture, Array] = field(default_factory=dict, repr=False, compare=False)
    """Voting maps, each covering its whole picture at a low resolution."""

    def to_dict(self) -> Json:
        """The document that `--json` prints."""
        return {"patterns": [p.to_dict() for p in self.patterns], "skipped": [s.to_dict() for s in self.skipped]}
