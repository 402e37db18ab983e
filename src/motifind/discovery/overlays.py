"""A last pass for watermarks and other upright overlays, whose faintest instances match no primitives."""

import functools
import itertools
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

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
RARE = 0.8  # the least mean rarity of its primitives: a word's template would fit any line of text
MODELS = 32  # members that make a template
SIZE_MARGIN = 1.25  # beyond the sizes of the known members
MIN_LEAD = 3.5  # lower finds fainter instances, and takes another mark of the same layout for this one
BATCH = 128  # views, at about 30 ms each
TRIAL = 6  # views of a large collection, for each known member, in the first batch: most candidates are no overlays
MIN_YIELD = 0.1  # the share of a batch that must have the mark for the sweep to go on

Place = tuple[float, Array, View]
"""The template's lead, the map from the exemplar, and the view."""


def add_faint_members(motifs: Sequence[Motif], fresh: Sequence[View], candidates: Candidates, runner: Runner) -> None:
    """Sweep each overlay's template over the `fresh` views that lack it. A place goes to its best motif."""
    usual = {motif: motif.agreement for motif in motifs if fresh and is_overlay(motif)}
    found = [(*place, motif) for motif in usual for place in _swept(motif, fresh, candidates, runner)]
    taken: defaultdict[View, list[Array]] = defaultdict(list)
    for motif in usual:
        for view, places in motif.places().items():
            taken[view] += places
    for lead, matrix, view, motif in sorted(found, key=lambda place: -place[0]):
        if is_free(matrix, motif.outline, taken[view]):
            taken[view].append(polygon := geometry.moved(matrix, motif.outline))
            score = usual[motif] * lead / (lead + MIN_LEAD)
            motif.members.append(Member(view, matrix, score, geometry.centre(polygon)[None]))
    for motif in usual:  # an overlay has no colours of its own over which an outline could spread
        motif.members = [replace(member, outline=motif.polygon(member)) for member in motif.members]


def is_overlay(motif: Motif) -> bool:
    """Whether a motif is see-through, always upright and undistorted, and unlike its surroundings."""
    if motif.agreement >= OPAQUE or not motif.is_object:
        return False
    middle = geometry.centre(motif.outline)
    maps = [geometry.jacobian(m.matrix, middle) / geometry.magnification(m.matrix, middle) for m in motif.members[1:]]
    if np.mean(np.abs(np.array(maps) - np.eye(2)).max((1, 2)) < UPRIGHT) < 0.7:
        return False
    rarity = motif.primitives().rarity
    return bool(rarity.sum() > RARE * 255 * len(rarity))


def _swept(motif: Motif, fresh: Sequence[View], candidates: Candidates, runner: Runner) -> Iterator[Place]:
    """The likeliest views first, and on for as long as they keep showing the mark."""
    lacking = set(fresh) - {member.view for member in motif.members}
    best = sorted(motif.members, key=lambda member: -member.score)[: MODELS if lacking else 0]
    models = [(pixels, member.matrix) for member in best if (pixels := member.view.pyramid())]
    if len(models) < 2:
        return
    sizes = [geometry.magnification(member.matrix, geometry.centre(motif.outline)) for member in motif.members]
    smallest, largest = np.quantile(sizes, (0.1, 0.9)) * (1 / SIZE_MARGIN, SIZE_MARGIN)
    task = functools.partial(_best_place, Template.of(models, motif.outline), smallest, largest)
    size = min(TRIAL * len(motif.members), BATCH) if len(lacking) > BATCH else BATCH
    likely = candidates.views_like(motif.exemplar, motif.primitives()) if len(lacking) > BATCH else ()
    waiting = (view for view in dict.fromkeys([*likely, *fresh]) if view in lacking)
    while views := list(itertools.islice(waiting, size)):
        size = min(2 * size, BATCH)
        tried = zip(runner.map(task, views, "Sweeping"), views, strict=True)
        yield from (places := [(lead, matrix, view) for (lead, matrix), view in tried if lead >= MIN_LEAD])
        if len(places) < MIN_YIELD * len(views):
            return


def _best_place(template: Template, smallest: float, largest: float, view: View) -> tuple[float, Array]:
    pixels = view.pyramid()
    return template.best_place(pixels, smallest, largest) if pixels else (0, np.eye(3))
