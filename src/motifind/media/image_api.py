"""Getting one picture of a canvas at about the size that is wanted, by the IIIF Image API where it has one."""

import contextlib
import io
import json
import math
from collections.abc import Iterator
from typing import IO

from motifind.errors import InputError
from motifind.media import http, presentation
from motifind.media.presentation import Painting

MAX_BYTES = 1_000_000_000  # of one picture, which without the API is the master


def copy(painting: Painting, width: int, reach: frozenset[str], sink: IO[bytes]) -> None:
    """Download the whole picture, at least `width` pixels wide if the server has that many."""
    refusal = InputError("The manifest gives no address for its picture.")
    for url in _candidates(painting, width, reach):
        try:
            http.copy(url, sink, MAX_BYTES, reach)
            return
        except http.RefusedError as error:
            refusal = error
    raise refusal


def _candidates(painting: Painting, width: int, reach: frozenset[str]) -> Iterator[str]:
    """The width itself; then what the server says that it allows; and last the address that the manifest gives."""
    if painting.service:
        quality = "native" if painting.version == 1 else "default"
        if painting.level:
            yield f"{painting.service}/full/{width},/0/{quality}.jpg"
        with contextlib.suppress(
            http.RefusedError, ValueError, TypeError, LookupError, ArithmeticError, RecursionError
        ):
            http.copy(f"{painting.service}/info.json", sink := io.BytesIO(), presentation.MAX_BYTES, reach)
            yield f"{painting.service}/full/{_allowed(sink.getvalue(), width)}/0/{quality}.jpg"
    if painting.url:
        yield painting.url


def _allowed(content: bytes, width: int) -> str:
    """The size to ask for, given an image's information."""
    info = dict(json.loads(content))
    version, level = presentation.conformance(info)
    if not level:
        sizes = sorted((int(size["width"]), int(size["height"])) for size in info.get("sizes", ()))
        if not (enough := [size for size in sizes if size[0] >= width]):
            return "max" if version == 3 else "full"
        return f"{enough[0][0]},{enough[0][1] if version == 3 else ''}"
    limits = next((part for part in info.get("profile", ()) if isinstance(part, dict)), info)
    aspect, widest = info["width"] / info["height"], limits.get("maxWidth", math.inf)
    most = widest, limits.get("maxHeight", widest) * aspect, math.sqrt(limits.get("maxArea", math.inf) * aspect)
    return f"{max(int(min(width, info['width'], *most)), 1)},"
