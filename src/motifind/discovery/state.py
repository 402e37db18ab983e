"""How far a discovery has come."""

from dataclasses import dataclass, field

from motifind.discovery.motifs import Motif
from motifind.discovery.views import View


@dataclass
class Memory:
    """The state of a discovery. This one is forgotten when the run ends."""

    motifs: list[Motif] = field(default_factory=list)
    kinds: list[Motif] = field(default_factory=list)
    """The patterns that tokens gave last time. They are found anew each time, and kept only for their numbers."""
    done: set[View] = field(default_factory=set)
    """The views that have had their turn."""
    last_number: int = 0
    """Of the patterns. A number is never given twice."""

    def save(self) -> None:
        """Called at points from which a run could resume."""
