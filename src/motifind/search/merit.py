"""What a layout says: the object in view, the object under a cover, or another design in the same frame.

A pair of constants gives the value at which something counts for nothing, and that at which it counts in full.
"""

from motifind.search.layout import Layout

TELLING = 12.0  # the weight from which inliers speak for themselves, even if fewer lie in the middle
ROOM = 0.125, 0.22  # over that of all the query's detail: lower finds more of what is hidden, and more neighbours
FEW_CELLS, USUAL_CELLS, MANY_CELLS = 3.3, 4.4, 8.0  # a lower usual count confirms fainter views, and more look-alikes

FULL_MIDDLE = 1.3  # beyond which a middle that agrees adds nothing
# The middle counts to a power. That grows with the weight of the agreement, since a little may miss it by chance, and
# falls once many cells agree, as they do round a hand or a sticker. Higher rejects more frames, and hidden objects.
WEIGHT_A_POWER = 6.0
BROAD, POWERS = (19, 24), (3.2, 1.2)  # cells, and the highest power at each
SIDE_VIEW = 1.1  # what agreement on one side counts for without the middle: higher finds more views of solid objects
DENSE = 1.5  # the weight to a cell beyond which that is discounted, if the cells are few, as with one shared letter

AKIN = 0.03, 0.045  # the kinship of a middle that is a rival design, and no cover: higher lets more stamps mix
OWN_MIDDLE = 0.4, 0.7  # how well a middle that is akin must agree: higher parts more stamps, and loses worn ones
HEAVY = 14.0, 26.0  # the weight for which that is asked: lower loses the variants of a logo

# Agreement round a cover. Laxer finds objects of which less shows, and more pictures that only share a border.
SURROUNDING, ONE_SIDED, THIN = (4.0, 9.0), (0.8, 0.4), (0.94, 0.87)  # its cells, its side and its rim
COVERED = 1.4  # the most clarity that it has, so that no amount of it makes up for a doubt about those


def plain(found: Layout, usual_room: float) -> float:
    """What the clarity of inliers is multiplied by, if they leave no doubt; else 0."""
    telling = found.middle >= 1 or (found.weight >= TELLING and found.middle >= OWN_MIDDLE[1])
    merit = _breadth(found, usual_room) * _centred(found) if telling else 0
    return merit if merit >= 1 else 0


def in_view(found: Layout, usual_room: float, kinship: float, unrated: Layout) -> float:
    """What the clarity is multiplied by, for an object whose middle, or one of whose sides, is to be seen.

    `unrated` counts common partners like rare ones, so that a middle of text can agree, and a border of stars.
    """
    disputed = _ramp(kinship, *AKIN) * _ramp(found.weight, *HEAVY) * (1 - _ramp(unrated.middle, *OWN_MIDDLE))
    return _breadth(found, usual_room) * _centred(found) * (1 - disputed)


def covered(found: Layout, usual_room: float, kinship: float, clarity: float) -> float:
    """The clarity of an object whose middle is hidden by something blank or foreign to it."""
    around = _ramp(found.cells, *SURROUNDING) * _ramp(found.side, *ONE_SIDED) * _ramp(found.rim, *THIN)
    return min(clarity, clarity * _breadth(found, usual_room), COVERED) * around * (1 - _ramp(kinship, *AKIN))


def _breadth(found: Layout, usual_room: float) -> float:
    """About 1 for a faint view of the whole object, more for a clear one, and 0 for a sliver."""
    return _ramp(found.room / usual_room, *ROOM) * min(max(found.cells, FEW_CELLS), MANY_CELLS) / USUAL_CELLS


def _centred(found: Layout) -> float:
    """About 1 if the middle agrees or one side does, and 0 for a frame."""
    power = min(found.weight / WEIGHT_A_POWER, POWERS[0] + (POWERS[1] - POWERS[0]) * _ramp(found.cells, *BROAD))
    wide = max((DENSE * found.cells / found.weight) ** 2, found.cells / MANY_CELLS - 1)
    return float(max(min(found.middle, FULL_MIDDLE) ** power, SIDE_VIEW * found.side**4 * min(wide, 1)))


def _ramp(value: float, none: float, full: float) -> float:
    """From 0 to 1."""
    return min(max((value - none) / (full - none), 0), 1)
