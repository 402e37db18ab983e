"""What kind of thing a motif is."""

from collections import Counter

import cv2
import numpy as np

from motifind import geometry
from motifind.arrays import Array
from motifind.features.figures import SIZEABLE
from motifind.features.layout import BARE_SHARE
from motifind.features.lines import SPECK, Lines
from motifind.grouping.motifs import SAMPLE, Member, Motif
from motifind.matching.burstiness import weighted
from motifind.media.pages import GRAIN, INK
from motifind.options import Kind

# A scene fills this share of its pictures, and in all but this share of them comes this near to their edge.
SCENE_FILL, ENCLOSED, EDGE = 0.12, 0.3, 0.02
TEXTURE = 0.5  # the mean burstiness weight below which a region is one element over and over
IN_FIGURE = 0.5  # of an outline on a page, that a figure must hold
WHOLE_LINE = 0.75  # of a line of lettering: less is a word that was cut from it
PASSAGE = 25  # letters: fewer are single words, which all pages share
CAPTION, CAPTION_REACH = 12, 12  # the fewest letters of a caption; and heights of an outline, to which it is followed
UPRIGHT = 0.85  # of a figure's edges: if more run along or across the page, it is boxes and rules
EXACT, INTRICATE = 0.97, 1.5  # the agreement, and the edges over its perimeter, from which such a figure is a logo
DOUBTFUL = 2.0  # log odds
LOGO_PAGES = 3  # on which plain lettering must stand alone, to be a logo and no heading


def kind_of(motif: Motif, is_seed: bool = False) -> Kind | None:
    """None for what is no pattern of any kind: words of running text, rules, the edges of pages, bars and bricks."""
    sample = motif.members[:: len(motif.members) // SAMPLE + 1]
    on_pages = Counter(_on_page(motif, member) for member in sample)
    if 2 * on_pages["figure"] <= len(sample) - on_pages["photo"] and 2 * on_pages["photo"] <= len(sample):
        if on_pages["lettering"] + on_pages["figure"] >= max(0 if is_seed else LOGO_PAGES, 0.7 * len(sample)):
            return Kind.OBJECT
        return Kind.TEXT if 2 * on_pages["passage"] >= len(sample) else None
    if _is_texture(motif) or _is_cut_from_captions(motif) or _is_ruled(motif) or _is_lattice(motif):
        return None
    enclosed = np.mean([_is_enclosed(motif, member) for member in sample])
    return Kind.SCENE if enclosed < ENCLOSED and motif.fill > SCENE_FILL else Kind.OBJECT


def _is_texture(motif: Motif) -> bool:
    """Whether it is bursty within its own outline, as bricks are. One of a crowd is bursty only within its picture."""
    primitives = motif.exemplar.primitives
    own = primitives[geometry.inside(motif.outline, primitives.xy)]
    return len(own) > 0 and own.rarity.mean() < 255 * TEXTURE and weighted(own).rarity.mean() < 255 * TEXTURE


def _is_lattice(motif: Motif) -> bool:
    """Whether it is large, and rests on scattered points with no pixels that agree, as tiles do with other tiles."""
    is_bare = all(m.agreement == 0 and m.log_odds < DOUBTFUL and m.view.is_online for m in motif.members[1:])
    return is_bare and motif.exemplar.is_online and motif.fill > SCENE_FILL


def _is_ruled(motif: Motif) -> bool:
    """Whether it is only boxes and rules on a page, as a bar chart is. Any two such agree a little, if stretched."""
    if not (pixels := motif.exemplar.pixels()) or not pixels.page:
        return False
    grey = _grey_round(pixels.pixels, motif.outline, 2, 2)[0]
    low, high = np.sort(np.abs(cv2.spatialGradient(grey)), 0)
    edges = high > 8 * GRAIN
    if np.count_nonzero(edges & (4 * low < high)) <= UPRIGHT * np.count_nonzero(edges):
        return False
    return motif.agreement < EXACT or int(edges.sum()) < INTRICATE * 4 * sum(grey.shape)


def _is_cut_from_captions(motif: Motif) -> bool:
    """Whether it lies on lines of text, and is not the whole of one and the same line."""
    shares = (_share_of_line(motif, member) for member in motif.members[:3])
    return all(share and (share < WHOLE_LINE or not motif.is_flat) for share in shares)


def _share_of_line(motif: Motif, member: Member) -> float:
    """How much of a caption a member holds: of a long line of letters on a plain band of a photograph. Otherwise 0."""
    polygon = motif.polygon(member)
    if not len(polygon) or not (pixels := member.view.pixels()) or pixels.page:
        return 0
    grey, corner = _grey_round(pixels.pixels, polygon, CAPTION_REACH * np.ptp(polygon[:, 1]), SPECK * 2)
    apart = cv2.absdiff(grey, np.full_like(grey, np.median(grey[::2, ::2])))
    if np.count_nonzero(apart < GRAIN / 2) < BARE_SHARE * apart.size:
        return 0
    _, labels, stats, middles = cv2.connectedComponentsWithStats((apart > 255 * 2 * INK).view(np.uint8))
    lines, held = Lines.of(labels, stats[:, :4].astype(np.int64)), geometry.inside(polygon, middles + corner)
    ink = stats[:, cv2.CC_STAT_AREA] * (np.arange(len(stats)) > 0)
    lettered = ink * np.isin(lines.number, lines.number[held & (lines.count >= CAPTION) & (lines.height > 0)])
    return float(lettered @ held / lettered.sum()) if 2 * lettered @ held > ink @ held else 0


def _grey_round(pixels: Array, polygon: Array, across: float, down: float) -> tuple[Array, Array]:
    """The box round a polygon with these margins, and its top left corner."""
    last, margin = np.subtract(pixels.shape[1::-1], 1), np.array([across, down])
    low, high = np.clip([polygon.min(0) - margin, polygon.max(0) + margin], 0, last).astype(int)
    return cv2.cvtColor(pixels[low[1] : high[1] + 1, low[0] : high[0] + 1], cv2.COLOR_RGB2GRAY), low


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
