"""A last pass for watermarks and other upright overlays, whose faintest instances match no primitives."""

import functools
import itertools
from collections.abc import Sequence

import numpy as np

from motifind import geometry
from motifind.arrays import Array
from motifind.discovery.candidates import Candidates
from motifind.discovery.motifs import Member, Motif, is_free
from motifind.discovery.views import View
from motifind.execution.runner import Runner
from motifind.matching.template import Template

OPAQUE = 0.8  # the agreement from which a motif hides its background, and primitives find all its instances
UPRIGHT = 0.05  # how far a member's map may stray from a pure change of size
MODELS = 12  # members that make a template
SIZE_MARGIN = 1.25  # beyond the sizes of the known members
MIN_SCORE = 0.42  # lower finds fainter instances, and takes another mark of the same layout for this one
MAX_VIEWS = 128  # looked at for one motif, at about 30 ms each; of more, only the likeliest


def add_faint_members(motifs: Sequence[Motif], fresh: Sequence[View], candidates: Candidates, runner: Runner) -> None:
    """Sweep each overlay's template over the `fresh` views that lack it. A place goes to its best motif."""
    found = [
        (*place, motif) for motif in motifs if _is_overlay(motif) for place in _swept(motif, fresh, candidates, runner)
    ]
    for score, matrix, view, motif in sorted(found, key=lambda place: -place[0]):
        taken = [place for other in motifs if (own := other.places_in(view)) and other.is_object for place in own]
        if is_free(matrix, motif.outline, taken):
            middle = geometry.moved(matrix, geometry.centre(motif.outline)[None])
            motif.members.append(Member(view, matrix, score * motif.agreement, middle))


def _is_overlay(motif: Motif) -> bool:
    """Whether a motif is see-through, and always upright and undistorted."""
    if motif.agreement >= OPAQUE or not motif.is_object:
        return False
    middle = geometry.centre(motif.outline)
    maps = [geometry.jacobian(m.matrix, middle) / geometry.magnification(m.matrix, middle) for m in motif.members[1:]]
    return bool(np.mean(np.abs(np.array(maps) - np.eye(2)).max((1, 2)) < UPRIGHT) >= 0.7)


def _swept(
    motif: Motif, fresh: Sequence[View], candidates: Candidates, runner: Runner
) -> list[tuple[float, Array, View]]:
    lacking = dict.fromkeys(fresh).keys() - {member.view for member in motif.members}
    likely = fresh if len(lacking) <= MAX_VIEWS else candidates.views_like(motif.exemplar, motif.primitives())
    views = list(itertools.islice((view for view in likely if view in lacking), MAX_VIEWS))
    best = sorted(motif.members, key=lambda member: -member.score)[: MODELS if views else 0]
    models = [(pixels, member.matrix) for member in best if (pixels := member.view.pyramid())]
    if len(models) < 2:
        return []
    sizes = [geometry.magnification(member.matrix, geometry.centre(motif.outline)) for member in motif.members]
    smallest, largest = np.quantile(sizes, (0.1, 0.9)) * (1 / SIZE_MARGIN, SIZE_MARGIN)
    places = runner.map(functools.partial(_best_place, Template.of(models, motif.outline), smallest, largest), views)
    return [(*place, view) for view, place in zip(views, places, strict=True) if place[0] >= MIN_SCORE]


def _best_place(template: Template, smallest: float, largest: float, view: View) -> tuple[float, Array]:
    pixels = view.pyramid()
    return template.best_place(pixels, smallest, largest) if pixels else (0, np.eye(3))
