"""Comparing the sources with the catalogue, to find the least work that brings it up to date."""

import contextlib
import functools
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from motifind.errors import InputError
from motifind.media import archives, folders
from motifind.media.addressed import Addressed, digest_of, status_of
from motifind.media.sources import InMemory, gather, source_of
from motifind.results import Skipped
from motifind.storage.known import Known, Names, Sighting, listed_via
from motifind.storage.missing import Found, is_gone, judge_missing

File = Path | Addressed


@dataclass(frozen=True)
class Plan:
    """What an update has to do."""

    to_read: list[tuple[File, Sighting | None]]
    """Files that are new, or that have been touched since they were read."""
    moved: dict[int, tuple[str, Sighting]]
    restated: dict[int, tuple[str, Sighting]]
    """Files with the same content and path, of which something else has changed."""
    vanished: list[int]
    unchanged: int
    roots: list[str]
    """The paths given that hold files."""
    absent: list[str]
    """Folders that are out of reach, and keep their entries."""
    skipped: list[Skipped]


def plan_update(roots: Sequence[str], known: Mapping[str, Known], lost: Collection[str]) -> Plan:
    """Files are read only if they are new, touched or `lost`, and dropped only if they vanished from under `roots`."""
    names, folder_of = Names(), functools.cache(folders.folder_identity)
    untouched = _untouched_archives(roots, known)
    roots = [root for root in roots if root not in untouched]
    sources, skipped = gather(roots)
    listed = {str(s): (s, _sighting(s, folder_of)) for s in sources if not isinstance(s, InMemory)}
    present = {address: seen for address, (_, seen) in listed.items() if seen}
    occupied = [root for root, own in names.under(roots, {a: s.via for a, s in present.items()}).items() if own]
    held = names.under(roots, {a: via for a, via in listed_via(known).items() if a not in present})
    judged, has_left = {address for own in held.values() for address in own}, functools.cache(_has_left)
    unseen = {a: row for a, row in known.items() if a not in present and (a in judged or has_left(row.seen.via))}
    unlisted, moved = _Unlisted(unseen, names), {}
    for address, (source, seen) in list(listed.items()):
        if seen and address not in known and (origin := unlisted.claim(source, seen)):
            if known[origin].seen.via or is_gone(origin):
                moved[origin] = address, seen
            else:  # a second name: the index keeps the one that it has
                del listed[address]
                listed[origin] = Path(origin), _sighting(Path(origin), folder_of)
                present[origin] = seen
    gone, absent = judge_missing(held, known, Found(present, occupied, complete=not skipped, moved=moved))
    moved = {origin: to for origin, to in moved.items() if origin in gone or has_left(known[origin].seen.via)}
    for address in lost:
        if address not in listed and address not in gone and address not in moved:
            listed[address] = (source := source_of(address)), _resighting(source, known[address], folder_of)
    settled = {address for origin, (address, _) in moved.items() if origin not in lost}
    same = {
        address: seen
        for address, (_, seen) in listed.items()
        if seen and address in known and seen.stamp == known[address].seen.stamp and address not in lost
    }
    settled |= {*absent, *gone, *moved}  # reading these would only say that they are missing
    return Plan(
        to_read=[job for a, job in listed.items() if a not in same and a not in settled],
        moved={known[origin].id: to for origin, to in moved.items()},
        restated={known[a].id: (a, seen) for a, seen in same.items() if seen != known[a].seen},
        vanished=sorted(known[address].id for address in gone - moved.keys()),
        unchanged=len(same) + sum(untouched.values()),
        roots=occupied,
        absent=list(absent),
        skipped=_with_reasons(skipped, absent),
    )


def _has_left(via: str | None) -> bool:
    """Whether an archive or a saved manifest is gone from its place. A file on a disk, under None, always may be."""
    return via is None or (isinstance(source_of(via), Path) and is_gone(via))


def _untouched_archives(roots: Sequence[str], known: Mapping[str, Known]) -> dict[str, int]:
    """Those that need not even be listed, each with the count of its pictures."""
    stamps: dict[str | None, list[str]] = {root: [] for root in roots if archives.is_archive(root)}
    for row in known.values() if stamps else ():
        stamps.get(row.seen.via, []).append(row.seen.stamp)
    return {root: len(own) for root, own in stamps.items() if root and archives.is_held_whole(source_of(root), own)}


def _with_reasons(skipped: Sequence[Skipped], absent: Mapping[str, str]) -> list[Skipped]:
    """One entry for each path. Where listing a path gave a reason, that says more than "it is missing"."""
    reasons = {**absent, **{file.path: file.reason for file in skipped}}
    kept = " Its files stay in the index; `remove` drops them."
    return [Skipped(path, reason + kept * (path in absent)) for path, reason in reasons.items()]


class _Unlisted:
    """Known files that may have moved, or have a second name. Each is looked at once, as scans often share a size."""

    def __init__(self, files: Mapping[str, Known], names: Names) -> None:
        self._files, self._names = files, names
        self._unchecked: defaultdict[int, list[str]] = defaultdict(list)
        self._gone: defaultdict[int, dict[str, list[str]]] = defaultdict(dict)
        self._there: dict[object, str] = {}
        for address, row in files.items():
            self._unchecked[row.seen.size].append(address)

    @functools.cached_property
    def _by_key(self) -> dict[str, str]:
        return {self._names.key(address): address for address, row in self._files.items() if not row.seen.via}

    def claim(self, source: File, seen: Sighting) -> str | None:
        """The known name of a file that seems new: another of its names, or one whose content it has and that left."""
        for other in self._unchecked.pop(seen.size, ()):
            if self._files[other].seen.via or is_gone(other):
                self._gone[seen.size].setdefault(self._files[other].digest, []).append(other)
            else:
                self._there[folders.identity(other)] = other
        if isinstance(source, Path):
            if name := self._by_key.get(self._names.key(str(source))):
                return name
            if self._there and (name := self._there.get(folders.identity(source))):
                return name
        with contextlib.suppress(OSError, InputError):  # reading it will give the reason
            if self._gone[seen.size] and (origins := self._gone[seen.size].get(digest_of(source))):
                return origins.pop(0)
        return None


def _sighting(source: File, folder_of: Callable[[Path], str]) -> Sighting | None:
    with contextlib.suppress(OSError, InputError):
        if isinstance(source, Path):
            return Sighting(*status_of(source), folder_of(source.parent), None, None)
        return Sighting(*status_of(source), None, source.via or source.address, source.label)
    return None


def _resighting(source: File, row: Known, folder_of: Callable[[Path], str]) -> Sighting | None:
    seen = _sighting(source, folder_of)
    return seen and seen._replace(via=row.seen.via, label=row.seen.label)
