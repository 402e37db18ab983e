"""Short videos."""

import av
import numpy as np


def film(path, frames, rate=10):
    """Write RGB frames of one even size as H.264, and return the path."""
    with av.open(path, "w") as container:
        height, width = frames[0].shape[:2]
        stream = container.add_stream("libx264", rate, width=width, height=height, bit_rate=2_000_000)
        for pixels in frames:
            container.mux(stream.encode(av.VideoFrame.from_ndarray(np.ascontiguousarray(pixels))))
        container.mux(stream.encode())
    return path
