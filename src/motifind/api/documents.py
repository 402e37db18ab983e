"""The JSON files that people hand to motifind."""

import json
import os
from pathlib import Path
from typing import Any

from motifind.errors import InputError, UsageError


def read_json(path: str | os.PathLike[str], expected: str) -> Any:
    """The file's value. `expected` says what it must be, for when it is not JSON."""
    try:
        return json.loads(Path(path).read_bytes())
    except OSError as error:
        raise InputError(f"Cannot read {os.fspath(path)} ({error.strerror}); check the path.") from None
    except (ValueError, RecursionError) as error:
        raise UsageError(f"{os.fspath(path)} is not JSON ({error}); it must be {expected}.") from None
