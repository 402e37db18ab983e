"""Pages are analysed at a larger size than photographs."""

import cv2
import numpy as np
import pytest
from PIL import Image
from printing import A4, text_page
from scenes import clutter, photo

from motifind.media import images, sizes


def test_only_pages_are_kept_finer_whatever_their_shape():
    product = np.full((3508, 2480, 3), 250, np.uint8)
    product[1000:2200, 600:1800] = photo("camera", 1200) // 2
    for pixels in (product, cv2.resize(clutter(1), A4)):
        assert images.upright(Image.fromarray(pixels), sizes.working_size, draft=False)[1].shape == (1128, 798, 3)
    for page in (text_page(0), text_page(0)[:3306]):
        kept = images.upright(Image.fromarray(page), sizes.working_size, draft=False)[1]
        assert kept.size / 3 == pytest.approx(sizes.PAGE_PIXELS, rel=0.01)
