"""How much one file may hold. Headers are checked before anything is decoded."""

from motifind.errors import InputError
from motifind.media.sizes import MAX_PIXELS

MAX_PAGES = 10_000  # of a PDF or TIFF
MAX_FRAME_PIXELS = 80_000_000  # twice 8K; a decoder holds some twenty frames at once
MAX_FRAMES = 6_000_000  # a day at 60 frames a second is 5.2 million
MAX_HOURS = 48
MAX_ANIMATION_PIXELS = 10_000_000_000  # over all frames: 4,800 of full HD
MAX_SVG_BYTES = 50_000_000


def check_pixels(width: int, height: int, limit: int = MAX_PIXELS, holder: str = "It") -> None:
    """Refuse a picture that is too large."""
    if width * height > limit:
        raise InputError(f"{holder} has {width:,} x {height:,} pixels; the limit is {limit:,} in all.")


def check_pages(count: int) -> None:
    """Refuse a document that is too long."""
    if count > MAX_PAGES:
        raise InputError(f"It has more than the limit of {MAX_PAGES:,} pages; split it.")


def check_length(frames: int, seconds: float) -> None:
    """Refuse a video that is too long."""
    if frames > MAX_FRAMES or seconds > MAX_HOURS * 3600:
        raise InputError(f"It is longer than the limit of {MAX_FRAMES:,} frames or {MAX_HOURS} hours; split it.")


def check_animation(frames: int, width: int, height: int) -> None:
    """Refuse an animation that is too large or too long. A small file can redraw a huge canvas many times."""
    check_pixels(width, height, MAX_FRAME_PIXELS, "Each frame")
    if frames * width * height > MAX_ANIMATION_PIXELS:
        raise InputError(f"Its frames have more than the limit of {MAX_ANIMATION_PIXELS:,} pixels; convert it to MP4.")


def check_svg(size: int) -> None:
    """Refuse a drawing that is too large."""
    if size > MAX_SVG_BYTES:
        raise InputError(f"It is larger than the limit of {MAX_SVG_BYTES // 10**6} MB for SVG; convert it to PNG.")


def no_frame(time: float, seconds: float) -> InputError:
    """The error for a time outside a video that lasts `seconds`."""
    return InputError(f"It has no frame at {time:g} s; choose a time from 0 to {seconds:g} s.")


def check_page(page: int, count: int) -> None:
    """Refuse a page that a file of `count` pages does not have."""
    if not 1 <= page <= count:
        raise InputError(f"It has no page {page}; " + (f"choose from 1 to {count:,}." if count > 1 else "it has one."))
