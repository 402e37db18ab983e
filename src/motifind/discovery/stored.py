"""Discovery over an index: the state from which a later run goes on."""

import logging
from collections.abc import Mapping, Sequence

import numpy as np

from motifind.discovery.state import Checkpoint
from motifind.errors import StorageError
from motifind.grouping.motifs import Member, Motif
from motifind.hypotheses.views import View
from motifind.options import Kind
from motifind.results import Json
from motifind.storage import catalogue
from motifind.storage.snapshot import Snapshot

METHOD = 2  # changes whenever motifs that were found before would no longer be
_LISTS = "motifs", "duplicates", "clones", "kinds"
_log = logging.getLogger(__name__)


class StoredCheckpoint(Checkpoint):
    """The state, kept in an index's catalogue under a name that stands for the options that shaped it.

    Motifs of another `METHOD`, or that were found while a source that has since returned was offline, are found anew.
    """

    def __init__(self, snapshot: Snapshot, views: Sequence[View], name: str) -> None:
        self._index, self._name = snapshot.index, name
        self._ids = {views[number]: identity for identity, number in snapshot.numbers.items()}
        by_id = {identity: view for view, identity in self._ids.items()}
        self._saved = saved = catalogue.document(self._index, name) or {}
        motifs, duplicates, clones, earlier = (
            [motif for stored in saved.get(key, ()) if (motif := _restored(stored, by_id))] for key in _LISTS
        )
        self._offline = [by_id[n] for n in saved.get("offline", ()) if n in by_id]
        if saved.get("method") == METHOD and not any(view.is_online for view in self._offline):
            super().__init__(motifs, duplicates, clones, earlier, {by_id[n] for n in saved["done"] if n in by_id})
        else:
            super().__init__(earlier=[motif for motif in (*motifs, *duplicates, *clones, *earlier) if motif.number])
            self._offline = []
        self.last_number, self._known = saved.get("last_number", 0), set(self.done)

    def save(self) -> None:
        self._offline += [view for view in self.done - self._known if not view.is_online]
        self._known = set(self.done)
        lists = zip(_LISTS, (self.motifs, self.duplicates, self.clones, self.earlier), strict=True)
        state = {key: list(map(self._stored_motif, motifs)) for key, motifs in lists} | {
            "method": METHOD,
            "done": sorted(self._ids[view] for view in self.done),
            "offline": sorted(self._ids[view] for view in self._offline),
            "last_number": self.last_number,
        }
        if state != self._saved:
            try:
                catalogue.edit_document(self._index, self._name, lambda _: state)
                self._saved = state
            except StorageError as error:  # a read-only or full index must not cost the result
                _log.info("This discovery cannot be kept for the next run. %s", error)

    def _stored_motif(self, motif: Motif) -> Json:
        members = list(map(self._stored, motif.members))
        return {"number": motif.number, "kind": motif.kind.value, "outline": motif.outline.tolist(), "members": members}

    def _stored(self, member: Member) -> Json:
        return {
            "picture": self._ids[member.view],
            "matrix": member.matrix.tolist(),
            "log_odds": member.log_odds,
            "score": member.agreement,
            "outline": None if member.outline is None else member.outline.tolist(),
            "exact": member.exact,
        }


def _restored(stored: Json, views: Mapping[int, View]) -> Motif | None:
    """A motif, less its members in pictures that have left the index."""
    members = [
        Member(
            views[m["picture"]],
            np.array(m["matrix"]),
            m.get("log_odds", 0),
            m["score"],
            m["outline"] and np.array(m["outline"]),
            m.get("exact", False),
        )
        for m in stored["members"]
        if m["picture"] in views
    ]
    if len(members) < 2:
        return None
    motif = Motif(np.array(stored["outline"]), members, stored["number"], Kind(stored.get("kind", Kind.OBJECT)))
    return motif if stored["members"][0]["picture"] in views else motif.led_by(members[0])
