"""Places in pictures that are known by their content, so that they outlast paths, ids and runs."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

from motifind.options import parse_box, require
from motifind.results import Box, Instance, Json, Picture, Polygon

FARTHEST = 1e7  # pixels, of a corner from the origin

Content = tuple[str, int | None, float | None]
"""What a picture is, wherever its file lies: a digest of its file or of its pixels, with the page or the time."""
ByContent = Mapping[Content, Sequence[Picture]]


@dataclass(frozen=True)
class Outline:
    """All that an instance is, but for its picture."""

    polygon: Polygon
    quad: Polygon
    score: float
    mirrored: bool = False
    exact: bool | None = None
    side: str | None = None

    @classmethod
    def of(cls, instance: Instance) -> Self:
        """Checked and in plain numbers, as it will be when it is read again."""
        own = instance.polygon, instance.quad, float(instance.score), bool(instance.mirrored)
        return cls.from_dict(cls(*own, instance.exact, instance.side).to_dict())

    def on(self, picture: Picture) -> Instance:
        return Instance(self.polygon, self.score, picture, self.mirrored, self.quad, self.exact, self.side)

    def to_dict(self) -> Json:
        rings = {"polygon": list(map(list, self.polygon)), "quad": list(map(list, self.quad))}
        return {key: value for key, value in (vars(self) | rings).items() if value is not None}

    @classmethod
    def from_dict(cls, item: Json) -> Self:
        polygon, quad, score = _corners(item.get("polygon")), _corners(item.get("quad")), item.get("score", 1.0)
        require(len(polygon) >= 3 and len(quad) == 4, "A polygon has three corners or more, and a quad has four.")
        require(isinstance(score, int | float) and math.isfinite(score), "A score is a finite number.")
        mirrored, exact, side = item.get("mirrored", False), item.get("exact"), item.get("side")
        typed = isinstance(mirrored, bool) and isinstance(exact, bool | None) and side in (None, "inputs", "against")
        require(typed, "`mirrored` and `exact` are true or false, and `side` is inputs or against.")
        return cls(polygon, quad, float(score), mirrored, exact, side)


@dataclass(frozen=True)
class Anchor:
    """A box in a picture that is known by its content."""

    content: Content
    """By its file, which holds across releases of the decoders."""
    box: Box
    pixels: str = ""
    """The digest of its pixels, which holds when the file's tags change."""
    origin: str = ""
    """The id of the decision that brought the instance on which it lies. Empty for one that discovery found."""
    outline: Outline | None = None
    """Of an instance that the anchor's own decision brings."""

    def pictures(self, by_content: ByContent) -> list[Picture]:
        """Those that have either of its digests."""
        contents = self.content, (self.pixels, *self.content[1:])
        return list(dict.fromkeys(picture for content in contents for picture in by_content.get(content, ())))

    def to_dict(self) -> Json:
        values = *self.content, self.pixels or None, self.origin or None
        stated = zip(("sha256", "page", "time", "pixels", "origin"), values, strict=True)
        place = {key: value for key, value in stated if value is not None} | {"box": list(self.box)}
        return place | (self.outline.to_dict() if self.outline else {})

    @classmethod
    def from_dict(cls, item: Any) -> Self:
        require(isinstance(item, dict) and isinstance(item.get("sha256"), str), "A place needs a sha256 and a box.")
        page, time, box = item.get("page"), item.get("time"), parse_box(item.get("box"))
        require(isinstance(page, int | None) and isinstance(time, int | float | None), "A page or time is a number.")
        sound = all(map(math.isfinite, (*box, time or 0))) and box[0] <= box[2] and box[1] <= box[3]
        require(sound, "A box is left, top, right, bottom, and every number is finite.")
        pixels, origin = item.get("pixels", ""), item.get("origin", "")
        require(isinstance(pixels, str) and isinstance(origin, str), "`pixels` and `origin` are text.")
        outline = Outline.from_dict(item) if "polygon" in item else None
        return cls((item["sha256"], page, time), box, pixels, origin, outline)


def _corners(points: Any) -> Polygon:
    paired = isinstance(points, list) and all(isinstance(point, list) and len(point) == 2 for point in points)
    sound = paired and all(isinstance(n, int | float) and abs(n) < FARTHEST for point in points for n in point)
    require(sound, "A polygon or a quad is a list of corners, each an x and a y.")
    return tuple((float(x), float(y)) for x, y in points)
