"""Pages of text, and marks to lay over them."""

import functools

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont
from scenes import paste

A4, PAPER = (2480, 3508), (244, 240, 230)
BLUE, BLACK = (30, 40, 150), (35, 35, 35)


@functools.cache
def text_page(seed):
    """At 300 dpi, a little crooked. All pages draw on the same few words."""
    letters = np.random.default_rng(0).choice(list("eeettaaooiinnsshrdlcumwfgypbvk"), (300, 9))
    words = ["".join(word[: 2 + n % 8]) for n, word in enumerate(letters)]
    rng, page, font = np.random.default_rng(seed), Image.new("L", A4), ImageFont.load_default(46)
    for y in range(300, 2000, 66):
        ImageDraw.Draw(page).text((250, y), " ".join(rng.choice(words, 20))[:84], 255, font)
    ink = cv2.warpAffine(np.array(page), cv2.getRotationMatrix2D((1240, 1754), rng.uniform(-1.5, 1.5), 1), A4)
    return cv2.LUT(cv2.merge([ink] * 3), np.uint8(np.linspace([PAPER], [(25, 25, 25)], 256)))


def stamped(page, ink, centre, degrees):
    """The page with a stamp of 150 pixels on it, and the stamp's corners."""
    strokes = np.zeros((300, 300), np.uint8)
    cv2.rectangle(strokes, (5, 5), (294, 294), 255, 8)
    cv2.circle(strokes, (150, 150), 125, 255, 5)
    for text, y in (("ARCHIV", 140), ("No 47", 205)):
        cv2.putText(strokes, text, (55, y), cv2.FONT_HERSHEY_TRIPLEX, 1.6, 255, 4)
    cv2.drawMarker(strokes, (150, 62), 255, cv2.MARKER_STAR, 40, 4)
    alpha = cv2.resize(strokes, (150, 150), interpolation=cv2.INTER_AREA) * np.linspace(0.6, 1, 150)
    layer, page = np.full((300, 300, 3), 255, np.uint8), page.copy()
    corners = paste(layer, np.uint8(np.dstack([np.full((150, 150, 3), ink), alpha])), (150, 150), degrees)
    under = page[centre[1] - 150 : centre[1] + 150, centre[0] - 150 : centre[0] + 150]
    under[:] = under * (layer / 255)
    return page, corners + np.subtract(centre, 150)


def halved(page):
    return cv2.resize(page, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)


def mark(word, ink=255):
    """A blot and a word in a frame."""
    alpha = np.zeros((90, 130), np.uint8)
    cv2.rectangle(alpha, (2, 2), (127, 87), 255, 3)
    cv2.fillPoly(alpha, [np.array([[22, 16], [108, 16], [65, 50]])], 255, cv2.LINE_AA)
    cv2.putText(alpha, word, (16, 74), cv2.FONT_HERSHEY_DUPLEX, 0.8, 255, 2, cv2.LINE_AA)
    return np.dstack([np.full((90, 130, 3), ink, np.uint8), alpha])


def passage(seed, lines, width=60):
    """Lines of made-up words. Passages of different seeds share a font and a vocabulary, and no phrase."""
    letters = np.random.default_rng(0).choice(list("eeettaaooiinnsshrdlcumwfgypbvk"), (400, 9))
    words, rng = ["".join(word[: 2 + n % 8]) for n, word in enumerate(letters)], np.random.default_rng(seed)
    return [" ".join(rng.choice(words, width // 2))[:width] for _ in range(lines)]


def blank(size=(720, 900), ground=PAPER):
    return np.full((size[1], size[0], 3), ground, np.uint8)


def write(page, lines, corner, size=18, ink=BLACK, pitch=None):
    """Set lines on a page, and return the corners of their box. A `pitch` spaces letters as a typewriter does."""
    image, font = Image.fromarray(page), ImageFont.load_default(size)
    pen = ImageDraw.Draw(image)
    for row, line in enumerate(lines):
        for column, text in enumerate(line if pitch else [line]):
            pen.text((corner[0] + column * (pitch or 0), corner[1] + row * round(1.5 * size)), text, ink, font)
    box = cv2.boundingRect((page != np.asarray(image)).any(2).view(np.uint8))
    page[:] = image
    return box[:2] + box[2:] * np.array([[0, 0], [1, 0], [1, 1], [0, 1]])


def logo(seed=0, side=110, disc=None):
    """An RGBA emblem in flat colours."""
    rng, layer = np.random.default_rng(seed), np.zeros((440, 440, 4), np.uint8)
    dark = rng.uniform(20, 130, 3)
    cv2.circle(layer, (220, 220), 216, (*(disc or dark), 255), -1)
    for _ in range(14):
        corners = rng.uniform(110, 330, 2) + rng.uniform(-60, 60, (4, 2))
        cv2.fillPoly(layer, [np.int32(corners)], (*rng.uniform(90, 255, 3), 255))
    return cv2.resize(layer, (side, side), interpolation=cv2.INTER_AREA)


def icon_sheet(icon, across, down, gap=12):
    """Copies of an icon in rows that are not quite regular, and the corners of each."""
    rng, step = np.random.default_rng(0), len(icon) + gap
    sheet, truth = blank((across * step + gap, down * step + gap), (255, 255, 255)), []
    for cell in np.ndindex(across, down):
        x, y = np.multiply(cell, step) + rng.integers(gap // 2, gap + 1, 2)
        own = sheet[y : y + len(icon), x : x + len(icon)]
        truth.append(paste(own, icon, (len(icon) / 2,) * 2) + np.array([x, y]))
    return sheet, np.array(truth)


def places_hit(instances, truth):
    """For each instance, the number of the outline in `truth` whose middle it holds alone, or -1."""
    middles, boxes = np.mean(truth, 1), (np.reshape(instance.box, (2, 2)) for instance in instances)
    held = (np.flatnonzero(((middles > low) & (middles < high)).all(1)) for low, high in boxes)
    return sorted(int(own[0]) if len(own) == 1 else -1 for own in held)
