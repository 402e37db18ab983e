"""JPEG XL through libjxl. Of an animation, the first frame."""

import re
from typing import BinaryIO

import imagecodecs
import numpy as np

from motifind.errors import InputError
from motifind.media import depth, images
from motifind.media.failures import parsing
from motifind.media.formats import content_of


def read(stream: BinaryIO, sizing: images.Sizing) -> images.Shown:
    """The picture, which libjxl turns upright."""
    content = content_of(stream)
    with images.room_for(*_size(content)):
        with parsing(RuntimeError, ValueError):
            samples = imagecodecs.jpegxl_decode(content, index=0, numthreads=1)
        if samples.ndim == 3 and samples.shape[2] > 4:
            samples = samples[..., :3]
        return images.upright(depth.image_of(samples), sizing)


def _size(content: bytes) -> images.Size:
    """imagecodecs has no call for the header. But it names the shape, before it allocates, to a buffer of another."""
    for kind in (np.uint8, np.uint16, np.float16, np.float32):
        try:
            imagecodecs.jpegxl_decode(content, index=0, numthreads=1, out=np.empty(0, kind))
        except RuntimeError:
            break
        except ValueError as error:
            if shape := re.search(r", shape=\((\d+), (\d+)", str(error)):
                return int(shape[2]), int(shape[1])
    raise InputError("This JPEG XL file is damaged.")
