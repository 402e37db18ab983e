"""Generated inputs with planted ground truth. A smaller input of a kind is the start of a larger one."""

import json
import math
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import av
import cv2
import numpy as np
from PIL import Image

from motifind.arrays import Array
from runner.labels import LABELS, Json

PHOTO, PRINT = (640, 480), (220, 160)
RUN = 5  # scenes in a row, of which all but the last show one print
FRAME_RATE = 12

Drawn = tuple[Array, list[tuple[int, Array]]]
"""RGB pixels, and the category and corners of each thing planted in them."""
Written = Iterator[tuple[Json, Drawn]]
"""Pictures, each with its fields among COCO's images."""


def draw(material: str, size: int, seed: int, folder: Path) -> None:
    """Fill a new folder with files and their labels."""
    folder.mkdir()
    images, annotations = [], []
    for number, (image, (_, planted)) in enumerate(MATERIALS[material](size, seed, folder)):
        images.append(image | {"id": number})
        for category, corners in planted:
            box = [*corners.min(0).tolist(), *np.ptp(corners, axis=0).tolist()]
            annotations.append({"image_id": number, "category_id": category, "bbox": box})
    (folder / LABELS).write_text(json.dumps({"images": images, "annotations": annotations}))


def _shapes(rng: np.random.Generator, size: tuple[int, int], smallest: float) -> Array:
    """Overlapping shapes whose sizes follow a power law, as those in photographs do."""
    pixels = np.full((size[1], size[0], 3), 128, np.uint8)
    count = int(math.prod(size) / (4.5 * smallest) ** 2)
    radii = np.sort(smallest / rng.uniform(0.04, 1, count))[::-1]
    shapes = rng.uniform(0, size, (count, 1, 2)) + radii[:, None, None] * rng.normal(size=(count, 5, 2))
    colours = rng.uniform(30, 220, (count, 1)) + rng.normal(0, 30, (count, 3))
    for corners, colour in zip(shapes.astype(np.int32), colours.tolist(), strict=True):
        cv2.fillConvexPoly(pixels, cv2.convexHull(corners), colour, cv2.LINE_AA)
    return cv2.GaussianBlur(pixels, (0, 0), 0.7)


def _scene(seed: int, number: int, category: int | None, size: tuple[int, int] = PHOTO) -> Drawn:
    """A background of its own, with the print `category` on it: turned, scaled, in perspective and in other light."""
    rng, unit = np.random.default_rng([seed, 0, number]), size[0] / PHOTO[0]
    pixels = _shapes(rng, size, 4 * math.sqrt(unit))
    if category is None:
        return pixels, []
    face = _shapes(np.random.default_rng([seed, 1, category]), PRINT, 3)
    own = np.array([[0, 0], [1, 0], [1, 1], [0, 1]], np.float32) * PRINT
    turned = (own - own.mean(0)) @ cv2.getRotationMatrix2D((0, 0), rng.uniform(-40, 40), rng.uniform(0.6, 1))[:, :2]
    corners = unit * (turned + rng.normal(0, 4, (4, 2)) + rng.uniform(150, np.subtract(PHOTO, 150)))
    matrix = cv2.getPerspectiveTransform(own.astype(np.float32), corners.astype(np.float32))
    lit = cv2.convertScaleAbs(face, alpha=rng.uniform(0.75, 1.1))
    cv2.warpPerspective(lit, matrix, size, pixels, borderMode=cv2.BORDER_TRANSPARENT)
    return pixels, [(category, corners)]


def _scenes(count: int, seed: int) -> Iterator[Drawn]:
    return (_scene(seed, n, n // RUN if (n + 1) % RUN else None) for n in range(count))


def _surface(seed: int, number: int) -> Drawn:
    """A weave. Every other one has a stain."""
    rng = np.random.default_rng([seed, 2, number])
    y, x = np.mgrid[: PHOTO[1], : PHOTO[0]] * (2 * np.pi / rng.uniform(9, 16))
    weave = 130 + 35 * np.sin(x) * np.sin(y) + rng.normal(0, 6, x.shape)
    pixels = (weave[..., None] * rng.uniform(0.8, 1.2, 3)).clip(0, 255).astype(np.uint8)
    if number % 2:
        return pixels, []
    middle, axes = rng.integers(80, np.subtract(PHOTO, 80)).tolist(), rng.integers(14, 32, 2).tolist()
    stain = cv2.ellipse2Poly(middle, axes, int(rng.integers(180)), 0, 360, 20)
    return cv2.addWeighted(pixels, 0.4, cv2.fillConvexPoly(pixels.copy(), stain, (90, 70, 50)), 0.6, 0), [(0, stain)]


def _as_jpegs(pictures: Iterable[Drawn], folder: Path) -> Written:
    for number, drawn in enumerate(pictures):
        Image.fromarray(drawn[0]).save(folder / f"{number:05}.jpg", quality=88)
        yield {"file_name": f"{number:05}.jpg"}, drawn


def _scans(megapixels: int, seed: int, folder: Path) -> Written:
    zoom = math.sqrt(1e6 * megapixels / math.prod(PHOTO))
    return _as_jpegs((_scene(seed, n, 0, (round(zoom * PHOTO[0]), round(zoom * PHOTO[1]))) for n in range(2)), folder)


def _pdf(pages: int, seed: int, folder: Path) -> Written:
    """A point for each pixel."""
    scenes = list(_scenes(pages, seed))
    first, *others = (Image.fromarray(pixels) for pixels, _ in scenes)
    first.save(folder / "pages.pdf", save_all=True, append_images=others, resolution=72)
    return (({"file_name": "pages.pdf", "page": page}, drawn) for page, drawn in enumerate(scenes, 1))


def _video(seconds: int, seed: int, folder: Path) -> Written:
    """A shot each second."""
    with av.open(folder / "shots.mp4", "w") as container:
        stream = container.add_stream("libx264", FRAME_RATE, {"preset": "ultrafast"}, width=PHOTO[0], height=PHOTO[1])
        for second, drawn in enumerate(_scenes(seconds, seed)):
            for _ in range(FRAME_RATE):
                container.mux(stream.encode(av.VideoFrame.from_ndarray(drawn[0])))
            yield {"file_name": "shots.mp4", "time": second}, drawn
        container.mux(stream.encode())


MATERIALS: dict[str, Callable[[int, int, Path], Written]] = {
    "scenes": lambda count, seed, folder: _as_jpegs(_scenes(count, seed), folder),
    "branded": lambda count, seed, folder: _as_jpegs((_scene(seed, n, 0) for n in range(count)), folder),
    "surfaces": lambda count, seed, folder: _as_jpegs((_surface(seed, n) for n in range(count)), folder),
    "scans": _scans,
    "pdf": _pdf,
    "video": _video,
}
