"""The choices that callers can make. This module imports nothing heavy, so that `--help` is quick."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import TypeVar

from motifind.errors import UsageError

E = TypeVar("E", bound=StrEnum)


class Method(StrEnum):
    """motifind's own algorithm, or the published one."""

    DEFAULT = "default"
    PAPER = "paper"


class Scope(StrEnum):
    """Where a thing must recur to be a pattern."""

    PICTURES = "pictures"
    FILES = "files"
    WITHIN = "within"


class Kind(StrEnum):
    """What recurs in a pattern. Patterns are listed in this order."""

    OBJECT = "object"
    TEXT = "text"
    SCENE = "scene"
    DUPLICATE = "duplicate"


class Rerank(StrEnum):
    """What re-ranks the shortlist in Gao et al.'s method: nothing, visual phrases, or spatially frequent items."""

    NONE = "none"
    PHRASES = "phrases"
    SFI = "sfi"


def parse_box(box: Sequence[float] | str) -> tuple[float, float, float, float]:
    """Four numbers, given as such or typed with commas or spaces between them."""
    try:
        x0, y0, x1, y1 = map(float, box.strip("[]() ").replace(",", " ").split() if isinstance(box, str) else box)
    except (TypeError, ValueError):
        raise UsageError(f"A box is four numbers, such as 40,60,300,280, not {box!r}.") from None
    return x0, y0, x1, y1


def choice(kind: type[E], value: str) -> E:
    """The member of `kind` that a caller named."""
    try:
        return kind(value)
    except ValueError:
        raise UsageError(f"The {kind.__name__.lower()} must be one of {', '.join(kind)}, not {value!r}.") from None


def require(condition: bool, message: str) -> None:
    """Raise `UsageError` unless an option is in its range."""
    if not condition:
        raise UsageError(message)


@dataclass(frozen=True)
class PartitionConstants:
    """The constants of Yuan and Wu's method. The defaults are those of their section 4."""

    grid: tuple[int, int] = (4, 3)
    """G x H, turned for a portrait picture."""
    partitions: int = 50
    """K."""
    epsilon: float = 200.0
    """The radius of a match-set, for SIFT descriptors of norm 512."""
    min_shared: int = 40
    """Lambda: the primitives that two subimages must share to match."""
    unbroken: float = 0.15
    """p: the assumed chance that a partition leaves a pattern whole."""
    lsh: bool = False
    """Find match-sets by p-stable hashing, not exactly."""

    def __post_init__(self) -> None:
        require(len(self.grid) == 2 and min(self.grid) >= 1, "The grid must be two counts of 1 or more, such as 4x3.")
        require(self.partitions >= 1 and self.min_shared >= 1, "partitions and min_shared must be 1 or more.")
        require(all(n % 1 == 0 for n in (*self.grid, self.partitions)), "grid and partitions must be whole numbers.")
        require(self.partitions * self.grid[0] * self.grid[1] <= 10_000, "G x H x K must not exceed 10,000 subimages.")
        require(0 < self.epsilon <= 1024, "epsilon must be above 0 and at most 1024.")
        require(0 < self.unbroken <= 1, "unbroken is a probability: give a value above 0 and at most 1.")


@dataclass(frozen=True)
class PatchFilter:
    """The thresholds of Gao et al.'s informative-patch filter. The defaults are those of their section 3.1."""

    entropy_low: float = 2.0
    """Bits below which a patch is dropped."""
    entropy_high: float = 3.0
    """Bits from which a patch stays, however self-similar."""
    self_similarity_low: float = 0.5
    """A patch whose histogram changes less than this with scale is taken for texture."""
    grey_levels: int = 16
    """The bins of the histograms."""

    def __post_init__(self) -> None:
        thresholds = self.entropy_low, self.entropy_high, self.self_similarity_low
        require(all(0 <= value <= 8 for value in thresholds), "The filter's thresholds must be from 0 to 8.")
        require(2 <= self.grey_levels <= 256, "grey_levels must be from 2 to 256.")


@dataclass(frozen=True)
class WordConstants(PatchFilter):
    """The constants of Gao et al.'s method that an index fixes: the filter's, and the size of the vocabulary."""

    words: int | None = None
    """The vocabulary's size, roughly. By default it grows with the collection."""

    def __post_init__(self) -> None:
        super().__post_init__()
        require(self.words is None or 256 <= self.words <= 1_000_000, "words must be from 256 to 1,000,000.")


@dataclass(frozen=True)
class RerankConstants:
    """The constants of Gao et al.'s method that each search may choose. The paper gives no values for them."""

    reach: float = 16.0
    """R: the radius of a patch's neighbourhood, in its own radii. Wider has more pairs, and more by chance."""
    min_support: int = 2
    """Theta + 1: the pictures that must hold a pair for it to be frequent."""
    gain: float = 20.0
    """What a centre patch adds to its weight of 1 for each item that verifies it."""
    shortlist: int = 200
    """N: the pictures that are re-ranked."""

    def __post_init__(self) -> None:
        require(1 <= self.reach <= 100, "reach must be from 1 to 100.")
        require(0 <= self.gain <= 1e6, "gain must be from 0 to 1,000,000.")
        require(self.min_support >= 1 and self.shortlist >= 1, "min_support and shortlist must be 1 or more.")
