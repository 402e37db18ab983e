"""Embedded colour profiles, applied with Little CMS so that every picture is compared in sRGB."""

import functools
import io
from typing import TYPE_CHECKING

import numpy as np
from PIL import Image

if TYPE_CHECKING:
    from PIL.ImageCms import ImageCmsTransform

UNSEEN = 2  # levels: a profile that moves no colour by more is sRGB under another name, and costs no time


def in_srgb(image: Image.Image, profile: object) -> Image.Image:
    """A grey, RGB, RGBA or CMYK image under `profile`. One that is damaged, or for another mode, is passed over."""
    transform = _transform(profile, image.mode) if profile and isinstance(profile, bytes) else None
    return transform.apply(image) if transform else image


@functools.lru_cache(16)
def _transform(profile: bytes, mode: str) -> "ImageCmsTransform | None":
    from PIL import ImageCms

    shown = "RGBA" if mode == "RGBA" else "RGB"
    flags = ImageCms.Flags.NOCACHE  # the cache of one pixel is all that keeps threads from sharing a transform
    try:
        transform = ImageCms.buildTransform(
            io.BytesIO(profile), ImageCms.createProfile("sRGB"), mode, shown, flags=flags
        )
    except ImageCms.PyCMSError:
        return None
    colours = Image.fromarray(np.mgrid[:256:17, :256:17, :256:17].T.reshape(64, 64, 3).astype(np.uint8)).convert(mode)
    moved = np.asarray(transform.apply(colours), int) - np.asarray(colours.convert(shown))
    return transform if np.abs(moved).max() > UNSEEN else None
