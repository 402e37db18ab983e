"""Animated GIF, PNG, WebP and AVIF through Pillow. They are read as video is: keyframes, or the frame at a time."""

import logging
from collections.abc import Iterator

import cv2
from PIL import Image

from motifind.arrays import Array
from motifind.media import images, limits, shots
from motifind.media.failures import DamagedError, parsing
from motifind.results import Picture

BRIEFEST, USUAL = 10, 100  # milliseconds: browsers show a frame that asks for the first, or less, for the second

_log = logging.getLogger(__name__)


def read(name: str, image: Image.Image, sizing: images.Sizing) -> Iterator[tuple[Picture, Array]]:
    """The keyframes."""
    for key in shots.keyframes(_moments(name, image, sizing)):
        size, pixels = key.frame
        yield Picture(name, *size, time=key.time, until=key.until, shot=key.shot), pixels


def read_frame(name: str, image: Image.Image, time: float, sizing: images.Sizing) -> tuple[Picture, Array]:
    """The frame that is on screen at `time`. Each is drawn over those before it, so all of them are decoded."""
    until = 0.0
    for start, until in _played(name, image):
        if start <= time < until:
            size, pixels = images.upright(image, sizing)
            return Picture(name, *size, time=start), pixels
    raise limits.no_frame(time, until)


def seconds(name: str, image: Image.Image) -> float:
    """How long it plays."""
    return max((until for _, until in _played(name, image)), default=0)


def _moments(
    name: str, image: Image.Image, sizing: images.Sizing
) -> Iterator[shots.Moment[tuple[tuple[int, int], Array]]]:
    for time, until in _played(name, image):
        size, pixels = images.upright(image, sizing)
        glimpse = cv2.resize(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY), shots.GLIMPSE, interpolation=cv2.INTER_AREA)
        yield shots.Moment((size, pixels), glimpse, time, until)


def _played(name: str, image: Image.Image) -> Iterator[tuple[float, float]]:
    """Load each frame into `image` in turn, and give the seconds at which it comes and goes."""
    with parsing():
        count, clock = getattr(image, "n_frames", 1), 0
    limits.check_animation(count, *image.size)
    first = 1 if image.info.get("default_image") else 0  # a PNG may start with a still for programs that cannot play it
    for frame in range(first, count):
        try:
            with parsing():
                image.seek(frame)
                image.load()  # only now is a WebP or AVIF frame's duration known
        except DamagedError:
            if frame == first:
                raise
            _log.info("%r is damaged after %.1f s, and was read that far.", name, clock / 1000)
            return
        asked = round(image.info.get("duration", 0))
        start, clock = clock, clock + (asked if asked > BRIEFEST else USUAL)
        yield start / 1000, clock / 1000
