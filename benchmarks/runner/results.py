"""What was measured, as lines of a table and as JSON."""

import os
import platform
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from importlib.metadata import version

from runner.cases import ONE_WORKER, TWO_WORKERS
from runner.labels import Json

TARGET_SPEED_UP = 1.8
COLUMNS = "{:21}{:10}{:>6}{:>7}{:>9}{:>8}{:>8}{:>10}{:>7}{:>8}  {}"
HEADING = "\n".join(
    COLUMNS.format(*words).rstrip()
    for words in (
        ("", "", "Size", "", "Seconds", "", "", "Peak MB", "", "", ""),
        ("Case", "Interface", "small", "large", "small", "large", "growth", "small", "large", "growth", "Quality"),
    )
)


@dataclass(frozen=True)
class Point:
    """A case at one size."""

    size: int
    seconds: float
    megabytes: float
    quality: dict[str, float]


@dataclass(frozen=True)
class Row:
    """A case through one interface."""

    case: str
    interface: str
    small: Point
    large: Point

    @property
    def growth(self) -> dict[str, float]:
        return {cost: getattr(self.large, cost) / getattr(self.small, cost) for cost in ("seconds", "megabytes")}

    def __str__(self) -> str:
        small, large, growth = self.small, self.large, self.growth
        seconds = f"{small.seconds:.3f}", f"{large.seconds:.3f}", f"{growth['seconds']:.1f}x"
        memory = f"{small.megabytes:.0f}", f"{large.megabytes:.0f}", f"{growth['megabytes']:.1f}x"
        quality = ", ".join(f"{name} {value:.2f}" for name, value in large.quality.items())
        return COLUMNS.format(self.case, self.interface, small.size, large.size, *seconds, *memory, quality).rstrip()


def speed_up(rows: Sequence[Row]) -> float | None:
    """Of extraction from the large input, on two workers over one; None unless both were timed."""
    seconds = {row.case: row.large.seconds for row in rows}
    return seconds[ONE_WORKER] / seconds[TWO_WORKERS] if {ONE_WORKER, TWO_WORKERS} <= seconds.keys() else None


def document(rows: Sequence[Row], failed: Sequence[str], seed: int) -> Json:
    return {
        "motifind": version("motifind"),
        "machine": {"platform": platform.platform(), "cores": os.cpu_count(), "python": platform.python_version()},
        "seed": seed,
        "speed_up": speed_up(rows),
        "rows": [asdict(row) | {"growth": row.growth} for row in rows],
        "failed": failed,
    }
