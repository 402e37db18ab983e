"""The JSON that the API sends. Coordinates are those of the full-size, upright picture."""

import hashlib
from collections.abc import Sequence
from typing import Annotated, Self

from pydantic import BaseModel, BeforeValidator, Field

import motifind
from motifind.options import Kind
from motifind.web import filtering, jobs, wording

CROP_SIDE = 360

Text = Annotated[str, BeforeValidator(lambda text: text.encode(errors="replace").decode())]
"""A file's name need not be valid Unicode, but JSON must."""
Message = Annotated[str, BeforeValidator(wording.plain)]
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
        version = hashlib.sha256(version.encode()).hexdigest()
        measures = {key: getattr(picture, key) for key in ("width", "height", "page", "time")}
        return cls(id=identity, name=name, src=f"api/pictures/{identity}/image?v={version[:12]}", **measures)

    @classmethod
    def listed(cls, picture: motifind.Picture, collection: motifind.Collection) -> Self:
        entry = collection[collection.ids[picture]]
        return cls.of(picture, str(entry.id), collection.name(picture), entry.digest)

    def crop(self, quad: Polygon, size: tuple[int, int]) -> str:
        """The address of a part of it."""
        corners = ",".join(f"{value:.1f}" for corner in quad for value in corner)
        return f"{self.src.replace('/image?', '/crop?')}&quad={corners}&width={size[0]}&height={size[1]}"


class Subject(Picture):
    """A picture that is being worked on."""

    changed: bool = Field(False, description="Whether its file is missing, or no longer as it was indexed.")
    added: bool = Field(False, description="Whether it was added in the app, and so can be removed.")
    twin: Picture | None = Field(None, description="For an upload, the same picture in the collection.")


class Pictures(BaseModel):
    total: int
    ids: list[str] | None = Field(description="Of all that match, if they were asked for.")
    pictures: list[Picture]


class Region(BaseModel):
    box: Box
    polygon: Polygon
    score: float
    mirrored: bool = False
    quad: Polygon | None = Field(None, description="The corners of an instance's upright crop.")
    exact: bool | None = Field(None, description="Within one picture: a copy of pixels, and not only a look-alike.")
    side: str | None = Field(None, description="Where two sides were compared: inputs or against.")

    @classmethod
    def of(cls, region: motifind.Region) -> Self:
        return cls(box=region.box, **{key: value for key, value in vars(region).items() if key in cls.model_fields})


class Place(BaseModel):
    """Names one of a pattern's instances."""

    picture: str
    box: Box


Places = Annotated[list[Place], Field(min_length=1)]


class Found(BaseModel):
    """An instance for a pattern, as a search gave it."""

    picture: str
    polygon: Annotated[Polygon, Field(min_length=3)]
    quad: Polygon
    score: float = 1
    mirrored: bool = False


class Instance(Region):
    picture: Picture
    crop: str = Field(description="The address of its pixels, aligned with the exemplar's.")


class Pattern(BaseModel):
    id: int
    name: str | None
    kind: Kind
    score: float
    sureness: float = Field(description="The median score of its instances.")
    size: float = Field(description="The median of its instances' longer sides, in pixels.")
    count: int = Field(description="Of its instances.")
    pictures: int = Field(description="How many pictures show it.")
    instances: list[Instance] = Field(description="The exemplar first. In a list of patterns, only the first few.")

    @classmethod
    def of(cls, pattern: motifind.Pattern, collection: motifind.Collection, shown: Sequence[motifind.Instance]) -> Self:
        size, instances = motifind.Viewer.crop_size(pattern.instances[0], CROP_SIDE), []
        for instance in shown:
            picture = Picture.listed(instance.picture, collection)
            instances.append(
                Instance(**dict(Region.of(instance)), picture=picture, crop=picture.crop(instance.quad, size))
            )
        return cls(
            id=pattern.id,
            name=pattern.name,
            kind=pattern.kind,
            score=pattern.score,
            sureness=filtering.sureness(pattern),
            size=pattern.size,
            count=len(pattern.instances),
            pictures=len({instance.picture for instance in pattern.instances}),
            instances=instances,
        )


class Patterns(BaseModel):
    discovered: bool = Field(description="Whether a discovery has been run, or a pattern made.")
    unexamined: int = Field(description="Pictures that it has not seen.")
    scope: str | None = Field(description="The one that it was asked for.")
    unfiltered: int = Field(description="How many patterns there are in all.")
    kinds: dict[Kind, int] = Field(description="How many of each kind pass the other filters.")
    total: int
    ids: list[int] = Field(description="Of all that pass the filters, in order.")
    patterns: list[Pattern]


class Clones(BaseModel):
    """Parts of one picture that repeat each other."""

    crop: str = Field(description="The address of the first one's pixels.")
    instances: list[Region]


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
    src: str = Field(description="The version of the picture that was inspected.")
    verdict: motifind.Verdict
    reason: Message | None = Field(description="Why the picture was not judged.")
    score: float = Field(description="The peak of the heat; 1 is the threshold.")
    regions: list[Region]
    heat: str | None = Field(description="The heat map of the whole picture, as a data URL.")


class Decision(BaseModel):
    id: str
    action: motifind.Action
    name: str
    count: int = Field(description="Of the instances that it rejects, splits off, makes a pattern of, or adds.")
    pattern: int | None = Field(description="The pattern that it applies to now, if any.")
    title: str | None = Field(description="What that pattern is called, unless it is left out.")
    crops: list[str] = Field(description="Addresses of a place of the pattern, and of the other place if there is one.")


class Skipped(BaseModel):
    path: Text
    reason: Message


class Job(BaseModel):
    id: int
    kind: jobs.Kind
    state: jobs.State
    stage: str
    done: int
    total: int
    message: Message
    skipped: list[Skipped]
    lost: int = Field(description="Files that are missing or unreadable, and whose pictures the collection still has.")
    download: str | None = Field(description="The address of a finished export.")

    @classmethod
    def of(cls, job: jobs.Job) -> Self:
        plain = {key: getattr(job, key) for key in ("id", "kind", "state", "stage", "done", "total", "message")}
        skipped = [Skipped(**file.to_dict()) for file in job.skipped]
        download = f"api/jobs/{job.id}/download" if job.file else None
        return cls(**plain, skipped=skipped, lost=len(job.lost), download=download)


class Removal(Job):
    upload: str = Field(description="The id under which the picture can be added again.")


class Unfinished(BaseModel):
    read: int = Field(description="Files that the collection has.")
    total: int | None = Field(description="Those and the ones that wait, if they have been counted.")


class Status(BaseModel):
    run: str = Field(description="Differs each time the app starts. Ids of jobs and uploads belong to one run.")
    index: Text
    folders: list[Text]
    pictures: int
    pictures_state: str = Field(description="Changes whenever the pictures do.")
    patterns_state: str = Field(description="Changes whenever the last discovery or the decisions do.")
    unfinished: Unfinished | None = Field(description="How far an update came that was cancelled or failed.")
    jobs: list[Job]
    exports: dict[str, str] = Field(description="The formats that an export takes, each with its title.")
    most_references: int = Field(description="Good pictures that an inspection takes.")
    largest_upload: int = Field(description="In bytes.")
