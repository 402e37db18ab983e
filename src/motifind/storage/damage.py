"""The error for an index whose bytes are not those that were written."""

from pathlib import Path

from motifind.errors import StorageError

REBUILD = "run `motifind index` on it, which makes that part again, or restore it from a backup"
START_AGAIN = (
    "restore it from a backup, or index into a new folder: `motifind review --json` still exports its decisions"
)


class DamageError(StorageError):
    """It says what is damaged, and what to do."""

    def __init__(self, index: Path, cause: str, remedy: str = START_AGAIN) -> None:
        super().__init__(index, cause, remedy)
        self.index, self.cause, self.remedy = index, cause, remedy

    def __str__(self) -> str:
        return f"The index {self.index} is damaged ({self.cause}); {self.remedy}."
