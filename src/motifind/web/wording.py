"""Messages as the app shows them: without a terminal's backticks, or the words of decoders and validators."""

import re
from collections.abc import Mapping
from typing import Any

UNEXPECTED = "This failed unexpectedly; the terminal has the details."
_DECODER = re.compile(r"It cannot be read: (?!Permission denied|Input/output error|Is a directory).*", re.DOTALL)
_LIMITS = {"ge": "{} or more", "gt": "more than {}", "le": "at most {}", "max_length": "at most {} long"}


def plain(message: str) -> str:
    """A message of the library, for someone who sees no terminal. A file's name need not be valid Unicode."""
    message = _DECODER.sub("It is damaged, or is not a picture.", message)
    return re.sub(r"`([^`]+)`", r"“\1”", message).encode(errors="replace").decode()


def invalid(fault: Mapping[str, Any]) -> str:
    """What is wrong with a request, from one of the validator's faults."""
    field = next((part for part in reversed(fault["loc"][1:]) if isinstance(part, str) and part.isidentifier()), None)
    if field is None:
        return "What was sent is not in the form that this needs; check it, and send it again."
    if fault["type"] == "missing":
        return f"No {field} was given; give one."
    for key, value in fault.get("ctx", {}).items():
        if key in _LIMITS:
            return f"The {field} must be {_LIMITS[key].format(value)}."
    return f"The {field} is not valid; check the address, or choose again."


def unusable(error: OSError) -> str:
    return f"A file could not be used ({error.strerror}); check permissions and the free space."
