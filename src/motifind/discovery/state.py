"""How far a discovery has come."""

from dataclasses import dataclass, field

from motifind.grouping.motifs import Motif
from motifind.hypotheses.views import View


@dataclass
class Checkpoint:
    """The state of a discovery. This one is forgotten when the run ends."""

    motifs: list[Motif] = field(default_factory=list)
    duplicates: list[Motif] = field(default_factory=list)
    clones: list[Motif] = field(default_factory=list)
    earlier: list[Motif] = field(default_factory=list)
    """Patterns that are found anew, and are kept only so that their successors inherit their numbers."""
    done: set[View] = field(default_factory=set)
    """The views that have had their turn."""
    last_number: int = 0
    """Of the patterns. A number is never given twice."""

    def save(self) -> None:
        """Called at points from which a run could resume."""
