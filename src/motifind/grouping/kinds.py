"""What kind of thing a motif is."""

from collections import Counter

import cv2
import numpy as np

from motifind import geometry
from motifind.features.figures import SIZEABLE
from motifind.grouping.motifs import SAMPLE, Member, Motif
from motifind.matching.burstiness import weighted
from motifind.options import Kind

# A scene fills this share of its pictures, and in all but this share of them comes this near to their edge.
SCENE_FILL, ENCLOSED, EDGE = 0.12, 0.3, 0.02
TEXTURE = 0.5  # the mean burstiness weight below which a region is one element over and over
IN_FIGURE = 0.5  # of an outline on a page, that a figure must hold
WHOLE_LINE = 0.75  # of a line of lettering: less is a word that was cut from it
PASSAGE = 25  # letters: fewer are single words, which all pages share
LOGO_PAGES = 3  # on which plain lettering must stand alone, to be a logo and no heading


def kind_of(motif: Motif, is_seed: bool = False) -> Kind | None:
    """None for what is no pattern of any kind: words of running text, rules, the edges of pages, and bricks."""
    sample = motif.members[:: len(motif.members) // SAMPLE + 1]
    on_pages = Counter(_on_page(motif, member) for member in sample)
    if 2 * on_pages["figure"] <= len(sample) - on_pages["photo"] and 2 * on_pages["photo"] <= len(sample):
        if on_pages["lettering"] + on_pages["figure"] >= max(0 if is_seed else LOGO_PAGES, 0.7 * len(sample)):
            return Kind.OBJECT
        return Kind.TEXT if 2 * on_pages["passage"] >= len(sample) else None
    if _is_texture(motif):
        return None
    enclosed = np.mean([_is_enclosed(motif, member) for member in sample])
    return Kind.SCENE if enclosed < ENCLOSED and motif.fill > SCENE_FILL else Kind.OBJECT


def _is_texture(motif: Motif) -> bool:
    """Whether it is bursty within its own outline, as bricks are. One of a crowd is bursty only within its picture."""
    primitives = motif.exemplar.primitives
    own = primitives[geometry.inside(motif.outline, primitives.xy)]
    return len(own) > 0 and own.rarity.mean() < 255 * TEXTURE and weighted(own).rarity.mean() < 255 * TEXTURE


def _is_enclosed(motif: Motif, member: Member) -> bool:
    """Whether an instance has an edge of its own, and does not run into that of its picture."""
    polygon, margin = motif.polygon(member), EDGE * min(member.view.size)
    return bool(
        len(polygon) and polygon.min() > margin and (polygon.max(0) < np.subtract(member.view.size, margin)).all()
    )


def _on_page(motif: Motif, member: Member) -> str:
    """What a member is to the layout of its picture."""
    page, polygon = member.view.page, motif.polygon(member)
    if not page:
        return "photo"
    for figure in page.figures:
        if geometry.covered(polygon, figure.polygon) > IN_FIGURE:
            if geometry.covered(figure.polygon, polygon) > (WHOLE_LINE if figure.lettering else IN_FIGURE):
                return "lettering" if figure.lettering else "figure"
            if (
                not figure.lettering
                and min(cv2.minAreaRect(np.asarray(polygon, np.float32))[1]) > SIZEABLE * page.letter_height
            ):
                return "figure"
    return "passage" if np.count_nonzero(geometry.inside(polygon, page.letters)) >= PASSAGE else "scrap"
