"""Pictures with planted copies, and the drawn blots, cells and charts that a clone check must not mistake for any."""

import math
from dataclasses import dataclass

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from motifind import geometry
from motifind.arrays import Array

PLACES = 12  # that a careful forger tries, for the one whose surroundings fit best


@dataclass(frozen=True, eq=False)
class Planted:
    """A map, with the masks of the source and of the copy."""

    matrix: Array
    source: Array
    copy: Array


def forged(pixels: Array, count: int, random: np.random.Generator) -> tuple[Array, list[Planted]]:
    """Up to `count` copies that do not touch. Most pictures are then saved as JPEG."""
    pixels, planted = pixels.astype(np.float32), list[Planted]()
    taken = np.zeros(pixels.shape[:2], np.uint8)
    for _ in range(40 * count):
        ring = _object(pixels, random) if random.random() < 0.6 else _patch(pixels.shape, random)
        if len(planted) == count or not 350 < geometry.area(ring) < taken.size / 10:
            continue
        source = cv2.fillPoly(np.zeros_like(taken), [ring.round().astype(np.int32)], 1)
        if (source & taken).any() or pixels[source > 0, 1].std() < random.choice([1, 5, 10]):
            continue
        if (matrix := _destination(pixels, ring, cv2.dilate(source, np.ones((9, 9))) | taken, random)) is not None:
            planted.append(Planted(matrix, source, _paste(pixels, source, matrix, random)))
            taken |= cv2.dilate(source | planted[-1].copy, np.ones((15, 15)))
    return _saved(pixels, random), planted


def printed(pixels: Array, random: np.random.Generator) -> tuple[Array, Array]:
    """A panel as a figure shows it: cropped, toned, compressed, resized and perhaps mirrored. With the map to it."""
    height, width = pixels.shape[:2]
    left, right, top, bottom = np.rint(random.uniform(0, 0.15, 4) * (width, width, height, height)).astype(int)
    part = pixels[top : height - bottom, left : width - right] / 255
    part = 255 * part ** random.choice([1, random.uniform(0.7, 1.4)]) * random.choice([1, random.uniform(0.85, 1.05)])
    zoom = random.uniform(0.6, 1.6) * np.array([1, random.choice([1, 1, random.uniform(0.85, 1.15)])])
    size, hands = np.rint(part.shape[1::-1] * zoom).astype(int), random.choice([1, 1, 1, -1], 2)
    shown = cv2.resize(_saved(part, random), size.tolist())[:: hands[1], :: hands[0]]
    zoom = size / part.shape[1::-1]
    placing = geometry.scaling(zoom, (0.5 - np.array([left, top])) * zoom - 0.5)
    return np.ascontiguousarray(shown), geometry.scaling(hands, (hands < 0) * (size - 1)) @ placing


def _saved(pixels: Array, random: np.random.Generator) -> Array:
    rounded, quality = np.clip(pixels + 0.5, 0, 255).astype(np.uint8), int(random.choice([70, 80, 85, 90, 95, 0]))
    if not quality:
        return rounded
    saved = cv2.imencode(".jpg", rounded[..., ::-1], [cv2.IMWRITE_JPEG_QUALITY, quality])[1]
    return np.ascontiguousarray(cv2.imdecode(saved, cv2.IMREAD_COLOR_RGB))


def _patch(shape: tuple[int, ...], random: np.random.Generator) -> Array:
    """A box or a blob, anywhere."""
    radius, angles = math.exp(random.uniform(2.5, 4.5)), np.linspace(0, 2 * np.pi, 60, endpoint=False)
    waves = sum(random.normal(0, 0.28 / k**0.7) * np.cos(k * angles + random.uniform(0, 7)) for k in range(2, 7))
    ring = np.exp(waves)[:, None] * np.c_[np.cos(angles), np.sin(angles)]
    if random.random() < 0.35:
        ring = geometry.rectangle(-1, -1, 1, 1) * random.uniform(0.5, 1.3, 2)
    return np.asarray(ring * radius + random.uniform(0, shape[1::-1]))


def _object(pixels: Array, random: np.random.Generator) -> Array:
    """Something that stands out from its surroundings, cut with a margin."""
    small = cv2.resize(np.clip(pixels, 0, 255).astype(np.uint8), None, fx=0.125, fy=0.125, interpolation=cv2.INTER_AREA)
    ground = cv2.resize(cv2.medianBlur(small, int(random.choice([7, 15, 25]))), pixels.shape[1::-1])
    apart = cv2.blur(cv2.cvtColor(np.abs(pixels - ground), cv2.COLOR_RGB2GRAY), (3, 3)) > random.uniform(8, 50)
    mask = cv2.dilate(apart.view(np.uint8), np.ones((random.choice([1, 1, 1, 3, 5, 9]),) * 2))
    rings = [c[:, 0] for c in cv2.findContours(mask, cv2.RETR_EXTERNAL, 2)[0] if cv2.contourArea(c) > 350]
    rings = [ring for ring in rings if geometry.area(ring) > 0.55 * geometry.area(geometry.hull(ring))]
    return rings[random.integers(len(rings))].astype(float) if rings else geometry.NO_POLYGON


def _destination(pixels: Array, ring: Array, taken: Array, random: np.random.Generator) -> Array | None:
    angle = random.choice([0, 0, random.uniform(-20, 20), random.uniform(0, 360)])
    zoom = random.choice([1, 1, 1, random.uniform(0.8, 1.25), math.exp(random.uniform(-0.7, 0.7))])
    hand, squeeze = random.choice([1, 1, 1, 1, -1]), random.uniform(0.88, 1.12) if random.random() < 0.06 else 1
    linear = cv2.getRotationMatrix2D((0, 0), angle, zoom)[:, :2] * (hand, squeeze)
    size, fits = np.array(taken.shape[::-1]), []
    places = random.uniform(0, size, (random.choice([2, PLACES, 4 * PLACES]), 2))
    if random.random() < 0.3 and (ring > 0).all() and (ring < size - 1).all():
        linear, places = np.eye(2), _likest_places(pixels, ring)
    for place in places:
        matrix = np.vstack([np.c_[linear, np.rint(place - linear @ ring.mean(0))], [0, 0, 1]])
        here, there = ring.round().astype(np.int32), geometry.transform_points(matrix, ring).round().astype(np.int32)
        if min(here.min(), there.min()) >= 0 and (np.maximum(here, there) < size).all() and geometry.area(there) > 300:
            fits.append((np.abs(pixels[*here.T[::-1]] - pixels[*there.T[::-1]]).mean(), matrix, there))
    for _, matrix, there in sorted(fits, key=lambda fit: fit[0]):
        if not (cv2.fillPoly(np.zeros_like(taken), [there], 1) & taken).any():
            return matrix
    return None


def _likest_places(pixels: Array, ring: Array) -> Array:
    """Where a part continues the pattern of its new surroundings, as a tile does on a roof."""
    x, y, width, height = cv2.boundingRect(ring.astype(np.int32))
    grey = np.ascontiguousarray(pixels[..., 1])
    distance = cv2.matchTemplate(grey, grey[y : y + height, x : x + width], cv2.TM_SQDIFF)
    rows, columns = np.nonzero(distance == cv2.erode(distance, np.ones((15, 15))))
    best = np.argsort(distance[rows, columns])[:PLACES]
    return np.asarray(np.c_[columns[best] - x, rows[best] - y] + ring.mean(0))


def _paste(pixels: Array, source: Array, matrix: Array, random: np.random.Generator) -> Array:
    """As it is, with other tones, or blended into its new ground; with a hard edge or a soft one."""
    size, zoom, way = source.shape[::-1], geometry.magnification(matrix, geometry.ORIGIN), random.random()
    cover = cv2.warpAffine(source.astype(np.float32), matrix[:2], size)
    copy = (cover > 0.5).view(np.uint8)
    smooth = cv2.GaussianBlur(pixels, (0, 0), 0.45 / zoom) if zoom < 0.8 and random.random() < 0.7 else pixels
    layer = cv2.warpAffine(smooth, matrix[:2], size, flags=int(random.choice([cv2.INTER_LINEAR, cv2.INTER_CUBIC])))
    if way < 0.2:
        layer = 255 * (layer.clip(0) / 255) ** random.uniform(0.8, 1.25) * random.uniform(0.8, 1.1)
    elif way < 0.3:
        x, y, width, height = cv2.boundingRect(cv2.dilate(copy, np.ones((3, 3))))
        part = np.s_[y : y + height, x : x + width]
        rim = (cv2.dilate(copy, np.ones((3, 3))) - copy)[part][..., None] * np.ones(3, np.float32)
        gap, spread = (
            sum(cv2.GaussianBlur(plane, (0, 0), sigma) / sigma for sigma in (1, 3, 9, 27))
            for plane in (rim * (pixels - layer)[part], rim)
        )
        layer[part] += gap / (spread + 1e-12)
    if random.random() < 0.35:
        cover = cv2.GaussianBlur(cover, (0, 0), random.uniform(0.5, 1.5))
    pixels += cover[..., None] * (layer - pixels)
    return copy


def blot(random: np.random.Generator, darkest: float = 3.0) -> Array:
    """Rows of smooth bands that are all alike, and all different, on a grainy ground."""
    height, width, lanes = int(random.integers(140, 420)), int(random.integers(350, 700)), int(random.integers(5, 10))
    y, x = np.mgrid[:height, :width]

    def waves(rows: int, columns: int) -> Array:
        return cv2.resize(random.normal(0, 1, (rows, columns)), (width, height), interpolation=cv2.INTER_CUBIC)

    density = np.zeros((height, width))
    for row in range(height // 70):
        thickness, strength, wobble = random.uniform(4, 9), darkest * random.uniform(0.1, 1), waves(3, 3 * lanes)
        for lane in range(lanes):
            across = (x * lanes / width - lane - 0.5) / random.uniform(0.3, 0.38)
            down = (y - 35 - 70 * row - wobble) / (thickness * random.uniform(0.9, 1.1))
            density += strength * random.uniform(0.6, 1.2) * (1 + wobble / 10) * np.exp(-(across**4) - down**2)
    grain = cv2.GaussianBlur(random.normal(0, 1, (height, width)), (0, 0), random.uniform(0.5, 2))
    ground = random.uniform(170, 250) + random.uniform(1, 6) * waves(4, 7)
    grey = ground * np.exp(-density) + grain / grain.std() * math.exp(random.uniform(-1, 1.1))
    return cv2.cvtColor(np.clip(grey, 0, 255).astype(np.uint8), cv2.COLOR_GRAY2RGB)


def cells(random: np.random.Generator) -> Array:
    """Mottled spots on an even ground: stained on a light one, or glowing on a dark one."""

    def mottle(sigma: float) -> Array:
        noise = cv2.GaussianBlur(random.normal(0, 1, (400, 500)), (0, 0), sigma)
        return np.asarray(noise / noise.std())

    spots = np.clip((mottle(random.uniform(7, 14)) + 0.2 * mottle(3) - 1.3) * random.uniform(1.5, 6), 0, 1)
    spots *= 0.7 + random.uniform(0.03, 0.2) * mottle(random.uniform(1, 3))
    ground, stain = random.uniform(0, 15, 3), random.uniform(30, 255, 3)
    ground, stain = (ground, stain) if random.random() < 0.6 else (235 - 2 * ground, 0.6 * stain)
    noise = random.uniform(0.3, 2.5) * mottle(0.7) + random.uniform(0.5, 3) * mottle(12)
    return np.clip(ground + spots[..., None] * (stain - ground) + noise[..., None], 0, 255).astype(np.uint8)


def chart(random: np.random.Generator) -> Array:
    """Four bar charts, whose labels and grids are the same to the pixel."""
    paper, ink = ("white", "black") if random.random() < 0.8 else ("black", "white")
    sheet, font = Image.new("RGB", (800, 600), paper), ImageFont.load_default(int(random.integers(11, 34)))
    pen, weight = ImageDraw.Draw(sheet), int(random.integers(2))
    for x, y in (60, 40), (460, 40), (60, 330), (460, 330):
        for n in range(5):
            pen.line([x, y + n * 45, x + 300, y + n * 45], "silver")
            pen.text((x - 45, y + n * 45 - 8), str(100 - 25 * n), ink, font)
        for n, colour in enumerate(["steelblue", "orange", "grey", "green"]):
            pen.rectangle([x + 20 + 70 * n, y + random.integers(20, 170), x + 60 + 70 * n, y + 180], colour, ink)
        pen.text((x + 10, y + 195), "Control  siRNA-1  GAPDH", ink, font, stroke_width=weight)
    zoom = random.choice([1, 1, 0.8, 1.25])
    return cv2.resize(np.asarray(sheet), None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)


def captioned(pixels: Array, random: np.random.Generator) -> Array:
    """With a line of lettering that repeats itself, on a bar or straight on the picture."""
    sheet, size = Image.fromarray(pixels), int(random.integers(14, 44))
    pen, top, (bar, ink) = (
        ImageDraw.Draw(sheet),
        int(random.integers(len(pixels))),
        random.permutation([30, 235]).tolist(),
    )
    if random.random() < 0.7:
        pen.rectangle([0, top - 8, sheet.width, top + size + 12], (bar,) * 3)
    pen.text((10, top), "Peter Petersen, 100 m per 1000 paper", (ink,) * 3, ImageFont.load_default(size))
    return np.asarray(sheet)
