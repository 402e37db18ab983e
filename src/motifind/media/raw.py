"""Camera raw files through LibRaw, developed with the camera's white balance, as its own JPEG is."""

import io
from typing import BinaryIO

import rawpy
from PIL import Image

from motifind.errors import InputError
from motifind.media import images
from motifind.media.formats import content_of
from motifind.media.sizes import oversized, page_size, working_size

SRGB_CURVE = (2.4, 12.92)
_SIDEWAYS = 4  # of LibRaw's `flip`


def read(stream: BinaryIO, sizing: images.Sizing) -> images.Shown:
    """The sensor's picture, never a thumbnail."""
    try:
        with rawpy.RawPy() as raw:
            raw.open_buffer(io.BytesIO(content_of(stream)))
            sizes = raw.sizes
            full = images.with_square_pixels((sizes.width, sizes.height), (1, sizes.pixel_aspect))
            full = full[::-1] if sizes.flip & _SIDEWAYS else full
            wanted = (page_size if sizing is working_size else sizing)(*full)
            halved = not oversized(
                wanted, (full[0] // 2, full[1] // 2)
            )  # needs no demosaicing, which is most of the time
            with images.room_for(*full):
                pixels = raw.postprocess(use_camera_wb=True, half_size=halved, gamma=SRGB_CURVE)
                image = Image.fromarray(pixels if pixels.shape[2] == 3 else pixels[..., 0])
                return images.upright(image, sizing, full=full)
    except rawpy.LibRawError:
        raise InputError("This camera raw file is damaged, or of a camera that LibRaw does not know.") from None
