"""The JSON that the API sends. Coordinates are those of the full-size, upright picture."""

from typing import Annotated, Self

from pydantic import BaseModel, BeforeValidator, Field

import motifind
from motifind.web import jobs

CROP_SIDE = 360

Text = Annotated[str, BeforeValidator(lambda text: text.encode(errors="replace").decode())]
"""A file's name need not be valid Unicode, but JSON must."""
Box = tuple[float, float, float, float]
Polygon = tuple[tuple[float, float], ...]


class Picture(BaseModel):
    """An image, a page or a video frame."""

    id: str = Field(description="A catalogue id, or that of an upload.")
    name: Text
    width: float
    height: float
    page: int | None
    time: float | None
    src: str = Field(description="Its pixels; add `&size=N` for another size.")

    @classmethod
    def of(cls, picture: motifind.Picture, identity: str, name: str, version: str) -> Self:
        """`version` keeps a browser from showing what it cached under the same id from another index."""
        measures = {key: getattr(picture, key) for key in ("width", "height", "page", "time")}
        return cls(id=identity, name=name, src=f"api/pictures/{identity}/image?v={version[:12]}", **measures)

    @classmethod
    def listed(cls, picture: motifind.Picture, collection: motifind.Collection) -> Self:
        entry = collection[collection.ids[picture]]
        return cls.of(picture, str(entry.id), collection.name(picture), entry.digest)

    def crop(self, quad: Polygon, size: tuple[int, int]) -> str:
        """The address of a part of it."""
        corners = ",".join(f"{value:g}" for corner in quad for value in corner)
        return f"{self.src.replace('/image?', '/crop?')}&quad={corners}&width={size[0]}&height={size[1]}"


class Pictures(BaseModel):
    total: int
    pictures: list[Picture]


class Region(BaseModel):
    box: Box
    polygon: Polygon
    score: float
    mirrored: bool = False

    @classmethod
    def of(cls, region: motifind.Region) -> Self:
        mirrored = isinstance(region, motifind.Instance) and region.mirrored
        return cls(box=region.box, polygon=region.polygon, score=region.score, mirrored=mirrored)


class Instance(Region):
    picture: Picture
    crop: str = Field(description="The address of its pixels, aligned with the exemplar's.")


class Pattern(BaseModel):
    id: int
    name: str | None
    score: float
    count: int = Field(description="Of its instances.")
    pictures: int = Field(description="How many pictures show it.")
    instances: list[Instance] = Field(description="The exemplar first. In a list of patterns, only the first few.")

    @classmethod
    def of(cls, pattern: motifind.Pattern, collection: motifind.Collection, limit: int | None = None) -> Self:
        size, instances = motifind.Viewer.crop_size(pattern.instances[0], CROP_SIDE), []
        for instance in pattern.instances[:limit]:
            picture = Picture.listed(instance.picture, collection)
            instances.append(
                Instance(**dict(Region.of(instance)), picture=picture, crop=picture.crop(instance.quad, size))
            )
        return cls(
            id=pattern.id,
            name=pattern.name,
            score=pattern.score,
            count=len(pattern.instances),
            pictures=len({instance.picture for instance in pattern.instances}),
            instances=instances,
        )


class Patterns(BaseModel):
    discovered: bool = Field(description="Whether a discovery has been run.")
    unexamined: int = Field(description="Pictures that it has not seen.")
    total: int
    patterns: list[Pattern]


class Span(BaseModel):
    start: float
    end: float
    instance: int = Field(description="The place, among the pattern's instances, of the first in this span.")


class Timeline(BaseModel):
    """When a pattern is on screen in one video, in seconds."""

    name: Text
    duration: float
    spans: list[Span]


class Hit(BaseModel):
    picture: Picture
    score: float
    instances: list[Region] = Field(description="Where the object is. Empty for a guess.")


class Inspection(BaseModel):
    verdict: motifind.Verdict
    reason: str | None = Field(description="Why the picture was not judged.")
    score: float = Field(description="The peak of the heat; 1 is the threshold.")
    regions: list[Region]
    heat: str | None = Field(description="The heat map of the whole picture, as a data URL.")


class Decision(BaseModel):
    id: str
    action: motifind.Action
    name: str
    pattern: int | None = Field(description="The pattern that it applies to now, if any.")
    crops: list[str] = Field(description="Addresses of a place of the pattern, and of the other place if there is one.")


class Skipped(BaseModel):
    path: Text
    reason: Text


class Job(BaseModel):
    id: int
    kind: jobs.Kind
    state: jobs.State
    stage: str
    done: int
    total: int
    message: Text
    skipped: list[Skipped]
    download: str | None = Field(description="The address of a finished export.")

    @classmethod
    def of(cls, job: jobs.Job) -> Self:
        plain = {key: getattr(job, key) for key in ("id", "kind", "state", "stage", "done", "total", "message")}
        skipped = [Skipped(**file.to_dict()) for file in job.skipped]
        return cls(**plain, skipped=skipped, download=f"api/jobs/{job.id}/download" if job.file else None)


class Status(BaseModel):
    index: Text
    folders: list[Text]
    pictures: int
    jobs: list[Job]
    exports: dict[str, str] = Field(description="The formats that an export takes, each with its title.")
    largest_upload: int = Field(description="In bytes.")
