"""Western blots, whose bands are alike and yet all different, and the pages that show them."""

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont


def strip(seed, lanes=6, lane=56, height=64):
    """A grey row of smooth bands on a mottled ground."""
    rng = np.random.default_rng(seed)
    y, x = np.mgrid[:height, : lanes * lane]

    def mottle(sigma):
        noise = cv2.GaussianBlur(rng.normal(size=x.shape), (0, 0), sigma)
        return noise / noise.std()

    across, down = ((x % lane - lane / 2) / 19), (y - height / 2 + mottle(9)) / rng.uniform(5, 7, lanes)[x // lane]
    density = rng.uniform(0.7, 1.6, lanes)[x // lane] * (1 + 0.08 * mottle(5)) * np.exp(-(across**4) - down**2)
    return np.clip(215 * np.exp(-density) + 2 * mottle(8) + 1.5 * mottle(1.2), 0, 255).astype(np.uint8)


def page(panels):
    """An A4 page at 150 dpi with text, a chart, and framed, labelled panels by their top left corners."""
    sheet, font = Image.new("RGB", (1240, 1754), "white"), ImageFont.load_default(20)
    pen = ImageDraw.Draw(sheet)
    for n in range(5):
        pen.line([150, 1300 + 40 * n, 600, 1300 + 40 * n], "silver")
        pen.rectangle([170 + 85 * n, 1320 + 17 * n, 220 + 85 * n, 1460], "steelblue", "black")
    for (x, y), panel in panels.items():
        height, width = panel.shape[:2]
        sheet.paste(Image.fromarray(panel), (x, y))
        pen.rectangle([x - 1, y - 1, x + width, y + height], outline="black")
        pen.text((x + width + 15, y + 20), "GAPDH 37 kDa", "black", font)
    return np.asarray(sheet)


def compressed(pixels, quality=85):
    return cv2.imdecode(cv2.imencode(".jpg", pixels, [cv2.IMWRITE_JPEG_QUALITY, quality])[1], cv2.IMREAD_UNCHANGED)
