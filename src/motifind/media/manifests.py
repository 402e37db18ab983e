"""From the address of a IIIF manifest or collection to its canvases."""

import io
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from motifind.errors import InputError
from motifind.media import addresses, http, presentation
from motifind.media.addressed import status_of
from motifind.media.canvases import Canvas, Described
from motifind.media.failures import parsing
from motifind.media.remote import Remote
from motifind.results import Json, Skipped

MAX_CANVASES = 1_000_000  # under one collection
KEPT_MANIFESTS = 256

_lock = threading.Lock()
_kept: dict[str, dict[str, Described]] = {}


def canvases(address: str, skipped: list[Skipped]) -> list[Canvas]:
    """Of a manifest, or of all the manifests under a collection. Those that cannot be read join `skipped`."""
    found, named = _contents(address, None)
    seen = {address}
    pool = ThreadPoolExecutor(http.CONNECTIONS, "motifind-manifests")
    try:
        while named := {url: reach for url, reach in named.items() if url not in seen}:
            seen.update(named)
            if len(seen) > presentation.MAX_DOCUMENTS + 1:
                raise presentation.too_many_documents()
            wave, named = {url: pool.submit(_contents, url, reach) for url, reach in named.items()}, {}
            for url, outcome in wave.items():
                try:
                    own, further = outcome.result()
                except InputError as error:
                    skipped.append(Skipped(url, str(error)))
                    continue
                found += own
                named |= further
                if len(found) > MAX_CANVASES:
                    raise InputError(f"The collection has more than the limit of {MAX_CANVASES:,} canvases.")
    finally:
        pool.shutdown(cancel_futures=True)
    return found


def _contents(address: str, reach: http.Reach) -> tuple[list[Canvas], dict[str, frozenset[str]]]:
    """A manifest's canvases; or the addresses that a collection lists, each with where it may lie."""
    document, home = _loaded(address, reach)
    if presentation.is_collection(document):
        return [], {addresses.public(url.partition("#")[0]): home for url in presentation.listed(document)}
    if not (described := _described(address, document, home)):
        raise InputError("The manifest has no canvases.")
    return [Canvas(address, identity, told) for identity, told in described.items()], {}


def canvas(manifest: str, identity: str) -> Canvas:
    """One canvas. Its manifest is read when it is needed, unless this process has read it."""
    return Canvas(manifest, identity, _find)


def _find(manifest: str, identity: str) -> Described:
    with _lock:
        if identity not in (known := _kept.get(manifest, {})):
            known = _described(manifest, *_loaded(manifest, None))
    if identity not in known:
        raise InputError("The manifest has no such canvas.")
    return known[identity]


def _described(address: str, document: Json, home: frozenset[str]) -> dict[str, Described]:
    _kept[address] = described = {layout.id: (layout, home) for layout in presentation.layouts(document)}
    for old in list(_kept)[:-KEPT_MANIFESTS]:
        _kept.pop(old, None)
    return described


def _loaded(address: str, reach: http.Reach) -> tuple[Json, frozenset[str]]:
    """A document, and the private addresses that it may name. One in a file or a bucket may name none."""
    if reach is not None or addresses.is_web(address):
        home = http.copy(address, sink := io.BytesIO(), presentation.MAX_BYTES, reach)
        return presentation.parsed(sink.getvalue()), home
    file = Remote(address) if addresses.is_remote(address) else Path(address)
    with parsing():
        if not 0 < status_of(file).size <= presentation.MAX_BYTES:
            raise InputError(f"It is empty, or has more than the limit of {presentation.MAX_BYTES:,} bytes.")
        with file.open("rb") as stream:
            return presentation.parsed(stream.read()), frozenset()
