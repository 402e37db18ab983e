"""From motifs to the patterns that a caller sees: ranked, in full-size coordinates, with upright crops."""

import math
from collections import defaultdict
from collections.abc import Hashable, Sequence, Set
from dataclasses import replace

import numpy as np

from motifind import geometry
from motifind.arrays import Array
from motifind.grouping.duplicates import Copies
from motifind.grouping.motifs import Motif
from motifind.hypotheses.views import View
from motifind.options import Kind
from motifind.results import Instance, Pattern, Picture
from motifind.verification.verify import probability

SURE = 5.0  # the log odds from which an instance counts in full towards its pattern's score
SUREST = 3  # instances that say how sure a pattern is
RICH = 36  # primitives from which a pattern is detailed enough to rank by its instances alone


def number(motifs: Sequence[Motif], earlier: Sequence[Motif], last: int, copies: Copies) -> int:
    """Give each motif that has no number that of an `earlier` one in the same places, or else one after `last`.

    The best come first. Returns the last number that was given.
    """
    used, places = {motif.number for motif in motifs}, defaultdict[View, list[tuple[int | None, Array]]](list)
    for old in earlier:
        for member in old.members:
            places[member.view].append((old.number, geometry.hull(old.drawn(member))))
    waiting = [motif for motif in motifs if motif.number is None]
    for motif in sorted(waiting, key=lambda motif: (list(Kind).index(motif.kind), -score_of(motif, copies))):
        met = [
            known
            for member in motif.members
            for known, old in places.get(member.view, ())
            if known not in used and geometry.iou(geometry.hull(motif.drawn(member)), old) > 0.25
        ]
        if (inherited := max(met, key=met.count, default=None)) is None:
            inherited = last = last + 1
        motif.number = inherited
        used.add(inherited)
    return last


def patterns_of(
    motifs: Sequence[Motif], copies: Copies, against: Set[Picture] = frozenset(), within: bool = False
) -> tuple[Pattern, ...]:
    """By kind, and best first. `against` is the second side, if there are two.

    `within` one picture all instances were examined, so those that are not exact are look-alikes.
    """
    patterns = (
        Pattern(
            m.number or 0,
            score_of(m, copies),
            _sided(_instances(m, within), against),
            kind=m.kind,
        )
        for m in motifs
    )
    return tuple(sorted(patterns, key=lambda pattern: pattern.rank))


def score_of(motif: Motif, copies: Copies) -> float:
    """People care most for a detailed thing that is surely in many pictures. No number of weak instances is sure."""
    sureness = defaultdict[Hashable, float](float)
    for n, member in enumerate(motif.members[1:]):
        key = n if motif.kind is Kind.DUPLICATE else copies.group(member.view)
        sureness[key] = max(sureness[key], min(max(member.log_odds, 0) / SURE, 1))
    surest = sorted(sureness.values())[-SUREST:]
    primitives = geometry.inside(motif.outline, motif.exemplar.primitives.xy).sum() if motif.rigid else RICH / 3
    primitives = RICH if motif.members[0].exact else primitives
    return math.log2(2 + sum(sureness.values())) * sum(surest) / len(surest) * math.sqrt(min(primitives / RICH, 1))


def _sided(instances: tuple[Instance, ...], against: Set[Picture]) -> tuple[Instance, ...]:
    return tuple(replace(i, side="against" if i.picture in against else "inputs") if against else i for i in instances)


def _instances(motif: Motif, within: bool) -> tuple[Instance, ...]:
    """The larger party counts as unmirrored, and crops are turned the way that most instances stand."""
    middle = geometry.centre(motif.outline)
    members = [motif.members[0], *sorted(motif.members[1:], key=lambda member: -member.log_odds)]
    flips = np.array([geometry.flips(member.matrix, middle) for member in members])
    backwards = 2 * flips.sum() > len(flips)
    frame = _frame(motif.outline, [member.matrix for member in members])
    quads = np.array(
        [geometry.transform_points(member.matrix, frame[::-1] if backwards else frame) for member in members]
    )
    sides = (np.roll(quads, -1, 1) - quads)[flips == backwards]
    top = int((sides[..., 0] / np.linalg.norm(sides, axis=2)).sum(0).argmax())
    instances = []
    for member, quad, mirrored in zip(members, np.roll(quads, -top, 1), (flips != backwards).tolist(), strict=True):
        if len(shown := motif.drawn(member)) > 2:
            view, score = member.view, probability(member.log_odds)
            instance = Instance.at(view.picture, view.size, shown, quad, score, mirrored)
            instances.append(replace(instance, exact=member.exact if member.exact or within else None))
    return tuple(instances)


def _frame(outline: Array, maps: list[Array]) -> Array:
    """A clockwise quadrilateral round an outline."""
    box = geometry.hull(outline if len(outline) == 4 else geometry.frame(outline))
    if len(box) == 4 and all(geometry.plausible(matrix, box, np.inf) for matrix in maps):
        return box
    return geometry.box_round(outline)
