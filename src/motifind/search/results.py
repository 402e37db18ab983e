"""What a search returns, as plain data."""

from dataclasses import dataclass

from motifind.results import Box, Instance, Json, Picture, Region


@dataclass(frozen=True)
class Hit:
    """A picture that shows the object, or that might."""

    picture: Picture
    score: float
    instances: tuple[Instance, ...] = ()
    """Where the object is. Empty for a guess."""

    @property
    def image(self) -> str | None:
        return self.picture.image

    @property
    def confirmed(self) -> bool:
        return bool(self.instances)

    def to_dict(self) -> Json:
        instances = [{"mirrored": i.mirrored} | Region.to_dict(i) for i in self.instances]
        return self.picture.to_dict() | {"score": round(self.score, 3), "instances": instances}


@dataclass(frozen=True)
class Answer:
    """One query's hits, confirmed ones first."""

    image: str | None
    box: Box | None
    picture: Picture | None = None
    """None if the query could not be used."""
    hits: tuple[Hit, ...] = ()
    cut: int = 0
    """Confirmed hits that `top` left out."""

    def to_dict(self) -> Json:
        asked = self.picture.to_dict() if self.picture else {"image": self.image}
        return asked | {
            "box": self.box and list(self.box),
            "hits": [hit.to_dict() for hit in self.hits],
            "cut": self.cut,
        }
