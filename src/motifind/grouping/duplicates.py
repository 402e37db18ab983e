"""Near-duplicate pictures: copies, bursts and rescans. They are collapsed first, since they share everything."""

import functools
import math
from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import replace

import cv2
import numpy as np

from motifind import geometry
from motifind.arrays import Array
from motifind.execution.runner import Runner
from motifind.grouping.motifs import Member, Motif
from motifind.hypotheses.regions import BUDGET, Hypothesis, Region
from motifind.hypotheses.views import View
from motifind.matching.canvas import Canvas
from motifind.matching.ransac import Fit
from motifind.options import Kind
from motifind.retrieval.inverted import Effort, InvertedFile
from motifind.retrieval.sightings import sightings
from motifind.verification.guided import GuidedMatcher
from motifind.verification.verify import Match, Verifier

GLANCE = Effort(neighbours=8, probes=2, sign_changes=14, radius=0.75, nearest_stranger=0.15)
ASKED, AMONG = 64, 400  # primitives with which a picture asks for its copies, spread over so many of its best
LEAST = 4.0  # the strength of a fit to a copy
SHARED_FRAME = 0.7  # of each picture, that the other has in view
SAME = 0.7  # the share of the detail, and of the variance of the tones, that agrees between copies
THUMBNAIL = 40  # pixels across
PARTNER = 0.3  # the likeness from which a primitive is in both
CELLS, CHANGED = 8, 0.2  # along a side; and the share of the usual partners below which a cell shows something new

Link = tuple[View, Hypothesis]


class Copies:
    """Which pictures are one and the same for the question of what recurs: duplicates, and frames of one shot."""

    def __init__(self, duplicates: Sequence[Motif] = ()) -> None:
        self.motifs = list(duplicates)
        self._held = {member.view: (motif, member) for motif in duplicates for member in motif.members}
        self._leaders: dict[Hashable, Hashable] = {}
        for motif in duplicates:
            for member in motif.members[1:]:
                self._leaders[self.group(member.view)] = self.group(motif.exemplar)

    def group(self, view: View) -> Hashable:
        """Equal for copies."""
        key: Hashable = view.picture.setting
        while (leader := self._leaders.get(key, key)) != key:
            key = leader
        return key

    def kin(self, views: Sequence[View]) -> defaultdict[Hashable, list[int]]:
        """The numbers of the views in each group."""
        groups = defaultdict[Hashable, list[int]](list)
        for view in views:
            groups[self.group(view)].append(view.number)
        return groups

    def original_of(self, view: View) -> tuple[View, Array] | None:
        """The picture that stands for a duplicate, and the map from there."""
        motif, member = self._held.get(view, (None, None))
        return (motif.exemplar, member.matrix) if motif and member and motif.exemplar != view else None


def collapsed(
    known: Copies, fresh: Sequence[View], views: Sequence[View], index: InvertedFile, runner: Runner
) -> Copies:
    """With the duplicates of some `fresh` views among all `views`, whose inverted file is `index`."""
    proposed = runner.map(functools.partial(_candidates, index), fresh)
    links = sorted(
        (
            (view, Hypothesis.of(views[fit.group], fit, fit.score))
            for view, own in zip(fresh, proposed, strict=True)
            for fit in own
        ),
        key=lambda link: -link[1].strength,
    )
    links = [
        (v, h) for v, h in links if v.picture.setting != h.view.picture.setting and _shared_frame(v, h) is not None
    ]
    groups = {member.view: motif for motif in known.motifs for member in motif.members}
    while batch := _spanning(links, groups):
        for (view, _), member in zip(batch, runner.map(_as_copy, batch), strict=True):
            if member:
                _unite(groups, view, member)
    return Copies(list(dict.fromkeys(groups.values())))


def changed(view: View, original: View, matrix: Array) -> Array:
    """Which primitives of a duplicate lie where it differs from its original, as under a stamp."""
    own, middle = view.primitives, np.divide(original.size, 2)
    matcher = GuidedMatcher(original.primitives, geometry.border(original.size))
    affine = geometry.affine_near(matrix, middle)
    found = matcher.partners(affine[None], middle[None], np.array([view.size]), [own]).shared > PARTNER
    cells = (own.xy * CELLS // view.size).clip(0, CELLS - 1).astype(int) @ (1, CELLS)
    expected = np.bincount(cells, minlength=CELLS**2) * found.mean()
    return np.asarray((np.bincount(cells, found, CELLS**2) + 1 < CHANGED * expected)[cells])


def _candidates(index: InvertedFile, view: View) -> list[Fit]:
    query = view.primitives[:AMONG]
    query = query[np.arange(0, len(query), len(query) // ASKED + 1)]
    query = replace(query, rarity=np.full_like(query.rarity, 255))
    return list(sightings(index, query, GLANCE, LEAST, [view.number]).fits) if len(query) else []


def _shared_frame(view: View, hypothesis: Hypothesis) -> Array | None:
    """All that two pictures have in view, in the first, if that is most of both."""
    theirs = geometry.transform_points(geometry.inverse(hypothesis.matrix), geometry.border(hypothesis.view.size))
    shared = geometry.intersection(geometry.border(view.size), theirs)
    return shared if geometry.area(shared) > SHARED_FRAME * max(math.prod(view.size), geometry.area(theirs)) else None


def _spanning(links: list[Link], groups: dict[View, Motif]) -> list[Link]:
    """Take from `links` the strongest that would join separate groups (Kruskal)."""
    leaders, taken, left = dict[object, object](), [], []

    def leader(view: View) -> object:
        key: object = groups.get(view, view)
        while key in leaders:
            key = leaders[key]
        return key

    for view, hypothesis in links:
        if leader(view) != leader(hypothesis.view):
            leaders[leader(view)] = leader(hypothesis.view)
            taken.append((view, hypothesis))
        elif groups.get(view, view) != groups.get(hypothesis.view, hypothesis.view):
            left.append((view, hypothesis))
    tried = {(view, hypothesis.view) for view, hypothesis in taken}
    links[:] = [(view, hypothesis) for view, hypothesis in left if (hypothesis.view, view) not in tried]
    return taken


def _as_copy(link: Link) -> Member | None:
    view, hypothesis = link
    frame = _shared_frame(view, hypothesis)
    assert frame is not None
    [match] = Verifier(Region.within(view.primitives, frame, view.pixels())).verify([hypothesis])
    if not match:
        return None
    partnered = np.count_nonzero(match.shared > PARTNER) / min(len(view.primitives), len(match.shared), BUDGET)
    agreement = min(match.alignment.share, _tone(view, match, frame)) if match.alignment else 1
    return Member.of(match) if min(agreement, 2 * partnered) >= SAME else None


def _tone(view: View, match: Match, frame: Array) -> float:
    """The squared correlation of two pictures' thumbnails, which tells one logo on other grounds from a copy."""
    canvas, pixels = Canvas.around(frame, [np.eye(3)], THUMBNAIL, 0), (view.pixels(), match.hypothesis.view.pixels())
    shown = (canvas.warp(own, matrix)[0] for own, matrix in zip(pixels, (np.eye(3), match.matrix), strict=True) if own)
    first, second = (cv2.cvtColor(own, cv2.COLOR_RGB2GRAY) for own in shown)
    return max(float(cv2.matchTemplate(first, second, cv2.TM_CCOEFF_NORMED).item()), 0) ** 2


def _unite(groups: dict[View, Motif], view: View, copy: Member) -> None:
    """Join the group of `copy`, whose map is from `view`, to that of `view`. The largest picture leads."""
    first, second = (
        groups.get(own) or Motif(geometry.border(own.size), [replace(copy, view=own, matrix=np.eye(3))])
        for own in (view, copy.view)
    )
    here, there = (
        next(m for m in motif.members if m.view == own) for motif, own in ((first, view), (second, copy.view))
    )
    bridge = geometry.inverse(there.matrix) @ copy.matrix @ here.matrix
    members = [*first.members, *(replace(member, matrix=member.matrix @ bridge) for member in second.members)]
    members = [replace(member, outline=geometry.border(member.view.size)) for member in members]
    number = min(filter(None, (first.number, second.number)), default=None)
    largest = max(
        members, key=lambda member: (member.view.picture.width * member.view.picture.height, -member.view.number)
    )
    united = replace(
        Motif(first.outline, members, number, Kind.DUPLICATE).led_by(largest),
        outline=geometry.border(largest.view.size),
    )
    groups.update((member.view, united) for member in united.members)
