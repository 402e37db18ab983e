"""`motifind.extract`."""

import numpy as np
from PIL import Image

from motifind.arrays import Array
from motifind.execution.runner import running
from motifind.features.primitives import Primitives
from motifind.features.sift import Sift
from motifind.media import decoder
from motifind.media.sizes import primitive_budget
from motifind.media.sources import InMemory
from motifind.options import require


def extract(picture: Array | Image.Image, *, workers: int | None = None) -> Primitives:
    """The primitives that the jobs use, of a grey or RGB picture: 64-d whitened RootSIFT, the most useful first.

    A large picture is reduced to its working size and cut into tiles, which share the cores. Positions are in the
    pixels of the picture as given.
    """
    require(isinstance(picture, np.ndarray | Image.Image), "extract takes one NumPy array or PIL image.")
    [(full, pixels)] = decoder.read(InMemory(picture, 0))
    size = pixels.shape[1], pixels.shape[0]
    with running(workers) as runner:
        found = Sift(runner=runner)(pixels, primitive_budget(*size))
    return found.placed(np.divide((full.width, full.height), size), np.zeros(2))
