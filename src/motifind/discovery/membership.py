"""Finding the instances of a motif in a picture."""

import functools
from dataclasses import dataclass

from motifind import geometry
from motifind.arrays import Array
from motifind.discovery import links
from motifind.discovery.motifs import Member, Motif, few, is_free
from motifind.discovery.views import View
from motifind.matching.alignment import Alignment, Target
from motifind.matching.distinctness import is_distinct
from motifind.matching.verification import Fit
from motifind.media.pyramid import Pyramid

MIN_EXTENT = 0.5  # of a pattern that an instance must show: lower admits more occlusion, and look-alike parts
CLEAN = 0.6  # the agreement of crisp copies. Below it a pattern is faint or varies, and less is asked of its members
MIN_LIKENESS = 0.2  # of the agreement that is usual for the pattern: lower admits things that share only a frame
MIN_MEMBER_FIT = 0.7  # lower than for a lead, since the whole pattern's pixels will judge it
MEMBER_RADIUS = 0.8  # of the match-sets: wider than for a lead, for the same reason
MISSES = 2  # fits in one picture that may fail before the weaker ones are dropped
CORNER = 0.4  # of the outline: a fit that spans less is too rough for the rest of it
# An alignment is given up at these scores. Higher ones spend less on chance fits, and lose more faint instances.
NEAR_FLOORS = 2.5, 4.5  # in windows, round a fit's inliers
WHOLE_FLOORS = 1 / 6, 1 / 2  # of the windows that the fit needs, over the outline


@dataclass(frozen=True, eq=False)
class Sought:
    """An outlined part of an exemplar, made ready once for all the views in which it is sought."""

    exemplar: View
    outline: Array
    usual: float
    """The share of it on which the known members agree."""

    def __reduce__(self) -> tuple[object, ...]:
        """Another process reads the pixels for itself."""
        return Sought, (self.exemplar, self.outline, self.usual)

    @functools.cached_property
    def part(self) -> links.Part:
        return links.Part(self.exemplar, self.exemplar.within(self.outline))

    @functools.cached_property
    def target(self) -> Target | None:
        pixels = self.exemplar.pyramid()
        return Target(pixels, self.outline) if pixels else None


def members_in(sought: Sought, job: tuple[View, list[Array]]) -> list[Member]:
    """The instances in a view, other than at the places already taken."""
    view, taken, outline = job[0], list(job[1]), sought.outline
    found, misses = [], 0
    for fit in links.voted_fits(sought.part, view, MIN_MEMBER_FIT, MEMBER_RADIUS):
        if any(geometry.inside(place, fit.points[1]).mean() > 0.5 for place in taken):
            continue
        if not is_free(fit.matrix, outline, taken):
            continue
        alignment = _aligned(sought, view.pyramid(), fit)
        if (
            links.convincing(fit, alignment, sought.usual)
            and is_whole(alignment, sought.usual)
            and is_free(alignment.matrix, outline, taken)
            and is_distinct(sought.exemplar.primitives, view.primitives, fit.matrix, outline)
        ):
            found.append(Member(view, alignment.matrix, alignment.share, few(fit.points[1])))
            taken.append(geometry.moved(alignment.matrix, outline))
        elif (misses := misses + 1) >= MISSES:
            break
    return found


def _aligned(sought: Sought, pixels: Pyramid | None, fit: Fit) -> Alignment:
    """Over the whole outline. A fit from one corner of it is first made exact there."""
    if not (sought.target and pixels):
        return links.by_matches(fit.matrix, sought.outline, fit.points[0])
    matrix, region = fit.matrix, links.surroundings(fit)
    if geometry.area(region) < CORNER * geometry.area(sought.outline):
        if (exact := Target(sought.target.picture, region).refine(pixels, matrix, NEAR_FLOORS)) is None:
            return Alignment.failed(matrix)
        matrix = exact
    first, later = (share * links.needed(fit) for share in WHOLE_FLOORS)
    return sought.target.align(pixels, matrix, (first, later))


def is_whole(alignment: Alignment, usual: float) -> bool:
    """Whether an alignment over a pattern's outline shows the pattern, and not just one part of it.

    `usual` is the share on which the known members agree.
    """
    return (
        alignment.extent >= MIN_EXTENT * min(usual / CLEAN, 1)
        and alignment.share >= MIN_LIKENESS * usual
        and alignment.score >= links.MIN_WINDOWS
    )


def appears_in(motif: Motif, view: View) -> bool:
    """Whether a picture from outside the collection shows the motif."""
    return bool(members_in(Sought(motif.exemplar, motif.outline, motif.agreement), (view, [])))
