"""The merged picture of a Photoshop file: through Pillow, or through FFmpeg if it has 16 bits."""

from typing import BinaryIO

from motifind.errors import InputError
from motifind.media import depth, images, stills
from motifind.media.failures import parsing
from motifind.media.formats import content_of


def read(stream: BinaryIO, sizing: images.Sizing) -> images.Shown:
    """The picture that Photoshop saved beside the layers."""
    head = content_of(stream, 24)
    height, width, bits = (int.from_bytes(field) for field in (head[14:18], head[18:22], head[22:24]))
    if bits != 16:
        return stills.read_still(stream, "PSD", sizing)
    import av

    with images.room_for(width, height):
        with parsing(av.FFmpegError):
            frames = av.CodecContext.create("psd", "r").decode(av.Packet(content_of(stream)))
            if not frames or not isinstance(frame := frames[0], av.VideoFrame):
                raise InputError("This PSD file is damaged.")
            samples = frame.to_ndarray(format="rgba64le" if len(frame.format.components) % 2 == 0 else "rgb48le")
        return images.upright(depth.image_of(samples), sizing)
