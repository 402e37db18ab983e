"""What an inspection returns, as plain data."""

from dataclasses import dataclass, field
from enum import StrEnum

from motifind.arrays import Array
from motifind.options import choice
from motifind.results import Json, Picture, Region, Skipped


class Verdict(StrEnum):
    """What became of a picture."""

    IRREGULAR = "irregular"
    CLEAN = "clean"
    NOT_JUDGED = "not judged"


class NotJudgedError(Exception):
    """A method cannot judge a picture. The message becomes that picture's `reason`, and no caller sees the error."""


@dataclass(frozen=True)
class Inspection:
    """One picture, inspected on its own."""

    picture: Picture
    score: float
    """The peak of `heat`; 0 for a picture that was not judged."""
    regions: tuple[Region, ...]
    """The parts where `heat` reaches 1, oddest first."""
    heat: Array = field(repr=False, compare=False)
    """A float32 map of the whole picture at a lower resolution, in threshold units. It is 0 where nothing was judged.

    `heat * factor >= 1` is what that factor times the sensitivity would mark.
    """
    reason: str | None = None
    """Why the picture was not judged."""

    @property
    def image(self) -> str | None:
        return self.picture.image

    @property
    def verdict(self) -> Verdict:
        return Verdict.NOT_JUDGED if self.reason else Verdict.IRREGULAR if self.regions else Verdict.CLEAN

    def to_dict(self, map_path: str | None = None) -> Json:
        return self.picture.to_dict() | {
            "verdict": self.verdict.value,
            "reason": self.reason,
            "score": round(self.score, 3),
            "map": map_path,
            "regions": [region.to_dict() for region in self.regions],
        }


@dataclass(frozen=True)
class Inspections:
    """The outcome of inspecting some pictures."""

    images: tuple[Inspection, ...] = ()
    """From the oddest to the cleanest, then those that were not judged."""
    skipped: tuple[Skipped, ...] = ()

    @property
    def pictures(self) -> tuple[Picture, ...]:
        return tuple(image.picture for image in self.images)

    def having(self, verdict: str) -> tuple[Inspection, ...]:
        """The pictures with one verdict, in order."""
        wanted = choice(Verdict, verdict)
        return tuple(image for image in self.images if image.verdict is wanted)
