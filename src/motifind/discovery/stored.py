"""Discovery over an index: its pictures as views, and the state from which a later run goes on."""

import logging
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from motifind.discovery.motifs import Member, Motif, rebased
from motifind.discovery.state import Memory
from motifind.discovery.views import View
from motifind.errors import StorageError
from motifind.features.selection import Features
from motifind.media.cache import PixelCache
from motifind.results import Json
from motifind.storage import catalogue
from motifind.storage.snapshot import Snapshot

_log = logging.getLogger(__name__)


class StoredMemory(Memory):
    """The state, kept in an index's catalogue under a name that stands for the options that shaped it."""

    def __init__(self, snapshot: Snapshot, views: Sequence[View], name: str) -> None:
        self._index, self._name = snapshot.index, name
        self._ids = {views[number]: identity for identity, number in snapshot.numbers.items()}
        by_id = {identity: view for view, identity in self._ids.items()}
        self._saved = saved = catalogue.document(self._index, name) or {"motifs": [], "done": [], "last_number": 0}
        motifs, kinds = (
            [motif for stored in saved.get(key, ()) if (motif := _restored(stored, by_id))]
            for key in ("motifs", "kinds")
        )
        super().__init__(motifs, kinds, {by_id[n] for n in saved["done"] if n in by_id}, saved["last_number"])

    def save(self) -> None:
        state = {
            "motifs": list(map(self._stored_motif, self.motifs)),
            "done": sorted(self._ids[view] for view in self.done),
            "last_number": self.last_number,
        } | ({"kinds": list(map(self._stored_motif, self.kinds))} if self.kinds else {})
        if state != self._saved:
            try:
                catalogue.edit_document(self._index, self._name, lambda _: state)
                self._saved = state
            except StorageError as error:  # a read-only or full index must not cost the result
                _log.info("This discovery cannot be kept for the next run. %s", error)

    def _stored_motif(self, motif: Motif) -> Json:
        members = list(map(self._stored, motif.members))
        return {"number": motif.number, "outline": motif.outline.tolist(), "members": members}

    def _stored(self, member: Member) -> Json:
        return {
            "picture": self._ids[member.view],
            "matrix": member.matrix.tolist(),
            "score": member.score,
            "inliers": member.inliers.tolist(),
            "outline": None if member.outline is None else member.outline.tolist(),
        }


def stored_views(snapshot: Snapshot, features: Features, seed: int) -> list[View]:
    """A view of each picture of an index, in its order. Nothing is read until it is needed."""
    cache, entries = PixelCache(), map(snapshot.__getitem__, range(len(snapshot)))
    return [
        View(e.picture, e.size, Path(e.picture.image or ""), features, snapshot.rows(n), cache, seed)
        for n, e in enumerate(entries)
    ]


def _restored(stored: Json, views: Mapping[int, View]) -> Motif | None:
    """A motif, less its members in pictures that have left the index."""
    members = [
        Member(
            views[m["picture"]],
            np.array(m["matrix"]),
            m["score"],
            np.array(m["inliers"]),
            m["outline"] and np.array(m["outline"]),
        )
        for m in stored["members"]
        if m["picture"] in views
    ]
    if len(members) < 2:
        return None
    motif = Motif(np.array(stored["outline"]), members, stored["number"])
    return motif if stored["members"][0]["picture"] in views else rebased(motif)
