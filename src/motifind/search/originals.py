"""Tell a stamped photograph's unstamped original, which has all that shows through the stamp, from a true hit."""

from motifind import geometry
from motifind.hypotheses.regions import Region
from motifind.matching.alignment import Target
from motifind.media.pyramid import Pyramid
from motifind.verification.verify import Match

SAME_FRAME = 0.9  # of the query's picture that a match must lay on the hit's, and the reverse, to be worth a decoding
SAME_PHOTO = 0.7  # the share of a whole picture's pixels that agree with a copy's
ALTERED = 0.6  # of that share: a region that agrees by less has been painted over


def is_only_ground(match: Match, region: Region, picture: Pyramid) -> bool:
    """Whether the hit is the query's own photograph, and agrees with it far better round the region than inside."""
    height, width = picture.pixels.shape[:2]
    view, frame = match.hypothesis.view, geometry.border((width, height))
    if not region.target or not geometry.plausible(match.matrix, frame):
        return False
    laid, own = geometry.transform_points(match.matrix, frame), geometry.border(view.size)
    if min(geometry.covered(laid, own), geometry.covered(own, laid)) < SAME_FRAME or not (pixels := view.pixels()):
        return False
    whole = Target(picture, frame).align(pixels, match.matrix)
    return whole.share > SAME_PHOTO and region.target.align(pixels, whole.matrix).share < ALTERED * whole.share
