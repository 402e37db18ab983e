"""A last pass for watermarks and other upright overlays, whose faintest instances match no primitives."""

import itertools
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from motifind import geometry
from motifind.arrays import Array
from motifind.discovery.candidates import Candidates
from motifind.discovery.drawing import redraw
from motifind.discovery.marks import is_overlay, template_of
from motifind.discovery.motifs import Member, Motif, is_free
from motifind.discovery.reconciling import reconciled
from motifind.discovery.views import View
from motifind.execution.runner import Runner
from motifind.matching.template import NOWHERE, Ground, Place, Template

SIZE_MARGIN = 1.25  # beyond the sizes of the known members
MIN_LEAD = 3.5  # lower finds fainter instances, and takes another mark of the same layout for this one
GROWN = 2.0  # times its area by its members: a motif that grows more gives a better template, which is swept again
BATCH = 128  # views, at about 3 ms each
TRIAL = 6  # views of a large collection, for each known member, in the first batch: most candidates are no overlays
MIN_YIELD = 0.1  # the share of a batch that must have the mark for the sweep to go on

Find = tuple[float, Array, View, Motif]
"""The template's lead, the map from the exemplar, the view and the motif."""
Taken = defaultdict[View, list[Array]]
"""The outlines of the overlays in each view."""


def with_faint_members(
    motifs: list[Motif], fresh: Sequence[View], candidates: Candidates, runner: Runner
) -> list[Motif]:
    """Sweep each overlay's template over the `fresh` views that lack it, and outline it anew with what is found.

    The few primitives of a faint mark may have outlined only a part of it, or two parts as two motifs.
    """
    overlays = waiting = [motif for motif in motifs if fresh and is_overlay(motif)]
    while templates := {motif: template for motif in waiting if (template := _template(motif))}:
        taken, bulks = _places(overlays), {motif: _bulk(motif) for motif in templates}
        gained = _admit(_swept(templates, taken, fresh, candidates, runner), taken)
        for motif in gained:
            redraw(motif)
        motifs = reconciled(motifs) if gained else motifs
        overlays = [motif for motif in overlays if motif in motifs]
        waiting = [motif for motif in gained if motif in overlays and _bulk(motif) > GROWN * bulks[motif]]
    for motif in overlays:  # an overlay has no colours of its own over which an outline could spread
        motif.members = [replace(member, outline=motif.polygon(member)) for member in motif.members]
    return motifs


def _bulk(motif: Motif) -> float:
    return len(motif.members) * geometry.area(motif.outline)


def _template(motif: Motif) -> Template | None:
    sizes = [geometry.magnification(member.matrix, geometry.centre(motif.outline)) for member in motif.members]
    return template_of(motif.members, motif.outline, *np.quantile(sizes, (0.1, 0.9)) * (1 / SIZE_MARGIN, SIZE_MARGIN))


def _places(motifs: Sequence[Motif]) -> Taken:
    taken = Taken(list)
    for motif in motifs:
        for view, places in motif.places().items():
            taken[view] += places
    return taken


def _admit(found: Iterable[Find], taken: Taken) -> list[Motif]:
    """Give each place to the motif with the greatest lead there. Returns those that got any."""
    usual: dict[Motif, float] = {}
    for lead, matrix, view, motif in sorted(found, key=lambda find: -find[0]):
        if is_free(matrix, motif.outline, taken[view]):
            taken[view].append(polygon := geometry.moved(matrix, motif.outline))
            usual[motif] = usual.get(motif) or motif.agreement
            score = usual[motif] * lead / (lead + MIN_LEAD)
            motif.members.append(Member(view, matrix, score, geometry.centre(polygon)[None]))
    return list(usual)


def _swept(
    templates: dict[Motif, Template], taken: Taken, fresh: Sequence[View], candidates: Candidates, runner: Runner
) -> Iterator[Find]:
    """A batch of views for each motif at a time, for as long as they keep showing it. Motifs share a view's detail."""
    going = {motif: _batches(motif, fresh, candidates) for motif in templates}
    while batches := {motif: views for motif, rest in going.items() if (views := next(rest, None))}:
        sought = defaultdict[View, list[Motif]](list)
        for motif, views in batches.items():
            for view in views:
                sought[view].append(motif)
        jobs = [(view, taken[view], [templates[motif] for motif in motifs]) for view, motifs in sought.items()]
        found = [
            (lead, matrix, view, motif)
            for view, places in zip(sought, runner.map(_best_places, jobs, "Sweeping"), strict=True)
            for motif, (lead, matrix) in zip(sought[view], places, strict=True)
            if lead >= MIN_LEAD
        ]
        yield from found
        hits = Counter(motif for *_, motif in found)
        going = {motif: going[motif] for motif, views in batches.items() if hits[motif] >= MIN_YIELD * len(views)}


def _batches(motif: Motif, fresh: Sequence[View], candidates: Candidates) -> Iterator[list[View]]:
    """The views that lack a motif, the likeliest first."""
    lacking = set(fresh) - {member.view for member in motif.members}
    size = min(TRIAL * len(motif.members), BATCH) if len(lacking) > BATCH else BATCH
    likely = candidates.views_like(motif.exemplar, motif.primitives()) if len(lacking) > BATCH else ()
    waiting = (view for view in dict.fromkeys([*likely, *fresh]) if view in lacking)
    while views := list(itertools.islice(waiting, size)):
        size = min(2 * size, BATCH)
        yield views


def _best_places(job: tuple[View, list[Array], list[Template]]) -> list[Place]:
    view, taken, templates = job
    ground = Ground(pixels, taken) if (pixels := view.pyramid()) else None
    return [template.best_place(ground) if ground else NOWHERE for template in templates]
