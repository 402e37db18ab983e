"""The one rule for how large a picture is analysed, and with how many primitives."""

import math

MAX_PIXELS = 600_000_000  # refused beyond: an A0 sheet at 600 dpi is 560 million
PHOTO_PIXELS = 900_000  # larger finds smaller patterns in photos, and takes longer
MAX_REDUCTION = 4  # so that a large scan keeps its small marks
PAGE_PIXELS = 2_200_000  # A4 at 150 dpi: less runs the strokes of a small stamp into the text under it
MAX_SIDE = 13_000  # of a working copy, so that positions fit 16 bits
SLACK = 1.2  # a picture within this factor of its working size, side for side, is not resampled
PRIMITIVES_PER_SIDE_PIXEL = 5.8  # 3,200 at 640 x 480
LISTED_SHARE = 0.455  # more finds smaller things through an index, and makes it larger and slower


def working_size(width: float, height: float) -> tuple[int, int]:
    """About a megapixel for a phone photo, more for a scan, and never more than the picture has."""
    return _reduced(width, height, PHOTO_PIXELS)


def page_size(width: float, height: float) -> tuple[int, int]:
    """What takes the place of `working_size` for a picture that turns out to be a page."""
    return _reduced(width, height, PAGE_PIXELS)


def text_size(width: int, height: int) -> tuple[int, int]:
    """The size at which a page's working copy is described, apart from its marks. A large sheet keeps its own."""
    wanted = working_size(width, height)
    is_sheet = width * height > SLACK**2 * PAGE_PIXELS
    return wanted if oversized((width, height), wanted) and not is_sheet else (width, height)


def _reduced(width: float, height: float, pixels: int) -> tuple[int, int]:
    reduction = min(max(math.sqrt(width * height / pixels), 1), MAX_REDUCTION)
    reduction = max(reduction, max(width, height) / MAX_SIDE)
    return max(round(width / reduction), 1), max(round(height / reduction), 1)


def size_within(longest: int, width: float, height: float) -> tuple[int, int]:
    """The picture's own size, or a smaller one whose longer side is `longest`."""
    zoom = min(longest / max(width, height), 1)
    return max(round(width * zoom), 1), max(round(height * zoom), 1)


def oversized(size: tuple[int, int], wanted: tuple[int, int]) -> bool:
    """Whether a picture is so much larger than `wanted` that it must be reduced."""
    return max(size) > SLACK * max(wanted)


def primitive_budget(width: int, height: int) -> int:
    """Grows with the side up to a photo's working size, and with the area from there, where tiles take over."""
    pixels = width * height
    return round(PRIMITIVES_PER_SIDE_PIXEL * math.sqrt(pixels) * max(math.sqrt(pixels / (2 * PHOTO_PIXELS)), 1))


def listed_budget(width: int, height: int) -> int:
    """How many of a picture's primitives go into an inverted file."""
    return round(LISTED_SHARE * primitive_budget(width, height))
