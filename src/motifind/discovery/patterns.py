"""From motifs to the patterns that a caller sees: ranked, in full-size coordinates, with upright crops."""

import math
from collections import defaultdict
from collections.abc import Sequence

import cv2
import numpy as np

from motifind import geometry
from motifind.arrays import Array
from motifind.discovery.motifs import Motif
from motifind.discovery.views import View
from motifind.partition import voting
from motifind.results import Instance, Pattern, Picture

RICH = 60  # primitives from which a pattern is detailed enough to rank by its spread and agreement alone
KIND_DETAIL = 0.6  # things that are only of one kind rank below copies that are as common
SCENE_DISCOUNT = 0.5  # a repeated scene ranks below an object that is as common


def number(motifs: Sequence[Motif], last: int) -> int:
    """Give the motifs that have no number the ones after `last`, best first. Returns the last one given."""
    for motif in sorted((motif for motif in motifs if motif.number is None), key=lambda motif: -_interest(motif)):
        motif.number = last = last + 1
    return last


def patterns_of(motifs: Sequence[Motif]) -> tuple[Pattern, ...]:
    """Best first."""
    patterns = (Pattern(motif.number or 0, _interest(motif), _instances(motif)) for motif in motifs)
    return tuple(sorted(patterns, key=lambda pattern: -pattern.score))


def voting_maps(motifs: Sequence[Motif]) -> dict[Picture, Array]:
    """For each picture with an instance, the votes of the subimages that hold most of that instance's matches."""
    votes: defaultdict[View, Array] = defaultdict(lambda: np.zeros(1))
    for motif in motifs:
        for member in motif.members:
            own = voting.popular_subimages(member.view.partitions, member.inliers, len(member.inliers) // 2 + 1)
            votes[member.view] = votes[member.view] + own / max(own.sum(), 1)
    return {view.picture: voting.preview(view.partitions, own) for view, own in votes.items()}


def _interest(motif: Motif) -> float:
    """People care most for a detailed thing that is in many pictures and agrees well between them."""
    spread = math.log2(1 + len({member.view for member in motif.members}))
    agreement = float(np.mean([member.score for member in motif.members[1:]]))
    detail = math.sqrt(min(len(motif.primitives()) / RICH, 1)) if motif.rigid else KIND_DETAIL
    return spread * math.sqrt(agreement) * detail * (SCENE_DISCOUNT if motif.is_scene else 1)


def _instances(motif: Motif) -> tuple[Instance, ...]:
    """The larger party counts as unmirrored, and crops are turned the way that most instances stand."""
    middle = geometry.centre(motif.outline)
    members = [motif.members[0], *sorted(motif.members[1:], key=lambda member: -member.score)]
    flips = np.array([geometry.flips(member.matrix, middle) for member in members])
    backwards = 2 * flips.sum() > len(flips)
    frame = _frame(motif.outline, [member.matrix for member in members])
    quads = np.array([geometry.moved(member.matrix, frame[::-1] if backwards else frame) for member in members])
    sides = (np.roll(quads, -1, 1) - quads)[flips == backwards]
    top = int((sides[..., 0] / np.linalg.norm(sides, axis=2)).sum(0).argmax())
    return tuple(
        Instance.at(
            member.view.picture, member.view.size, shown, np.roll(quad, -top, 0), member.score, bool(flip != backwards)
        )
        for member, quad, flip in zip(members, quads, flips, strict=True)
        if len(shown := motif.drawn(member)) > 2
    )


def _frame(outline: Array, maps: list[Array]) -> Array:
    """A clockwise quadrilateral round an outline."""
    box = geometry.hull(
        outline if len(outline) == 4 else cv2.boxPoints(cv2.minAreaRect(np.asarray(outline, np.float32)))
    )
    if len(box) == 4 and all(geometry.plausible(matrix, box, np.inf) for matrix in maps):
        return box
    return geometry.rectangle(*outline.min(0), *outline.max(0))
